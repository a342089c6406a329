//! Collects the replies of a record, one choice after another.

use std::fmt;
use std::ops::Range;

use jsift_tree::{Index, Node, TextBuffer, Type};

use crate::fields::Field;
use crate::record::Labels;
use crate::{Failure, Response};

/// A reply, with its text as a range of the buffer.
#[derive(Debug, Clone, Default)]
pub(crate) struct Span {
    pub range: Range<usize>,
    pub choice: Option<usize>,
    pub call: Option<usize>,
    pub is_call: bool,
    pub failure: Option<Failure>,
}

/// How a format gives a call's arguments.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    /// A string that should spell JSON, though some servers send the value itself.
    Encoded(Option<Node<'a>>),
    /// The value itself, even if it is a string.
    Plain(Option<Node<'a>>),
}

/// The choice that is being read.
#[derive(Default)]
struct Open {
    start: usize,
    calls: usize,
    refused: bool,
}

/// The replies so far. Text that turns out to be no reply stays in the buffer, with no span.
#[derive(Default)]
pub(crate) struct Draft {
    text: TextBuffer,
    spans: Vec<Span>,
    open: Open,
    /// Room to check a call's arguments before they join the text.
    arguments: TextBuffer,
    index: Index,
}

impl Draft {
    pub fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
        self.open = Open::default();
    }

    /// Adds a string to the open choice. Text beside native calls is no reply.
    #[inline]
    pub fn push_text(&mut self, string: Option<Node>) {
        if self.open.calls == 0 {
            self.text.push_escaped(string.word());
        }
    }

    /// Marks the open choice as refused. The refusal's words stand in for a text it lacks.
    pub fn push_refusal(&mut self, words: Option<Node>) {
        self.open.refused = true;
        if self.text.len() == self.open.start {
            self.push_text(words);
        }
    }

    /// Adds a native call to the open choice.
    pub fn push_call(&mut self, name: Option<Node>, arguments: Arguments) {
        let start = self.text.len();
        let name = name.of_type(Type::String);
        self.text.push_str("{\"name\":");
        self.text.push_str(name.map_or("null", Node::json));
        self.text.push_str(",\"arguments\":");
        let failure = match arguments {
            Arguments::Encoded(Some(string)) if string.kind() == Type::String => {
                self.push_decoded(string).err()
            }
            Arguments::Encoded(value) | Arguments::Plain(value) => {
                self.text.push_str(value.map_or("{}", Node::json));
                None
            }
        };
        self.text.push_str("}");
        let failure = failure.or(name.is_none().then_some(Failure::MalformedCall));
        let range = start..self.text.len();
        self.spans.push(Span { range, is_call: true, failure, ..Span::default() });
        self.open.calls += 1;
    }

    /// Anything but one value stays a string: spliced in, `{},"name":"x"` would rename the call.
    fn push_decoded(&mut self, string: Node) -> Result<(), Failure> {
        self.arguments.clear();
        self.arguments.push_escaped(string.escaped().unwrap_or_default());
        let decoded = self.arguments.as_str();
        let (json, outcome) = match self.index.parse(decoded) {
            Ok(value) => (value.json(), Ok(())),
            Err(_) if decoded.trim_ascii().is_empty() => ("{}", Ok(())),
            Err(fault) if fault.at == decoded.len() => (string.json(), Err(Failure::Truncated)),
            Err(_) => (string.json(), Err(Failure::MalformedCall)),
        };
        self.text.push_str(json);
        outcome
    }

    /// Ends the open choice, which gives at least one reply. Its failure is that of each call.
    #[inline]
    pub fn end_choice(&mut self, failure: Option<Failure>) {
        let end = self.text.len();
        let Open { start, calls, refused } =
            std::mem::replace(&mut self.open, Open { start: end, ..Open::default() });
        let failure = if refused { Some(Failure::Refused) } else { failure };
        if calls == 0 {
            self.spans.push(Span { range: start..end, failure, ..Span::default() });
        }
        let first = self.spans.len() - calls;
        for (position, span) in self.spans[first..].iter_mut().enumerate() {
            span.call = (calls > 1).then_some(position);
            span.failure = failure.or(span.failure);
        }
    }

    /// Reads each element of a list as a choice; `read` pushes its content and gives its failure.
    /// An empty list gives one empty reply.
    pub fn push_choices<'a>(
        &mut self,
        list: Option<Node<'a>>,
        mut read: impl FnMut(Node<'a>, &mut Self) -> Option<Failure>,
    ) {
        let count = list.elements().count();
        if count == 0 {
            self.end_choice(None);
        }
        for (position, choice) in list.elements().enumerate() {
            let first = self.mark();
            let failure = read(choice, self);
            self.end_choice(failure);
            for span in &mut self.spans[first..] {
                span.choice = (count > 1).then_some(position);
            }
        }
    }

    /// Where the next reply will go.
    pub fn mark(&self) -> usize {
        self.spans.len()
    }

    /// True if these replies have neither text nor a failure.
    pub fn is_blank(&self, replies: Range<usize>) -> bool {
        self.spans[replies].iter().all(|span| span.range.is_empty() && span.failure.is_none())
    }

    /// Gives a failure to the replies since `mark` that have none, or to a new, empty one.
    #[inline]
    pub fn fail_since(&mut self, mark: usize, failure: Option<Failure>) {
        if failure.is_none() {
            return;
        }
        if self.mark() == mark {
            self.end_choice(failure);
        }
        for span in &mut self.spans[mark..] {
            span.failure = span.failure.or(failure);
        }
    }

    /// Makes one reading of two, the replies from `first` and those from `second`. False if their
    /// texts differ and neither is blank.
    pub fn merge(&mut self, first: usize, second: usize) -> bool {
        if self.is_blank(second..self.mark()) {
            self.spans.truncate(second);
            return true;
        }
        if self.is_blank(first..second) {
            self.spans.drain(first..second);
            return true;
        }
        let text = self.text.as_str();
        let text_of = |span: &Span| &text[span.range.clone()];
        let (kept, other) = self.spans[first..].split_at_mut(second - first);
        let agree = kept.iter().map(text_of).eq(other.iter().map(text_of));
        for (kept, other) in kept.iter_mut().zip(other) {
            kept.failure = kept.failure.or(other.failure);
        }
        self.spans.truncate(second);
        agree
    }

    #[inline]
    pub fn finish<'a>(&'a self, Labels { id, model }: Labels<'a>) -> Response<'a> {
        debug_assert!(!self.spans.is_empty());
        Response { id, model, text: self.text.as_str(), spans: &self.spans }
    }
}

/// Shows where the replies are, and never their text.
impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.spans).finish()
    }
}
