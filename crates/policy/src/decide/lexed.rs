//! What the lexer found in one reply, kept so that several policies need only one pass.

use std::ops::Range;

use jsift_lexer::{Broken, Fault, FaultKind, Kind, Observer, Sink, Span, Then};

use super::notes::{NoteTaker, Notes};
use crate::config::compiled::Config;
use crate::config::mode::{Keyed, Keyless, Mode};

/// A reply with more spans is left to each policy, so that memory stays small.
const MOST_SPANS: usize = 1024;

/// A reply's spans in order, each with the notes on the latest value. Empty if none are kept.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lexed<'a>(pub &'a [(Span, Notes)]);

impl<'a> Lexed<'a> {
    /// Lexes all of `reply` into `spans`. `None` if they are too many.
    pub fn new(config: &Config, reply: &str, spans: &'a mut Vec<(Span, Notes)>) -> Option<Self> {
        spans.clear();
        if config.shape.keys.is_empty() {
            record::<Keyless>(config, reply, spans);
        } else {
            record::<Keyed>(config, reply, spans);
        }
        (spans.len() < MOST_SPANS).then_some(Self(spans))
    }

    /// True if both get the same spans and notes from every reply. These are all that
    /// [`Self::new`] reads of a policy.
    pub fn is_same_for(one: &Config, other: &Config) -> bool {
        let jsift_lexer::Options { max_depth, reasoning, fences, vectors: _ } = one.lexing;
        let theirs = &other.lexing;
        (max_depth, reasoning, fences) == (theirs.max_depth, theirs.reasoning, theirs.fences)
            && one.shape.keys == other.shape.keys
    }

    #[inline]
    pub fn starting_at(self, start: usize) -> Option<&'a (Span, Notes)> {
        let index = self.0.binary_search_by_key(&start, |(span, _)| span.start).ok()?;
        Some(&self.0[index])
    }

    /// What validating from `start` on gives, if the lexer has done that.
    #[inline]
    pub fn value_at(self, start: usize) -> Option<Result<(Notes, usize), Fault>> {
        let (span, notes) = *self.starting_at(start)?;
        match span.kind {
            Kind::Value => Some(Ok((notes, span.end))),
            // The lexer also calls a container truncated if only white space follows its fault.
            Kind::Broken(Broken { fault, plainly: true, .. })
                if fault.kind != FaultKind::Truncated =>
            {
                Some(Err(fault))
            }
            _ => None,
        }
    }

    /// The same for a part of the reply that should be one value and nothing else.
    #[inline]
    pub fn whole_value(self, part: Range<usize>) -> Option<Result<Notes, Fault>> {
        match self.value_at(part.start)? {
            Ok((notes, end)) if end == part.end => Some(Ok(notes)),
            Ok((_, at)) if at < part.end => Some(Err(Fault { kind: FaultKind::Malformed, at })),
            Err(fault) if fault.at < part.end => Some(Err(fault)),
            _ => None,
        }
    }
}

fn record<M: Mode>(config: &Config, reply: &str, spans: &mut Vec<(Span, Notes)>) {
    let recorder = Recorder { taker: NoteTaker::<M>::new(&config.shape), spans };
    jsift_lexer::scan(reply.as_bytes(), &config.lexing, || recorder, |_| ());
}

struct Recorder<'a, M> {
    taker: NoteTaker<'a, M>,
    spans: &'a mut Vec<(Span, Notes)>,
}

impl<M: Mode> Observer for Recorder<'_, M> {
    const TOKENS: bool = false;
    const MEMBERS: bool = M::HAS_KEYS;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {
        self.taker.begin(text, start);
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.taker.word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.taker.member(text, key, value);
    }
}

impl<M: Mode> Sink for Recorder<'_, M> {
    #[inline(always)]
    fn span(&mut self, _: &[u8], span: Span) -> Then {
        self.spans.push((span, self.taker.notes));
        if self.spans.len() < MOST_SPANS { Then::Continue } else { Then::Stop }
    }
}
