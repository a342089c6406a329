//! What a comparison found. Serialised, it is the output of `jsift compare --json`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::difference::AnswerPair;
use crate::Match;

/// What a comparison found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of replies.
    pub records: u64,
    /// The policies, and then the other parsers.
    pub policies: Vec<Column>,
    /// The number of replies that have an expected value.
    pub labelled: u64,
    /// How answers were compared with the expected values, if there are any.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matching: Option<Match>,
    /// Another way to compare them that would score far more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub better_match: Option<BetterMatch>,
    /// True if many answers are objects where the expected value is a string, number or Boolean.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_select: bool,
    /// What the groups are split by.
    pub by: String,
    /// The first 200 groups, by name; all later ones are `(others)`.
    pub groups: Vec<Group>,
    /// Every pair of columns.
    pub pairs: Vec<Pair>,
    /// The number of replies on which not all columns reject, or accept the same value.
    pub disagreements: u64,
    /// A sample of those, across kinds, files and groups. The examples come first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listed: Vec<Disagreement>,
}

/// One policy's or parser's results.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// True for a baseline.
    #[serde(rename = "unsafe")]
    pub is_unsafe: bool,
    /// Its verdicts.
    #[serde(flatten)]
    pub share: Share,
    /// The mean time to decide, on a sample of the replies, with the cost of reading the clock.
    pub nanoseconds_per_reply: Option<u64>,
    /// How it did against the expected values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Score>,
}

/// Verdicts by their kind.
#[derive(Debug, Clone, Serialize)]
pub struct Share {
    /// The number accepted.
    pub accepted: u64,
    /// The number rejected for each reason. Another parser's unknown reasons are `rejected`.
    pub reasons: BTreeMap<&'static str, u64>,
}

/// Verdicts against the expected values.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Accepted with the expected value, or rejected as it must be.
    pub right: Rate,
    /// Accepted with another value, or where it must be rejected.
    pub wrongly_accepted: Rate,
    /// Rejected where there is an expected value: no answer was extracted.
    pub wrongly_rejected: Rate,
    /// The part of `wrongly_accepted` where an answer was extracted, and is not the expected one.
    pub wrong_answer: Rate,
    /// The other part, which had to be rejected.
    pub not_rejected: Rate,
    /// The right answers, as a share of those that were extracted where one is expected.
    pub right_of_extracted: Rate,
}

/// A way to match that finds at least 5% more of the labelled replies right.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BetterMatch {
    /// The way.
    #[serde(rename = "match")]
    pub matching: Match,
    /// The column that gains most.
    pub policy: String,
    /// Its score then.
    pub right: Rate,
    /// How many more replies that is.
    pub gain: u64,
}

/// A count, its share of the whole from 0 to 1, and Wilson's 95% interval for that share.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Rate {
    /// The count.
    pub count: u64,
    /// Its share.
    pub share: f64,
    /// The interval's ends.
    pub interval: [f64; 2],
}

impl Rate {
    pub(super) fn new(count: u64, whole: u64) -> Self {
        const Z: f64 = 1.959_963_985;
        let (hits, trials) = (count as f64, whole.max(1) as f64);
        let centre = (hits + Z * Z / 2.0) / (trials + Z * Z);
        let reach = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt() / (trials + Z * Z);
        Self {
            count,
            share: hits / trials,
            interval: [(centre - reach).max(0.0), (centre + reach).min(1.0)],
        }
    }
}

/// The results of one model, or one value of another field.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The field's value; `(none)` where it is missing.
    pub name: String,
    /// The number of replies.
    pub records: u64,
    /// In the order of the report's columns.
    pub policies: Vec<Share>,
    /// The number of replies that have an expected value.
    #[serde(skip_serializing_if = "is_zero")]
    pub labelled: u64,
    /// Each column's score on those, in the same order. Empty if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub truth: Vec<Score>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// How two columns agree.
#[derive(Debug, Clone, Serialize)]
pub struct Pair {
    /// One column's name.
    pub first: String,
    /// The other's.
    pub second: String,
    /// Both accept the same value.
    pub same: Cell,
    /// Both accept, but different values. This is the dangerous one.
    pub different: Cell,
    /// Only the first accepts.
    pub only_first: Cell,
    /// Only the second accepts.
    pub only_second: Cell,
    /// Both reject.
    pub neither: Cell,
}

/// Some replies.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Cell {
    /// How many.
    pub count: u64,
    /// The first few.
    pub examples: Vec<Place>,
}

/// Where a reply is in its archive, as in [`Entry`](crate::Entry). It is shown as its id, if any.
#[derive(Debug, Clone, Serialize)]
pub struct Place {
    /// Its line or number.
    pub line: u64,
    /// Its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its id, as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Its choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<usize>,
    /// Its native tool call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.id, &self.file) {
            (Some(id), _) => f.write_str(id),
            (None, Some(file)) => write!(f, "{file}:{}", self.line),
            (None, None) => write!(f, "line {}", self.line),
        }
    }
}

/// A reply on which the columns differ.
#[derive(Clone, Serialize)]
pub struct Disagreement {
    /// Where it is.
    pub place: Place,
    /// Its model, or its value of the field that the counts are split by.
    pub group: Option<String>,
    /// In the order of the report's columns.
    pub stances: Vec<ColumnVerdict>,
    /// The reply, redacted, if it is one of the examples.
    pub reply: Option<String>,
    /// Where each two of its answers differ.
    pub differences: Vec<AnswerPair>,
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl fmt::Debug for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Disagreement").field("place", &self.place).finish_non_exhaustive()
    }
}

/// One column's verdict in a disagreement.
#[derive(Clone, Serialize)]
pub struct ColumnVerdict {
    /// If it accepts, which of the different answers: 0 for the first, and so on.
    pub answer: Option<usize>,
    /// If it rejects, why.
    pub reason: Option<&'static str>,
    /// The answer's JSON, redacted, if the reply is one of the examples.
    pub value: Option<String>,
}
