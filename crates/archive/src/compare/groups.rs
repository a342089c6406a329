//! Counts each column's verdicts and grades, for each group of replies.

use hashbrown::HashMap;
use jsift_policy::Reason;

use super::grades::{Grade, Grades};
use super::{Group, Share};
use crate::{Match, Tally};

const GROUPS: usize = 200;
const LONGEST_NAME: usize = 200;

/// What is counted of one column's verdict on one reply.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Another parser may reject without a reason that jsift has.
    pub verdict: Result<(), Option<Reason>>,
    pub grade: Option<Grade>,
}

/// The marks of some rows, until their turn comes: a group has its own counts only if it is among
/// the first in input order.
#[derive(Default)]
pub(super) struct MarkedRows {
    /// The name of each row's group, one behind the other.
    names: String,
    name_lengths: Vec<usize>,
    /// For each row, one for each column.
    marks: Vec<Mark>,
}

impl MarkedRows {
    pub fn push(&mut self, group: Option<&str>, marks: impl Iterator<Item = Mark>) {
        let name = group.unwrap_or("(none)");
        let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
        self.names.push_str(name);
        self.name_lengths.push(name.len());
        self.marks.extend(marks);
    }
}

/// One column's marks, summed up.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdicts {
    tally: Tally,
    /// Another parser's rejections without a known reason.
    unexplained: u64,
    pub grades: Grades,
}

impl Verdicts {
    fn count(&mut self, mark: Mark) {
        match mark.verdict {
            Ok(()) => self.tally.count(None),
            Err(None) => self.unexplained += 1,
            Err(reason) => self.tally.count(reason),
        }
        if let Some(grade) = mark.grade {
            self.grades.count(grade);
        }
    }

    pub fn share(&self) -> Share {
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

/// Each group's name and columns.
#[derive(Default)]
pub(super) struct Groups(HashMap<String, Vec<Verdicts>>);

impl Groups {
    /// Counts the next rows, and leaves `rows` empty.
    pub fn take(&mut self, rows: &mut MarkedRows, columns: usize) {
        let mut names = rows.names.as_str();
        for (&length, marks) in rows.name_lengths.iter().zip(rows.marks.chunks(columns.max(1))) {
            let name;
            (name, names) = names.split_at(length);
            let group = match self.0.get_mut(name) {
                Some(group) => group,
                None => self.new_group(name, columns),
            };
            group.iter_mut().zip(marks).for_each(|(verdicts, &mark)| verdicts.count(mark));
        }
        rows.names.clear();
        rows.name_lengths.clear();
        rows.marks.clear();
    }

    fn new_group(&mut self, name: &str, columns: usize) -> &mut Vec<Verdicts> {
        let name = if self.0.len() < GROUPS { name } else { "(others)" };
        self.0.entry_ref(name).or_insert_with(|| vec![Verdicts::default(); columns])
    }

    /// One column's verdicts in all groups.
    pub fn total(&self, column: usize) -> Verdicts {
        let mut total = Verdicts::default();
        for verdicts in self.0.values().map(|columns| &columns[column]) {
            total.tally += verdicts.tally;
            total.unexplained += verdicts.unexplained;
            total.grades += verdicts.grades;
        }
        total
    }

    pub fn into_report(self, how: Match) -> Vec<Group> {
        let group = |(name, columns): (String, Vec<Verdicts>)| Group {
            name,
            records: columns[0].tally.total() + columns[0].unexplained,
            policies: columns.iter().map(Verdicts::share).collect(),
            labelled: columns[0].grades.total(),
            truth: columns.iter().filter_map(|verdicts| verdicts.grades.score(how)).collect(),
        };
        let mut groups: Vec<_> = self.0.into_iter().map(group).collect();
        groups.sort_by(|left, right| left.name.cmp(&right.name));
        groups
    }
}
