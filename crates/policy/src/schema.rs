//! The JSON Schema gate.

use std::collections::HashSet;

use jsift_tree::{Node, Pointer, Type};
use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::{Map, Value};

use crate::{GateFailure, PolicyError, Reason};

#[derive(Debug)]
pub(crate) struct Schema {
    source: Value,
    validator: Validator,
    /// The keys that the schema itself spells. Any other key on a path is the reply's text.
    names: HashSet<String>,
}

impl Schema {
    pub fn new(text: &str) -> Result<Self, PolicyError> {
        let unusable = |cause: &dyn ToString| PolicyError::Schema(cause.to_string());
        let source: Value = serde_json::from_str(text).map_err(|error| unusable(&error))?;
        let validator = jsonschema::options()
            .with_retriever(NoRetrieval)
            .build(&source)
            .map_err(|error| unusable(&error))?;
        let (mut names, mut pending) = (HashSet::new(), vec![&source]);
        while let Some(part) = pending.pop() {
            names.extend(part.as_object().into_iter().flat_map(|object| object.keys().cloned()));
            pending.extend(part.as_object().into_iter().flat_map(|object| object.values()));
            pending.extend(part.as_array().into_iter().flatten());
        }
        Ok(Self { source, validator, names })
    }

    pub fn check(&self, answer: Node) -> Result<(), GateFailure> {
        let failure = |path, rule| GateFailure { path, rule, reason: Reason::Invalid };
        let value = to_value(answer).map_err(|rule| failure(String::new(), rule.to_owned()))?;
        if self.validator.is_valid(&value) {
            return Ok(());
        }
        self.validator
            .validate(&value)
            .map_err(|error| failure(self.path(&error, &value), self.rule(&error)))
    }

    fn path(&self, error: &ValidationError, answer: &Value) -> String {
        let path: Pointer = error.instance_path().as_str().parse().unwrap_or_default();
        let mut parent = answer;
        let mut steps = Vec::new();
        for step in path.steps() {
            let element = step.parse::<usize>().ok().and_then(|index| parent.get(index));
            steps.push(if element.is_some() || self.names.contains(step) { step } else { "*" });
            parent = element.unwrap_or(&parent[step]);
        }
        if let ValidationErrorKind::Required { property: Value::String(missing) } = error.kind() {
            steps.push(missing);
        }
        steps.into_iter().collect::<Pointer>().to_string()
    }

    fn rule(&self, error: &ValidationError) -> String {
        let keyword = error.kind().keyword();
        match self.source.pointer(error.schema_path().as_str()).map(Value::to_string) {
            Some(bound) if keyword != "required" && bound.len() <= 80 => {
                format!("{keyword}: {bound}")
            }
            _ => keyword.to_owned(),
        }
    }
}

/// Refuses every reference outside the schema, whatever features another crate has turned on.
struct NoRetrieval;

impl jsonschema::Retrieve for NoRetrieval {
    fn retrieve(
        &self,
        _: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("references to other documents are not followed".into())
    }
}

/// Unlike serde_json's parser, this takes all the nesting and all the strings that the lexer does.
/// What a validator would not see as written fails, with the rule that it breaks.
fn to_value(node: Node) -> Result<Value, &'static str> {
    match node.kind() {
        Type::Object => {
            let object: Map<_, _> = node
                .members()
                .map(|(key, value)| Ok((key.text().into_owned(), to_value(value)?)))
                .collect::<Result<_, &str>>()?;
            if object.len() == node.members().count() {
                Ok(object.into())
            } else {
                Err("no repeated keys")
            }
        }
        Type::Array => node.elements().map(to_value).collect(),
        Type::String => Ok(node.text().into()),
        Type::Number | Type::Boolean | Type::Null => {
            node.json().parse().map_err(|_| "numbers within the range of a double")
        }
    }
}
