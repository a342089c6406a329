//! The job that runs several policies over an archive in one pass, and counts where they differ.

mod against;
mod counts;
mod difference;
mod example;
mod grades;
mod groups;
mod listing;
mod marks;
mod report;
mod row;

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use jsift_policy::{Panel, Policy, Verdict};
use jsift_tree::Pointer;

use crate::{Archive, Entry, Error, Match};
use against::Against;
use counts::Counts;
pub use difference::{AnswerPair, Difference};
pub use marks::Piece;
pub use report::{
    BetterMatch, Cell, Column, ColumnVerdict, Disagreement, Group, Pair, Place, Rate, Report,
    Score, Share,
};
use row::{Outcome, Row};

/// A reply is timed by deciding it again, so only one record in so many is.
const TIMED_ONE_IN: u64 = 199;

/// Policies to race on one archive. Memory does not grow with the archive.
///
/// ```no_run
/// # use jsift_archive::{Archive, Options, compare::Comparison};
/// # use jsift_policy::Policy;
/// let (strict, loose) = (Policy::default(), Policy::preset("brace-slice")?);
/// let comparison = Comparison::new([("strict", &strict), ("loose", &loose)]);
/// let report = comparison.run(&Archive::open(["replies.jsonl"], Options::default())?, None)?;
/// println!("{} answers would change", report.pairs[0].different.count);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// The policies, each with its name.
    pub policies: Vec<(&'a str, &'a Policy)>,
    /// Files of another parser's verdicts, each with its name: JSON Lines of `id`, `status` and
    /// `value`, in the archive's order.
    pub against: Vec<(&'a str, &'a Path)>,
    /// The field to split the counts by; the model by default.
    pub by: Option<&'a Pointer>,
    /// The field with the expected value, or null where the reply must be rejected.
    pub truth: Option<&'a Pointer>,
    /// How an answer is compared with the expected value.
    pub matching: Match,
    /// Where each record lists what a references gate allows.
    pub references: Option<&'a Pointer>,
    /// Whether the report lists a sample of a thousand disagreements.
    pub lists_disagreements: bool,
    /// How many of the listed disagreements come with their reply and answers, redacted: at most
    /// 10,000, and no more than fit in 24 MiB.
    pub examples: usize,
}

#[derive(Default)]
struct Part<'a> {
    panel: Option<Panel<'a>>,
    counts: Counts,
    /// Every disagreement as a line of JSON, if they are wanted.
    lines: String,
    /// Rows that wait for another parser's verdicts, which can be read only in order.
    waiting: Vec<Row<'static>>,
}

impl<'a> Comparison<'a> {
    /// A comparison of these policies, and nothing else.
    pub fn new(policies: impl IntoIterator<Item = (&'a str, &'a Policy)>) -> Self {
        let policies = policies.into_iter().collect();
        Self {
            policies,
            against: Vec::new(),
            by: None,
            truth: None,
            matching: Match::Exact,
            references: None,
            lists_disagreements: false,
            examples: 0,
        }
    }

    /// What the policies select. Expected values and other parsers' answers are narrowed alike.
    fn select(&self) -> Option<&Pointer> {
        self.policies.iter().find_map(|(_, policy)| policy.selects())
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.policies.iter().map(|policy| policy.0).chain(self.against.iter().map(|other| other.0))
    }

    /// Runs it, and writes every disagreement to `disagreements` as a line of JSON.
    ///
    /// # Errors
    /// If the archive cannot be read to its end, another parser's verdicts do not match it, or no
    /// record has the field for `truth` or `by`.
    pub fn run(
        &self,
        archive: &Archive,
        mut disagreements: Option<&mut (dyn Write + Send)>,
    ) -> Result<Report, Error> {
        let mut others = self
            .against
            .iter()
            .map(|(_, path)| Against::open(path))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut total, writes_lines) = (Counts::default(), disagreements.is_some());
        let count = |row: &Row, part: &mut Part| {
            if part.counts.add(self, row) && writes_lines {
                row.write(self.names(), &mut part.lines);
            }
        };
        archive.process(
            |entry, part: &mut Part<'a>| {
                let policies = self.policies.iter().map(|&(_, policy)| policy);
                let panel = part.panel.get_or_insert_with(|| Panel::new(policies));
                let row = entry.with_references(self.references, |references| {
                    self.decide(panel, entry, references)
                });
                if self.against.is_empty() {
                    count(&row, part)
                } else {
                    part.waiting.push(row.into_owned())
                }
            },
            |part| {
                for mut row in std::mem::take(&mut part.waiting) {
                    for other in &mut others {
                        row.outcomes.push(other.next(row.id.as_deref(), self.select())?);
                    }
                    count(&row, part);
                }
                total.take(self, &mut part.counts);
                Ok(disagreements.as_mut().map_or(Ok(()), |out| {
                    out.write_all(std::mem::take(&mut part.lines).as_bytes())
                })?)
            },
        )?;
        others.iter_mut().try_for_each(Against::finish)?;
        for (setting, pointer, found) in
            [("truth", self.truth, total.labelled), ("by", self.by, total.grouped)]
        {
            if let Some(pointer) = pointer.filter(|_| found == 0 && total.records > 0) {
                return Err(Error::NoSuchField { pointer: pointer.clone(), setting });
            }
        }
        Ok(total.into_report(self))
    }

    fn decide<'e>(&self, panel: &mut Panel, entry: &Entry<'e>, references: &[&str]) -> Row<'e> {
        let outcome = |verdict: Verdict<'e>| Outcome {
            answer: verdict.map(|it| it.into_json()).map_err(|rejection| Some(rejection.reason())),
            time: None,
        };
        let mut outcomes: Vec<_> = match entry.missing {
            None => panel.decide(entry.text, references).map(outcome).collect(),
            Some(_) => {
                self.policies.iter().map(|it| outcome(entry.decide(it.1, references))).collect()
            }
        };
        if entry.line % TIMED_ONE_IN == 1 && entry.missing.is_none() {
            // Each policy is timed alone, as it would run in use.
            for (outcome, (_, policy)) in outcomes.iter_mut().zip(&self.policies) {
                // A second run is timed, or the first policy would pay for every cold cache.
                drop(black_box(entry.decide(policy, references)));
                let start = Instant::now();
                drop(black_box(entry.decide(policy, references)));
                outcome.time = Some(start.elapsed());
            }
        }
        let group = self.by.map_or(entry.model, |pointer| entry.field(pointer));
        Row {
            file: entry.file.map(Into::into),
            line: entry.line,
            id: entry.id.map(|id| id.text()),
            choice: entry.choice,
            call: entry.call,
            group: group.map(|group| group.text()),
            truth: self.truth.and_then(|pointer| entry.truth(pointer)),
            reply: if self.examples > 0 { entry.text } else { "" }.into(),
            outcomes,
        }
    }
}
