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
    /// The first broken span that may have been the answer.
    fatal: Option<(Range<usize>, Fault)>,
    first_broken: Option<(Range<usize>, Fault)>,
    first_value: Option<Range<usize>>,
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
    pub fn add(&mut self, policy: &Policy, reply: &str, span: Range<usize>, role: Role, notes: &Notes) {
        match role {
            Role::Candidate | Role::Doubtful => {
                let doubtful = role == Role::Doubtful;
                // Reading back notes that were only just cleared would stall the processor.
                let notes = if notes.is_empty() { Notes::default() } else { *notes };
                match self.candidate {
                    None => self.candidate = Some(Candidate { span, doubtful, notes }),
                    Some(_) => self.add_rival(policy, reply, Candidate { span, doubtful, notes }),
                }
            }
            Role::Other => _ = self.first_value.get_or_insert(span),
            Role::Broken { fault, fatal } => {
                let slot = if fatal { &mut self.fatal } else { &mut self.first_broken };
                slot.get_or_insert((span, fault));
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

    fn add_rival(&mut self, policy: &Policy, reply: &str, rival: Candidate) {
        let (Some(held), None) = (&mut self.candidate, self.rival) else { return };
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

    fn rejection(&self, policy: &Policy, reply: &str) -> Rejection {
        let broken = |(range, fault): &(Range<usize>, Fault)| {
            policy.reject(fault.kind.into()).at(fault.at).within(range.clone())
        };
        let candidate = self.candidate.as_ref().map(|candidate| candidate.span.clone());
        if let Some(start) = self.endless_reasoning {
            policy.reject(Reason::Truncated).at(reply.len()).within(start..reply.len())
        } else if let Some(fatal) = &self.fatal {
            broken(fatal)
        } else if let (Some(first), Some(rival)) = (candidate.clone(), self.rival) {
            policy.reject(Reason::Ambiguous).at(rival).within(first)
        } else if let Some(value) = candidate.or(self.first_value.clone()) {
            policy.reject(Reason::NoMatch).at(value.start).within(value)
        } else if let Some(first) = &self.first_broken {
            broken(first)
        } else if reply.chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
            policy.reject(Reason::Empty)
        } else {
            policy.reject(Reason::NoJson)
        }
    }
}

fn equal(left: &str, right: &str) -> bool {
    left == right || Index::default().parse(left) == Index::default().parse(right)
}
