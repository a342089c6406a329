//! The state machine that turns a reply into spans.

use fearless_simd::{Simd, dispatch};

use crate::broken::Skimmer;
use crate::cursor::Cursor;
use crate::landmark::{Found, Past};
use crate::opener::{self, Opener};
use crate::reasoning::{self, Reasoning};
use crate::sink::{First, Sink, Then};
use crate::value::{Failure, Outcome, Spill, Validator};
use crate::{Broken, Fault, FaultKind, Kind, Observer, Progress, Span, Vectors, line, prose};

/// What the lexer looks for.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The deepest nesting of a value, from 1 to [`MAX_DEPTH`](crate::MAX_DEPTH). 512 by default.
    pub max_depth: usize,
    /// Whether reasoning markers count. If not, they are prose. On by default.
    pub reasoning: bool,
    /// Whether fences are reported. Off by default.
    pub fences: bool,
    /// The instructions to scan with.
    pub vectors: Vectors,
}

impl Default for Options {
    #[inline]
    fn default() -> Self {
        Self { max_depth: 512, reasoning: true, fences: false, vectors: Vectors::best() }
    }
}

/// Whether the text at hand is the whole reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// Nothing more will come.
    Complete,
    /// More may be appended. A span is reported once nothing that follows can change it.
    Growing,
}

/// The spans of a whole reply, in order.
pub fn spans(reply: &str, options: Options) -> impl Iterator<Item = Span> {
    let mut lexer = Lexer::new(options);
    core::iter::from_fn(move || lexer.next(reply.as_bytes(), Input::Complete, &mut ()))
}

/// Runs a new lexer over a whole reply, into the sink that `start` makes, and lets `finish` read
/// the sink. The same as [`Lexer::run`], but all is compiled as one piece, which short replies feel.
#[inline(always)]
pub fn scan<K: Sink, R>(
    text: &[u8],
    options: &Options,
    start: impl FnOnce() -> K,
    finish: impl FnOnce(&mut K) -> R,
) -> R {
    dispatch!(options.vectors.0, simd => {
        let mut sink = start();
        Lexer::new(*options).run_on(simd, text, Input::Complete, &mut sink);
        finish(&mut sink)
    })
}

/// A position in one reply. It holds no text: each call is given the reply from its start.
#[derive(Debug, Clone)]
pub struct Lexer {
    options: Options,
    /// Where prose goes on, or where the span in progress starts.
    at: usize,
    state: State,
    past: Past,
    /// A growing text is not looked at again until it is this long.
    awaited_len: usize,
    /// Where the latest search for a marker found one.
    marker_ahead: usize,
    spill: Spill,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Prose,
    /// At a landmark that cannot be read until the text has grown.
    Undecided,
    Value(Validator),
    /// The opener starts no value, and may be broken or prose.
    Failed(Failure),
    Broken {
        fault: Fault,
        plainly: bool,
        skimmer: Skimmer,
    },
    Reasoning {
        reasoning: Reasoning,
        search_from: usize,
    },
}

enum Step {
    Report(Span),
    Continue,
    /// A value may start where the lexer stands.
    Validate,
    /// Nothing more can be said of the text at hand.
    Pause,
}

impl Lexer {
    /// A lexer at the start of a reply.
    #[inline]
    pub fn new(options: Options) -> Self {
        Self {
            options,
            at: 0,
            state: State::Prose,
            past: Past::default(),
            awaited_len: 0,
            marker_ahead: 0,
            spill: Spill::default(),
        }
    }

    /// Gives `sink` each span that `text` has to report, until the sink stops. `text` must start
    /// with the text of the previous call.
    #[inline(always)]
    pub fn run<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) {
        dispatch!(self.options.vectors.0, simd => self.run_on(simd, text, input, sink));
    }

    /// The next span, or `None` if `text` has no more to report. See [`Self::run`].
    pub fn next<O: Observer>(
        &mut self,
        text: &[u8],
        input: Input,
        observer: &mut O,
    ) -> Option<Span> {
        let mut first = First { observer, span: None };
        self.run(text, input, &mut first);
        first.span
    }

    /// Goes on in prose at `at`, as if the sink had answered the latest span with
    /// [`Then::ResumeAt`]. For use after a run that the sink stopped.
    pub fn resume_at(&mut self, at: usize) {
        (self.at, self.past.judged_to) = (at, at);
    }

    /// What it is in the middle of, where a growing text ran out.
    #[inline]
    pub fn progress(&self) -> Progress {
        match self.state {
            State::Value(_) => Progress::Value,
            State::Broken { fault, plainly, .. } => Progress::Broken { fault, plainly },
            _ => Progress::Other,
        }
    }

    /// The common path, over prose to an opener and through its value, with all else out of line.
    #[inline(always)]
    fn run_on<S: Simd, K: Sink>(&mut self, simd: S, text: &[u8], input: Input, sink: &mut K) {
        if !matches!(self.state, State::Prose) && self.detour(text, input, sink).is_none() {
            return;
        }
        if self.at == 0 && reasoning::may_be_worded(text) && !self.visit_start(text, input, sink) {
            return;
        }
        while let Some(start) = prose::next_landmark(simd, text, self.at, &self.options) {
            self.at = start;
            let starts_line = start == 0 || text[start - 1] == b'\n';
            let follows_quote =
                !starts_line && prose::follows_quote(simd, &text[..start], self.past.judged_to);
            if follows_quote || !opener::is_only_a_bracket(text, start) {
                if starts_line
                    && self.options.reasoning
                    && let Some(end) = reasoning::think_block_end(simd, text, start)
                {
                    let span = Span { start, end, kind: Kind::Reasoning { closed: true } };
                    if self.deliver(span, text, sink) {
                        continue;
                    }
                    return;
                }
                match self.visit_landmark(text, input, follows_quote, sink) {
                    Some(true) => {}
                    Some(false) => continue,
                    None => return,
                }
            }
            self.past.judged_to = start + 1;
            sink.begin(text, start);
            let mut validator = Validator::new::<K>(text, start, self.options.max_depth);
            let goes_on = match validator.run_from_start(simd, text, &mut self.spill, sink) {
                Outcome::Closed { end } => {
                    self.deliver(Span { start, end, kind: Kind::Value }, text, sink)
                }
                unfinished => {
                    self.state = match unfinished {
                        Outcome::Failed(failure) => State::Failed(failure),
                        _ if input == Input::Complete => {
                            State::Failed(validator.give_up(text, K::DIALECT))
                        }
                        _ => State::Value(validator),
                    };
                    self.detour(text, input, sink).is_some()
                }
            };
            if !goes_on {
                return;
            }
        }
        self.at = self.at.max(text.len());
    }

    /// Reads reasoning that plain words mark at the start of the text. Returns whether the run goes on.
    #[inline(never)]
    fn visit_start<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) -> bool {
        let mut cursor = Cursor::new(text, 0);
        match self.options.reasoning.then(|| reasoning::eat_worded(&mut cursor)).flatten() {
            _ if cursor.met_end && input == Input::Growing => false,
            Some(reasoning) => {
                self.state = State::Reasoning { reasoning, search_from: cursor.at };
                self.detour(text, input, sink).is_some()
            }
            None => true,
        }
    }

    /// Returns whether a value may start at the landmark, or `None` if the run must end.
    #[inline(never)]
    fn visit_landmark<K: Sink>(
        &mut self,
        text: &[u8],
        input: Input,
        follows_quote: bool,
        sink: &mut K,
    ) -> Option<bool> {
        match self.read_landmark(text, input, follows_quote) {
            Step::Validate => Some(true),
            Step::Report(span) => self.deliver(span, text, sink).then_some(false),
            Step::Continue => Some(false),
            Step::Pause => None,
        }
    }

    /// Takes any other state back to prose. `None` if the run must end first.
    #[inline(never)]
    fn detour<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) -> Option<()> {
        if input == Input::Growing && text.len() < self.awaited_len {
            return None;
        }
        loop {
            let step = match self.state {
                State::Prose | State::Undecided => {
                    self.state = State::Prose;
                    return Some(());
                }
                State::Value(_) => self.resume_value(text, input, sink),
                State::Failed(failure) => {
                    self.judge_opener(text, input, failure, sink.gives_up_when_broken())
                }
                State::Broken { fault, plainly, skimmer } => {
                    self.end_broken(text, input, fault, plainly, skimmer)
                }
                State::Reasoning { reasoning, search_from } => {
                    self.end_reasoning(text, input, reasoning, search_from)
                }
            };
            match step {
                Step::Report(span) => return self.deliver(span, text, sink).then_some(()),
                Step::Continue | Step::Validate => {}
                Step::Pause => return None,
            }
        }
    }

    /// Hands over a span, and returns whether the run goes on.
    #[inline(always)]
    fn deliver<K: Sink>(&mut self, span: Span, text: &[u8], sink: &mut K) -> bool {
        let then = sink.span(text, span);
        self.at = match then {
            Then::ResumeAt(at) | Then::ResumeIfMarkerFollows(at) => at,
            Then::Continue | Then::Stop => span.end,
        };
        self.past.judged_to = self.at;
        match then {
            Then::Stop => false,
            Then::ResumeIfMarkerFollows(at) => at < text.len() && self.marker_follows(text, at),
            Then::Continue | Then::ResumeAt(_) => true,
        }
    }

    fn resume_value<O: Observer>(&mut self, text: &[u8], input: Input, observer: &mut O) -> Step {
        let State::Value(validator) = &mut self.state else { return Step::Continue };
        let spill = &mut self.spill;
        match (
            dispatch!(self.options.vectors.0, simd => validator.run(simd, text, spill, observer)),
            input,
        ) {
            (Outcome::Closed { end }, _) => self.report(end, Kind::Value),
            (Outcome::Failed(failure), _) => self.enter(State::Failed(failure)),
            (Outcome::Open, Input::Complete) => {
                let failure = validator.give_up(text, O::DIALECT);
                self.enter(State::Failed(failure))
            }
            (Outcome::Open, Input::Growing) => Step::Pause,
        }
    }

    #[inline]
    fn read_landmark(&mut self, text: &[u8], input: Input, follows_quote: bool) -> Step {
        let mut cursor = Cursor::new(text, self.at);
        let found = self.past.read(&mut cursor, follows_quote, &self.options);
        if cursor.met_end && input == Input::Growing {
            self.state = State::Undecided;
            return self.wait(text, self.past.judged_to);
        }
        self.past.judged_to = self.at + 1;
        match found {
            Found::Bracket if opener::fails_at_once(text, self.at) => {
                let fault = Fault { kind: FaultKind::Malformed, at: self.at + 1 };
                let failure = Failure { fault, depth: 1, in_string: false };
                self.state = State::Failed(failure);
                self.judge_opener(text, input, failure, false)
            }
            Found::Bracket => Step::Validate,
            Found::Prose { end } => self.skip_to(end),
            Found::String { start, end } if opener::may_be_encoded(text, start + 1) => {
                self.at = start;
                self.report(end, Kind::Quoted)
            }
            Found::String { end, .. } => {
                self.past.judged_to = end;
                self.skip_to(end)
            }
            Found::Opener { reasoning, end } => self.end_reasoning(text, input, reasoning, end),
            Found::Marker { end, kind } => self.report(end, kind),
            Found::Fence { end, opened } => {
                self.past.fence = opened;
                self.report(end, Kind::Fence { opens: opened.is_some() })
            }
        }
    }

    fn judge_opener(
        &mut self,
        text: &[u8],
        input: Input,
        failure: Failure,
        gives_up: bool,
    ) -> Step {
        let mut cursor = Cursor::new(text, self.at);
        match opener::judge(&mut cursor, failure.fault) {
            _ if cursor.met_end && input == Input::Growing => self.wait(text, self.at),
            Opener::Prose { resume } => self.skip_to(resume),
            Opener::Broken { plainly: true }
                if gives_up
                    && input == Input::Complete
                    // The `[` of a marker can be valid JSON, and so stand before the fault.
                    && !self.marker_follows(text, failure.fault.at - 1) =>
            {
                self.report_broken(
                    text,
                    text.len(),
                    Broken { fault: failure.fault, plainly: true, closed: false },
                )
            }
            Opener::Broken { plainly } => {
                self.end_broken(text, input, failure.fault, plainly, Skimmer::new(text, failure))
            }
        }
    }

    /// Keeps what it finds, or each of many broken containers would search up to the same marker.
    #[inline(never)]
    fn marker_follows(&mut self, text: &[u8], from: usize) -> bool {
        if self.marker_ahead <= from {
            let Some(at) = reasoning::next_marker(text, from) else { return false };
            self.marker_ahead = at;
        }
        true
    }

    fn end_broken(
        &mut self,
        text: &[u8],
        input: Input,
        fault: Fault,
        plainly: bool,
        mut skimmer: Skimmer,
    ) -> Step {
        let Some(ending) = skimmer.run(text, input, &self.options) else {
            self.state = State::Broken { fault, plainly, skimmer };
            return Step::Pause;
        };
        self.report_broken(text, ending.end, Broken { fault, plainly, closed: ending.closed })
    }

    fn report_broken(&mut self, text: &[u8], end: usize, mut broken: Broken) -> Step {
        // The line break that ends a saved file is no fault of the string that was cut off there.
        if end == text.len()
            && text[broken.fault.at..].iter().rev().all(|&byte| line::is_space(byte))
        {
            broken.fault = Fault { kind: FaultKind::Truncated, at: end };
        }
        self.report(end, Kind::Broken(broken))
    }

    fn end_reasoning(
        &mut self,
        text: &[u8],
        input: Input,
        reasoning: Reasoning,
        from: usize,
    ) -> Step {
        match (
            dispatch!(self.options.vectors.0, simd => reasoning.end(simd, text, from, input)),
            input,
        ) {
            (Ok(end), _) => self.report(end, Kind::Reasoning { closed: true }),
            (Err(_), Input::Complete) => self.report(text.len(), Kind::Reasoning { closed: false }),
            (Err(search_from), Input::Growing) => {
                self.state = State::Reasoning { reasoning, search_from };
                Step::Pause
            }
        }
    }

    /// Puts off a look that began at `from` and met the end. The wait grows with the look, to keep
    /// time linear.
    fn wait(&mut self, text: &[u8], from: usize) -> Step {
        self.awaited_len = text.len() + 1 + (text.len() - from) / 4;
        Step::Pause
    }

    fn enter(&mut self, state: State) -> Step {
        self.state = state;
        Step::Continue
    }

    fn skip_to(&mut self, end: usize) -> Step {
        self.at = end;
        self.enter(State::Prose)
    }

    fn report(&mut self, end: usize, kind: Kind) -> Step {
        self.state = State::Prose;
        Step::Report(Span { start: self.at, end, kind })
    }
}
