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
            _ if message.starts_with("unknown variant") && !message.ends_with("no variants") => {
                let choices = message.rsplit_once(", expected ").unwrap_or_default().1;
                format!("unknown variant, expected {choices}")
            }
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

impl DeserializeError {
    /// How far `json` had been read.
    pub(crate) fn offset_in(&self, json: &str) -> usize {
        let earlier_lines = json.split_inclusive('\n').take(self.line.saturating_sub(1));
        earlier_lines.map(str::len).sum::<usize>() + self.column
    }

    pub(crate) fn missing_field(&self) -> Option<&str> {
        self.cause.strip_prefix("missing field `")?.strip_suffix('`')
    }

    /// True if the type does not know a field's or a variant's name.
    pub(crate) fn is_about_a_name(&self) -> bool {
        self.cause.starts_with("unknown ")
    }

    /// The cause in JSON Schema's words, as far as that has any.
    pub(crate) fn rule(&self, is_negative: bool) -> String {
        let (kind, expected) = self.cause.split_once(", expected ").unwrap_or((&self.cause, ""));
        let json_type = match expected {
            "f32" | "f64" => "number",
            "a string" | "a character" => "string",
            "a boolean" => "boolean",
            "a sequence" => "array",
            _ if expected == "a map" || expected.starts_with("struct ") => "object",
            _ => "integer",
        };
        match (kind, integer_range(expected)) {
            _ if self.missing_field().is_some() => "required".to_owned(),
            ("unknown field", _) => "additionalProperties".to_owned(),
            ("unknown variant", _) => {
                let choices: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
                format!("enum: {}", serde_json::json!(choices))
            }
            ("invalid value", Some((least, _))) if is_negative => format!("minimum: {least}"),
            ("invalid value", Some((_, most))) => format!("maximum: {most}"),
            ("invalid type", range) if range.is_some() || json_type != "integer" => {
                format!("type: \"{json_type}\"")
            }
            _ if expected.is_empty() => kind.to_owned(),
            _ => format!("expected: {expected}"),
        }
    }
}

/// The least and the greatest value of the integer type of this name.
fn integer_range(name: &str) -> Option<(i128, u128)> {
    let (sign, size) = name.split_at_checked(1)?;
    let bits = if size == "size" { usize::BITS } else { size.parse().ok()? };
    let spare = 128_u32.checked_sub(bits).filter(|&spare| spare < 127)?;
    match sign {
        "u" => Some((0, u128::MAX >> spare)),
        "i" => Some((i128::MIN >> spare, u128::MAX >> (spare + 1))),
        _ => None,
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
