//! Where spans go.

use crate::span::Span;
use crate::value::observer::{Observer, Token};
use crate::value::scalars::Dialect;

/// Takes spans from [`Lexer::run`](crate::Lexer::run), and sees the tokens of each value first.
pub trait Sink: Observer {
    /// True if the sink needs only markers after a plainly broken container. If no marker follows
    /// one, the lexer skips the search for its end, and reports it as running to the end of the text.
    fn gives_up_when_broken(&self) -> bool {
        false
    }

    /// The run ends before a span that would start behind this offset.
    #[inline(always)]
    fn last_start(&self) -> usize {
        usize::MAX
    }

    /// The span of the container at `start`, if an earlier run over this text has found what this
    /// one would. It is then reported at once, and its tokens are not shown.
    #[inline(always)]
    fn known_span(&self, _start: usize) -> Option<Span> {
        None
    }

    /// Takes the next span of `text`.
    fn span(&mut self, text: &[u8], span: Span) -> Then;
}

/// What the lexer does after a span.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// Goes on behind it.
    Continue,
    /// Ends this run. The next one goes on behind the span.
    Stop,
    /// Goes on in prose at this offset, past the span's start: the sink has read up to there.
    ResumeAt(usize),
    /// The same if a marker follows, and else ends the run: only reasoning still matters to the sink.
    ResumeIfMarkerFollows(usize),
}

/// Stops at the first span.
pub(crate) struct First<'a, O> {
    pub observer: &'a mut O,
    pub last_start: usize,
    pub span: Option<Span>,
}

impl<O: Observer> Observer for First<'_, O> {
    const DIALECT: Dialect = O::DIALECT;
    const TOKENS: bool = O::TOKENS;
    const WORD_ESCAPES: bool = O::WORD_ESCAPES;
    const MEMBERS: bool = O::MEMBERS;

    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {
        self.observer.begin(text, start);
    }

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        self.observer.token(text, token, at);
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.observer.word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.observer.member(text, key, value);
    }
}

impl<O: Observer> Sink for First<'_, O> {
    #[inline(always)]
    fn last_start(&self) -> usize {
        self.last_start
    }

    #[inline(always)]
    fn span(&mut self, _: &[u8], span: Span) -> Then {
        self.span = Some(span);
        Then::Stop
    }
}
