//! What a record holds.

use std::fmt;
use std::ops::Range;

use jsift_tree::Node;

use crate::failure::ReplyFailure;

/// A reply, with its text as a range of the buffer.
#[derive(Debug, Clone, Default)]
pub(crate) struct Span {
    pub range: Range<usize>,
    pub choice: Option<usize>,
    pub call: Option<usize>,
    pub is_call: bool,
    pub failure: Option<ReplyFailure>,
}

/// What stands beside a native call and is no part of a reply.
#[derive(Clone, Default)]
pub struct Aside {
    /// Where its call starts in the buffer.
    pub(crate) start: usize,
    /// The call's id, if it has one.
    pub id: Option<String>,
    /// The text from the call to the next. The first call's also has the text before it.
    pub text: String,
}

/// What a record says about its replies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    pub id: Option<Node<'a>>,
    pub model: Option<Node<'a>>,
}

impl Labels<'_> {
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { id: self.id.or(other.id), model: self.model.or(other.model) }
    }
}

/// The replies of one record, and its labels.
#[derive(Clone, Copy)]
pub struct Response<'a> {
    /// The caller's id on a batch line; else the record's own, or that of the body it wraps.
    pub id: Option<Node<'a>>,
    /// The model that the record names, or else the body it wraps.
    pub model: Option<Node<'a>>,
    pub(crate) text: &'a str,
    pub(crate) spans: &'a [Span],
    pub(crate) asides: &'a [Aside],
}

impl<'a> Response<'a> {
    /// One reply for each choice, or for each of its native tool calls. Never empty.
    #[inline]
    pub fn replies(&self) -> impl ExactSizeIterator<Item = Reply<'a>> + Clone + use<'a> {
        let text = self.text;
        self.spans.iter().map(move |span| Reply {
            text: &text[span.range.clone()],
            choice: span.choice,
            call: span.call,
            is_call: span.is_call,
            failure: span.failure,
        })
    }

    /// One for each native call, from a [reader that keeps them](crate::Reader::with_asides).
    pub fn asides(&self) -> impl Iterator<Item = &'a Aside> + use<'a> {
        let asides = self.asides;
        self.spans.iter().filter(|span| span.is_call).filter_map(move |span| {
            asides.get(asides.binary_search_by_key(&span.range.start, |aside| aside.start).ok()?)
        })
    }

    /// The same replies, with those of each choice as a response of their own.
    #[inline]
    pub fn choices(&self) -> impl Iterator<Item = Self> {
        let choices = self.spans.chunk_by(|_, next| next.call > Some(0));
        choices.map(|spans| Self { spans, ..*self })
    }
}

impl fmt::Debug for Response<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("id", &self.id)
            .field("model", &self.model)
            .field("replies", &self.spans)
            .finish()
    }
}

/// One answer of a model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reply<'a> {
    /// The decoded text, even after a failure. A native call reads `{"name":…,"arguments":…}`.
    pub text: &'a str,
    /// The position of its choice, from 0, if there are several.
    pub choice: Option<usize>,
    /// The position of its native call, from 0, if its choice has several.
    pub call: Option<usize>,
    /// True for a native tool call.
    pub is_call: bool,
    /// Why the text is not a finished answer.
    pub failure: Option<ReplyFailure>,
}

/// Shows the text's length, and never the text.
impl fmt::Debug for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply")
            .field("len", &self.text.len())
            .field("choice", &self.choice)
            .field("call", &self.call)
            .field("is_call", &self.is_call)
            .field("failure", &self.failure)
            .finish()
    }
}

/// Why a record gave no reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NoReply {
    /// No known field holds one.
    Missing,
    /// Several fields hold different text.
    Unclear,
}

impl fmt::Display for NoReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "no field holds a reply",
            Self::Unclear => "several fields could hold the reply",
        })
    }
}

impl std::error::Error for NoReply {}
