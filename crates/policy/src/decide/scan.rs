//! One pass over a reply. Each span is repaired if the policy asks, classified and summed up.

use std::ops::Range;

use jsift_lexer::{Broken, FaultKind, Input, Kind, Lexer, Observer, Sink, Span, Then, Token};

use super::candidate::Candidate;
use super::classify::Classifier;
use super::findings::{Finding, Findings};
use super::keys::resembles_answer;
use super::lexed::Lexed;
use super::notes::{Flaws, NoteTaker, Notes, has_shape};
use super::role::Role;
use super::summary::Summary;
use crate::config::mode::{General, Mode};
use crate::repair::apply::{Repaired, decode_container, repair_container};
use crate::repair::names::{RepairKind, Repairs, Rewritten};
use crate::task::Task;

/// Repairs are skipped while the bytes wasted by failed ones exceed the current offset by this
/// much. That keeps time linear, and is far more than a lost quote costs.
const OVERREAD_ALLOWANCE: usize = 16 << 10;

/// What is known of a reply from its spans so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scan {
    pub classifier: Classifier,
    pub summary: Summary,
    /// The bytes that failed repairs read past their spans, and that later ones may read again.
    overread: usize,
    /// Kept only where they are wanted, since they allocate.
    findings: Option<Findings>,
}

impl Scan {
    /// Scans the whole reply, with no early stop, and keeps every finding.
    pub fn in_full(task: &Task) -> (Summary, Findings) {
        let scan = Self { findings: Some(Findings::default()), ..Self::default() };
        let mut sink = ScanSink::<General>::new(task, Some(scan), ());
        Lexer::new(task.config.lexing).run(task.reply.as_bytes(), Input::Complete, &mut sink);
        let scan = sink.scan.unwrap_or_default();
        (scan.summary, scan.findings.unwrap_or_default())
    }

    /// Takes the next span, and returns where it ends, which a repair can change. `notes` are about
    /// the latest value that the lexer validated.
    #[inline(always)]
    pub fn add<M: Mode>(&mut self, task: &Task, span: Span, notes: &Notes) -> usize {
        if self.may_repair(task, span) {
            return self.add_repaired(task, span);
        }
        let role = self.classifier.span::<M>(task.config, task.reply.as_bytes(), span, notes.keys);
        if M::HAS_KEYS && role == Role::Other {
            self.summary.note_keys(task.reply.as_bytes()[span.start], notes.keys);
        }
        self.record::<M>(task, span.range(), role, &notes.flaws, None);
        span.end
    }

    /// Like [`Self::add`], but leaves it to the caller to sum the span up.
    pub fn read(&mut self, task: &Task, span: Span, notes: &Notes) -> Finding {
        if self.may_repair(task, span) {
            return self.read_repaired(task, span);
        }
        let text = task.reply.as_bytes();
        let role = self.classifier.span::<General>(task.config, text, span, notes.keys);
        Finding { role, value: Candidate::new(span.range(), role, notes.flaws, None) }
    }

    #[inline(always)]
    pub fn may_repair(&self, task: &Task, span: Span) -> bool {
        let written = || &task.reply.as_bytes()[span.range()];
        task.repairs != Repairs::NONE
            && self.overread <= span.start + OVERREAD_ALLOWANCE
            && match span.kind {
                // A list in the prose, however well repaired, is no answer and no rival.
                Kind::Broken(Broken { plainly: false, closed: true, .. })
                    if written()[0] == b'[' =>
                {
                    resembles_answer(&task.config.shape, written())
                }
                kind => matches!(kind, Kind::Broken(_) | Kind::Quoted),
            }
    }

    #[inline(always)]
    fn record<M: Mode>(
        &mut self,
        task: &Task,
        span: Range<usize>,
        role: Role,
        flaws: &Flaws,
        rewritten: Option<Box<Rewritten>>,
    ) {
        if !M::IS_SIMPLE
            && let Some(findings) = &mut self.findings
        {
            findings.push(role, Candidate::new(span.clone(), role, *flaws, rewritten.clone()));
        }
        self.summary.add(task, span, role, flaws, rewritten);
    }

    #[cold]
    fn add_repaired(&mut self, task: &Task, span: Span) -> usize {
        let Finding { role, value } = self.read_repaired(task, span);
        let end = value.span.end;
        self.record::<General>(task, value.span, role, &value.flaws, value.rewritten);
        end
    }

    fn read_repaired(&mut self, task: &Task, mut span: Span) -> Finding {
        let Task { config, reply, repairs, .. } = *task;
        let repaired = match &mut span.kind {
            Kind::Broken(broken) => match repair_container(reply, span.start, repairs, config) {
                Ok(repaired) => Some(repaired),
                Err(failure) => {
                    broken.fault = failure.fault.unwrap_or(broken.fault);
                    if failure.read_to > span.end && may_end_later(broken) {
                        (span.end, broken.closed) = (failure.read_to, false);
                    }
                    self.overread += failure.looked_to.saturating_sub(span.end);
                    None
                }
            },
            _ if !repairs.contains(RepairKind::EncodedString) => None,
            _ => decode_container(&reply[span.range()], span.start, config),
        };
        let Some(Repaired { rewritten, notes, end }) = repaired else {
            let role = self.classifier.span::<General>(config, reply.as_bytes(), span, 0);
            let value = Candidate::new(span.range(), role, Flaws::default(), None);
            return Finding { role, value };
        };
        let (range, json) = (span.start..end, rewritten.json.as_bytes());
        let role = self.classifier.value::<General>(
            config,
            reply.as_bytes(),
            range.clone(),
            json,
            notes.keys,
        );
        if role == Role::Other {
            self.summary.note_keys(json[0], notes.keys);
        }
        Finding { role, value: Candidate::new(range, role, notes.flaws, Some(Box::new(rewritten))) }
    }
}

/// True if the lexer may have ended a container too soon, at a bracket inside single quotes. A
/// repair that read further for another cause, such as a lost quote, moves no end.
fn may_end_later(broken: &Broken) -> bool {
    broken.closed || (broken.fault.kind == FaultKind::Truncated && !broken.plainly)
}

/// Feeds a [`Scan`] from the lexer.
pub(crate) struct ScanSink<'a, M, O = ()> {
    pub task: &'a Task<'a>,
    taker: NoteTaker<'a, M>,
    /// Is shown the start and the tokens of each value.
    observer: O,
    /// Most replies are nothing but their answer, which is then here, and need no scan.
    pub sole_answer: Range<usize>,
    pub scan: Option<Scan>,
}

impl<'a, M: Mode, O> ScanSink<'a, M, O> {
    #[inline(always)]
    pub fn new(task: &'a Task<'a>, scan: Option<Scan>, observer: O) -> Self {
        Self { task, taker: NoteTaker::new(&task.config.shape), observer, sole_answer: 0..0, scan }
    }

    /// Takes the spans of an earlier pass in place of the lexer's. False if a repair moves the end
    /// of one, since the lexer may find other spans from there on.
    #[inline(always)]
    pub fn replay(&mut self, lexed: Lexed) -> bool
    where
        O: Observer,
    {
        let text = self.task.reply.as_bytes();
        for &(span, notes) in lexed.0 {
            self.taker.notes = notes;
            if !self.task.config.lexing.fences && self.is_sole_answer(text, span) {
                self.sole_answer = span.range();
                break;
            }
            match self.span(text, span) {
                Then::ResumeAt(end) | Then::ResumeIfMarkerFollows(end) if end != span.end => {
                    return false;
                }
                _ => {}
            }
        }
        true
    }

    /// True if the reply is this value, bare or fenced, and no check has anything to say about it.
    #[inline(always)]
    fn is_sole_answer(&self, text: &[u8], span: Span) -> bool {
        let (config, notes) = (self.task.config, &self.taker.notes);
        span.kind == Kind::Value
            && matches!(&text[..span.start], [] | b"```json\n" | b"``` json\n")
            && matches!(&text[span.end..], [] | b"\n```")
            && has_shape::<M>(&config.shape, &text[span.start..], notes.keys)
            && notes.flaws.is_empty()
            && !config.needs_tree
    }
}

impl<M: Mode, O: Observer> Observer for ScanSink<'_, M, O> {
    const MEMBERS: bool = M::HAS_KEYS;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {
        self.taker.begin(text, start);
        self.observer.begin(text, start);
    }

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        self.observer.token(text, token, at);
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

impl<M: Mode, O: Observer> Sink for ScanSink<'_, M, O> {
    #[inline(always)]
    fn gives_up_when_broken(&self) -> bool {
        (M::IS_SIMPLE || self.scan.as_ref().is_none_or(|scan| scan.findings.is_none()))
            && self.task.config.rejects_broken_anywhere()
    }

    #[inline(always)]
    fn span(&mut self, text: &[u8], span: Span) -> Then {
        if M::IS_SIMPLE && self.is_sole_answer(text, span) {
            self.sole_answer = span.range();
            return Then::Stop;
        }
        let scan = self.scan.get_or_insert_default();
        let end = scan.add::<M>(self.task, span, &self.taker.notes);
        if span.kind != Kind::Value && scan.summary.fatal.is_some() && scan.findings.is_none() {
            return Then::ResumeIfMarkerFollows(end);
        }
        Then::ResumeAt(end)
    }
}
