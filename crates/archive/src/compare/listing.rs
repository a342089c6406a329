//! Chooses the disagreements that a report lists.

use jsift_quarantine::redact;
use jsift_tree::{Pointer, quote};

use super::row::Row;
use super::{ColumnVerdict, Comparison, Disagreement};

const LISTED_DISAGREEMENTS: usize = 1000;
/// The most bytes of a reply or an answer in an example.
const EXCERPT: usize = 20_000;

/// Those with different answers, which are rare and matter most, and all others.
#[derive(Default)]
pub(super) struct Listing([Vec<Disagreement>; 2]);

impl Listing {
    pub fn add(&mut self, comparison: &Comparison, row: &Row, firsts: &[Option<usize>]) {
        let answers = firsts.iter().enumerate().filter(|&(column, first)| *first == Some(column));
        let listed = &mut self.0[usize::from(answers.count() < 2)];
        if listed.len() < comparison.listing_limit() {
            listed.push(disagreement(comparison, row, firsts, listed.len() < comparison.examples));
        }
    }

    pub fn merge(&mut self, comparison: &Comparison, later: Self) {
        for (listed, later) in self.0.iter_mut().zip(later.0) {
            comparison.extend_listing(listed, later);
        }
    }

    pub fn finish(self, comparison: &Comparison) -> Vec<Disagreement> {
        let [mut listed, others] = self.0;
        comparison.extend_listing(&mut listed, others);
        listed
    }
}

fn disagreement(
    comparison: &Comparison,
    row: &Row,
    firsts: &[Option<usize>],
    with_text: bool,
) -> Disagreement {
    let shown = |text: &str| {
        let end = text.floor_char_boundary(EXCERPT);
        format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
    };
    let number = |first: usize| (0..first).filter(|&column| firsts[column] == Some(column)).count();
    let verdicts = row.outcomes.iter().zip(firsts).map(|(outcome, first)| ColumnVerdict {
        answer: first.map(number),
        reason: outcome.reason_code(),
        value: outcome
            .answer
            .as_deref()
            .ok()
            .filter(|_| with_text)
            .map(|json| shown(&comparison.redact_answer(json))),
    });
    Disagreement {
        place: row.place(),
        stances: verdicts.collect(),
        reply: with_text.then(|| shown(&redact(&row.reply))),
    }
}

impl Comparison<'_> {
    /// A secret is often known by its key, so the keys that `select` took away are put back first.
    fn redact_answer(&self, json: &str) -> String {
        let selections = self.policies.iter().filter_map(|(_, policy)| policy.selects());
        selections.flat_map(Pointer::steps).fold(redact(json).into(), |json: String, step| {
            let key = quote(step) + ":";
            redact(&format!("{key}{json}")).strip_prefix(&key).unwrap_or("REDACTED").to_owned()
        })
    }

    fn extend_listing(&self, listed: &mut Vec<Disagreement>, later: Vec<Disagreement>) {
        for mut disagreement in later.into_iter().take(self.listing_limit() - listed.len()) {
            if listed.len() >= self.examples {
                disagreement.reply = None;
                disagreement.stances.iter_mut().for_each(|verdict| verdict.value = None);
            }
            listed.push(disagreement);
        }
    }

    fn listing_limit(&self) -> usize {
        if self.lists_disagreements {
            LISTED_DISAGREEMENTS.max(self.examples)
        } else {
            self.examples
        }
    }
}
