//! Makes the failure of an `anyOf` or `oneOf` cheap to report.
//!
//! To word that error the validator collects the errors of every branch, which takes exponential
//! time and memory once unions nest. So each union gets a guard in `allOf`, which is checked first
//! and fails whenever the union would. If the value was clearly meant for one branch, the guard
//! reports that branch's error. Otherwise it reports the union, with no look at the branches' errors.

use jsonschema::error::ValidationErrorKind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::exact::Rule;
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
