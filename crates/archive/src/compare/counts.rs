//! Counts rows. Every list has a cap, and keeps the first in input order.

use std::cmp::Reverse;
use std::mem::take;
use std::time::Duration;

use super::grades::Grade;
use super::groups::{Groups, Mark, MarkedRows};
use super::listing::Listing;
use super::row::Row;
use super::{Cell, Column, Comparison, Pair, Report};

const EXAMPLES_IN_A_CELL: usize = 5;

/// The time that one column took on the replies that were timed.
#[derive(Clone, Copy, Default)]
struct Timing {
    time: Duration,
    replies: u32,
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

impl Agreement {
    /// Of two columns, each with the first column that has its answer. A table, since branches on
    /// verdicts are hard to predict.
    fn of(first: Option<usize>, second: Option<usize>) -> Self {
        use Agreement::*;
        let table = [[[Neither; 2], [OnlySecond; 2]], [[OnlyFirst; 2], [Different, Same]]];
        table[usize::from(first.is_some())][usize::from(second.is_some())]
            [usize::from(first == second)]
    }
}

/// A cell for each [`Agreement`].
type Cells = [Cell; 5];

#[derive(Default)]
pub(super) struct Counts {
    pub records: u64,
    pub labelled: u64,
    pub grouped: u64,
    timings: Vec<Timing>,
    /// The rows that are not yet in the groups of the total.
    marked: MarkedRows,
    groups: Groups,
    /// In the order of [`pairs`].
    pairs: Vec<Cells>,
    /// For each cell, whether earlier rows have given it all its examples.
    has_examples: Vec<[bool; 5]>,
    disagreements: u64,
    listing: Listing,
    firsts: Vec<Option<usize>>,
    grades: Vec<Grade>,
}

fn pairs(columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..columns).flat_map(move |first| (first + 1..columns).map(move |second| (first, second)))
}

impl Counts {
    fn set_columns(&mut self, columns: usize) {
        let pairs = columns * columns.saturating_sub(1) / 2;
        self.timings.resize_with(columns, Default::default);
        self.pairs.resize_with(pairs, Default::default);
        self.has_examples.resize_with(pairs, Default::default);
    }

    /// Returns true if the columns disagree.
    pub fn add(&mut self, comparison: &Comparison, row: &Row) -> bool {
        self.set_columns(row.outcomes.len());
        self.records += 1;
        self.grouped += u64::from(row.group.is_some());
        row.sort_answers(&mut self.firsts);
        self.mark(comparison, row);
        self.count_pairs(row);
        let disagree = self.firsts.iter().any(|first| *first != self.firsts[0]);
        self.disagreements += u64::from(disagree);
        if disagree {
            self.listing.add(comparison, row, &self.firsts);
        }
        disagree
    }

    fn count_pairs(&mut self, row: &Row) {
        let mut cells = self.pairs.iter_mut().zip(&self.has_examples);
        for (column, &first) in self.firsts.iter().enumerate() {
            for (&second, (cells, has_examples)) in self.firsts[column + 1..].iter().zip(&mut cells)
            {
                let agreement = Agreement::of(first, second) as usize;
                let cell = &mut cells[agreement];
                cell.count += 1;
                if !has_examples[agreement] && cell.examples.len() < EXAMPLES_IN_A_CELL {
                    cell.examples.push(row.place());
                }
            }
        }
    }

    fn mark(&mut self, comparison: &Comparison, row: &Row) {
        self.grades.clear();
        if let Some(truth) = &row.truth {
            self.labelled += 1;
            for (outcome, first) in row.outcomes.iter().zip(&self.firsts) {
                // Equal answers have equal grades only if they are spelled alike: `1.0` and `1` differ as text.
                let earlier = first.filter(|&first| row.outcomes[first].answer == outcome.answer);
                let grade = earlier.and_then(|first| self.grades.get(first).copied());
                let answer = outcome.answer.as_deref().ok();
                self.grades
                    .push(grade.unwrap_or_else(|| Grade::new(truth, answer, comparison.select())));
            }
        }
        let marks = row.outcomes.iter().enumerate().map(|(column, outcome)| Mark {
            verdict: outcome.answer.as_ref().map(drop).map_err(|&reason| reason),
            grade: self.grades.get(column).copied(),
        });
        self.marked.push(row.group.as_deref(), marks);
        for (timing, outcome) in self.timings.iter_mut().zip(&row.outcomes) {
            if let Some(time) = outcome.time {
                *timing = Timing { time: timing.time + time, replies: timing.replies + 1 };
            }
        }
    }

    /// Takes the counts of the next rows, and leaves `later` ready for rows that come after them.
    pub fn take(&mut self, comparison: &Comparison, later: &mut Self) {
        let columns = comparison.names().count();
        self.set_columns(columns);
        self.records += take(&mut later.records);
        self.labelled += take(&mut later.labelled);
        self.grouped += take(&mut later.grouped);
        self.disagreements += take(&mut later.disagreements);
        for (sum, more) in self.timings.iter_mut().zip(later.timings.drain(..)) {
            sum.time += more.time;
            sum.replies = sum.replies.saturating_add(more.replies);
        }
        self.groups.take(&mut later.marked, columns);
        let later_cells =
            later.pairs.iter_mut().flatten().zip(later.has_examples.as_flattened_mut());
        for (sum, (more, has_examples)) in self.pairs.iter_mut().flatten().zip(later_cells) {
            sum.count += take(&mut more.count);
            sum.examples
                .extend(more.examples.drain(..).take(EXAMPLES_IN_A_CELL - sum.examples.len()));
            *has_examples = sum.examples.len() == EXAMPLES_IN_A_CELL;
        }
        self.listing.merge(comparison, take(&mut later.listing));
    }

    pub fn into_report(mut self, comparison: &Comparison) -> Report {
        let (names, how): (Vec<_>, _) = (comparison.names().collect(), comparison.matching);
        self.set_columns(names.len());
        let totals: Vec<_> = (0..names.len()).map(|column| self.groups.total(column)).collect();
        let column = |(index, timing): (usize, &Timing)| Column {
            name: names[index].to_owned(),
            is_unsafe: comparison
                .policies
                .get(index)
                .and_then(|(_, policy)| policy.based_on())
                .is_some_and(|preset| preset.is_baseline()),
            share: totals[index].share(),
            nanoseconds_per_reply: timing
                .time
                .checked_div(timing.replies)
                .map(|time| time.as_nanos() as u64),
            truth: totals[index].grades.score(how),
        };
        let policies = self.timings.iter().enumerate().map(column).collect();
        let better_matches =
            totals.iter().zip(&names).filter_map(|(it, name)| it.grades.better_match(how, name));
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
            matching: (self.labelled > 0).then_some(how),
            better_match: better_matches.min_by_key(|better| Reverse(better.gain)),
            needs_select: totals.iter().any(|total| total.grades.needs_select()),
            by: comparison
                .by
                .map_or_else(|| "model".to_owned(), |pointer| pointer.steps().join("/")),
            groups: self.groups.into_report(how),
            pairs: pairs(names.len()).zip(self.pairs).map(pair).collect(),
            disagreements: self.disagreements,
            listed: self.listing.finish(comparison),
        }
    }
}
