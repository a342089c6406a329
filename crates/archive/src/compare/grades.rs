//! Grades verdicts against the expected values.

use std::ops::AddAssign;

use jsift_tree::Pointer;

use super::{BetterMatch, Rate, Score};
use crate::Match;
use crate::truth::Truth;

/// Another setting is pointed out if it bears on at least one labelled reply in so many.
const NOTABLE_ONE_IN: u64 = 20;

/// How one verdict relates to the expected value.
#[derive(Clone, Copy)]
pub(super) enum Grade {
    /// There is an answer to compare.
    Answer {
        /// For each of [`Match::ALL`].
        matches: [bool; 3],
        /// It is an object, and the expected value a string, number or Boolean.
        is_too_wide: bool,
    },
    NoAnswer,
    RightlyRejected,
    NotRejected,
}

impl Grade {
    pub fn new(truth: &Truth, answer: Option<&str>, select: Option<&Pointer>) -> Self {
        match (truth, answer) {
            (Truth::MustReject, None) => Self::RightlyRejected,
            (Truth::MustReject, Some(_)) => Self::NotRejected,
            (_, None) => Self::NoAnswer,
            (_, Some(answer)) => {
                let is_too_wide = answer.starts_with('{') && !truth.is_container();
                let matches = Match::ALL.map(|how| !is_too_wide && truth.is(answer, select, how));
                Self::Answer { matches, is_too_wide }
            }
        }
    }
}

/// One column's grades, summed up.
#[derive(Clone, Copy, Default)]
pub(super) struct Grades {
    answers: u64,
    /// For each of [`Match::ALL`].
    matching: [u64; 3],
    too_wide: u64,
    no_answer: u64,
    rightly_rejected: u64,
    not_rejected: u64,
}

impl Grades {
    pub fn count(&mut self, grade: Grade) {
        match grade {
            Grade::Answer { matches, is_too_wide } => {
                self.answers += 1;
                self.too_wide += u64::from(is_too_wide);
                self.matching.iter_mut().zip(matches).for_each(|(sum, it)| *sum += u64::from(it));
            }
            Grade::NoAnswer => self.no_answer += 1,
            Grade::RightlyRejected => self.rightly_rejected += 1,
            Grade::NotRejected => self.not_rejected += 1,
        }
    }

    pub fn total(&self) -> u64 {
        self.answers + self.no_answer + self.rightly_rejected + self.not_rejected
    }

    /// `None` if no reply has an expected value.
    pub fn score(&self, how: Match) -> Option<Score> {
        let (matching, rate) =
            (self.matching[how as usize], |count| Rate::new(count, self.total()));
        let wrong = self.answers - matching;
        (self.total() > 0).then(|| Score {
            right: rate(matching + self.rightly_rejected),
            wrongly_accepted: rate(wrong + self.not_rejected),
            wrongly_rejected: rate(self.no_answer),
            wrong_answer: rate(wrong),
            not_rejected: rate(self.not_rejected),
            right_of_extracted: Rate::new(matching, self.answers),
        })
    }

    fn is_notable(&self, count: u64) -> bool {
        count > 0 && count * NOTABLE_ONE_IN >= self.total()
    }

    /// The way to match that gains most over `used`, if that is much. The column is called `policy`.
    pub fn better_match(&self, used: Match, policy: &str) -> Option<BetterMatch> {
        // Of two that gain as much, `text` forgives less and comes last.
        let best = Match::ALL.into_iter().max_by_key(|&how| self.matching[how as usize])?;
        let gain = self.matching[best as usize] - self.matching[used as usize];
        let right = self.score(best).filter(|_| self.is_notable(gain))?.right;
        Some(BetterMatch { matching: best, policy: policy.to_owned(), right, gain })
    }

    /// True if many answers are objects, of which only a part could match.
    pub fn needs_select(&self) -> bool {
        self.is_notable(self.too_wide)
    }
}

impl AddAssign for Grades {
    fn add_assign(&mut self, other: Self) {
        self.answers += other.answers;
        self.matching.iter_mut().zip(other.matching).for_each(|(sum, more)| *sum += more);
        self.too_wide += other.too_wide;
        self.no_answer += other.no_answer;
        self.rightly_rejected += other.rightly_rejected;
        self.not_rejected += other.not_rejected;
    }
}
