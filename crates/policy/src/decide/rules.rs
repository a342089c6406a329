//! The table of rules in docs/decisions.md, in its order. The rows from `duplicate_key` on are in
//! `check::chosen`.

use std::ops::Range;

use jsift_lexer::{Input, Kind, Lexer, Observer, Opening, Span};

use super::findings::Findings;
use super::later_answer::{check_later_answer, check_later_answers, says_nothing};
use super::lexed::Lexed;
use super::notes::{NoteTaker, Notes, has_shape};
use super::role::Role;
use super::scan::{Scan, ScanSink};
use super::summary::{BrokenSpan, Summary};
use crate::check::chosen::check_chosen;
use crate::config::mode::{General, Mode};
use crate::task::Task;
use crate::verdict::answer::{Answer, Verdict};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{Rejection, Wanted};
use crate::verdict::syntax::SyntaxFault;

/// The verdict on the task's reply. `reply` is that text before the policy's tags hid any of it.
#[inline(always)]
pub(crate) fn decide<'r, M: Mode>(
    task: &Task,
    reply: &'r str,
    observer: impl Observer,
) -> Verdict<'r> {
    let mut observers = (NoteTaker::<M>::new(&task.config.shape), observer);
    if !M::IS_SIMPLE {
        return decide_behind(task, reply, &Opening::NONE, &mut observers);
    }
    let opening = Opening::read(task.reply.as_bytes(), &task.config.lexing, &mut observers);
    match opening.value() {
        Some(value) if is_sole_answer::<M>(task, &value, &observers.0.notes) => {
            Ok(Answer::new(reply, value, false))
        }
        _ => decide_behind(task, reply, &opening, &mut observers),
    }
}

/// Scans the rest of the reply, and applies the rows.
#[inline(never)]
fn decide_behind<'r, M: Mode>(
    task: &Task,
    reply: &'r str,
    opening: &Opening,
    observers: &mut (NoteTaker<M>, impl Observer),
) -> Verdict<'r> {
    let mut sink = ScanSink::new(task, Scan::behind(opening.reasoning_end), observers);
    Lexer::behind(opening, task.config.lexing).run(
        task.reply.as_bytes(),
        Input::Complete,
        &mut sink,
    );
    verdict_on::<M>(task, reply, &mut sink.scan.summary)
}

/// [`decide`] from the spans of an earlier pass. `None` if the policy needs a pass of its own.
pub(crate) fn decide_lexed<'r, M: Mode>(
    task: &Task,
    reply: &'r str,
    lexed: Lexed,
) -> Option<Verdict<'r>> {
    if let [(span @ Span { kind: Kind::Value, .. }, notes)] = lexed.0
        && !task.config.lexing.fences
        && Opening::container_start(task.reply.as_bytes(), 0) == Some(span.start)
        && is_sole_answer::<M>(task, &span.range(), notes)
    {
        return Some(Ok(Answer::new(reply, span.range(), false)));
    }
    let mut observers = (NoteTaker::<M>::new(&task.config.shape), ());
    let mut sink = ScanSink::new(task, Scan::default(), &mut observers);
    sink.replay(lexed).then(|| verdict_on::<M>(task, reply, &mut sink.scan.summary))
}

/// True if no row can apply to a `value` that opens the reply: only white space or a fence's end
/// follows it, and no check has anything to say about it.
#[inline(always)]
fn is_sole_answer<M: Mode>(task: &Task, value: &Range<usize>, notes: &Notes) -> bool {
    let text = task.reply.as_bytes();
    says_nothing(&text[value.end..])
        && has_shape::<M>(&task.config.shape, &text[value.start..], notes.keys)
        && notes.flaws.is_empty()
        && !task.config.needs_tree
}

/// The first row. It is checked before the scan, and before anything is hidden.
#[inline(always)]
pub(crate) fn check_size(task: &Task) -> Result<(), Rejection> {
    let limit = task.config.settings.max_bytes;
    if task.reply.len() > limit {
        Err(task.config.reject(Reason::TooLarge).at(limit))
    } else {
        Ok(())
    }
}

/// Why no value was chosen: the first row that applies, from `empty` to `no_json`.
#[inline(always)]
pub(crate) fn first_objection(task: &Task, summary: &Summary) -> Rejection {
    let at_fault =
        |broken: BrokenSpan| (broken.fault.kind.into(), Some(broken.fault.at), Some(broken.start));
    let candidate = summary.candidate.as_ref().map(|candidate| candidate.span.start);
    let (reason, offset, start) = if task.is_empty() {
        (Reason::Empty, None, None)
    } else if let Some(start) = summary.unclosed_reasoning {
        (Reason::Truncated, Some(task.reply.len()), Some(start))
    } else if let Some(fatal) = summary.fatal {
        at_fault(fatal)
    } else if summary.rival.is_some() {
        (Reason::Ambiguous, summary.rival, candidate)
    } else if let Some(value) = candidate.or(summary.first_value) {
        (Reason::NoMatch, Some(value), Some(value))
    } else if let Some((reason, offset, start)) = summary.first_broken.map(at_fault) {
        (if summary.has_fence { Reason::Malformed } else { reason }, offset, start)
    } else if summary.has_fence {
        (Reason::Malformed, None, None)
    } else {
        (if task.config.lexing.fences { Reason::NoFence } else { Reason::NoJson }, None, None)
    };
    let shape = &task.config.shape;
    let syntax = match (reason, start.zip(offset)) {
        (Reason::Malformed, Some((start, at))) => SyntaxFault::at(task.reply.as_bytes(), start, at),
        _ => None,
    };
    let mut rejection =
        Rejection::with_wanted_shape(&shape.wanted, reason, offset, start).with_syntax(syntax);
    if let (Reason::NoMatch, None, Wanted::Keys(_, missing)) =
        (reason, candidate, &mut rejection.wanted)
    {
        *missing = summary.closest_keys.map_or(0, |keys| shape.missing(keys));
    }
    rejection
}

/// The remaining rows, for a reply that has been scanned.
#[inline(always)]
pub(crate) fn verdict_on<'r, M: Mode>(
    task: &Task,
    reply: &'r str,
    summary: &mut Summary,
) -> Verdict<'r> {
    let is_contested = summary.blocks_every_answer(task.config) || summary.rival.is_some();
    let chosen = match &mut summary.candidate {
        Some(candidate) if !is_contested && !candidate.doubtful => candidate,
        _ => return Err(first_objection(task, summary)),
    };
    check_later_answer(task, chosen, task.reply.len())?;
    check_chosen::<M>(task, reply, chosen)
}

/// For those who take several answers: every finding, unless an answer may be missing from them
/// because it is broken or cut off.
pub(crate) fn all_findings(task: &Task) -> Result<Findings, Rejection> {
    let (summary, findings) = Scan::in_full(task);
    if summary.blocks_every_answer(task.config) {
        Err(first_objection(task, &summary))
    } else {
        Ok(findings)
    }
}

/// Every value with the shape, by the same rules but for `ambiguous`. Empty if there is none.
pub(crate) fn all_answers<'r>(task: &Task, reply: &'r str) -> Result<Vec<Answer<'r>>, Rejection> {
    let findings = all_findings(task)?;
    let shaped = findings.values().filter(|finding| finding.role != Role::Other);
    let mut values: Vec<_> = shaped.map(|finding| finding.value.clone()).collect();
    if let Some(doubtful) = values.iter().find(|value| value.doubtful) {
        let has_clear = values.iter().any(|value| !value.doubtful);
        let reason = if has_clear { Reason::Ambiguous } else { Reason::NoMatch };
        return Err(task.config.reject(reason).at(doubtful.span.start));
    }
    check_later_answers(task, &values)?;
    values.iter_mut().map(|value| check_chosen::<General>(task, reply, value)).collect()
}
