//! The state machine that turns a reply into spans.

use fearless_simd::{Simd, dispatch};

use crate::broken::Skimmer;
use crate::cursor::Cursor;
use crate::fence::Fence;
use crate::line::{self, is_blank};
use crate::marker::{self, Pair};
use crate::opener::{self, Opener};
use crate::value::{Failure, Outcome, Spill, Validator};
use crate::{Broken, Fault, FaultKind, Kind, Observer, Span, Vectors, prose, string_end};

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

/// A position in one reply. It holds no text: each call is given the reply from its start.
#[derive(Debug, Clone)]
pub struct Lexer {
    options: Options,
    /// Where prose goes on, or where the span in progress starts.
    at: usize,
    state: State,
    fence: Option<Fence>,
    /// A growing text is not looked at again until it is this long.
    awaited_len: usize,
    /// Where the latest reasoning closer ends.
    closer_end: Option<usize>,
    /// Where the latest skipped string ends: its closing quote opens no other.
    string_end: usize,
    spill: Spill,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Prose,
    /// At a byte that may start a marker, a fence or a string.
    Landmark,
    Value(Validator),
    /// The opener starts no value, and may be broken or prose.
    Failed(Failure),
    Broken {
        fault: Fault,
        plainly: bool,
        skimmer: Skimmer,
    },
    Reasoning {
        pair: &'static Pair,
        search_from: usize,
    },
}

enum Step {
    Report(Span),
    Continue,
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
            fence: None,
            awaited_len: 0,
            closer_end: None,
            string_end: 0,
            spill: Spill::default(),
        }
    }

    /// The next span, or `None` if `text` has no more to report. `text` must start with the text
    /// of the previous call.
    #[inline(always)]
    pub fn next<O: Observer>(
        &mut self,
        text: &[u8],
        input: Input,
        observer: &mut O,
    ) -> Option<Span> {
        loop {
            let step = match self.state {
                State::Prose if self.at >= text.len() => return None,
                State::Prose | State::Value(_) => dispatch!(
                    self.options.vectors.0,
                    simd => self.scan(simd, text, input, observer)
                ),
                _ => self.detour(text, input),
            };
            match step {
                Step::Report(span) => return Some(span),
                Step::Continue => {}
                Step::Pause => return None,
            }
        }
    }

    /// Goes on in prose at `at`, for a caller that has read the text up to there in its own way.
    pub fn resume_at(&mut self, at: usize) {
        (self.at, self.state, self.awaited_len) = (at, State::Prose, 0);
    }

    /// The common path: over prose to an opener, and through its value.
    #[inline(always)]
    fn scan<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        input: Input,
        observer: &mut O,
    ) -> Step {
        let mut validator = match self.state {
            State::Value(paused) => paused,
            _ => {
                let Some(at) = prose::next_landmark(simd, text, self.at, &self.options) else {
                    self.at = text.len();
                    return Step::Pause;
                };
                self.at = at;
                if text[at] != b'{' && (text[at] != b'[' || marker::may_start(text, at)) {
                    self.state = State::Landmark;
                    match self.landmark(text, input) {
                        Some(step) => return step,
                        None => self.state = State::Prose,
                    }
                }
                if opener::fails_at_once(text, at) {
                    let fault = Fault { kind: FaultKind::Malformed, at: at + 1 };
                    return self.enter(State::Failed(Failure {
                        fault,
                        depth: 1,
                        in_string: false,
                    }));
                }
                observer.begin(text, at);
                Validator::new(text, at, self.options.max_depth)
            }
        };
        match (validator.run(simd, text, &mut self.spill, observer), input) {
            (Outcome::Closed { end }, _) => self.report(end, Kind::Value),
            (Outcome::Failed(failure), _) => self.enter(State::Failed(failure)),
            (Outcome::Open, Input::Complete) => {
                self.enter(State::Failed(validator.give_up(text, O::DIALECT)))
            }
            (Outcome::Open, Input::Growing) => {
                self.state = State::Value(validator);
                Step::Pause
            }
        }
    }

    /// Every state but prose and values.
    fn detour(&mut self, text: &[u8], input: Input) -> Step {
        if input == Input::Growing && text.len() < self.awaited_len {
            return Step::Pause;
        }
        match self.state {
            State::Failed(failure) => self.judge_opener(text, input, failure),
            State::Broken { fault, plainly, skimmer } => {
                self.end_broken(text, input, fault, plainly, skimmer)
            }
            State::Reasoning { pair, search_from } => {
                self.end_reasoning(text, input, pair, search_from)
            }
            State::Landmark | State::Prose | State::Value(_) => self.enter(State::Prose),
        }
    }

    /// Reads the marker, fence or string at hand. `None` for a `[` that is no marker.
    #[inline(never)]
    fn landmark(&mut self, text: &[u8], input: Input) -> Option<Step> {
        let start = self.at;
        let mut cursor = Cursor::new(text, start);
        let found = match text[start] {
            b'"' => self.read_line_long_string(&mut cursor),
            b'`' | b'~' => self.read_fence(&mut cursor),
            _ => self.read_marker(&mut cursor),
        };
        if cursor.met_end && input == Input::Growing {
            return Some(self.wait(text));
        }
        Some(match found {
            Found::Prose { .. } if text[start] == b'[' => return None,
            Found::Prose { end } => self.skip_to(end),
            Found::String { end } => self.skip_string(text, end),
            Found::Opener { pair, end } => self.end_reasoning(text, input, pair, end),
            Found::Closer { end, ends_prompted } => {
                self.closer_end = Some(end);
                self.report(end, Kind::Closer { ends_prompted })
            }
            Found::Fence { end, opened } => {
                self.fence = opened;
                self.report(end, Kind::Fence { opens: opened.is_some() })
            }
        })
    }

    fn read_line_long_string(&self, cursor: &mut Cursor) -> Found {
        let start = cursor.at;
        let alone = line::indent(cursor.text, start).and_then(|_| self.eat_string(cursor, start));
        match alone {
            Some(end) if cursor.eat_to_line_end() => Found::String { end },
            _ => Found::Prose { end: start + 1 },
        }
    }

    fn eat_string(&self, cursor: &mut Cursor, quote: usize) -> Option<usize> {
        let end = string_end(cursor.text, quote, self.options.vectors);
        cursor.met_end |= end.is_err_and(|fault| fault.kind == FaultKind::Truncated);
        cursor.at = end.ok()?;
        end.ok()
    }

    fn read_fence(&self, cursor: &mut Cursor) -> Found {
        let last_before = line::before(cursor.text, cursor.at).iter().rfind(|&&b| !is_blank(b));
        let follows_container = matches!(last_before, Some(b'}' | b']'));
        let run = Fence::eat_run(cursor);
        let end = cursor.at;
        match self.fence {
            None if run.opens(cursor) => Found::Fence { end: cursor.at, opened: Some(run) },
            Some(opener) if run.closes(opener, follows_container, cursor) => {
                Found::Fence { end, opened: None }
            }
            _ => Found::Prose { end },
        }
    }

    fn read_marker(&self, cursor: &mut Cursor) -> Found {
        let (text, start) = (cursor.text, cursor.at);
        if self.options.reasoning && marker::may_start(text, start) {
            let follows_closer = self.closer_end.is_some_and(|end| {
                start - end <= line::REACH && text[end..start].iter().all(|&byte| is_blank(byte))
            });
            if let Some(pair) = marker::eat_opener(cursor, follows_closer) {
                return Found::Opener { pair, end: cursor.at };
            }
            if let Some(closer) = marker::lone_closer(cursor) {
                let ends_prompted = closer.at_line_edge && closer.prompted;
                return Found::Closer { end: closer.end, ends_prompted };
            }
        }
        Found::Prose { end: start + 1 }
    }

    fn judge_opener(&mut self, text: &[u8], input: Input, failure: Failure) -> Step {
        let start = self.at;
        let mut cursor = Cursor::new(text, start);
        let string_end = (start > self.string_end && opener::is_escaped_json(&mut cursor))
            .then(|| self.eat_string(&mut cursor, start - 1))
            .flatten();
        cursor.at = start;
        let opener = opener::judge(&mut cursor, failure.fault);
        if cursor.met_end && input == Input::Growing {
            return self.wait(text);
        }
        match (string_end, opener) {
            (Some(end), _) => {
                self.at -= 1;
                self.skip_string(text, end)
            }
            (None, Opener::Prose { resume }) => self.skip_to(resume),
            (None, Opener::Broken { plainly }) => {
                self.end_broken(text, input, failure.fault, plainly, Skimmer::new(failure))
            }
        }
    }

    fn end_broken(
        &mut self,
        text: &[u8],
        input: Input,
        mut fault: Fault,
        plainly: bool,
        mut skimmer: Skimmer,
    ) -> Step {
        let Some(ending) = skimmer.run(text, input, &self.options) else {
            self.state = State::Broken { fault, plainly, skimmer };
            return Step::Pause;
        };
        // The line break that ends a saved file is no fault of the string that was cut off there.
        if ending.end == text.len() && text[fault.at..].iter().all(|&byte| line::is_space(byte)) {
            fault = Fault { kind: FaultKind::Truncated, at: text.len() };
        }
        self.report(ending.end, Kind::Broken(Broken { fault, plainly, closed: ending.closed }))
    }

    fn end_reasoning(
        &mut self,
        text: &[u8],
        input: Input,
        pair: &'static Pair,
        from: usize,
    ) -> Step {
        match (pair.closer_end(text, from), input) {
            (Ok(end), _) => {
                self.closer_end = Some(end);
                self.report(end, Kind::Reasoning { closed: true })
            }
            (Err(_), Input::Complete) => self.report(text.len(), Kind::Reasoning { closed: false }),
            (Err(search_from), Input::Growing) => {
                self.state = State::Reasoning { pair, search_from };
                Step::Pause
            }
        }
    }

    fn skip_string(&mut self, text: &[u8], end: usize) -> Step {
        self.string_end = end;
        match text[self.at + 1] {
            b'{' | b'[' => self.report(end, Kind::Quoted),
            _ => self.skip_to(end),
        }
    }

    /// Puts off a look ahead that met the end. The wait grows with the look, to keep time linear.
    fn wait(&mut self, text: &[u8]) -> Step {
        self.awaited_len = text.len() + 1 + (text.len() - self.at) / 4;
        Step::Pause
    }

    #[inline(always)]
    fn enter(&mut self, state: State) -> Step {
        self.state = state;
        Step::Continue
    }

    fn skip_to(&mut self, end: usize) -> Step {
        self.at = end;
        self.enter(State::Prose)
    }

    #[inline(always)]
    fn report(&mut self, end: usize, kind: Kind) -> Step {
        let span = Span { start: self.at, end, kind };
        (self.at, self.state) = (end, State::Prose);
        Step::Report(span)
    }
}

/// What stands at a landmark that is no opener, and where it ends.
enum Found {
    Prose { end: usize },
    String { end: usize },
    Opener { pair: &'static Pair, end: usize },
    Closer { end: usize, ends_prompted: bool },
    Fence { end: usize, opened: Option<Fence> },
}
