//! The state machine that turns a reply into spans.

use fearless_simd::{Simd, dispatch};

use crate::opening::Opening;
use crate::options::{Input, Options};
use crate::prose::bracket::{self, Meaning};
use crate::prose::broken::EndFinder;
use crate::prose::cursor::Cursor;
use crate::prose::landmark::{Found, ProseContext};
use crate::prose::reasoning::{self, Reasoning};
use crate::prose::{line, search};
use crate::sink::{First, Sink, Then};
use crate::span::{Broken, Fault, FaultKind, Kind, Progress, Span};
use crate::value::nesting::Spill;
use crate::value::observer::Observer;
use crate::value::validator::{FIRST_PATIENCE, FaultSite, Outcome, PATIENCE, Validator};

/// The spans of a whole reply, in order.
pub fn spans(reply: &str, options: Options) -> impl Iterator<Item = Span> {
    let mut lexer = Lexer::new(options);
    core::iter::from_fn(move || lexer.next(reply.as_bytes(), Input::Complete, &mut ()))
}

/// Runs a new lexer over a whole reply, into the sink that `start` makes, and lets `finish` read
/// the sink. The same as [`Lexer::run`], but compiled as one function, which is faster on
/// short replies.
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
    context: ProseContext,
    /// A growing text is not looked at again until it is this long.
    awaited_len: usize,
    /// Where the latest search for a marker found one.
    marker_ahead: usize,
    /// How many dense blocks the next value must show before the dense pass is tried.
    patience: u8,
    spill: Spill,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Prose,
    /// At a landmark that cannot be read until the text has grown.
    Undecided,
    Value(Validator),
    /// A valid value that ends here has not been reported yet.
    Valid {
        end: usize,
    },
    /// The bracket starts no valid value. It is either a broken container or prose.
    Failed(FaultSite),
    Broken {
        fault: Fault,
        plainly: bool,
        finder: EndFinder,
    },
    Reasoning {
        reasoning: Reasoning,
        search_from: usize,
    },
}

/// What the main loop does after a landmark.
enum Next {
    /// Validates the value that may start there.
    Validate,
    /// Searches for the next landmark.
    Search,
    /// Ends the run.
    Stop,
}

/// The result of one step outside the main loop.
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
            context: ProseContext::default(),
            awaited_len: 0,
            marker_ahead: 0,
            patience: FIRST_PATIENCE,
            spill: Spill::default(),
        }
    }

    /// A lexer that has passed the reasoning of `opening`, and reports its container first.
    #[inline(always)]
    pub fn behind(opening: &Opening, options: Options) -> Self {
        let mut lexer = Self::new(options);
        lexer.resume_at(opening.reasoning_end);
        if let Some((start, end)) = opening.container {
            lexer.state = end.map_or_else(State::Failed, |end| State::Valid { end });
            (lexer.at, lexer.context.strings_checked_to) = (start, start + 1);
            lexer.patience = PATIENCE;
        }
        lexer
    }

    /// Gives `sink` each span that `text` has to report, until the sink stops. `text` must start
    /// with the text of the previous call.
    #[inline(always)]
    pub fn run<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) {
        if !matches!(self.state, State::Prose) && !self.finish_span(text, input, sink) {
            return;
        }
        dispatch!(self.options.vectors.0, simd => self.run_on(simd, text, input, sink));
    }

    /// The next span, or `None` if `text` has no more to report. See [`Self::run`].
    pub fn next<O: Observer>(
        &mut self,
        text: &[u8],
        input: Input,
        observer: &mut O,
    ) -> Option<Span> {
        self.next_up_to(text, usize::MAX, input, observer)
    }

    /// Like [`Self::next`], but leaves alone what starts behind `last_start`. For a caller that
    /// reads parts of the text by rules of its own.
    pub fn next_up_to<O: Observer>(
        &mut self,
        text: &[u8],
        last_start: usize,
        input: Input,
        observer: &mut O,
    ) -> Option<Span> {
        let mut first = First { observer, last_start, span: None };
        self.run(text, input, &mut first);
        first.span
    }

    /// Goes on in prose at `at`, as if the sink had answered the latest span with
    /// [`Then::ResumeAt`]. For use after a run that the sink stopped.
    #[inline]
    pub fn resume_at(&mut self, at: usize) {
        (self.at, self.context.strings_checked_to) = (at, at);
    }

    /// Where prose goes on, or where the span in progress starts.
    #[inline]
    pub fn position(&self) -> usize {
        self.at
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

    /// The main loop, which starts in prose: search for a bracket, then validate its value. Rarer
    /// cases are not inlined, to keep it small.
    #[inline(always)]
    fn run_on<S: Simd, K: Sink>(&mut self, simd: S, text: &[u8], input: Input, sink: &mut K) {
        if self.at == 0 && reasoning::may_be_worded(text) && !self.visit_start(text, input, sink) {
            return;
        }
        while let Some(start) = search::next_landmark(simd, text, self.at, &self.options) {
            self.at = start;
            if start > sink.last_start() {
                return;
            }
            let starts_line = start == 0 || text[start - 1] == b'\n';
            let follows_quote = !starts_line
                && search::follows_quote(simd, &text[..start], self.context.strings_checked_to);
            if follows_quote || !bracket::is_only_a_bracket(text, start) {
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
                    Next::Validate => {}
                    Next::Search => continue,
                    Next::Stop => return,
                }
            }
            self.context.strings_checked_to = start + 1;
            if let Some(span) = sink.known_span(start) {
                if self.deliver(span, text, sink) {
                    continue;
                }
                return;
            }
            sink.begin(text, start);
            let patience = core::mem::replace(&mut self.patience, PATIENCE);
            let mut validator = Validator::new::<K>(text, start, self.options.max_depth, patience);
            let goes_on = match validator.run_from_start(simd, text, &mut self.spill, sink) {
                Outcome::Closed { end } => {
                    self.deliver(Span { start, end, kind: Kind::Value }, text, sink)
                }
                unfinished => {
                    self.state = match unfinished {
                        Outcome::Failed(site) => State::Failed(site),
                        _ if input == Input::Complete => {
                            State::Failed(validator.fault_at_end(text, K::DIALECT))
                        }
                        _ => State::Value(validator),
                    };
                    self.finish_span(text, input, sink)
                }
            };
            if !goes_on {
                return;
            }
        }
        self.at = self.at.max(text.len());
    }

    /// Reads reasoning that starts the text with words instead of a tag.
    /// Returns whether the run goes on.
    #[inline(never)]
    fn visit_start<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) -> bool {
        let mut cursor = Cursor::new(text, 0);
        match self.options.reasoning.then(|| reasoning::eat_worded(&mut cursor)).flatten() {
            _ if cursor.met_end && input == Input::Growing => false,
            Some(reasoning) => {
                self.state = State::Reasoning { reasoning, search_from: cursor.at };
                self.finish_span(text, input, sink)
            }
            None => true,
        }
    }

    /// Reads a landmark that may be more than a bracket, and reports any span that it makes.
    #[inline(never)]
    fn visit_landmark<K: Sink>(
        &mut self,
        text: &[u8],
        input: Input,
        follows_quote: bool,
        sink: &mut K,
    ) -> Next {
        match self.read_landmark(text, input, follows_quote) {
            Step::Validate => Next::Validate,
            Step::Report(span) => {
                if self.deliver(span, text, sink) {
                    Next::Search
                } else {
                    Next::Stop
                }
            }
            Step::Continue => Next::Search,
            Step::Pause => Next::Stop,
        }
    }

    /// Works on the span in progress until the lexer is back in prose. Returns whether the run
    /// goes on.
    #[inline(never)]
    fn finish_span<K: Sink>(&mut self, text: &[u8], input: Input, sink: &mut K) -> bool {
        if input == Input::Growing && text.len() < self.awaited_len {
            return false;
        }
        loop {
            let step = match self.state {
                State::Prose | State::Undecided => {
                    self.state = State::Prose;
                    return true;
                }
                State::Value(_) => self.resume_value(text, input, sink),
                State::Valid { end } => self.report(end, Kind::Value),
                State::Failed(site) => {
                    self.classify_bracket(text, input, site, sink.gives_up_when_broken())
                }
                State::Broken { fault, plainly, finder } => {
                    self.end_broken(text, input, fault, plainly, finder)
                }
                State::Reasoning { reasoning, search_from } => {
                    self.end_reasoning(text, input, reasoning, search_from)
                }
            };
            match step {
                Step::Report(span) => return self.deliver(span, text, sink),
                Step::Continue | Step::Validate => {}
                Step::Pause => return false,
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
        self.context.strings_checked_to = self.at;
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
            (Outcome::Failed(site), _) => self.enter(State::Failed(site)),
            (Outcome::Open, Input::Complete) => {
                let site = validator.fault_at_end(text, O::DIALECT);
                self.enter(State::Failed(site))
            }
            (Outcome::Open, Input::Growing) => Step::Pause,
        }
    }

    #[inline]
    fn read_landmark(&mut self, text: &[u8], input: Input, follows_quote: bool) -> Step {
        let mut cursor = Cursor::new(text, self.at);
        let found = self.context.read(&mut cursor, follows_quote, &self.options);
        if cursor.met_end && input == Input::Growing {
            self.state = State::Undecided;
            return self.wait(text, self.context.strings_checked_to);
        }
        self.context.strings_checked_to = self.at + 1;
        match found {
            Found::Bracket if bracket::fails_at_once(text, self.at) => {
                let fault = Fault { kind: FaultKind::Malformed, at: self.at + 1 };
                let site = FaultSite { fault, depth: 1, in_string: false };
                self.state = State::Failed(site);
                self.classify_bracket(text, input, site, false)
            }
            Found::Bracket => Step::Validate,
            Found::Prose { end } => self.skip_to(end),
            Found::String { start, end } if bracket::may_be_encoded(text, start + 1) => {
                self.at = start;
                self.report(end, Kind::Quoted)
            }
            Found::String { end, .. } => {
                self.context.strings_checked_to = end;
                self.skip_to(end)
            }
            Found::StartMarker { reasoning, end } => {
                self.end_reasoning(text, input, reasoning, end)
            }
            Found::Marker { end, kind } => self.report(end, kind),
            Found::Fence { end, opened } => {
                self.context.fence = opened;
                self.report(end, Kind::Fence { opens: opened.is_some() })
            }
        }
    }

    fn classify_bracket(
        &mut self,
        text: &[u8],
        input: Input,
        site: FaultSite,
        gives_up: bool,
    ) -> Step {
        let mut cursor = Cursor::new(text, self.at);
        match bracket::classify(&mut cursor, site.fault) {
            _ if cursor.met_end && input == Input::Growing => self.wait(text, self.at),
            Meaning::Prose { resume } => self.skip_to(resume),
            Meaning::Broken { plainly: true }
                if gives_up
                    && input == Input::Complete
                    // The `[` of a marker can be valid JSON, and so stand before the fault.
                    && !self.marker_follows(text, site.fault.at - 1) =>
            {
                self.report_broken(
                    text,
                    text.len(),
                    Broken { fault: site.fault, plainly: true, closed: false },
                )
            }
            Meaning::Broken { plainly } => {
                self.end_broken(text, input, site.fault, plainly, EndFinder::new(text, site))
            }
        }
    }

    /// True if a marker starts at or after `from`. Its offset is cached, so that many broken
    /// containers do not each search up to the same marker.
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
        mut finder: EndFinder,
    ) -> Step {
        let Some(ending) = finder.run(text, input, &self.options) else {
            self.state = State::Broken { fault, plainly, finder };
            return Step::Pause;
        };
        self.report_broken(text, ending.end, Broken { fault, plainly, closed: ending.closed })
    }

    fn report_broken(&mut self, text: &[u8], end: usize, mut broken: Broken) -> Step {
        // A saved file ends in a line break. A string that runs into it is truncated, not malformed.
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

    /// Pauses a lookahead that began at `from` and ran out of text. It is tried again once that
    /// stretch has grown by a quarter, so that all tries together take linear time.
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
