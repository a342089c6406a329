//! A model's whole turn: its calls, and its text for the user.

use std::fmt;
use std::ops::Range;

use super::found::Found;

/// What a model did in one turn. Without calls, it has given its final answer.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// Its calls, in order.
    pub calls: Vec<Call>,
    /// Its words for the user, without reasoning, calls or special tokens.
    pub text: String,
}

/// A tool call that has passed every check.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The tool's name.
    pub tool: String,
    /// Its arguments, a JSON object.
    pub args: String,
    /// Its id, if the model wrote one.
    pub id: Option<String>,
    /// Where it stands in the reply, in bytes. The calls of a repaired list have the list's span.
    pub span: Range<usize>,
}

impl From<Found> for Call {
    fn from(Found { tool, args, id, span, .. }: Found) -> Self {
        Self { tool, args, id, span }
    }
}

/// Leaves out the reply's text, so that a log or a panic cannot leak it.
impl fmt::Debug for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn").field("calls", &self.calls).finish_non_exhaustive()
    }
}

/// Leaves out the reply's text, so that a log or a panic cannot leak it.
impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("span", &self.span).finish_non_exhaustive()
    }
}
