//! Makes the failure of an `anyOf` or `oneOf` cheap to report.
//!
//! To word that error the validator collects the errors of every branch, which takes exponential
//! time and memory once unions nest. So each union gets a guard in `allOf`, which is checked first
//! and fails whenever the union would. If the value was clearly meant for one branch, the guard
//! reports that branch's error. Otherwise it reports the union, with no look at the branches' errors.

use jsift_tree::Node;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use jsonschema::json::Node as _;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::exact::Rule;
use super::instance::Instance;
use super::places::{Place, places};

/// In a guard, the pointer to its union.
const UNION: &str = "x-jsift-union";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'~');
/// A longer chain of references may be a cycle.
const MOST_REFERENCES: usize = 8;

/// A schema that accepts the same values as `root`, with a guard before each union.
pub(super) fn guarded(root: &Value) -> Value {
    let mut copy = root.clone();
    for place in places(root) {
        for keyword in ["anyOf", "oneOf"] {
            if let Some(Value::Array(branches)) = place.schema.get(keyword)
                && let Some(schema) = place.in_copy(&mut copy)
                && let Value::Array(all) = schema.entry("allOf").or_insert(json!([]))
            {
                all.extend(guard(&place, keyword, branches));
            }
        }
    }
    copy
}

/// The union's keyword and pointer, if the error is a guard's.
pub(super) fn failed_union(error: &ValidationErrorKind) -> Option<(&str, &str)> {
    let ValidationErrorKind::Not { schema } = error else { return None };
    let pointer = schema.get(UNION)?.as_str()?;
    Some((pointer.rsplit('/').next()?, pointer))
}

/// True for the error of a union where its guard, or its branch, has said more in the error before.
pub(super) fn is_said_better(error: &ValidationError, earlier: Option<&ValidationError>) -> bool {
    use ValidationErrorKind::{AnyOf, OneOfMultipleValid, OneOfNotValid};
    let is_inside = |inner: &ValidationError| {
        let rest = inner.instance_path().as_str().strip_prefix(error.instance_path().as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let is_union = failed_union(error.kind()).is_some()
        || matches!(error.kind(), AnyOf { .. } | OneOfNotValid { .. } | OneOfMultipleValid { .. });
    is_union && earlier.is_some_and(is_inside)
}

/// Why `value` was meant for no branch of the union at `pointer`, if that is plain: its type, or the
/// member that tells the branches apart. Returns that member, and the rule.
pub(super) fn missed(root: &Value, pointer: &str, value: Node) -> Option<(Option<String>, String)> {
    let branches = root.pointer(pointer)?.as_array()?;
    let outlines: Vec<_> = branches.iter().map(|branch| outline(branch, root)).collect();
    let mut types: Vec<_> = outlines.iter().map(|it| it["type"].as_str()).collect::<Option<_>>()?;
    let kind = value.kind().name();
    if !types.iter().any(|&it| it == kind || (it, kind) == ("integer", "number")) {
        types.dedup();
        return Some((None, format!("type: {}", json!(types))));
    }
    let objects: Vec<_> = outlines.iter().filter(|it| it["type"] == "object").collect();
    let tags = objects.first().filter(|_| kind == "object")?["properties"].as_object()?;
    tags.keys().find_map(|name| {
        let mut choices = Vec::new();
        for tag in objects.iter().map(|it| &it["properties"][name]) {
            match tag.get("const") {
                Some(only) => choices.push(only),
                None => choices.extend(tag["enum"].as_array()?),
            }
        }
        let rule = match value.get(name).map(Instance::Value) {
            None => "required".to_owned(),
            Some(given) if choices.iter().any(|choice| given.equals_value(choice)) => return None,
            Some(_) => format!("enum: {}", json!(choices)),
        };
        Some((Some(name.clone()), rule))
    })
}

fn guard(place: &Place, keyword: &str, branches: &[Value]) -> [Value; 2] {
    let path = utf8_percent_encode(&place.pointer_in_resource(), ESCAPED_IN_URI).to_string();
    let references: Vec<_> =
        (0..branches.len()).map(|at| json!({"$ref": format!("#{path}/{keyword}/{at}")})).collect();
    let outlines: Vec<_> = branches.iter().map(|branch| outline(branch, place.resource)).collect();
    let choices: Vec<_> = std::iter::zip(&outlines, &references)
        .map(|(outline, branch)| json!({"if": outline, "then": branch}))
        .collect();
    let union = json!({keyword: references});
    [
        // Drafts 4 and 6 have no `if`, and pass over this.
        json!({"if": union, "else": {"if": {"oneOf": outlines}, "then": {"allOf": choices}}}),
        json!({"not": {"not": union, UNION: format!("{}/{keyword}", place.pointer())}}),
    ]
}

/// What tells at a glance that a value was meant for `branch`: its type, and its members with a
/// fixed value, or else its required keys.
fn outline(branch: &Value, resource: &Value) -> Value {
    let branch = referent(branch, resource);
    let fixing = ["const", "enum", &Rule::Const.name(), &Rule::Enum.name()];
    let tags: Map<_, _> = (branch["properties"].as_object().into_iter().flatten())
        .map(|(name, member)| (name.clone(), only(referent(member, resource), &fixing)))
        .filter(|(_, tag)| tag != &json!({}))
        .collect();
    let mut outline = only(branch, &["type", "required"]);
    if !tags.is_empty() {
        let required = branch["required"].as_array().into_iter().flatten();
        let is_tag = |name: &&str| tags.contains_key(*name);
        // Draft 4 has no empty `required`.
        match Vec::from_iter(required.filter_map(Value::as_str).filter(is_tag)) {
            names if names.is_empty() => outline = only(branch, &["type"]),
            names => outline["required"] = names.into(),
        }
        outline["properties"] = tags.into();
    }
    outline
}

fn only(schema: &Value, keywords: &[&str]) -> Value {
    keywords.iter().filter_map(|&keyword| Some((keyword, schema.get(keyword)?.clone()))).collect()
}

/// The schema that a plain `$ref` leads to, or else `schema` itself.
fn referent<'a>(schema: &'a Value, resource: &'a Value) -> &'a Value {
    let next = |schema: &&'a Value| resource.pointer(schema["$ref"].as_str()?.strip_prefix('#')?);
    std::iter::successors(Some(schema), next).take(MOST_REFERENCES).last().unwrap_or(schema)
}
