//! Turns an answer into the user's type.

use jsift_tree::string::replace_lone_surrogates;
use serde::Deserialize;

use super::answer::Answer;

/// The starts of serde's other messages, after which it may quote the answer.
const PLAIN_CAUSES: [&str; 6] = [
    "unknown field",
    "unknown variant",
    "duplicate field",
    "invalid length",
    "number out of range",
    "recursion limit exceeded",
];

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
                    Some((_, "a borrowed string")) if rest.starts_with(" string") => {
                        "a `&str` cannot hold an escaped or repaired string: use `String` or \
                         `Cow<str>`"
                            .to_owned()
                    }
                    Some((_, expected)) => format!("{kind}, expected {expected}"),
                    None => kind.to_owned(),
                }
            }
            _ => PLAIN_CAUSES
                .into_iter()
                .find(|kind| message.starts_with(kind))
                .unwrap_or("invalid value")
                .to_owned(),
        };
        Self { line: error.line(), column: error.column(), cause }
    }
}

impl<'a> Answer<'a> {
    /// The answer as a `T`. A lone surrogate, which no Rust string can hold, becomes U+FFFD.
    ///
    /// Declare strings as `String`, or as `Cow<str>` with `#[serde(borrow)]` to borrow from the
    /// reply where that is possible. A `&str` can only borrow, so it fails on a string with an
    /// escape and on an answer that was repaired or normalised.
    ///
    /// # Errors
    /// If the answer does not fit `T`.
    pub fn deserialize<T: Deserialize<'a>>(&self) -> Result<T, DeserializeError> {
        let copying = |json: &str| {
            T::deserialize(&mut serde_json::Deserializer::from_reader(json.as_bytes()))
        };
        let read = match self.rewritten {
            None => serde_json::from_str(self.as_written()),
            Some(_) => copying(self.as_str()),
        };
        Ok(read.or_else(|error| match replace_lone_surrogates(self.as_str()) {
            Some(json) if error.is_syntax() => copying(&json),
            _ => Err(error),
        })?)
    }
}
