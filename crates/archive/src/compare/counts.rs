//! Counts rows. Every list has a cap, and keeps the first in input order.

use std::collections::HashMap;
use std::time::Duration;

use super::listing::Listing;
use super::row::Row;
use super::{Cell, Column, Comparison, Group, Pair, Rate, Report, Score, Share};
use crate::Tally;
use crate::truth::Truth;

const EXAMPLES_IN_A_CELL: usize = 5;
const GROUPS: usize = 200;

/// One column's verdicts.
#[derive(Clone, Copy, Default)]
struct Verdicts {
    tally: Tally,
    /// Another parser's rejections without a known reason.
    unexplained: u64,
}

#[derive(Clone, Copy, Default)]
struct Measures {
    time: Duration,
    timed: u32,
    right: u64,
    wrongly_accepted: u64,
    wrongly_rejected: u64,
}

/// How two columns' verdicts on a row relate, in the order of the cells of a [`Pair`].
#[derive(Clone, Copy)]
enum Agreement {
    Same,
    Different,
    OnlyFirst,
    OnlySecond,
    Neither,
}

/// A cell for each [`Agreement`].
type Cells = [Cell; 5];

#[derive(Default)]
pub(super) struct Counts {
    pub records: u64,
    pub labelled: u64,
    pub grouped: u64,
    measures: Vec<Measures>,
    /// In order of first appearance, each with its columns.
    groups: Vec<(String, Vec<Verdicts>)>,
    group_indices: HashMap<String, usize>,
    /// In the order of [`pairs`].
    pairs: Vec<Cells>,
    disagreements: u64,
    listing: Listing,
    firsts: Vec<Option<usize>>,
}

fn pairs(columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..columns).flat_map(move |first| (first + 1..columns).map(move |second| (first, second)))
}

impl Counts {
    fn set_columns(&mut self, columns: usize) {
        self.measures.resize_with(columns, Default::default);
        self.pairs.resize_with(columns * columns.saturating_sub(1) / 2, Default::default);
    }

    fn group(&mut self, name: &str) -> &mut [Verdicts] {
        let index = self.group_indices.get(name).copied().unwrap_or_else(|| {
            self.group_indices.insert(name.to_owned(), self.groups.len());
            self.groups.push((name.to_owned(), vec![Verdicts::default(); self.measures.len()]));
            self.groups.len() - 1
        });
        &mut self.groups[index].1
    }

    /// Returns true if the columns disagree.
    pub fn add(&mut self, comparison: &Comparison, row: &Row) -> bool {
        self.set_columns(row.outcomes.len());
        self.records += 1;
        self.grouped += u64::from(row.group.is_some());
        let name = row.group.as_deref().unwrap_or("(none)");
        for (verdicts, outcome) in
            self.group(&name[..name.floor_char_boundary(200)]).iter_mut().zip(&row.outcomes)
        {
            match outcome.answer {
                Err(None) => verdicts.unexplained += 1,
                Err(reason) => verdicts.tally.count(reason),
                Ok(_) => verdicts.tally.count(None),
            }
        }
        row.sort_answers(&mut self.firsts);
        self.measure(comparison, row);
        for ((first, second), cells) in pairs(row.outcomes.len()).zip(&mut self.pairs) {
            let agreement = match (self.firsts[first], self.firsts[second]) {
                (Some(first), Some(second)) if first == second => Agreement::Same,
                (Some(_), Some(_)) => Agreement::Different,
                (Some(_), None) => Agreement::OnlyFirst,
                (None, Some(_)) => Agreement::OnlySecond,
                (None, None) => Agreement::Neither,
            };
            let cell = &mut cells[agreement as usize];
            cell.count += 1;
            if cell.examples.len() < EXAMPLES_IN_A_CELL {
                cell.examples.push(row.place());
            }
        }
        let disagree = self.firsts.iter().any(|first| *first != self.firsts[0]);
        self.disagreements += u64::from(disagree);
        if disagree {
            self.listing.add(comparison, row, &self.firsts);
        }
        disagree
    }

    fn measure(&mut self, comparison: &Comparison, row: &Row) {
        self.labelled += u64::from(row.truth.is_some());
        for (measures, outcome) in self.measures.iter_mut().zip(&row.outcomes) {
            if let Some(time) = outcome.time {
                (measures.time, measures.timed) = (measures.time + time, measures.timed + 1);
            }
            match (&row.truth, &outcome.answer) {
                (None, _) => {}
                (Some(Truth::MustReject), Err(_)) => measures.right += 1,
                (Some(truth), Ok(answer))
                    if truth.is(answer, comparison.select(), comparison.matching) =>
                {
                    measures.right += 1
                }
                (Some(_), Ok(_)) => measures.wrongly_accepted += 1,
                (Some(_), Err(_)) => measures.wrongly_rejected += 1,
            }
        }
    }

    /// Adds the counts of later rows.
    pub fn merge(&mut self, comparison: &Comparison, later: Self) {
        self.set_columns(comparison.names().count());
        self.records += later.records;
        self.labelled += later.labelled;
        self.grouped += later.grouped;
        self.disagreements += later.disagreements;
        for (sum, more) in self.measures.iter_mut().zip(later.measures) {
            *sum = Measures {
                time: sum.time + more.time,
                timed: sum.timed.saturating_add(more.timed),
                right: sum.right + more.right,
                wrongly_accepted: sum.wrongly_accepted + more.wrongly_accepted,
                wrongly_rejected: sum.wrongly_rejected + more.wrongly_rejected,
            };
        }
        for (name, columns) in later.groups {
            let has_room = self.groups.len() < GROUPS || self.group_indices.contains_key(&name);
            self.group(if has_room { &name } else { "(others)" })
                .iter_mut()
                .zip(columns)
                .for_each(|(sum, more)| sum.add(more));
        }
        for (sum, more) in self.pairs.iter_mut().flatten().zip(later.pairs.into_iter().flatten()) {
            sum.count += more.count;
            sum.examples
                .extend(more.examples.into_iter().take(EXAMPLES_IN_A_CELL - sum.examples.len()));
        }
        self.listing.merge(comparison, later.listing);
    }

    pub fn into_report(mut self, comparison: &Comparison) -> Report {
        let names: Vec<_> = comparison.names().collect();
        self.set_columns(names.len());
        let column = |(index, measures): (usize, &Measures)| {
            let mut verdicts = Verdicts::default();
            self.groups.iter().for_each(|(_, columns)| verdicts.add(columns[index]));
            let rate = |count| Rate::new(count, self.labelled);
            Column {
                name: names[index].to_owned(),
                is_unsafe: comparison
                    .policies
                    .get(index)
                    .and_then(|(_, policy)| policy.based_on())
                    .is_some_and(|preset| preset.is_baseline()),
                share: verdicts.share(),
                nanoseconds_per_reply: measures
                    .time
                    .checked_div(measures.timed)
                    .map(|time| time.as_nanos() as u64),
                truth: (self.labelled > 0).then_some(Score {
                    right: rate(measures.right),
                    wrongly_accepted: rate(measures.wrongly_accepted),
                    wrongly_rejected: rate(measures.wrongly_rejected),
                }),
            }
        };
        let policies = self.measures.iter().enumerate().map(column).collect();
        let group = |(name, columns): (String, Vec<Verdicts>)| {
            let records =
                columns.first().map_or(0, |first| first.tally.total() + first.unexplained);
            Group { name, records, policies: columns.into_iter().map(Verdicts::share).collect() }
        };
        let mut groups: Vec<_> = self.groups.into_iter().map(group).collect();
        groups.sort_by(|left, right| left.name.cmp(&right.name));
        let pair = |((first, second), [same, different, only_first, only_second, neither]): (
            (usize, usize),
            Cells,
        )| {
            Pair {
                first: names[first].to_owned(),
                second: names[second].to_owned(),
                same,
                different,
                only_first,
                only_second,
                neither,
            }
        };
        Report {
            records: self.records,
            policies,
            labelled: self.labelled,
            by: comparison
                .by
                .map_or_else(|| "model".to_owned(), |pointer| pointer.steps().join("/")),
            groups,
            pairs: pairs(names.len()).zip(self.pairs).map(pair).collect(),
            disagreements: self.disagreements,
            listed: self.listing.finish(comparison),
        }
    }
}

impl Verdicts {
    fn add(&mut self, other: Self) {
        self.tally += other.tally;
        self.unexplained += other.unexplained;
    }

    fn share(self) -> Share {
        let explained =
            self.tally.reasons().into_iter().map(|(reason, count)| (reason.code(), count));
        Share {
            accepted: self.tally.accepted,
            reasons: explained
                .chain((self.unexplained > 0).then_some(("rejected", self.unexplained)))
                .collect(),
        }
    }
}
