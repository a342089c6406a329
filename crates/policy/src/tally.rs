//! Keeps what matters of a reply's findings, and chooses among them.

use std::ops::Range;

use jsift_lexer::Fault;
use jsift_tree::Index;

use crate::inspector::Notes;
use crate::reader::Role;
use crate::{Policy, Reason, Rejection, Repeats};

/// A summary of the findings so far, of a fixed size however many they are.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    candidate: Option<Candidate>,
    /// Where the first rival to the candidate starts.
    rival: Option<usize>,
    /// The start and fault of the first broken span that may have been the answer.
    fatal: Option<(usize, Fault)>,
    first_broken: Option<(usize, Fault)>,
    first_value: Option<usize>,
    /// Where reasoning opens that never closes.
    endless_reasoning: Option<usize>,
}

/// A value with the shape.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub span: Range<usize>,
    doubtful: bool,
    pub notes: Notes,
}

impl Tally {
    #[inline(always)]
    pub fn add(
        &mut self,
        policy: &Policy,
        reply: &str,
        span: Range<usize>,
        role: Role,
        notes: &Notes,
    ) {
        match role {
            Role::Candidate | Role::Doubtful => {
                let doubtful = role == Role::Doubtful;
                if self.candidate.is_none() && notes.is_empty() {
                    self.candidate = Some(Candidate { span, doubtful, notes: Notes::default() });
                } else {
                    self.add_candidate(policy, reply, Candidate { span, doubtful, notes: *notes });
                }
            }
            Role::Other => _ = self.first_value.get_or_insert(span.start),
            Role::Broken { fault, fatal } => {
                let slot = if fatal { &mut self.fatal } else { &mut self.first_broken };
                slot.get_or_insert((span.start, fault));
            }
            Role::Reasoning { closed: false } => self.endless_reasoning = Some(span.start),
            Role::VoidingCloser => *self = Self::default(),
            Role::StrayCloser => {
                if let Some(candidate) = &mut self.candidate {
                    candidate.doubtful = true;
                }
            }
            Role::Reasoning { closed: true } | Role::Prose => {}
        }
    }

    #[inline(never)]
    fn add_candidate(&mut self, policy: &Policy, reply: &str, rival: Candidate) {
        let Some(held) = &mut self.candidate else {
            self.candidate = Some(rival);
            return;
        };
        if self.rival.is_some() {
            return;
        }
        if policy.settings.repeats == Repeats::Accept
            && equal(&reply[held.span.clone()], &reply[rival.span.clone()])
        {
            *held = Candidate { doubtful: held.doubtful && rival.doubtful, ..rival };
        } else {
            self.rival = Some(rival.span.start);
        }
    }

    /// The one acceptable value, or the first rule that stands against it.
    #[inline(always)]
    pub fn choose(&self, policy: &Policy, reply: &str) -> Result<&Candidate, Rejection> {
        match self {
            Self {
                endless_reasoning: None,
                fatal: None,
                rival: None,
                candidate: Some(candidate @ Candidate { doubtful: false, .. }),
                ..
            } => Ok(candidate),
            _ => Err(self.rejection(policy, reply)),
        }
    }

    #[inline(always)]
    fn rejection(&self, policy: &Policy, reply: &str) -> Rejection {
        let broken =
            |&(start, fault): &(usize, Fault)| (fault.kind.into(), Some(fault.at), Some(start));
        let candidate = self.candidate.as_ref().map(|candidate| candidate.span.start);
        let (reason, offset, start) = if let Some(start) = self.endless_reasoning {
            (Reason::Truncated, Some(reply.len()), Some(start))
        } else if let Some(fatal) = &self.fatal {
            broken(fatal)
        } else if self.rival.is_some() {
            (Reason::Ambiguous, self.rival, candidate)
        } else if let Some(value) = candidate.or(self.first_value) {
            (Reason::NoMatch, Some(value), Some(value))
        } else if let Some(first) = &self.first_broken {
            broken(first)
        } else if reply.chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
            (Reason::Empty, None, None)
        } else {
            (Reason::NoJson, None, None)
        };
        Rejection::wanting(&policy.shape.wanted, reason, offset, start)
    }
}

fn equal(left: &str, right: &str) -> bool {
    left == right || Index::default().parse(left) == Index::default().parse(right)
}
