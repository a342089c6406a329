//! What a stream reports.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::calls::turn::Call;
use crate::verdict::reason::Reason;

/// What is known of a reply so far. Every event but `Lost` is provisional: a second answer may
/// still come, or a reasoning closer may void all before it. Only `Stream::finish` accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A container of the wanted type has opened, and may become a candidate.
    Opened {
        /// Where.
        start: usize,
    },
    /// An element of the awaited array is complete: of the open array, or of the array at a key
    /// that the policy wants as one.
    Element {
        /// Its index in the array.
        index: usize,
        /// Its JSON in `Stream::text`.
        span: Range<usize>,
    },
    /// The open container has closed, and has the shape.
    Closed {
        /// Its JSON in `Stream::text`.
        span: Range<usize>,
    },
    /// The open container is no candidate as written: it is broken or prose, or lacks the shape.
    Dropped {
        /// Where it opened.
        start: usize,
    },
    /// A tool call is complete, and has passed its checks.
    Call {
        /// Its place among the reply's calls, from 0.
        index: usize,
        /// The call.
        call: Call,
    },
    /// The partial answer has a new value. Only after `Stream::with_partial_events`.
    Value {
        /// Where, as a JSON pointer. The answer itself is at the empty one.
        path: Arc<str>,
        /// A complete number or literal, or `""`, `{}` or `[]`, which later events fill.
        json: SmolStr,
    },
    /// A string of the partial answer has grown. Only after `Stream::with_partial_events`.
    Text {
        /// Where the string is, as a JSON pointer.
        path: Arc<str>,
        /// The new characters, decoded.
        text: SmolStr,
    },
    /// The partial answer is withdrawn. Only after `Stream::with_partial_events`.
    Cleared,
    /// All that came before was reasoning.
    Voided,
    /// The reply will be rejected whatever follows, so its generation can be cancelled. This is
    /// the reason if it ends here; later text may give one that ranks higher.
    Lost(Reason),
}

impl Event {
    /// Its name for programs, such as `opened`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Opened { .. } => "opened",
            Self::Element { .. } => "element",
            Self::Closed { .. } => "closed",
            Self::Dropped { .. } => "dropped",
            Self::Call { .. } => "call",
            Self::Value { .. } => "value",
            Self::Text { .. } => "text",
            Self::Cleared => "cleared",
            Self::Voided => "voided",
            Self::Lost(_) => "lost",
        }
    }
}
