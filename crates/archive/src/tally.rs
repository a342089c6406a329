//! Counts of verdicts.

use std::ops::AddAssign;

use jsift_policy::Reason;

/// How many replies were accepted, and how many rejected for each reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// The number accepted.
    pub accepted: u64,
    rejected: [u64; Reason::ALL.len()],
}

impl Tally {
    /// Counts one verdict: its reason, or `None` for an acceptance.
    #[inline]
    pub fn count(&mut self, reason: Option<Reason>) {
        *reason.map_or(&mut self.accepted, |reason| &mut self.rejected[reason as usize]) += 1;
    }

    /// The number of verdicts.
    pub fn total(&self) -> u64 {
        self.accepted + self.rejected.iter().sum::<u64>()
    }

    /// `count` as a percentage of all verdicts; zero if there are none.
    pub fn percent(&self, count: u64) -> f64 {
        100.0 * count as f64 / self.total().max(1) as f64
    }

    /// The reasons that occurred and their counts, the commonest first.
    pub fn reasons(&self) -> Vec<(Reason, u64)> {
        let mut reasons =
            Reason::ALL.map(|reason| (reason, self.rejected[reason as usize])).to_vec();
        reasons.retain(|&(_, count)| count > 0);
        reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        reasons
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.rejected.iter_mut().zip(other.rejected).for_each(|(sum, more)| *sum += more);
    }
}
