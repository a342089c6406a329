//! Finds the reply in a record: a provider's response, a batch line, a transcript or a flat row.
//! The format is recognised record by record, and a model's reasoning is never part of a reply.
//!
//! ```
//! use jsift_provider::{Failure, Reader};
//!
//! let record = r#"{"choices": [{"message": {"content": "[1, 2"}, "finish_reason": "length"}]}"#;
//! let (mut index, mut reader) = (jsift_tree::Index::default(), Reader::default());
//! let response = reader.read(index.parse(record).unwrap())?;
//! let reply = response.replies().next().unwrap();
//! assert_eq!((reply.text, reply.failure), ("[1, 2", Some(Failure::Truncated)));
//! # Ok::<(), jsift_provider::NoReply>(())
//! ```

mod batch;
mod bedrock;
mod draft;
mod fields;
mod flat;
mod gemini;
mod message;
mod ollama;
mod openai;
mod parts;
mod record;
mod response;
mod stop;
mod uses;

use jsift_tree::{Node, Type};

use draft::Draft;
use record::Labels;
pub use response::{Failure, NoReply, Reply, Response};
pub use stop::{STOP_FIELDS, stop_in};
pub use uses::{Use, is_plain_text};

/// The fields in which a flat record may hold its reply.
pub const REPLY_FIELDS: [&str; 6] =
    ["reply", "response", "completion", "output", "text", "content"];

/// Room for the replies of one record at a time. Reused, it stops allocating.
#[derive(Debug, Default)]
pub struct Reader {
    draft: Draft,
}

impl Reader {
    /// Reads a provider's response, a batch line, a transcript, a flat record or a bare string.
    ///
    /// # Errors
    /// If no field holds a reply, or if several hold different ones.
    pub fn read<'a>(&'a mut self, record: Node<'a>) -> Result<Response<'a>, NoReply> {
        self.draft.clear();
        let labels = if record.kind() == Type::Array {
            // Any other bare array is a row of columns or a parsed answer, not a list of choices.
            message::read_last_turn(record, &mut self.draft).map(|()| Labels::default())
        } else {
            record::read(record, 0, &mut self.draft)
        }?;
        Ok(self.draft.finish(labels))
    }

    /// Reads the value of a field that the user named: a string, a list of strings (choices), a
    /// list of content parts or of turns, or any format that [`Self::read`] knows.
    ///
    /// # Errors
    /// If the value holds no reply, or if several of its fields hold different ones.
    pub fn read_field<'a>(&'a mut self, value: Node<'a>) -> Result<Response<'a>, NoReply> {
        self.draft.clear();
        let labels = record::read(value, 1, &mut self.draft)?;
        Ok(self.draft.finish(labels))
    }
}

/// True for a provider's whole response, which logs often keep as a string where the reply would be.
pub fn is_envelope(value: Node) -> bool {
    let is = |key, word| value.get(key).is_some_and(|value| value.is(word));
    (is("object", "chat.completion") && value.get("choices").is_some())
        || (is("object", "response") && value.get("output").is_some())
        || (is("type", "message") && value.get("stop_reason").is_some())
        || (value.get("candidates").is_some() && value.get("usageMetadata").is_some())
}
