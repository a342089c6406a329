//! One pass over a reply. Each span is repaired if the policy asks, classified and summed up.

use std::ops::Range;

use jsift_lexer::{Broken, FaultKind, Input, Kind, Lexer, Observer, Sink, Span, Then, Token};

use super::candidate::Candidate;
use super::classify::Classifier;
use super::findings::{Finding, Findings};
use super::keys::resembles_answer;
use super::lexed::Lexed;
use super::notes::{Flaws, NoteTaker, Notes};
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
        let mut observers = (NoteTaker::<General>::new(&task.config.shape), ());
        let mut sink = ScanSink::new(task, scan, &mut observers);
        Lexer::new(task.config.lexing).run(task.reply.as_bytes(), Input::Complete, &mut sink);
        let scan = sink.scan;
        (scan.summary, scan.findings.unwrap_or_default())
    }

    /// At the start of a reply, or behind the reasoning that fills it up to `end`.
    #[inline(always)]
    pub fn behind(end: usize) -> Self {
        Self { classifier: Classifier::behind(end), ..Self::default() }
    }

    /// Takes the next span, and returns where it ends, which a repair can change. `notes` are about
    /// the latest value that the lexer validated.
    #[inline(always)]
    pub fn add<M: Mode>(&mut self, task: &Task, span: &Span, notes: &Notes) -> usize {
        if self.may_repair(task, *span) {
            return self.add_repaired(task, span);
        }
        let role = self.classifier.span::<M>(task.config, task.reply.as_bytes(), *span, notes.keys);
        if M::HAS_KEYS && matches!(role, Role::Other) {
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
    fn add_repaired(&mut self, task: &Task, span: &Span) -> usize {
        let Finding { role, value } = self.read_repaired(task, *span);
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
pub(crate) struct ScanSink<'a, 's, M, O = ()> {
    task: &'a Task<'a>,
    observers: &'a mut (NoteTaker<'s, M>, O),
    pub scan: Scan,
}

impl<'a, 's, M: Mode, O: Observer> ScanSink<'a, 's, M, O> {
    #[inline(always)]
    pub fn new(task: &'a Task<'a>, scan: Scan, observers: &'a mut (NoteTaker<'s, M>, O)) -> Self {
        Self { task, observers, scan }
    }

    /// Takes the spans of an earlier pass in place of the lexer's. False if a repair moves the end
    /// of one, since the lexer may find other spans from there on.
    #[inline(always)]
    pub fn replay(&mut self, lexed: Lexed) -> bool {
        lexed.0.iter().all(|&(span, notes)| {
            self.observers.0.notes = notes;
            self.add(&span) == span.end
        })
    }

    /// Out of line, so that the lexer's loop keeps its registers.
    #[inline(never)]
    fn add(&mut self, span: &Span) -> usize {
        self.scan.add::<M>(self.task, span, &self.observers.0.notes)
    }
}

impl<M: Mode, O: Observer> Observer for ScanSink<'_, '_, M, O> {
    const TOKENS: bool = O::TOKENS;
    const MEMBERS: bool = M::HAS_KEYS;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn begin(&mut self, text: &[u8], start: usize) {
        self.observers.begin(text, start);
    }

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        self.observers.token(text, token, at);
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], at: usize) {
        self.observers.word_escape(text, at);
    }

    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.observers.member(text, key, value);
    }
}

impl<M: Mode, O: Observer> Sink for ScanSink<'_, '_, M, O> {
    #[inline(always)]
    fn gives_up_when_broken(&self) -> bool {
        (M::IS_SIMPLE || self.scan.findings.is_none()) && self.task.config.rejects_broken_anywhere()
    }

    #[inline(always)]
    fn span(&mut self, _: &[u8], span: Span) -> Then {
        let end = self.add(&span);
        let Scan { summary, findings, .. } = &self.scan;
        if !matches!(span.kind, Kind::Value) && summary.fatal.is_some() && findings.is_none() {
            return Then::ResumeIfMarkerFollows(end);
        }
        Then::ResumeAt(end)
    }
}
