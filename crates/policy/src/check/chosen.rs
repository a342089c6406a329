//! The rows of the table of rules that judge the chosen value, in the manual's order.

use std::ops::Range;

use jsift_tree::{Index, Node, Pointer};

use super::coerce::coerce;
use super::normalize::normalize;
use super::outline::Outline;
use super::placeholder::is_placeholder;
use crate::check::backslashes::Lost;
use crate::config::key::Key;
use crate::config::mode::Mode;
use crate::decide::candidate::Candidate;
use crate::decide::notes::{Flaws, KeyFlaw, Notes, each_member};
use crate::repair::apply::repair_container;
use crate::repair::names::{Repair, RepairKind, Repairs, Rewritten};
use crate::task::Task;
use crate::verdict::answer::{Answer, Verdict};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// The verdict on `chosen`. `reply` is the task's reply before the policy's tags hid any of it.
#[inline(always)]
pub(crate) fn check_chosen<'r, M: Mode>(
    task: &Task,
    reply: &'r str,
    chosen: &mut Candidate,
) -> Verdict<'r> {
    let span = chosen.span.clone();
    // Hidden text is blanked, so a repair could have read through it as white space.
    if !M::IS_SIMPLE && task.config.hides && task.reply.get(span.clone()) != reply.get(span.clone())
    {
        return Err(task.config.reject(Reason::Malformed).at(span.start));
    }
    // Most values give the checks nothing to look at.
    if chosen.flaws.is_empty() && chosen.rewritten.is_none() && !task.config.needs_tree {
        return Ok(Answer::new(reply, span, chosen.is_fallback));
    }
    run_checks(task, reply, chosen)
}

#[cold]
fn run_checks<'r>(task: &Task, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
    check_keys(task, chosen, task.config.outline.is_some())?;
    check_placeholders(task, chosen)?;
    let mut answer = Answer::new(reply, chosen.span.clone(), chosen.is_fallback);
    answer.rewritten = chosen.rewritten.take();
    check_backslashes(task, reply, &mut answer, &chosen.flaws)?;
    if task.config.needs_tree {
        let mut index = Index::default();
        normalize(task, &mut answer, &mut index)?;
        if let Some(outline) = &task.config.outline {
            coerce_answer(task, &mut answer, outline, &mut index)?;
            // A key may have had the wrong type only until now.
            if chosen.flaws.key.is_some_and(|flaw| flaw.reason == Reason::WrongType) {
                let notes = Notes::of(task.config, answer.as_str().as_bytes()).unwrap_or_default();
                let (flaws, rewritten) = (notes.flaws, Some(Box::default()));
                check_keys(task, &Candidate { flaws, rewritten, ..chosen.clone() }, false)?;
            }
        }
        check_gates_and_select(task, &mut answer, &mut index)?;
    }
    Ok(answer)
}

/// `duplicate_key` and `wrong_type`.
fn check_keys(task: &Task, chosen: &Candidate, may_coerce: bool) -> Result<(), Rejection> {
    // Normalising may yet decode a string, as `"arguments": "{…}"`, into the wanted type.
    let may_decode =
        task.config.settings.normalize && task.repairs.contains(RepairKind::EncodedString);
    let counts = |flaw: &KeyFlaw| match flaw.reason {
        Reason::DuplicateKey => true,
        Reason::WrongType => !may_decode && !may_coerce,
        _ => false,
    };
    let Some(flaw) = chosen.flaws.key.filter(|flaw| counts(flaw) && !chosen.is_fallback) else {
        return Ok(());
    };
    // Offsets in rewritten JSON mean nothing in the reply.
    let at = if chosen.rewritten.is_none() { flaw.at } else { chosen.span.start };
    let key = task.config.shape.main_key(flaw.key.into());
    Err(Rejection::about_key(key, flaw.reason, chosen.span.start).at(at))
}

/// `placeholder`. The scan saw only a value's first bytes, which raise no more than a suspicion.
fn check_placeholders(task: &Task, chosen: &Candidate) -> Result<(), Rejection> {
    let is_suspect = chosen.flaws.key.is_some_and(|flaw| flaw.reason == Reason::Placeholder);
    if !is_suspect || !task.config.settings.placeholder_check {
        return Ok(());
    }
    let (shape, mut unfilled) = (&task.config.shape, None);
    each_member(shape, chosen.json(task.reply).as_bytes(), |key, value| {
        if shape.deciding_keys().any(|(index, name)| index == key && is_placeholder(value, name)) {
            unfilled.get_or_insert(shape.main_key(key));
        }
    });
    unfilled.map_or(Ok(()), |key| {
        Err(Rejection::about_key(key, Reason::Placeholder, chosen.span.start))
    })
}

/// `latex_escape` and `lost_backslash`, unless a repair keeps the backslashes.
pub(crate) fn check_backslashes(
    task: &Task,
    reply: &str,
    answer: &mut Answer,
    flaws: &Flaws,
) -> Result<(), Rejection> {
    if !task.config.settings.latex_check && backslash_repairs(task) == Repairs::NONE {
        return Ok(());
    }
    let (text, span) = match &answer.rewritten {
        None => (reply, answer.span()),
        Some(rewritten) => (&*rewritten.json, 0..rewritten.json.len()),
    };
    if let Some(mut lost) = flaws.lost_backslash(text.as_bytes(), span.clone()) {
        if answer.rewritten.is_some() {
            lost.at = answer.span().start;
        }
        answer.rewritten = keep_backslashes(task, text, span, answer, lost)?;
    }
    Ok(())
}

/// The answer's rewritten form, given that decoding it would lose a backslash.
fn keep_backslashes(
    task: &Task,
    text: &str,
    span: Range<usize>,
    answer: &Answer,
    lost: Lost,
) -> Result<Option<Box<Rewritten>>, Rejection> {
    match (with_backslashes(task, text, span.start), &answer.rewritten) {
        (Some(kept), None) => Ok(Some(Box::new(kept))),
        (Some(Rewritten { json, repairs }), Some(earlier)) => {
            let later = repairs.iter().map(|&repair| Repair { offset: lost.at, ..repair });
            let repairs = earlier.repairs.iter().copied().chain(later).collect();
            Ok(Some(Box::new(Rewritten { json, repairs })))
        }
        (None, unchanged) if !task.config.settings.latex_check => Ok(unchanged.clone()),
        (None, _) => Err(Rejection::with_wanted_shape(
            &task.config.shape.wanted,
            lost.reason,
            Some(lost.at),
            Some(answer.span().start),
        )),
    }
}

/// The valid value at `start` with its backslashes kept, if the repairs allow it and leave no
/// doubt.
fn with_backslashes(task: &Task, text: &str, start: usize) -> Option<Rewritten> {
    let allowed = backslash_repairs(task);
    if allowed == Repairs::NONE {
        return None;
    }
    let kept = repair_container(text, start, allowed, task.config).ok()?;
    let json = kept.rewritten.json.as_bytes();
    kept.notes.flaws.lost_backslash(json, 0..json.len()).is_none().then_some(kept.rewritten)
}

fn backslash_repairs(task: &Task) -> Repairs {
    let kinds = [RepairKind::Latex, RepairKind::InvalidEscapes];
    kinds.into_iter().filter(|&kind| task.repairs.contains(kind)).collect()
}

fn coerce_answer(
    task: &Task,
    answer: &mut Answer,
    outline: &Outline,
    index: &mut Index,
) -> Result<(), Rejection> {
    let (config, start) = (task.config, answer.span().start);
    let root = index.parse(answer.as_str()).map_err(|_| config.reject(Reason::TooLarge))?;
    let part = match &config.select {
        _ if config.settings.types.is_none() => Some(root),
        Some(pointer) => select(root, pointer).ok(),
        None => config.object_with_keys(root).ok().map(|(_, object)| object),
    };
    let Some(coerced) = part.and_then(|it| coerce(config, answer.as_str(), it, outline.root()))
    else {
        return Ok(());
    };
    // Offsets in rewritten JSON mean nothing in the reply.
    let is_written = answer.rewritten.is_none();
    let placed =
        |it: Repair| Repair { offset: start + if is_written { it.offset } else { 0 }, ..it };
    let rewritten = answer.rewritten.get_or_insert_default();
    rewritten.json = coerced.json;
    rewritten.repairs.extend(coerced.repairs.into_iter().map(placed));
    Ok(())
}

/// `invalid` and `not_allowed`, and then the part that `select` names.
pub(crate) fn check_gates_and_select(
    task: &Task,
    answer: &mut Answer,
    index: &mut Index,
) -> Result<(), Rejection> {
    let (config, start) = (task.config, answer.span().start);
    if config.gates.is_empty() && config.select.is_none() {
        return Ok(());
    }
    let root = index.parse(answer.as_str()).map_err(|_| config.reject(Reason::TooLarge))?;
    config
        .gates
        .check(root, task.references)
        .map_err(|faults| Rejection::from_faults(faults).about(start))?;
    if let Some(pointer) = &config.select {
        let reject =
            |reason| Rejection::about_key(&Key::named(&pointer.to_string()), reason, start);
        let part = select(root, pointer).map_err(reject)?.range();
        answer.narrow(part);
    }
    Ok(())
}

/// The part at `pointer`, unless it is missing or a key on the way stands twice.
fn select<'a>(root: Node<'a>, pointer: &Pointer) -> Result<Node<'a>, Reason> {
    pointer.steps().iter().try_fold(root, |node, step| {
        match node.members().filter(|(key, _)| key.is(step)).count() {
            0 | 1 => node.child(step).ok_or(Reason::NoMatch),
            _ => Err(Reason::DuplicateKey),
        }
    })
}
