//! What the rules need to know of a reply's spans, in a fixed size however many they are.

use std::ops::Range;

use jsift_lexer::{Fault, FaultKind};
use jsift_tree::Index;

use super::candidate::Candidate;
use super::notes::Flaws;
use super::role::{Effect, Role};
use crate::config::compiled::Config;
use crate::config::settings::{Pick, Repeats};
use crate::repair::names::Rewritten;
use crate::task::Task;

#[derive(Debug, Clone, Default)]
pub(crate) struct Summary {
    pub candidate: Option<Candidate>,
    /// Where the first rival to the candidate starts.
    pub rival: Option<usize>,
    /// The first broken span that may have been the answer.
    pub fatal: Option<BrokenSpan>,
    pub first_broken: Option<BrokenSpan>,
    /// Where the first value without the shape starts.
    pub first_value: Option<usize>,
    /// The shape's keys in the object that lacks the shape and has most of them.
    pub closest_keys: Option<u64>,
    /// Where reasoning starts that never ends.
    pub unclosed_reasoning: Option<usize>,
    pub has_fence: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct BrokenSpan {
    pub start: usize,
    pub fault: Fault,
}

impl Summary {
    #[inline(always)]
    pub fn add(
        &mut self,
        task: &Task,
        span: Range<usize>,
        role: Role,
        flaws: &Flaws,
        rewritten: Option<Box<Rewritten>>,
    ) {
        let mut broken = |fault, fatal| {
            let slot = if fatal { &mut self.fatal } else { &mut self.first_broken };
            slot.get_or_insert(BrokenSpan { start: span.start, fault });
        };
        match role {
            Role::Candidate if self.candidate.is_none() && flaws.is_empty() => {
                self.candidate = Some(Candidate::new(span, role, Flaws::default(), rewritten));
            }
            Role::Other if !task.config.settings.fallback => {
                _ = self.first_value.get_or_insert(span.start)
            }
            Role::Candidate | Role::Doubtful | Role::Other => {
                self.add_candidate(task, Candidate::new(span, role, *flaws, rewritten))
            }
            Role::Broken { fault, fatal } => broken(fault, fatal),
            Role::Fragment { fatal } => {
                broken(Fault { kind: FaultKind::Malformed, at: span.start }, fatal)
            }
            Role::Reasoning { closed: false } => self.unclosed_reasoning = Some(span.start),
            // A tag after a sentence may only be mentioned, and the JSON behind it real. So the
            // reason is `no_match`, not `no_json`.
            Role::Reasoning { closed: true } if span.start > 1 && hides_json(task.reply, &span) => {
                _ = self.first_value.get_or_insert(span.start)
            }
            Role::Fence => self.has_fence = true,
            _ => match (role.effect_on_earlier(), &mut self.candidate) {
                (Some(Effect::Voids), _) => *self = Self::default(),
                (Some(Effect::Doubts), Some(candidate)) => candidate.doubtful = true,
                _ => {}
            },
        }
    }

    /// Notes the `keys` of a value that starts with `bracket` and lacks the shape.
    #[inline(never)]
    pub fn note_keys(&mut self, bracket: u8, keys: u64) {
        if bracket == b'{' && self.closest_keys.is_none_or(|it| it.count_ones() < keys.count_ones())
        {
            self.closest_keys = Some(keys);
        }
    }

    #[cold]
    fn add_candidate(&mut self, task: &Task, new: Candidate) {
        let settings = &task.config.settings;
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

    /// True if something that is broken or cut off stands against every answer.
    #[inline(always)]
    pub fn blocks_every_answer(&self, config: &Config) -> bool {
        self.fatal.is_some() || (self.unclosed_reasoning.is_some() && config.rejects_broken())
    }
}

/// True if reasoning starts behind a sentence on its line, and holds a brace.
#[inline(never)]
fn hides_json(reply: &str, reasoning: &Range<usize>) -> bool {
    reply[..reasoning.start].trim_end_matches(' ').ends_with(['.', '!', '?'])
        && reply[reasoning.clone()].contains('{')
}

pub(crate) fn equal(left: &str, right: &str) -> bool {
    left == right || Index::default().parse(left) == Index::default().parse(right)
}
