//! Hides what a policy's own tags put out of sight: `reasoning_tags`, and all but `within`.
//!
//! The hidden bytes become line breaks in a copy of the reply, so every offset stays the same and
//! no other rule needs to know.

use std::ops::Range;

use jsift_lexer::{Kind, line, value_end};
use memchr::memmem;

use crate::judge::Task;
use crate::{OnBroken, Policy, Reason, Reasoning, Rejection, Role};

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

impl Task<'_> {
    /// What the policy may see of the reply.
    pub fn visible(&self) -> Result<Visible, Rejection> {
        let mut visible = Visible {
            text: self.reply.to_owned(),
            reasoning: own_reasoning(self.policy, self.reply)?,
        };
        for range in visible.reasoning.clone() {
            visible.hide(range);
        }
        if let Some(name) = &self.policy.settings.within {
            let content = Task { reply: &visible.text, ..*self }.element(name)?;
            visible.hide(0..content.start);
            visible.hide(content.end..self.reply.len());
        }
        Ok(visible)
    }

    /// The content of the one element of this name outside reasoning.
    fn element(&self, name: &str) -> Result<Range<usize>, Rejection> {
        let findings = self.policy.examine(self).findings.unwrap_or_default();
        let mut from = 0;
        let mut opaque = Vec::new();
        for finding in &findings {
            match finding.role {
                Role::VoidingCloser => from = finding.value.span.end,
                Role::Broken { .. } | Role::Divider | Role::StrayCloser => {}
                _ if self.reply[finding.value.span.clone()] == *format!("<{name}>") => {}
                _ => opaque.push(finding.value.span.clone()),
            }
        }
        let find = |tag: String| -> Vec<Range<usize>> {
            let is_prose = |&at: &usize| {
                let next = opaque.get(opaque.partition_point(|span| span.end <= at));
                at + tag.len() >= from
                    && next.is_none_or(|span| at < span.start)
                    && !is_in_code_span(self.reply, at)
            };
            let starts = memmem::find_iter(self.reply.as_bytes(), &tag).filter(is_prose);
            starts.map(|at| at..at + tag.len()).collect()
        };
        let (starts, ends) = (find(format!("<{name}>")), find(format!("</{name}>")));
        let reject = |reason, at| Err(self.policy.reject(reason).at(at));
        let (Some(first), Some(last)) = (starts.first(), starts.last()) else {
            let is_cut_off =
                findings.last().is_some_and(|it| it.role == Role::Reasoning { closed: false });
            return Err(self.policy.reject(if is_cut_off {
                Reason::Truncated
            } else {
                Reason::NoMatch
            }));
        };
        // An earlier start tag with nothing behind it is the model speaking of the tag.
        let has_draft = self.reply[first.start..last.start].contains(['{', '[']);
        match &ends[..] {
            [] => reject(Reason::Truncated, self.reply.len()),
            [.., end] if end.start < last.end => reject(Reason::Truncated, self.reply.len()),
            [end] if !has_draft => Ok(last.end..end.start),
            _ => reject(Reason::Ambiguous, last.start),
        }
    }
}

fn is_in_code_span(reply: &str, at: usize) -> bool {
    reply[..at].ends_with('`') && !reply[..at].ends_with("``")
}

/// The stretches of a reply that the policy's `reasoning_tags` enclose.
fn own_reasoning(policy: &Policy, reply: &str) -> Result<Vec<Range<usize>>, Rejection> {
    let settings = &policy.settings;
    let mut tags: Vec<_> = (settings.reasoning_tags.iter())
        .flat_map(|(start, end)| [(start, Some(end)), (end, None)])
        .flat_map(|(tag, end)| reply.match_indices(tag.as_str()).map(move |(at, _)| (at, tag, end)))
        .filter(|&(at, ..)| !is_in_code_span(reply, at))
        .collect();
    tags.sort_by_key(|&(at, ..)| at);

    let (mut hidden, mut from) = (Vec::new(), 0);
    for (at, tag, end_tag) in tags {
        if at < from {
            continue;
        }
        if let Some(end) = enclosing_span_end(policy, reply, from..at) {
            from = end;
            continue;
        }
        from = at + tag.len();
        let Some(end_tag) = end_tag else {
            let is_at_edge = line::indent(reply.as_bytes(), at).is_some()
                || reply[from..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
            if !(is_at_edge && hidden.is_empty() && settings.reasoning == Reasoning::Auto) {
                return Err(policy.reject(Reason::Ambiguous).at(at));
            }
            hidden.push(0..from);
            continue;
        };
        from = match reply[from..].find(end_tag.as_str()) {
            Some(len) => from + len + end_tag.len(),
            None if settings.broken == OnBroken::Skip => reply.len(),
            None => return Err(policy.reject(Reason::Truncated).at(reply.len())),
        };
        hidden.push(at..from);
    }
    Ok(hidden)
}

/// If JSON or other reasoning is open at the end of `lead`, where that ends.
fn enclosing_span_end(policy: &Policy, reply: &str, lead: Range<usize>) -> Option<usize> {
    let last = policy.spans(&reply[lead.clone()]).last()?;
    let start = lead.start + last.start;
    let end = match last.kind {
        Kind::Reasoning { closed: false } => start + policy.spans(&reply[start..]).next()?.end,
        Kind::Broken(_) => value_end(reply.as_bytes(), start, &policy.lexing, &mut ())
            .unwrap_or_else(|fault| reply.floor_char_boundary(fault.at)),
        _ => return None,
    };
    (end > lead.end).then_some(end)
}
