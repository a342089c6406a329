//! Picks the container that is shown: the candidate, or while there is none, the one that is open.

use jsift_lexer::{Input, Kind, Lexer, Progress, Span};
use memchr::memchr3;

use super::place::{follows_introduction, follows_tag, is_set_off};
use super::reader::Reader;
use super::shown::Shown;
use super::string::Pause;
use crate::check::chosen::check_backslashes;
use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::decide::candidate::Candidate;
use crate::decide::notes::Notes;
use crate::decide::scan::Scan;
use crate::repair::apply::repair_container;
use crate::repair::names::Repairs;
use crate::stream::event::Event;
use crate::stream::rereading::Rereading;
use crate::task::Task;
use crate::verdict::answer::Answer;

/// It scans the reply by itself. The stream's own scan waits for the text behind each span, since
/// it must take nothing back.
pub(in crate::stream) struct Preview {
    lexer: Lexer,
    scan: Scan,
    is_in_fence: bool,
    /// A broken container whose repair ran out of text, and how long the text was then.
    unrepaired: Option<Span>,
    tried_at: Option<usize>,
    rereading: Rereading,
    source: Source,
    shown: Shown,
    /// The policy's `select`.
    root: String,
}

/// What is being shown.
enum Source {
    Nothing,
    Open { start: usize, reader: Reader },
    Candidate { start: usize },
    Answer,
}

impl Preview {
    pub fn new(config: &Config) -> Self {
        Self {
            lexer: Lexer::new(config.lexing),
            scan: Scan::default(),
            is_in_fence: false,
            unrepaired: None,
            tried_at: None,
            rereading: Rereading::default(),
            source: Source::Nothing,
            shown: Shown::default(),
            root: config.select.as_ref().map(ToString::to_string).unwrap_or_default(),
        }
    }

    pub fn with_events(config: &Config) -> Self {
        let mut preview = Self::new(config);
        preview.shown.keep_events();
        preview
    }

    pub fn json(&mut self) -> Option<&str> {
        self.shown.json()
    }

    pub fn take_events(&mut self, into: &mut Vec<Event>) {
        self.shown.take_events(into);
    }

    /// Reads the new text.
    pub fn advance(&mut self, task: &Task) {
        let config = task.config;
        // For these only the whole text tells a call from a quoted one, or an answer from reasoning.
        let must_wait = config.reads_calls
            || config.has_own_scanner
            || !config.settings.reasoning_tags.is_empty();
        match &mut self.source {
            _ if must_wait => return,
            Source::Answer => return,
            Source::Open { reader, .. } => {
                if reader.read(task.reply, Input::Growing, &mut self.shown) == Err(Pause::Wait) {
                    return;
                }
            }
            Source::Nothing | Source::Candidate { .. } => {}
        }
        self.scan_spans(task);
        match self.scan.summary.candidate.as_ref().filter(|held| !held.is_fallback) {
            None => self.show_open(task),
            Some(held) if held.doubtful || !self.is_past_reasoning(task, held.span.start) => {
                self.show_nothing();
            }
            Some(held) => match self.source {
                Source::Candidate { start } if start == held.span.start => {}
                _ => self.show_candidate(task, held.clone()),
            },
        }
    }

    /// Shows the accepted answer, for good.
    pub fn conclude(&mut self, config: &Config, answer: &Answer) {
        self.root.clear();
        self.show_whole(config, answer.as_str());
        self.source = Source::Answer;
    }

    fn scan_spans(&mut self, task: &Task) {
        let (config, text) = (task.config, task.reply.as_bytes());
        loop {
            let next = || self.lexer.next(text, Input::Growing, &mut ());
            let Some(span) = self.unrepaired.or_else(next) else { return };
            let mut notes = Notes::default();
            match span.kind {
                Kind::Value | Kind::Broken(_) if !is_within(task, span.start) => continue,
                Kind::Value => {
                    let found = Notes::at(&config.shape, &config.lexing, text, span.start);
                    notes = found.unwrap_or_default().0;
                }
                Kind::Broken(_) if self.repair_must_wait(task, span) => {
                    return self.unrepaired = Some(span);
                }
                Kind::Fence { opens } => self.is_in_fence = opens,
                _ => {}
            }
            (self.unrepaired, self.tried_at) = (None, None);
            self.lexer.resume_at(self.scan.add::<General>(task, &span, &notes));
        }
    }

    /// True if the container at `span` may yet be repaired, once more of it has come.
    fn repair_must_wait(&mut self, task: &Task, span: Span) -> bool {
        if !self.scan.may_repair(task, span) {
            return false;
        }
        let text = task.reply.as_bytes();
        if self.rereading.is_used_up(text) {
            return true;
        }
        let new = self.tried_at.replace(text.len()).map(|len| &text[len..]);
        if new.is_some_and(|new| memchr3(b'}', b']', b'"', new).is_none()) {
            return true;
        }
        let failure = repair_container(task.reply, span.start, task.repairs, task.config).err();
        let looked_to = failure.map_or(span.start, |failure| failure.looked_to);
        self.rereading.add(looked_to - span.start);
        looked_to >= text.len()
    }

    /// False if the container at `start` is likely to be in reasoning that the prompt opened.
    fn is_past_reasoning(&self, task: &Task, start: usize) -> bool {
        self.scan.classifier.reasoning.is_over(task.config)
            || follows_introduction(task.reply.as_bytes(), start)
    }

    fn show_nothing(&mut self) {
        self.source = Source::Nothing;
        self.shown.clear();
    }

    fn show_open(&mut self, task: &Task) {
        let start = self.unrepaired.map_or(self.lexer.position(), |span| span.start);
        if matches!(self.source, Source::Open { start: shown, .. } if shown == start) {
            return;
        }
        self.show_nothing();
        let is_open = self.unrepaired.is_some() || self.lexer.progress() != Progress::Other;
        if is_open && self.may_become_answer(task, start) {
            let mut reader = Reader::new(start, task.repairs, task.config.lexing);
            self.shown.restart(&self.root);
            _ = reader.read(task.reply, Input::Growing, &mut self.shown);
            self.source = Source::Open { start, reader };
        }
    }

    fn may_become_answer(&self, task: &Task, start: usize) -> bool {
        let (config, text) = (task.config, task.reply.as_bytes());
        config.shape.container.admits(text[start])
            && (self.is_in_fence || !config.lexing.fences)
            && is_within(task, start)
            && self.is_past_reasoning(task, start)
            // In a sentence, most brackets are citations, subscripts or LaTeX.
            && (matches!(text[start..], [b'{', _, ..]) || is_set_off(text, start))
    }

    fn show_candidate(&mut self, task: &Task, candidate: Candidate) {
        let start = candidate.span.start;
        let was_read = matches!(self.source, Source::Open { start: shown, .. } if shown == start);
        self.source = Source::Candidate { start };
        if was_read && task.repairs == Repairs::NONE {
            return;
        }
        let mut answer = Answer::new(task.reply, candidate.span, false);
        answer.rewritten = candidate.rewritten;
        // If this fails, it is for `finish` to say so.
        _ = check_backslashes(task, task.reply, &mut answer, &candidate.flaws);
        self.show_whole(task.config, answer.as_str());
    }

    /// Shows valid JSON, unless it is what is shown already.
    fn show_whole(&mut self, config: &Config, json: &str) {
        let read_into = |shown: &mut Shown| {
            shown.restart(&self.root);
            _ = Reader::new(0, Repairs::NONE, config.lexing).read(json, Input::Complete, shown);
        };
        let mut wanted = Shown::default();
        read_into(&mut wanted);
        if wanted.json() != self.shown.json() {
            read_into(&mut self.shown);
        }
    }
}

/// False if the policy looks only inside an element, and `start` is not where that begins.
fn is_within(task: &Task, start: usize) -> bool {
    let name = task.config.settings.within.as_ref();
    name.is_none_or(|name| follows_tag(task.reply.as_bytes(), start, name))
}
