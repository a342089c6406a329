//! Every span with its role, for those who want more than one answer or an explanation.

use super::candidate::Candidate;
use super::role::{Effect, Role};

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub role: Role,
    pub value: Candidate,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Findings {
    pub all: Vec<Finding>,
    /// How many of them turned out to be reasoning, and where that reasoning ends.
    pub void: usize,
    pub void_end: usize,
    /// How many of them a later marker has made doubtful.
    doubted: usize,
}

impl Findings {
    #[cold]
    pub fn push(&mut self, role: Role, value: Candidate) {
        match role.effect_on_earlier() {
            Some(Effect::Voids) => (self.void, self.void_end) = (self.all.len(), value.span.end),
            Some(Effect::Doubts) => {
                self.all[self.doubted..]
                    .iter_mut()
                    .for_each(|earlier| earlier.value.doubtful = true);
                self.doubted = self.all.len();
            }
            None => {}
        }
        self.all.push(Finding { role, value });
    }

    /// Those that were not voided.
    pub fn live(&self) -> &[Finding] {
        &self.all[self.void..]
    }

    /// The valid values outside reasoning.
    pub fn values(&self) -> impl Iterator<Item = &Finding> {
        self.live()
            .iter()
            .filter(|it| matches!(it.role, Role::Candidate | Role::Doubtful | Role::Other))
    }
}
