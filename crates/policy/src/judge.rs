//! Takes a reply's spans in order: repairs them if asked, gives each its role, and tallies it.

use std::ops::Range;

use jsift_lexer::{Broken, FaultKind, Kind, Span};

use crate::inspector::{Inspector, Notes};
use crate::reader::{Reader, Role};
use crate::repair::{self, Rewritten};
use crate::tally::{Candidate, Tally};
use crate::{Look, OnBroken, Policy, RepairKind, Repairs};

/// One reply, and what it is judged by.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub policy: &'a Policy,
    pub reply: &'a str,
    /// The policy's own, unless the question is whether repair would help.
    pub repairs: Repairs,
    pub references: &'a [&'a str],
}

impl Task<'_> {
    #[inline(always)]
    pub fn is_lost_when_broken(&self) -> bool {
        let settings = &self.policy.settings;
        self.repairs == Repairs::NONE
            && settings.broken == OnBroken::Reject
            && settings.look == Look::Anywhere
    }
}

/// A span with its role.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub role: Role,
    pub value: Candidate,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Judge {
    pub reader: Reader,
    pub tally: Tally,
    /// A repair has read up to here, and no byte is rewritten twice.
    repaired_to: usize,
    /// Every finding, if they are wanted.
    pub findings: Option<Vec<Finding>>,
}

impl Judge {
    pub fn keeping_findings() -> Self {
        Self { findings: Some(Vec::new()), ..Self::default() }
    }

    /// Returns where the span ends, which a repair can change. `seen` is about the latest value.
    #[inline(always)]
    pub fn see(&mut self, task: &Task, span: Span, seen: &Inspector) -> usize {
        if matches!(span.kind, Kind::Broken(_) | Kind::Quoted)
            && task.repairs != Repairs::NONE
            && span.start >= self.repaired_to
        {
            return self.mend(task, span);
        }
        let role = self.reader.read(task.policy, task.reply.as_bytes(), span, seen.keys);
        self.record(task, span.range(), role, &seen.notes, None);
        span.end
    }

    #[inline(always)]
    fn record(
        &mut self,
        task: &Task,
        span: Range<usize>,
        role: Role,
        notes: &Notes,
        rewritten: Option<Box<Rewritten>>,
    ) {
        if let Some(findings) = &mut self.findings {
            findings.push(Finding {
                role,
                value: Candidate::new(span.clone(), role, *notes, rewritten.clone()),
            });
        }
        self.tally.add(task, span, role, notes, rewritten);
    }

    #[inline(never)]
    fn mend(&mut self, task: &Task, mut span: Span) -> usize {
        let Task { policy, reply, repairs, .. } = *task;
        let mended = match &mut span.kind {
            Kind::Broken(broken) => {
                match repair::container(reply, span.start, repairs, &policy.lexing) {
                    Ok(mended) => Some(mended),
                    Err(failure) => {
                        self.repaired_to = failure.read_to;
                        broken.fault = failure.fault.unwrap_or(broken.fault);
                        if failure.read_to > span.end && runs_on(broken) {
                            (span.end, broken.closed) = (failure.read_to, false);
                        }
                        None
                    }
                }
            }
            _ if !repairs.contains(RepairKind::EncodedString) => None,
            _ => repair::encoded(&reply[span.range()], span.start, &policy.lexing)
                .map(|json| (json, span.end)),
        };
        let Some((rewritten, end)) = mended else {
            let role = self.reader.read(policy, reply.as_bytes(), span, 0);
            self.record(task, span.range(), role, &Notes::default(), None);
            return span.end;
        };
        let seen = Inspector::of(policy, rewritten.json.as_bytes()).unwrap_or_default();
        let role = self.reader.read_value(
            policy,
            reply.as_bytes(),
            span.start..end,
            rewritten.json.as_bytes(),
            seen.keys,
        );
        self.record(task, span.start..end, role, &seen.notes, Some(Box::new(rewritten)));
        end
    }
}

/// Whether a failed repair that read past the lexer's end of a container knew better. It did where
/// a bracket in single quotes fooled the lexer; not where a lost quote led it through a fence.
fn runs_on(broken: &Broken) -> bool {
    broken.closed || (broken.fault.kind == FaultKind::Truncated && !broken.plainly)
}
