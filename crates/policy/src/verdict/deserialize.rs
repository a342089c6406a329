//! Turns an answer into the user's type.

use serde::Deserialize;

use super::answer::Answer;

/// Why an answer does not fit a type. Unlike serde's own messages, it never quotes the answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the answer does not fit the type at its line {line}, column {column}: {cause}")]
pub struct DeserializeError {
    line: usize,
    column: usize,
    cause: String,
}

impl From<serde_json::Error> for DeserializeError {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        // Only what serde takes from the type is kept: a missing field, or what it expected.
        let wrapped = ["invalid type", "invalid value", "invalid length"];
        let cause = match message.split_once(':') {
            _ if message.starts_with("missing field `") => message.to_owned(),
            Some((kind, rest)) if wrapped.contains(&kind) => {
                match rest.rsplit_once(", expected ") {
                    Some((_, expected)) => format!("{kind}, expected {expected}"),
                    None => kind.to_owned(),
                }
            }
            _ => ["unknown field", "unknown variant", "duplicate field", "invalid length"]
                .into_iter()
                .find(|kind| message.starts_with(kind))
                .unwrap_or("invalid value")
                .to_owned(),
        };
        Self { line: error.line(), column: error.column(), cause }
    }
}

impl<'a> Answer<'a> {
    /// The answer as a `T`, which may borrow from the reply. Use `Cow<str>` for strings that may
    /// hold escapes, and wherever the answer may be repaired or normalised.
    ///
    /// # Errors
    /// If the answer does not fit `T`.
    pub fn deserialize<T: Deserialize<'a>>(&self) -> Result<T, DeserializeError> {
        if self.rewritten.is_none() {
            return Ok(serde_json::from_str(self.as_written())?);
        }
        Ok(T::deserialize(&mut serde_json::Deserializer::from_reader(self.as_str().as_bytes()))?)
    }
}
