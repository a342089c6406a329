//! Takes a reply's spans in order: repairs them if asked, gives each its role, and tallies it.

use std::ops::Range;

use jsift_lexer::{Broken, FaultKind, Kind, Span};

use crate::inspector::{Inspector, Notes};
use crate::mention::resembles_answer;
use crate::reader::{Reader, Role};
use crate::repair::{self, Mended, Rewritten};
use crate::tally::{Candidate, Tally};
use crate::{Look, OnBroken, Policy, RepairKind, Repairs};

/// Repairs pause while failed ones have read this much more in vain than the lexer has read in
/// all. That keeps time linear, and is far more than a lost quote costs.
const OVERREAD_ALLOWANCE: usize = 16 << 10;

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
    /// True if a plainly broken container that is not repaired decides the verdict.
    #[inline(always)]
    pub fn is_lost_when_broken(&self) -> bool {
        let settings = &self.policy.settings;
        settings.broken == OnBroken::Reject && settings.look == Look::Anywhere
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
    /// The bytes that failed repairs read past their spans, and that later ones may read again.
    overread: usize,
    /// Every finding, if they are wanted.
    pub findings: Option<Vec<Finding>>,
}

impl Judge {
    pub fn keeping_findings() -> Self {
        Self { findings: Some(Vec::new()), ..Self::default() }
    }

    /// Returns where the span ends, which a repair can change. `seen` is about the latest value.
    ///
    /// `PLAIN` promises that no findings are kept and that [`Policy::is_plain`] holds, so that the
    /// compiler can drop the tests for all else.
    #[inline(always)]
    pub fn see<const PLAIN: bool>(&mut self, task: &Task, span: Span, seen: &Inspector) -> usize {
        if self.may_repair(task, span) {
            return self.mend(task, span);
        }
        let role = self.reader.read::<PLAIN>(task.policy, task.reply.as_bytes(), span, seen.keys);
        if PLAIN {
            self.tally.add(task, span.range(), role, &seen.notes, None);
        } else {
            self.record(task, span.range(), role, &seen.notes, None);
        }
        span.end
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
                    resembles_answer(&task.policy.shape, written())
                }
                kind => matches!(kind, Kind::Broken(_) | Kind::Quoted),
            }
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
            keep(findings, span.clone(), role, notes, rewritten.as_deref());
        }
        self.tally.add(task, span, role, notes, rewritten);
    }

    #[cold]
    fn mend(&mut self, task: &Task, mut span: Span) -> usize {
        let Task { policy, reply, repairs, .. } = *task;
        let mended = match &mut span.kind {
            Kind::Broken(broken) => match repair::container(reply, span.start, repairs, policy) {
                Ok(mended) => Some(mended),
                Err(failure) => {
                    broken.fault = failure.fault.unwrap_or(broken.fault);
                    if failure.read_to > span.end && runs_on(broken) {
                        (span.end, broken.closed) = (failure.read_to, false);
                    }
                    self.overread += failure.looked_to.saturating_sub(span.end);
                    None
                }
            },
            _ if !repairs.contains(RepairKind::EncodedString) => None,
            _ => repair::encoded(&reply[span.range()], span.start, policy),
        };
        let Some(Mended { rewritten, seen, end }) = mended else {
            let role = self.reader.read::<false>(policy, reply.as_bytes(), span, 0);
            self.record(task, span.range(), role, &Notes::default(), None);
            return span.end;
        };
        let role = self.reader.read_value::<false>(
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

#[cold]
fn keep(
    findings: &mut Vec<Finding>,
    span: Range<usize>,
    role: Role,
    notes: &Notes,
    rewritten: Option<&Rewritten>,
) {
    findings.push(Finding {
        role,
        value: Candidate::new(span, role, *notes, rewritten.cloned().map(Box::new)),
    });
}

/// Whether a failed repair that read past the lexer's end of a container knew better. It did where
/// a bracket in single quotes fooled the lexer; not where a lost quote led it through a fence.
fn runs_on(broken: &Broken) -> bool {
    broken.closed || (broken.fault.kind == FaultKind::Truncated && !broken.plainly)
}
