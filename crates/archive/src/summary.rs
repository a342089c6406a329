//! What a batch counts.

use jsift_policy::{Reason, Verdict};

use crate::{Entry, Tally, Why};

/// Repairing costs several times as much as deciding. So to say what it would recover, every
/// rejection in a file's first records is tried, and then ever fewer: about so many records each
/// time that the file's length doubles.
const SAMPLE: u64 = 2048;

/// What a batch found.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The verdicts. With [`all`](crate::Batch::all) a reply counts once, however many values it has.
    pub tally: Tally,
    /// With [`all`](crate::Batch::all), how many values the accepted replies have.
    pub values: u64,
    /// How many replies were accepted after a repair.
    pub repaired: u64,
    /// How many answers were fallbacks.
    pub fallbacks: u64,
    /// How many rejected replies every repair would have saved.
    pub repairable: u64,
    /// True if that was estimated from a sample.
    pub repairable_is_estimate: bool,
    /// With [`truth`](crate::Batch::truth), how the replies that have an expected value fared.
    pub scores: Scores,
    /// With [`why`](crate::Batch::why), the causes behind the rejections and repairs.
    pub why: Why,
    /// The first failure to quarantine a reply. The verdicts stand all the same, and
    /// [`Quarantine::losses`] has the count.
    pub quarantine_error: Option<jsift_quarantine::Error>,
}

/// How many verdicts agree with the expected values, and how the others differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scores {
    /// The answer is the expected one, or a rejection was expected.
    pub correct: u64,
    /// The answer is another, or a rejection was expected.
    pub wrong: u64,
    /// No answer was extracted.
    pub unanswered: u64,
}

impl Scores {
    /// How many replies have an expected value.
    pub fn total(self) -> u64 {
        self.correct + self.wrong + self.unanswered
    }

    pub(crate) fn count(&mut self, is_correct: bool, verdict: &Verdict) {
        *match verdict {
            _ if is_correct => &mut self.correct,
            Ok(_) => &mut self.wrong,
            Err(_) => &mut self.unanswered,
        } += 1;
    }
}

impl Summary {
    /// Counts a reply by its verdict. `is_repairable` is asked about a sample of the rejections.
    #[inline]
    pub(crate) fn count(
        &mut self,
        entry: &Entry,
        verdict: &Verdict,
        is_repairable: impl FnOnce(Reason) -> bool,
    ) {
        self.tally.count(verdict.as_ref().err().map(|rejection| rejection.reason()));
        match verdict {
            Ok(answer) => {
                self.repaired += u64::from(!answer.repairs().is_empty());
                self.fallbacks += u64::from(answer.is_fallback());
            }
            Err(rejection) if entry.missing.is_none() => {
                let weight = (entry.line / SAMPLE) | 1;
                self.repairable_is_estimate |= weight > 1;
                if entry.line.is_multiple_of(weight) && is_repairable(rejection.reason()) {
                    self.repairable += weight;
                }
            }
            Err(_) => {}
        }
    }

    /// Counts one of a reply's verdicts, so that the reply counts once. `was_repaired` remembers
    /// whether an earlier one of them had a repair.
    pub(crate) fn count_one_of_all(
        &mut self,
        entry: &Entry,
        verdict: &Verdict,
        was_repaired: &mut bool,
        is_repairable: impl FnOnce(Reason) -> bool,
    ) {
        let is_repaired = verdict.as_ref().is_ok_and(|answer| !answer.repairs().is_empty());
        match entry.index {
            None | Some(0) => self.count(entry, verdict, is_repairable),
            Some(_) => self.repaired += u64::from(is_repaired && !*was_repaired),
        }
        *was_repaired |= is_repaired;
        self.values += u64::from(verdict.is_ok());
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.tally += other.tally;
        self.values += other.values;
        self.scores.correct += other.scores.correct;
        self.scores.wrong += other.scores.wrong;
        self.scores.unanswered += other.scores.unanswered;
        self.why.add(other.why);
        self.repaired += other.repaired;
        self.fallbacks += other.fallbacks;
        self.repairable += other.repairable;
        self.repairable_is_estimate |= other.repairable_is_estimate;
    }
}
