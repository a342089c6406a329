//! The parts of a reply with their roles, and the rule that decided.

use std::fmt;
use std::ops::Range;

use jsift_lexer::{Kind, Options};

use super::hints::{Hint, find_hints};
use crate::calls::reading;
use crate::decide::findings::Findings;
use crate::decide::hidden::visible_part;
use crate::decide::role::Role;
use crate::decide::scan::Scan;
use crate::policy::Policy;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::answer::Verdict;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// What a policy made of each part of a reply, and what would change its verdict.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation<'a> {
    /// The same as [`Policy::decide`] gives.
    pub verdict: Verdict<'a>,
    /// Every span of the reply, in order. A chooser has none: it gives only its choice.
    pub parts: Vec<Part>,
    /// What would change the verdict. Each change to the policy has been tried.
    pub hints: Vec<Hint>,
    overruled_by: Option<&'static str>,
}

/// A span and what the policy made of it. It is shown as a few words.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its bytes in the reply.
    pub span: Range<usize>,
    /// What it is to the policy.
    pub role: Role,
    /// True if it counts for nothing, because a later closer made it reasoning.
    pub is_void: bool,
    /// The repairs that made it a value.
    pub repairs: Repairs,
}

impl Policy {
    /// The verdict on a reply, with its grounds.
    pub fn explain<'a>(&self, reply: &'a str) -> Explanation<'a> {
        self.explain_with(reply, &[])
    }

    /// [`Self::explain`], where the references gate allows `references`.
    pub fn explain_with<'a>(&self, reply: &'a str, references: &[&str]) -> Explanation<'a> {
        let (config, verdict) = (&self.config, self.decide_with(reply, references));
        let task = Task::new(config, reply, references);
        let is_read = !config.has_own_scanner && reply.len() <= self.max_bytes();
        let visible = (is_read && config.hides).then(|| visible_part(&task).ok()).flatten();
        let task = Task { reply: visible.as_ref().map_or(reply, |visible| &visible.text), ..task };
        let findings = match (is_read, config.reads_calls) {
            (true, true) => reading::findings(&task),
            (true, false) => Scan::in_full(&task).1,
            (false, _) => Findings::default(),
        };

        let mut parts = Vec::with_capacity(findings.all.len());
        for (index, finding) in findings.all.iter().enumerate() {
            let is_doubted = finding.role == Role::Candidate && finding.value.doubtful;
            let role = if is_doubted { Role::Doubtful } else { finding.role };
            let made = finding.value.rewritten.iter().flat_map(|rewritten| &rewritten.repairs);
            // Backslashes are repaired only in the value that is chosen.
            let chosen = verdict.iter().filter(|answer| answer.span() == finding.value.span);
            let repairs = made
                .chain(chosen.flat_map(|answer| answer.repairs()))
                .map(|repair| repair.kind)
                .collect();
            parts.push(Part {
                span: finding.value.span.clone(),
                role,
                is_void: index < findings.void,
                repairs,
            });
        }
        for span in visible.iter().flat_map(|visible| visible.reasoning.clone()) {
            let next = parts.partition_point(|part: &Part| part.span.end <= span.start);
            if parts.get(next).is_none_or(|part| span.end <= part.span.start) {
                let role = Role::Reasoning { closed: true };
                parts.insert(next, Part { span, role, is_void: false, repairs: Repairs::NONE });
            }
        }
        if is_read && !config.lexing.fences {
            add_fences(&mut parts, task.reply, config.lexing);
        }
        let hints = verdict
            .as_ref()
            .err()
            .map(|rejection| find_hints(self, &Task { reply, ..task }, rejection, findings.live()));
        Explanation { verdict, parts, hints: hints.unwrap_or_default(), overruled_by: None }
    }
}

/// A policy that looks anywhere is not told of fences, but a reader finds the way by them.
fn add_fences(parts: &mut Vec<Part>, reply: &str, lexing: Options) {
    let free_part = |fence: Range<usize>| {
        let next = parts.get(parts.partition_point(|part| part.span.end <= fence.start));
        // What follows a fence on its line is no tag if the policy read a span there.
        let span = fence.start..next.map_or(fence.end, |next| next.span.start.min(fence.end));
        let fence = Part { span, role: Role::Fence, is_void: false, repairs: Repairs::NONE };
        Some(fence).filter(|fence| !fence.span.is_empty())
    };
    let fences: Vec<_> = jsift_lexer::spans(reply, Options { fences: true, ..lexing })
        .filter(|span| matches!(span.kind, Kind::Fence { .. }))
        .filter_map(|span| free_part(span.range()))
        .collect();
    parts.extend(fences);
    parts.sort_by_key(|part| part.span.start);
}

impl Explanation<'_> {
    /// Rejects the reply by a `rule` from outside the policy, such as a provider's stop reason.
    pub fn overrule(&mut self, rejection: Rejection, rule: &'static str) {
        (self.verdict, self.overruled_by) = (Err(rejection), Some(rule));
        self.hints.clear();
    }

    /// The rule that decided, as a sentence.
    pub fn rule(&self) -> &'static str {
        if let Some(rule) = self.overruled_by {
            return rule;
        }
        let rejection = match &self.verdict {
            Ok(answer) if answer.is_fallback() => {
                return "no value has the shape, and the policy falls back on the first";
            }
            Ok(_) => return "the policy picks this value with the shape, and it passes every check",
            Err(rejection) => rejection,
        };
        let about = self.parts.iter().find(|part| Some(part.span.start) == rejection.start());
        match (rejection.reason(), about.map(|part| part.role)) {
            (_, Some(Role::Reasoning { .. })) => {
                "reasoning that never closes means that the answer had not begun"
            }
            (_, Some(Role::Broken { fatal: true, .. })) => {
                "a broken container that may have been the answer, or its correction, rejects the reply"
            }
            (_, Some(Role::Fragment { fatal: true })) => {
                "a value is never lifted out of something larger that may have been the answer"
            }
            (Reason::NoMatch, Some(Role::Doubtful)) => {
                "a doubtful value is a rival to others, and is never accepted itself"
            }
            (Reason::NoMatch, Some(Role::Candidate)) if rejection.key().is_some() => {
                "the answer must have the selected part, and lose no member when it is normalised"
            }
            (Reason::NoMatch, Some(Role::Candidate)) => {
                "JSON in other markup may be a call's arguments, and a name alone may be data"
            }
            (Reason::Truncated, Some(Role::Candidate)) => {
                "a block that opens behind the answer and stays empty may have been its correction"
            }
            (Reason::Truncated | Reason::TooDeep | Reason::Malformed, _) => {
                "with no valid value, the first fault is the reason"
            }
            (Reason::Ambiguous, _) => {
                "only one value may have the shape, and no other answer may begin behind it"
            }
            (Reason::NoMatch, _) => {
                "the answer must be a top-level value with the wanted type and keys"
            }
            (Reason::NoJson, _) => "the answer must be an object or an array outside reasoning",
            (Reason::DuplicateKey | Reason::WrongType, _) => {
                "each key of the shape must stand once, with its type"
            }
            (Reason::Placeholder, _) => "a template that was not filled in is no answer",
            (Reason::LostBackslash, _) => {
                "decoding must not turn a backslash that was meant as text into a control character"
            }
            (Reason::LatexEscape, _) => {
                "decoding must not turn a LaTeX command into a control character"
            }
            (Reason::Invalid | Reason::NotAllowed, _) => "the chosen value must pass every gate",
            (other, _) => other.meaning(),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_void {
            "a draft: a later closer makes it reasoning"
        } else {
            self.role.words().1
        })?;
        if self.repairs != Repairs::NONE {
            write!(f, " (repaired: {})", self.repairs)?;
        }
        Ok(())
    }
}
