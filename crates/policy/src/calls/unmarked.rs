//! Calls that no marker announces: JSON or Python among prose, where either may be data.

use std::ops::Range;

use jsift_lexer::Input;
use jsift_lexer::line::{self, is_blank, is_word};
use jsift_tree::{Index, Node, Type};

use super::by_template::read_json;
use super::cursor::{Awaited, Cursor, Miss, in_name};
use super::found::Found;
use super::json::Json;
use super::markers::Markers;
use super::members::{Members, resembles_call};
use super::python;
use super::seen::Seen;
use super::unread::{
    Lead, follows_attempt, is_first_on_line, is_tool, name_before, names_a_tool, without_namespace,
};
use crate::decide::keys::resembles_answer;
use crate::task::Task;
use crate::text::{first_line, opens_code_span, trim_start};
use crate::verdict::reason::Reason;

/// The name with which LangChain's agents end, in the place of a tool's.
const FINAL_ANSWER: &str = "Final Answer";

/// Takes a plain call that stands in prose.
#[inline]
pub(super) fn take_plain(task: &Task, call: Found, is_doubtful: bool, seen: &mut Seen) {
    check_lead(task, call.span.start, Some(&call.tool), seen);
    seen.start_calls(task, call.span.clone());
    seen.calls.push(Found { is_doubtful, ..call });
}

/// A call without a marker must not stand where arguments do, unless behind its own name.
#[inline]
fn check_lead(task: &Task, start: usize, tool: Option<&str>, seen: &mut Seen) {
    match lead(task, start, seen) {
        Some(Lead::Name(name)) if Some(name) == tool.map(str::as_bytes) => {}
        Some(_) => seen.fail_at(task, start),
        None => {}
    }
    seen.has_unmarked_call = true;
}

#[inline]
fn lead<'a>(task: &Task<'a>, start: usize, seen: &Seen) -> Option<Lead<'a>> {
    Lead::of(&task.reply.as_bytes()[seen.prose_start.min(start)..start])
}

/// Takes a valid value that stands in prose. Returns whether it holds calls.
pub(super) fn take_value(task: &Task, json: &Json, index: &Index, seen: &mut Seen) -> bool {
    let (text, tools) = (task.reply.as_bytes(), task.config.tools.as_deref());
    let (root, calls) = json.open(task, index);
    let (members, span) = (Members::of(task, calls.text, root), calls.span.clone());
    seen.read_prose(task, span.start);
    if let Some(answer) = members.args.filter(|_| members.names(FINAL_ANSWER) && !seen.turn_is_over)
    {
        take_final_answer(task, span, seen);
        seen.text.iter_mut().for_each(|text| text.push(&answer.text()));
        return false;
    }
    let is_alone = members.is_bare_name() && !seen.has_words;
    let is_call = members.tool.is_some() || resembles_call(task.config, root);
    if !is_call || !(is_alone || may_be_meant(task, calls.text, root)) {
        let (is_object, lead) = (root.kind() == Type::Object, lead(task, span.start, seen));
        let has_arguments = || root.members().any(|(_, value)| value.kind() == Type::Object);
        let is_all =
            !seen.has_words && has_arguments() && names_a_tool(tools, root.json().as_bytes());
        if is_object && (is_all || follows_attempt(text, span.start, tools)) {
            seen.fail_at(task, span.start);
        // Behind a call, any object may be the arguments of the next.
        } else if (is_object && seen.has_call()) || lead.is_some_and(|it| it.is_certain(tools)) {
            seen.doubt_at(task, span.start);
        }
        return false;
    }
    check_lead(task, span.start, members.tool.map(|(_, name)| name.text()).as_deref(), seen);
    let mut objects = root.elements().map(|it| Members::of(task, calls.text, it)).chain([members]);
    if objects.any(|it| it.is_only_named()) {
        seen.weak_call.get_or_insert(span.start);
        seen.lone_name.get_or_insert(span.start);
    }
    add_calls(task, json, index, false, seen);
    true
}

/// Adds the calls that `json` holds, and the words of a message around them.
#[inline]
pub(super) fn add_calls(task: &Task, json: &Json, index: &Index, is_marked: bool, seen: &mut Seen) {
    let (root, calls) = json.open(task, index);
    seen.start_calls(task, calls.span.clone());
    let first = seen.calls.len();
    let words = calls.add(root, is_marked, &mut seen.calls);
    seen.calls[first..].iter_mut().for_each(|call| json.mark(call));
    if let (Some(text), Some(words)) = (&mut seen.text, words) {
        text.push(&words.text());
    }
}

/// All before `marker` was thought. A call beside a final answer is a draft, or the answer is.
pub(super) fn take_final_answer(task: &Task, marker: Range<usize>, seen: &mut Seen) {
    if seen.has_call() {
        seen.doubt_at(task, marker.start);
    }
    seen.pass_markup(task, marker.clone());
    seen.end_thought(marker.end);
}

/// False for data that has a key like a call's: the tools are known, it names none of them, and no
/// part of it is a whole call.
fn may_be_meant(task: &Task, text: &str, root: Node) -> bool {
    let is_whole = |(_, value): (usize, Node)| {
        let members = Members::of(task, text, value);
        members.is_whole()
    };
    task.config.tools.is_none()
        || root.values().any(is_whole)
        || root.get("tool_calls").is_some()
        || (root.members().count() == 1 && root.get("args").or(root.get("arguments")).is_some())
        || names_a_tool(task.config.tools.as_deref(), root.json().as_bytes())
}

/// Takes JSON that is broken, quoted or a piece of something larger.
pub(super) fn take_broken(task: &Task, span: Range<usize>, is_cut_off: bool, seen: &mut Seen) {
    let (text, tools) = (task.reply.as_bytes(), task.config.tools.as_deref());
    let written = &text[span.clone()];
    let has_key = resembles_answer(&task.config.shape, written);
    let has_args =
        || ["arguments", "parameters"].iter().any(|it| task.reply[span.clone()].contains(it));
    if Markers::all().has_call(written) || (has_key && written.starts_with(b"\"")) {
        seen.doubt_at(task, span.start);
        seen.has_broken_call = true;
    }
    seen.has_broken_call |= is_cut_off
        || (has_key && (tools.is_none() || names_a_tool(tools, written) || has_args()))
        || (written.starts_with(b"{") && follows_attempt(text, span.start, tools));
}

/// Reads a tool's name that is all the prose before the JSON at `brace`, and those arguments.
pub(super) fn read_named(
    task: &Task,
    brace: usize,
    index: &mut Index,
    seen: &Seen,
) -> Result<Found, Miss> {
    let prose = task.reply.get(seen.prose_start..brace).filter(|it| it.len() <= line::REACH);
    let name = prose.ok_or(Miss::Other)?.trim_ascii();
    let is_named = match seen.call_due {
        Some(_) => !matches!(name, "" | "json") && name.bytes().all(in_name),
        None => !seen.has_new_words() && is_tool(task.config.tools.as_deref(), name.as_bytes()),
    };
    if !is_named {
        return Err(Miss::Other);
    }
    let start = task.reply[..brace].trim_ascii_end().len() - name.len();
    read_json(task, &mut Cursor { text: task.reply, at: brace }, name, start, false, index)
}

/// Reads `[name(key=1), …]` at `bracket`, unless it is code. Returns the calls and their end.
pub(super) fn read_python_list(
    task: &Task,
    bracket: usize,
    input: Input,
    index: &mut Index,
    seen: &Seen,
) -> Result<(Vec<Found>, usize), Miss> {
    let text = task.reply.as_bytes();
    let mut first = Cursor { text: task.reply, at: bracket + 1 };
    first.skip_space();
    let start = python::expect_start(first);
    let is_subscript = text[..bracket].last().is_some_and(|&it| is_word(it) || b")]".contains(&it));
    let is_known = is_tool(task.config.tools.as_deref(), first.take_while(in_name).as_bytes());
    match start {
        Err(Miss::Other) if is_known && first.rest().starts_with(b"(") => {}
        Err(Miss::Unfinished(_)) if first.rest().starts_with(b"(") && !is_subscript => {}
        other => other?,
    }
    let is_code = is_subscript || opens_code_span(&text[..bracket]) || seen.in_fence;
    let is_talk = seen.has_words && task.config.tools.is_some() && !is_first_on_line(text, bracket);
    if (is_code || is_talk) && !seen.is_wrapped && !is_known {
        return Err(Miss::Other);
    }
    let mut cursor = Cursor { text: task.reply, at: bracket };
    let calls = python::read_list(task, &mut cursor, index)?;
    match cursor.rest() {
        // A link, or a quotation.
        [b'(' | b'`', ..] if !cursor.rest().starts_with(b"```") => Err(Miss::Other),
        [] if seen.is_wrapped => Ok((calls, cursor.at)),
        rest if ends_line(rest, input)? => Ok((calls, cursor.at)),
        _ => Err(Miss::Broken(Reason::Ambiguous, cursor.at)),
    }
}

/// Reads `name(key=1)` whose bracket is at `bracket`, unless it is code or prose.
pub(super) fn read_python_call(
    task: &Task,
    bracket: usize,
    input: Input,
    index: &mut Index,
    seen: &mut Seen,
) -> Result<Found, Miss> {
    let (text, tools) = (task.reply.as_bytes(), task.config.tools.as_deref());
    let name = name_before(text, bracket);
    let start = bracket - name.len();
    if name.is_empty() || start < seen.prose_start {
        return Err(Miss::Other);
    }
    seen.read_prose(task, start);
    let mut cursor = Cursor { text: task.reply, at: start };
    if seen.is_wrapped {
        return python::read_call(task, &mut cursor, index);
    }
    let (is_known, starts_line) =
        (is_tool(tools, without_namespace(name)), is_first_on_line(text, start));
    let has_keywords = python::expect_start(cursor);
    let is_whole_line = || {
        let line = first_line(line::after(text, bracket)).trim_ascii_end();
        starts_line && matches!(line, [.., b'(' | b')' | b']'])
    };
    // Without a list of tools, only a reply that is nothing else counts as a call.
    let is_alone = !seen.has_words && !seen.in_fence && has_keywords.is_ok();
    if starts_line && (is_known || is_alone) {
        match python::read_call(task, &mut cursor, index) {
            Ok(call) if ends_line(cursor.rest(), input)? => {
                seen.weak_call = seen.weak_call.or((!is_known || seen.in_fence).then_some(start));
                seen.may_be_example = true;
                return Ok(call);
            }
            Err(miss @ Miss::Unfinished(_)) => return Err(miss),
            Err(miss) if has_keywords.is_ok() || is_whole_line() => return Err(miss),
            _ => {}
        }
    }
    let is_shown = opens_code_span(&text[..start]) || (seen.in_fence && !text.starts_with(b"```"));
    let has_argument = match text.get(bracket + 1) {
        Some(b'"' | b'\'' | b'0'..=b'9') => is_known && !is_shown,
        next => has_keywords.is_ok() && next != Some(&b')'),
    };
    if starts_line && tools.is_none() && !seen.in_fence && has_argument && is_whole_line() {
        seen.fail_at(task, start);
    } else if seen.has_call() && (has_argument || is_whole_line()) {
        seen.doubt_at(task, start);
    }
    let is_in_sentence = || {
        let rest = trim_start(line::after(text, bracket), |byte| byte != b')');
        matches!(rest, [b')', b' ', b'a'..=b'z', ..] | [b')', b'.', ..]) && seen.has_words
    };
    if is_known && !is_shown && !is_in_sentence() {
        seen.attempt.get_or_insert(start);
    }
    match has_keywords {
        Err(Miss::Unfinished(_)) if starts_line && !seen.has_words => {
            Err(Miss::Unfinished(Awaited::Text(")")))
        }
        _ => Err(Miss::Other),
    }
}

/// True if nothing but markup follows on the line. In a growing text, words may yet follow.
fn ends_line(rest: &[u8], input: Input) -> Result<bool, Miss> {
    match trim_start(rest, |byte| is_blank(byte) || b",;".contains(&byte)) {
        [] if input == Input::Growing => Err(Miss::Unfinished(Awaited::Header)),
        rest => Ok(matches!(rest, [] | [b'\n' | b'\r' | b'<' | b'`' | b'[', ..])),
    }
}
