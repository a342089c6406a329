//! `pattern`, for the validator that locates a failure.
//!
//! When a match gives up at the limit of backtracking, the validator collects every error of every
//! branch, past the guards on the unions. Matched by a validator of its own, the pattern just fails.

use jsonschema::{Keyword, ValidationError, Validator};
use serde_json::{Value, json};

use super::instance::{Compiled, Indexed, Instance};

struct Pattern {
    validator: Validator<Indexed>,
    /// As it was written, for the error.
    bound: String,
}

pub(super) fn compile(pattern: &Value) -> Result<Compiled, ValidationError<'static>> {
    let validator = jsonschema::options_for().build(&json!({"pattern": pattern}))?;
    Ok(Box::new(Pattern { validator, bound: pattern.to_string() }))
}

impl<'i> Keyword<'i, Indexed> for Pattern {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        self.validator.is_valid(instance)
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        self.is_valid(instance).then_some(()).ok_or_else(|| ValidationError::custom(&self.bound))
    }
}
