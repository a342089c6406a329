//! What the lexer reports.

use core::ops::Range;

/// A stretch of a reply that is not prose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
    /// What it is.
    pub kind: Kind,
}

impl Span {
    /// Its bytes in the reply.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// What a [`Span`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A top-level object or array that is valid by RFC 8259.
    Value,
    /// A container that was meant as JSON and is not valid: `{"a": oops}`, `[1, 2`.
    Broken(Broken),
    /// A valid JSON string that is skipped whole and opens like a container: `"{\"a\": 1}"`.
    Quoted,
    /// A model's thinking, markers included: `<think>…</think>`.
    Reasoning {
        /// False if it runs to the end of the text.
        closed: bool,
    },
    /// An end marker without its start marker, or a marker that says that the final answer follows.
    Closer {
        /// Whether it can end reasoning that the prompt opened: it stands at a line's start or
        /// end, and is of a kind whose start marker chat templates write.
        ends_prompted: bool,
    },
    /// The end of the assistant's turn, or the start of another speaker's: `<|im_end|>`, `[INST]`.
    TurnEnd,
    /// Any other special token, or a tag that may set a draft apart from the answer: `</draft>`.
    Divider,
    /// One delimiter of a Markdown code fence, with its tag. The spans between two are its content.
    Fence {
        /// False for the delimiter that ends the block.
        opens: bool,
    },
}

/// The facts about a broken container.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Broken {
    /// The first thing wrong with it.
    pub fault: Fault,
    /// Whether it is beyond doubt JSON: `{` before `"` or the end, behind any number of `[`.
    pub plainly: bool,
    /// Whether its brackets balance. If not, a fence, an end marker or the end of the text ended it.
    pub closed: bool,
}

/// The first thing wrong with a text that should be JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The first byte that no valid value could have there; the text's length if it is truncated.
    pub at: usize,
}

/// The ways in which a text fails to be JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    /// Valid until the text ends.
    Truncated,
    /// Nested deeper than the limit.
    TooDeep,
    /// Against the grammar.
    Malformed,
}

/// The span that a lexer has begun and cannot report yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// A container that is valid so far.
    Value,
    /// A broken container whose end has not come.
    Broken {
        /// The first thing wrong with it.
        fault: Fault,
        /// As in [`Broken`].
        plainly: bool,
    },
    /// Prose, reasoning, or what cannot be told yet.
    Other,
}
