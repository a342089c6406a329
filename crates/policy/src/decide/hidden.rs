//! Hides what a policy's own tags put out of sight: `reasoning_tags`, and all but `within`.
//!
//! The hidden bytes become line breaks in a copy of the reply, so every offset stays the same and
//! no other rule needs to know.

use std::ops::Range;

use jsift_lexer::{Kind, line, value_end};
use memchr::memmem;

use super::role::Role;
use super::rules::check_size;
use super::scan::Scan;
use crate::config::compiled::Config;
use crate::config::settings::{OnBroken, Reasoning};
use crate::task::Task;
use crate::text::opens_code_span;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// A reply with parts hidden.
pub(crate) struct Visible {
    pub text: String,
    /// The reasoning that the policy's own tags mark.
    pub reasoning: Vec<Range<usize>>,
}

impl Visible {
    fn hide(&mut self, range: Range<usize>) {
        self.text.replace_range(range.clone(), &"\n".repeat(range.len()));
    }
}

/// Does `work` on what the policy may see of the reply, unless that is too large.
pub(crate) fn on_visible<T>(
    task: &Task,
    work: impl FnOnce(&Task) -> Result<T, Rejection>,
) -> Result<T, Rejection> {
    check_size(task)?;
    if !task.config.hides || task.is_empty() {
        return work(task);
    }
    let task = Task { reply: &visible_part(task)?.text, ..*task };
    if task.is_empty() { Err(task.config.reject(Reason::NoJson)) } else { work(&task) }
}

/// What the policy may see of the reply.
pub(crate) fn visible_part(task: &Task) -> Result<Visible, Rejection> {
    let mut visible =
        Visible { text: task.reply.to_owned(), reasoning: own_reasoning(task.config, task.reply)? };
    for range in visible.reasoning.clone() {
        visible.hide(range);
    }
    if let Some(name) = &task.config.settings.within {
        let content = element(&Task { reply: &visible.text, ..*task }, name)?;
        visible.hide(0..content.start);
        visible.hide(content.end..task.reply.len());
    }
    Ok(visible)
}

/// The content of the one element of this name outside reasoning.
fn element(task: &Task, name: &str) -> Result<Range<usize>, Rejection> {
    let findings = Scan::in_full(task).1;
    let (from, findings) = (findings.void_end, findings.all);
    let (start_tag, end_tag) = (format!("<{name}>"), format!("</{name}>"));
    let mut opaque = Vec::new();
    for finding in &findings {
        match finding.role {
            Role::Broken { .. } | Role::VoidingCloser | Role::Divider | Role::StrayCloser => {}
            _ if task.reply[finding.value.span.clone()] == start_tag => {}
            _ => opaque.push(finding.value.span.clone()),
        }
    }
    let find = |tag: &str| -> Vec<Range<usize>> {
        let is_prose = |&at: &usize| {
            let next = opaque.get(opaque.partition_point(|span| span.end <= at));
            at + tag.len() >= from
                && next.is_none_or(|span| at < span.start)
                && !opens_code_span(&task.reply.as_bytes()[..at])
        };
        let starts = memmem::find_iter(task.reply.as_bytes(), tag).filter(is_prose);
        starts.map(|at| at..at + tag.len()).collect()
    };
    let (starts, ends) = (find(&start_tag), find(&end_tag));
    let reject = |reason, at| Err(task.config.reject(reason).at(at));
    let (Some(first), Some(last)) = (starts.first(), starts.last()) else {
        let is_cut_off =
            findings.last().is_some_and(|it| it.role == Role::Reasoning { closed: false });
        return Err(task.config.reject(if is_cut_off {
            Reason::Truncated
        } else {
            Reason::NoMatch
        }));
    };
    // An earlier start tag with nothing behind it is the model speaking of the tag.
    let has_draft = task.reply[first.start..last.start].contains(['{', '[']);
    match &ends[..] {
        [] => reject(Reason::Truncated, task.reply.len()),
        [.., end] if end.start < last.end => reject(Reason::Truncated, task.reply.len()),
        [end] if !has_draft => Ok(last.end..end.start),
        _ => reject(Reason::Ambiguous, last.start),
    }
}

/// The stretches of a reply that the policy's `reasoning_tags` enclose.
fn own_reasoning(config: &Config, reply: &str) -> Result<Vec<Range<usize>>, Rejection> {
    let settings = &config.settings;
    let mut tags: Vec<_> = (settings.reasoning_tags.iter())
        .flat_map(|(start, end)| [(start, Some(end)), (end, None)])
        .flat_map(|(tag, end)| reply.match_indices(tag.as_str()).map(move |(at, _)| (at, tag, end)))
        .filter(|&(at, ..)| !opens_code_span(&reply.as_bytes()[..at]))
        .collect();
    tags.sort_by_key(|&(at, ..)| at);

    let (mut hidden, mut from) = (Vec::new(), 0);
    for (at, tag, end_tag) in tags {
        if at < from {
            continue;
        }
        if let Some(end) = enclosing_span_end(config, reply, from..at) {
            from = end;
            continue;
        }
        from = at + tag.len();
        let Some(end_tag) = end_tag else {
            let is_at_edge = line::indent(reply.as_bytes(), at).is_some()
                || reply[from..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
            if !(is_at_edge && hidden.is_empty() && settings.reasoning == Reasoning::Auto) {
                return Err(config.reject(Reason::Ambiguous).at(at));
            }
            hidden.push(0..from);
            continue;
        };
        from = match reply[from..].find(end_tag.as_str()) {
            Some(len) => from + len + end_tag.len(),
            None if settings.broken == OnBroken::Skip => reply.len(),
            None => return Err(config.reject(Reason::Truncated).at(reply.len())),
        };
        hidden.push(at..from);
    }
    Ok(hidden)
}

/// If JSON or other reasoning is open at the end of `lead`, where that ends.
fn enclosing_span_end(config: &Config, reply: &str, lead: Range<usize>) -> Option<usize> {
    let last = jsift_lexer::spans(&reply[lead.clone()], config.lexing).last()?;
    let start = lead.start + last.start;
    let end = match last.kind {
        Kind::Reasoning { closed: false } => {
            start + jsift_lexer::spans(&reply[start..], config.lexing).next()?.end
        }
        Kind::Broken(_) => value_end(reply.as_bytes(), start, &config.lexing, &mut ())
            .unwrap_or_else(|fault| reply.floor_char_boundary(fault.at)),
        _ => return None,
    };
    (end > lead.end).then_some(end)
}
