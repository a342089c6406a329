//! Finds the reply in a record: a provider's response, a batch line, a transcript or a flat row.
//! The format is recognised record by record, and a model's reasoning is never part of a reply.
//!
//! ```
//! use jsift_provider::{ReplyFailure, Reader};
//!
//! let record = r#"{"choices": [{"message": {"content": "[1, 2"}, "finish_reason": "length"}]}"#;
//! let (mut index, mut reader) = (jsift_tree::Index::default(), Reader::default());
//! let response = reader.read(index.parse(record).unwrap())?;
//! let reply = response.replies().next().unwrap();
//! assert_eq!((reply.text, reply.failure), ("[1, 2", Some(ReplyFailure::Truncated)));
//! # Ok::<(), jsift_provider::NoReply>(())
//! ```

mod buffer;
mod ending;
mod events;
mod failure;
mod fields;
mod formats;
mod joined;
mod message;
mod names;
mod parts;
mod plain;
mod python;
mod record;
mod response;
mod sink;
mod stored;
mod stream;
mod walk;

use std::fmt;

use jsift_tree::{Node, Pointer};

use buffer::ReplyBuffer;
pub use ending::failure_in;
pub use events::Events;
pub use failure::ReplyFailure;
pub use formats::tgi::is_repeatable_prompt;
pub use names::Use;
pub use plain::is_plain_text;
pub use response::{Aside, NoReply, Reply, Response};
use stored::{KeptLabels, Scratch};
use stream::Saved;
pub use stream::Stream;
use walk::Walk;

/// The members at the top of a record that can hold its reply.
pub const REPLY_FIELDS: [&str; 24] = [
    "reply",
    "response",
    "completion",
    "output",
    "generated_text",
    "text",
    "content",
    "message",
    "messages",
    "conversations",
    "choices",
    "candidates",
    "parts",
    "tool_calls",
    "steps",
    "generation",
    "generations",
    "outputs",
    "completions",
    "resps",
    "modelOutput",
    "kwargs",
    "attributes",
    "gen_ai.output.messages",
];

/// The usual names of a stop reason.
pub const STOP_FIELDS: [&str; 5] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];

/// Buffers for the replies of one record at a time. Reused, they stop allocating.
#[derive(Default)]
pub struct Reader {
    buffer: ReplyBuffer,
    saved: Saved,
    kept: KeptLabels,
    scratches: [Scratch; 4],
}

impl Reader {
    /// A reader that also keeps the ids of native calls and the text beside them, as
    /// [`Response::asides`]. A stream's chunks have none.
    pub fn with_asides() -> Self {
        let mut reader = Self::default();
        reader.buffer.asides = Some(Vec::new());
        reader
    }

    /// Reads a provider's response, a batch line, a transcript, a flat record or a bare string.
    ///
    /// # Errors
    /// If no field holds a reply, or if several hold different ones.
    pub fn read<'a>(&'a mut self, record: Node<'a>) -> Result<Response<'a>, NoReply> {
        let labels = self.walk().value(record, 0)?;
        Ok(self.buffer.finish(labels.or(self.kept.labels())))
    }

    /// Reads the field that the user named: a string, a list of strings (choices), a list of content
    /// parts or of turns, a parsed answer, or any format that [`Self::read`] knows. The stop reason
    /// of each object on the way to it counts.
    ///
    /// # Errors
    /// If the field holds no reply, or if several of its own fields hold different ones.
    pub fn read_field<'a>(
        &'a mut self,
        record: Node<'a>,
        field: &Pointer,
    ) -> Result<Response<'a>, NoReply> {
        let labels = self.walk().field(record, field.steps(), true)?;
        Ok(self.buffer.finish(labels.or(self.kept.labels())))
    }

    #[inline]
    fn walk(&mut self) -> Walk<'_> {
        let Self { buffer, saved, kept, scratches } = self;
        buffer.clear();
        kept.clear();
        Walk { buffer, saved, kept, scratches }
    }
}

/// Shows where the replies are, and never their text.
impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reader").field(&self.buffer).finish()
    }
}
