//! From what the reader has seen to one call, all calls, or a rejection.

use jsift_lexer::Input;
use jsift_tree::Index;

use super::found::Found;
use super::reader::Reader;
use super::seen::Seen;
use super::spare::with_index;
use super::user_text::UserText;
use crate::check::chosen::check_gates_and_select;
use crate::config::mode::General;
use crate::config::settings::{Pick, Repeats};
use crate::decide::findings::Findings;
use crate::decide::rules::{first_objection, verdict_on};
use crate::decide::summary::equal;
use crate::task::Task;
use crate::verdict::answer::{Answer, Verdict};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{AboutCall, Rejection};

/// Reads a whole reply. On success, `reader` holds all its calls, which may be none.
#[inline]
fn read(task: &Task, reader: &mut Reader) -> Result<(), Rejection> {
    _ = with_index(|index| reader.run(task, index, Input::Complete));
    let (Reader { seen, scan, .. }, end) = (reader, task.reply.len());
    seen.read_prose(task, end);
    seen.check_latest(task, end);
    if seen.call_due.is_some() {
        seen.fail(task.config.reject(Reason::Truncated).at(end));
    }
    let summary = &scan.summary;
    let is_unclosed = summary.unclosed_reasoning.is_some() && task.config.rejects_broken();
    let is_broken = summary.fatal.is_some() && (seen.has_call() || seen.has_broken_call);
    if is_unclosed || is_broken {
        return Err(first_objection(task, summary));
    }
    let has_call = seen.has_call();
    if let Some(rejection) = seen.fault.take().or(seen.doubt.take().filter(|_| has_call)) {
        return Err(*rejection);
    }
    if let Some(at) = seen.weak_call.filter(|_| seen.has_words && task.config.settings.context) {
        return Err(task.config.reject(Reason::NoMatch).about(at));
    }
    seen.calls[..seen.doubted].iter_mut().for_each(|call| call.is_doubtful = true);
    Ok(())
}

/// The role of each part of a reply, for an explanation.
pub(crate) fn findings(task: &Task) -> Findings {
    let mut reader = Reader::new(task.config);
    reader.findings = Some(Findings::default());
    _ = with_index(|index| reader.run(task, index, Input::Complete));
    reader.findings.unwrap_or_default()
}

/// The one call of a reply. Without any, the verdict is that of the rules for other JSON.
#[inline(never)]
pub(crate) fn one_call<'r>(task: &Task, reply: &'r str) -> Result<Found, Verdict<'r>> {
    let mut reader = Reader::new(task.config);
    read(task, &mut reader).map_err(Err)?;
    let mut calls = reader.seen.calls;
    if calls.is_empty() {
        return Err(verdict_on::<General>(task, reply, &mut reader.scan.summary));
    }
    let chosen = choose(task, &calls).map_err(Err)?;
    approve(task, reply, calls.swap_remove(chosen), None).map_err(Err)
}

/// Which of the calls is the one that the policy takes.
fn choose(task: &Task, calls: &[Found]) -> Result<usize, Rejection> {
    let (settings, first, last) = (&task.config.settings, &calls[0], calls.len() - 1);
    let too_many = |reason, start, at| {
        let about = AboutCall { is_one_of_several: true, ..AboutCall::default() };
        Err(task.config.reject(reason).about(start).at(at).in_call(about))
    };
    let is_repeat = |call: &Found| {
        settings.repeats == Repeats::Accept
            && (call.tool == first.tool && call.objection.is_some() == first.objection.is_some())
            && equal(&call.args, &first.args)
    };
    let is_rival =
        |call: &&Found| (call.list.is_none() || call.list != first.list) && !is_repeat(call);
    let chosen = match settings.pick {
        Pick::First => 0,
        Pick::Last => last,
        Pick::Unique => match calls[1..].iter().find(is_rival) {
            Some(rival) => return too_many(Reason::Ambiguous, first.span.start, rival.span.start),
            None => calls.iter().rposition(|call| !call.is_doubtful).unwrap_or(last),
        },
    };
    match &calls[chosen] {
        Found { list: Some(start), .. } => too_many(Reason::NoMatch, *start, *start),
        call if call.is_doubtful => Err(task.config.reject(Reason::NoMatch).about(call.span.start)),
        _ => Ok(chosen),
    }
}

/// Every call of a reply, or none of them. With `text`, a reply may have no call, and its text for
/// the user is put there.
pub(crate) fn all_calls(
    task: &Task,
    reply: &str,
    text: Option<&mut String>,
) -> Result<Vec<Found>, Rejection> {
    let mut reader = Reader::new(task.config);
    reader.seen.text = text.is_some().then(UserText::default);
    read(task, &mut reader)?;
    let is_final = || text.is_some() && !reader.seen.has_broken_call;
    if !reader.seen.has_call() && !is_final() {
        return Err(first_objection(task, &reader.scan.summary));
    }
    let Seen { mut calls, text: found, attempt, is_thinking, lone_name, .. } = reader.seen;
    // Where a final answer may come, only a list of tools tells `{"name": "x"}` from one.
    let may_be_answer = lone_name.filter(|_| text.is_some() && task.config.tools.is_none());
    if let Some((text, found)) = text.zip(found) {
        *text = found.finish(task.reply);
        match attempt {
            _ if !calls.is_empty() => {}
            Some(at) => return Err(task.config.reject(Reason::NoMatch).about(at)),
            None if is_thinking => return Err(task.config.reject(Reason::NoMatch)),
            None if text.is_empty() => return Err(task.config.reject(Reason::Empty)),
            None => {}
        }
    }
    if let Some(doubtful) = calls.iter().find(|call| call.is_doubtful) {
        let reason = if calls.len() > 1 { Reason::Ambiguous } else { Reason::NoMatch };
        return Err(task.config.reject(reason).about(doubtful.span.start));
    }
    if task.config.needs_own_checks() || calls.iter().any(|call| call.objection.is_some()) {
        let approved = calls.into_iter().zip(1..).map(|(it, n)| approve(task, reply, it, Some(n)));
        calls = approved.collect::<Result<_, _>>()?;
    }
    may_be_answer.map_or(Ok(calls), |at| Err(task.config.reject(Reason::Ambiguous).about(at)))
}

/// The call, unless something stands against it. `number` counts from 1.
#[inline(always)]
pub(crate) fn approve(
    task: &Task,
    reply: &str,
    mut call: Found,
    number: Option<usize>,
) -> Result<Found, Rejection> {
    if call.objection.is_none() && task.config.needs_own_checks() {
        run_own_checks(task, reply, &mut call);
    }
    match call.objection.take() {
        None => Ok(call),
        Some(objection) => Err(objection.in_call(about(task, &call, number))),
    }
}

#[cold]
fn about(task: &Task, call: &Found, number: Option<usize>) -> AboutCall {
    let tools = task.config.tools.as_deref();
    AboutCall {
        number,
        tool: tools.and_then(|tools| tools.get(&call.tool)).map(|tool| tool.name.clone()),
        known_tools: tools.map(|tools| tools.listed.clone()).unwrap_or_default(),
        ..AboutCall::default()
    }
}

#[inline(never)]
fn run_own_checks(task: &Task, reply: &str, call: &mut Found) {
    // What the policy's tags hide is blanked, and the call's text would lack it.
    if task.reply.get(call.span.clone()) != reply.get(call.span.clone()) {
        call.object(task.config.reject(Reason::Malformed).at(call.span.start));
    }
    let mut answer = call.clone().into_answer(reply);
    if let Err(rejection) = check_gates_and_select(task, &mut answer, &mut Index::default()) {
        call.object(rejection);
    }
}

/// An approved call as an answer, or the part of it that the policy selects.
#[inline]
pub(crate) fn answer<'r>(
    task: &Task,
    reply: &'r str,
    call: Found,
) -> Result<Answer<'r>, Rejection> {
    let mut answer = call.into_answer(reply);
    if task.config.select.is_some() {
        check_gates_and_select(task, &mut answer, &mut Index::default())?;
    }
    Ok(answer)
}
