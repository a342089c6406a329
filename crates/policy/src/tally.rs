//! Keeps what matters of a reply's findings, and chooses among them.

use std::ops::Range;

use jsift_lexer::{Fault, FaultKind};
use jsift_tree::Index;

use crate::inspector::Notes;
use crate::judge::Task;
use crate::reader::Role;
use crate::repair::Rewritten;
use crate::{Look, OnBroken, Pick, Policy, Reason, Rejection, Repeats};

/// A value that may become the answer.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub span: Range<usize>,
    pub doubtful: bool,
    /// It lacks the shape, and is held only until one comes that has it.
    pub is_fallback: bool,
    /// Its offsets are in the rewritten text, if there is one.
    pub notes: Notes,
    pub rewritten: Option<Box<Rewritten>>,
}

impl Candidate {
    #[inline(always)]
    pub fn new(
        span: Range<usize>,
        role: Role,
        notes: Notes,
        rewritten: Option<Box<Rewritten>>,
    ) -> Self {
        Self {
            span,
            doubtful: role == Role::Doubtful,
            is_fallback: role == Role::Other,
            notes,
            rewritten,
        }
    }

    pub fn json<'a>(&'a self, reply: &'a str) -> &'a str {
        self.rewritten
            .as_ref()
            .map_or_else(|| &reply[self.span.clone()], |rewritten| &rewritten.json)
    }
}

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
    has_fence: bool,
}

impl Tally {
    #[inline(always)]
    pub fn add(
        &mut self,
        task: &Task,
        span: Range<usize>,
        role: Role,
        notes: &Notes,
        rewritten: Option<Box<Rewritten>>,
    ) {
        let mut broken = |fault, fatal| {
            let slot = if fatal { &mut self.fatal } else { &mut self.first_broken };
            slot.get_or_insert((span.start, fault));
        };
        match role {
            Role::Candidate if self.candidate.is_none() && notes.is_empty() => {
                self.candidate = Some(Candidate::new(span, role, Notes::default(), rewritten));
            }
            Role::Other if !task.policy.settings.fallback => {
                _ = self.first_value.get_or_insert(span.start)
            }
            Role::Candidate | Role::Doubtful | Role::Other => {
                self.add_candidate(task, Candidate::new(span, role, *notes, rewritten))
            }
            Role::Broken { fault, fatal } => broken(fault, fatal),
            Role::Fragment { fatal } => {
                broken(Fault { kind: FaultKind::Malformed, at: span.start }, fatal)
            }
            Role::Reasoning { closed: false } => self.endless_reasoning = Some(span.start),
            // Behind a sentence the tag may be a mere mention, so `no_json` would claim too much.
            Role::Reasoning { closed: true } if span.start > 1 && hides_json(task.reply, &span) => {
                _ = self.first_value.get_or_insert(span.start)
            }
            Role::VoidingCloser => *self = Self::default(),
            Role::StrayCloser | Role::Divider => {
                if let Some(candidate) = &mut self.candidate {
                    candidate.doubtful = true;
                }
            }
            Role::Fence => self.has_fence = true,
            Role::Reasoning { closed: true } | Role::TurnEnd | Role::Prose | Role::Unfenced => {}
        }
    }

    #[cold]
    fn add_candidate(&mut self, task: &Task, new: Candidate) {
        let settings = &task.policy.settings;
        let held = match &mut self.candidate {
            Some(_) if new.is_fallback => return,
            Some(held) if !held.is_fallback => held,
            vacant => return *vacant = Some(new),
        };
        match settings.pick {
            Pick::Last => *held = new,
            Pick::Unique if self.rival.is_none() => {
                if settings.repeats == Repeats::Accept
                    && equal(held.json(task.reply), new.json(task.reply))
                {
                    *held = Candidate { doubtful: held.doubtful && new.doubtful, ..new };
                } else {
                    self.rival = Some(new.span.start);
                }
            }
            Pick::First | Pick::Unique => {}
        }
    }

    #[inline(always)]
    pub fn has_fatal(&self) -> bool {
        self.fatal.is_some()
    }

    pub fn has_rival(&self) -> bool {
        self.rival.is_some()
    }

    pub fn candidate(&self) -> Option<&Candidate> {
        self.candidate.as_ref()
    }

    /// True if something that is broken or cut off stands against every answer.
    #[inline(always)]
    pub fn is_doomed(&self, policy: &Policy) -> bool {
        self.has_fatal()
            || (self.endless_reasoning.is_some() && policy.settings.broken == OnBroken::Reject)
    }

    /// The one acceptable value, or the first rule that stands against it.
    #[inline(always)]
    pub fn choose(&mut self, task: &Task) -> Result<&mut Candidate, Rejection> {
        if self.is_doomed(task.policy)
            || self.rival.is_some()
            || self.candidate.as_ref().is_none_or(|held| held.doubtful)
        {
            return Err(self.rejection(task));
        }
        self.candidate.as_mut().ok_or_else(|| task.policy.reject(Reason::NoJson))
    }

    #[inline(always)]
    pub fn rejection(&self, &Task { policy, reply, .. }: &Task) -> Rejection {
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
        } else if self.has_fence {
            (
                Reason::Malformed,
                self.first_broken.map(|broken| broken.1.at),
                self.first_broken.map(|broken| broken.0),
            )
        } else if let Some(first) = &self.first_broken {
            broken(first)
        } else if is_blank(reply) {
            (Reason::Empty, None, None)
        } else if policy.settings.look == Look::Fences {
            (Reason::NoFence, None, None)
        } else {
            (Reason::NoJson, None, None)
        };
        Rejection::wanting(&policy.shape.wanted, reason, offset, start)
    }
}

/// True if reasoning starts behind a sentence on its line, and holds a brace.
#[inline(never)]
fn hides_json(reply: &str, reasoning: &Range<usize>) -> bool {
    reply[..reasoning.start].trim_end_matches(' ').ends_with(['.', '!', '?'])
        && reply[reasoning.clone()].contains('{')
}

#[inline]
pub(crate) fn is_blank(reply: &str) -> bool {
    reply.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

fn equal(left: &str, right: &str) -> bool {
    left == right || Index::default().parse(left) == Index::default().parse(right)
}
