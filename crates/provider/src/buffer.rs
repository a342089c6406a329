//! Collects the replies of a record, one choice after another.

use std::fmt;
use std::ops::Range;

use jsift_tree::string::unescape;
use jsift_tree::{Index, Node, TextBuffer};

use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::response::{Aside, Labels, Response, Span};
use crate::sink::{Arguments, Sink};

/// The choice that is being read.
#[derive(Default)]
struct Open {
    start: usize,
    calls: usize,
    failure: Option<ReplyFailure>,
}

/// The replies so far. Text that turns out to be no reply stays in the buffer, with no span.
#[derive(Default)]
pub(crate) struct ReplyBuffer {
    text: TextBuffer,
    spans: Vec<Span>,
    open: Open,
    /// Holds a call's arguments to be checked before they join the text.
    arguments: TextBuffer,
    index: Index,
    /// `None` unless they are kept.
    pub asides: Option<Vec<Aside>>,
}

impl ReplyBuffer {
    pub fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
        self.asides.iter_mut().for_each(Vec::clear);
        self.open = Open::default();
    }

    /// The open choice's text.
    #[inline]
    pub fn open_text(&self) -> &[u8] {
        &self.text.as_bytes()[self.open.start..]
    }

    /// Adds a reply that is already JSON.
    pub fn push_answer(&mut self, answer: Node) {
        self.text.push_str(answer.json());
        self.end_choice(None);
    }

    /// Anything but one value stays a string: spliced in, `{},"name":"x"` would rename the call.
    fn push_decoded(&mut self, escaped: &str) -> Option<ReplyFailure> {
        self.arguments.clear();
        self.arguments.push_escaped(escaped);
        let decoded = self.arguments.as_str();
        let decoded = if decoded.trim_ascii().is_empty() { "{}" } else { decoded };
        match self.index.parse(decoded) {
            Ok(value) => {
                self.text.push_str(value.json());
                None
            }
            Err(fault) => {
                self.text.push_str("\"");
                self.text.push_str(escaped);
                self.text.push_str("\"");
                Some(if fault.at == decoded.len() {
                    ReplyFailure::Truncated
                } else {
                    ReplyFailure::MalformedCall
                })
            }
        }
    }

    /// Ends the open choice, which gives at least one reply. Its failure is that of each call.
    #[inline]
    pub fn end_choice(&mut self, failure: Option<ReplyFailure>) {
        let end = self.text.len();
        let Open { start, calls, failure: own } =
            std::mem::replace(&mut self.open, Open { start: end, ..Open::default() });
        let failure = if own == Some(ReplyFailure::Refused) { own } else { failure.or(own) };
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
        mut read: impl FnMut(Node<'a>, &mut Self) -> Option<ReplyFailure>,
    ) {
        let mark = self.mark();
        for choice in list.items() {
            let failure = read(choice, self);
            self.end_choice(failure);
        }
        if self.mark() == mark {
            self.end_choice(None);
        }
        self.number_choices(mark);
    }

    /// Numbers the choices since `mark`, if there are several.
    #[inline]
    pub fn number_choices(&mut self, mark: usize) {
        let mut count = 0;
        for span in &mut self.spans[mark..] {
            count += usize::from(span.call.unwrap_or(0) == 0);
            span.choice = Some(count - 1);
        }
        if count == 1 {
            self.spans[mark..].iter_mut().for_each(|span| span.choice = None);
        }
    }

    /// Forgets the replies since `mark`.
    pub fn rewind(&mut self, mark: usize) {
        self.spans.truncate(mark);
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
    pub fn fail_since(&mut self, mark: usize, failure: Option<ReplyFailure>) {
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

    /// Gives the choices since `mark` one failure each. False unless there are as many of both.
    pub fn fail_each(
        &mut self,
        mark: usize,
        failures: impl Iterator<Item = Option<ReplyFailure>> + Clone,
    ) -> bool {
        let spans = &mut self.spans[mark..];
        let fits = spans.iter().map(|span| span.choice).eq((0..failures.clone().count()).map(Some));
        if fits {
            for (span, failure) in spans.iter_mut().zip(failures) {
                span.failure = span.failure.or(failure);
            }
        }
        fits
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
        let asides = self.asides.as_deref().unwrap_or_default();
        Response { id, model, text: self.text.as_str(), spans: &self.spans, asides }
    }

    fn latest_aside(&mut self) -> Option<&mut Aside> {
        self.asides.as_mut()?.last_mut()
    }
}

impl Sink for ReplyBuffer {
    #[inline]
    fn push_text(&mut self, escaped: &str) {
        if self.open.calls == 0 {
            self.text.push_escaped(escaped);
        } else if let Some(aside) = self.latest_aside() {
            aside.text.push_str(&unescape(escaped));
        }
    }

    fn drop_text(&mut self) {
        self.open.start = self.text.len();
    }

    fn push_refusal(&mut self, escaped: &str) {
        self.fail(Some(ReplyFailure::Refused));
        if self.text.len() == self.open.start {
            self.push_text(escaped);
        }
    }

    fn push_call(&mut self, name: &str, arguments: Arguments) {
        let start = self.text.len();
        if let Some(asides) = &mut self.asides {
            let before =
                if self.open.calls == 0 { &self.text.as_str()[self.open.start..] } else { "" };
            asides.push(Aside { start, id: None, text: before.to_owned() });
        }
        let spelled = if name.is_empty() { ["", "null", ""] } else { ["\"", name, "\""] };
        self.text.push_str("{\"name\":");
        spelled.into_iter().for_each(|piece| self.text.push_str(piece));
        self.text.push_str(",\"arguments\":");
        let failure = match arguments {
            Arguments::Encoded(escaped) => self.push_decoded(escaped),
            Arguments::Value(json) => {
                self.text.push_str(json);
                None
            }
        };
        self.text.push_str("}");
        let failure = failure.or(name.is_empty().then_some(ReplyFailure::MalformedCall));
        let range = start..self.text.len();
        self.spans.push(Span { range, is_call: true, failure, ..Span::default() });
        self.open.calls += 1;
    }

    fn keeps_asides(&self) -> bool {
        self.asides.is_some()
    }

    fn push_call_id(&mut self, escaped: &str) {
        if let Some(aside) = self.latest_aside() {
            aside.id = Some(unescape(escaped).into_owned());
        }
    }

    #[inline]
    fn fail(&mut self, failure: Option<ReplyFailure>) {
        self.open.failure = ReplyFailure::clearer(self.open.failure, failure);
    }
}

/// Shows where the replies are, and never their text.
impl fmt::Debug for ReplyBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.spans).finish()
    }
}
