//! Finds the subschemas of a schema, so that they can be rewritten.

use jsift_tree::Pointer;
use jsonschema::Draft;
use serde_json::{Map, Value};

/// A subschema, and where it is.
pub(super) struct Place<'a> {
    pub schema: &'a Map<String, Value>,
    pub draft: Draft,
    /// The schema that a `$ref` of `#` means here.
    pub resource: &'a Value,
    /// The path from the root, and how many of its steps lead to `resource`.
    steps: Vec<String>,
    resource_steps: usize,
}

impl Place<'_> {
    pub fn steps(&self) -> &[String] {
        &self.steps
    }

    pub fn pointer(&self) -> String {
        Pointer::from_iter(&self.steps).to_string()
    }

    pub fn pointer_in_resource(&self) -> String {
        Pointer::from_iter(&self.steps[self.resource_steps..]).to_string()
    }

    /// The subschema at this place in a copy of the root.
    pub fn in_copy<'c>(&self, copy: &'c mut Value) -> Option<&'c mut Map<String, Value>> {
        copy.pointer_mut(&self.pointer())?.as_object_mut()
    }
}

/// Every subschema. Unknown keywords are searched too, since a `$ref` may point into one.
pub(super) fn places(root: &Value) -> Vec<Place<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![(root, Vec::new(), Draft::default(), root, 0)];
    while let Some((value, steps, draft, mut resource, mut resource_steps)) = pending.pop() {
        let Some(schema) = value.as_object() else { continue };
        let draft = draft.detect(value);
        let id = schema.get(draft.id_keyword()).and_then(Value::as_str);
        if id.is_some_and(|id| !id.starts_with('#')) {
            (resource, resource_steps) = (value, steps.len());
        }
        for (keyword, value) in schema {
            for (step, child) in subschemas(keyword, value) {
                let steps = steps.iter().chain([keyword]).cloned().chain(step).collect();
                pending.push((child, steps, draft, resource, resource_steps));
            }
        }
        found.push(Place { schema, draft, resource, steps, resource_steps });
    }
    found
}

/// The schemas in a keyword's value, each with the step to it unless it is the value itself.
pub(super) fn subschemas<'a>(keyword: &str, value: &'a Value) -> Vec<(Option<String>, &'a Value)> {
    match (keyword, value) {
        ("const" | "enum" | "default" | "examples" | "dependentRequired", _) => Vec::new(),
        (
            "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs"
            | "definitions",
            Value::Object(named),
        ) => named.iter().map(|(name, schema)| (Some(name.clone()), schema)).collect(),
        (_, Value::Array(list)) => {
            list.iter().enumerate().map(|(at, schema)| (Some(at.to_string()), schema)).collect()
        }
        _ => vec![(None, value)],
    }
}
