//! What the lexer's spans and unknown tags, in the prose between calls, mean for a turn.

use std::ops::Range;

use jsift_lexer::{FaultKind, Kind, Span, Style, Tag, line};
use jsift_tree::Index;
use memchr::memmem;

use super::json::Json;
use super::seen::Seen;
use super::unmarked;
use super::unread::{TagUse, names_a_tool};
use crate::decide::candidate::Candidate;
use crate::decide::role::Role;
use crate::task::Task;

/// Takes a span with the role that any policy would give it. Returns its role among calls.
pub(super) fn take_span(
    task: &Task,
    kind: Kind,
    mut role: Role,
    value: &Candidate,
    index: &mut Index,
    seen: &mut Seen,
) -> Role {
    let (text, range) = (task.reply.as_bytes(), value.span.clone());
    match role {
        Role::Candidate | Role::Doubtful | Role::Other => {
            let first = seen.calls.len();
            let json = Json::of(task, value.clone(), index);
            let is_doubtful = role == Role::Doubtful || seen.turn_is_over;
            role = match unmarked::take_value(task, &json, index, seen) {
                true if is_doubtful => Role::Doubtful,
                true => Role::Candidate,
                false => Role::Other,
            };
            seen.calls[first..].iter_mut().for_each(|call| call.is_doubtful = is_doubtful);
        }
        Role::Broken { fault, fatal } => {
            let is_cut_off = fatal && fault.kind == FaultKind::Truncated;
            unmarked::take_broken(task, range.clone(), is_cut_off, seen);
        }
        Role::Fragment { .. } | Role::Prose if matches!(text[range.start], b'{' | b'[' | b'"') => {
            unmarked::take_broken(task, range.clone(), false, seen);
        }
        // A block of code for the user may show what reasoning looks like.
        Role::Reasoning { closed: true } if seen.in_fence && seen.has_words => {}
        Role::Reasoning { .. } => {
            let recipient = if text[..range.start].ends_with(b"to=self") { 7 } else { 0 };
            seen.pass_markup(task, range.start - recipient..range.end);
        }
        Role::VoidingCloser => seen.void(range.end),
        _ => take_marker(task, kind, role, range.clone(), seen),
    }
    role
}

/// Takes a tag that neither a format nor the lexer knows, and returns its end.
pub(super) fn take_tag(task: &Task, tag: &Tag, start: usize, seen: &mut Seen) -> usize {
    let text = task.reply.as_bytes();
    let span = start..start + tag.len;
    let (tools, next) = (task.config.tools.as_deref(), line::after(text, span.end));
    let is_code = seen.in_fence && !seen.has_call() && !next.trim_ascii_start().starts_with(b"{");
    match TagUse::of(tag, text, start, tools) {
        TagUse::OpensCalls | TagUse::ClosesCalls | TagUse::PartOfCall if is_code => {
            seen.doubt_at(task, start);
            let is_meant = names_a_tool(tools, line::after(text, start));
            seen.attempt = seen.attempt.or(is_meant.then_some(start));
        }
        TagUse::OpensCalls => seen.open_calls(task, span.clone()),
        TagUse::ClosesCalls => seen.close_calls(task, span.clone()),
        TagUse::PartOfCall => seen.fail_at(task, start),
        TagUse::OpensElement if seen.has_call() => seen.doubt_at(task, start),
        TagUse::OpensElement => seen.elements.push(start + 1..start + 1 + tag.name.len()),
        TagUse::ClosesElement => {
            seen.elements.pop_if(|open| text[open.clone()] == *tag.name);
        }
        TagUse::Text => {}
    }
    span.end
}

/// Takes one of the lexer's markers that neither starts nor voids reasoning.
fn take_marker(task: &Task, kind: Kind, role: Role, span: Range<usize>, seen: &mut Seen) {
    let text = task.reply.as_bytes();
    if role.effect_on_earlier().is_some() {
        seen.doubted = seen.calls.len();
    }
    let is_token = Tag::starting(&text[span.start..]).is_some_and(|it| it.style == Style::Special);
    // A model does not put a space before a marker that it means, nor quotes around it.
    let is_meant = match (text[..span.start].last(), text.get(span.end)) {
        (Some(b' ' | b'('), _) => false,
        (Some(mark @ (b'"' | b'\'' | b'`' | b'*')), next) => next != Some(mark),
        _ => true,
    };
    match kind {
        Kind::Closer { .. } if is_meant || is_token => {
            seen.pass_markup(task, span.clone());
            seen.text.iter_mut().for_each(|text| text.restart(span.end));
        }
        Kind::TurnEnd if seen.has_call() || (is_token && is_meant) => seen.end_turn(task, span),
        Kind::TurnEnd => seen.turn_is_over |= role == Role::TurnEnd,
        Kind::Divider if is_token => seen.pass_markup(task, span),
        _ => {}
    }
}

/// Where gpt-oss's reasoning gives way to a call, if a server has dropped its special tokens.
pub(super) fn stripped_analysis_end(text: &[u8], span: Span) -> Option<usize> {
    const HEADER: &str = "assistantcommentary";
    let is_analysis = matches!(span.kind, Kind::Reasoning { .. }) && text[span.start] == b'a';
    let call = is_analysis.then(|| memmem::find(&text[..span.end], b"assistantcommentary to="));
    Some(call?? + HEADER.len())
}
