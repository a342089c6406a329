//! Samples the disagreements that a report lists, across kinds, files and groups.
//!
//! Each *stratum*, one kind of disagreement in one file and group, gives its first disagreement
//! before any gives its second. The sample does not depend on the number of threads.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::example::Candidate;
use super::row::Row;
use super::{Comparison, Disagreement};

const LISTED_DISAGREEMENTS: usize = 1000;
/// A browser is slow with more.
const MOST_EXAMPLES: usize = 10_000;
const MOST_BYTES_IN_A_SHORTLIST: usize = 12 << 20;

#[derive(Default)]
pub(super) struct Listing {
    /// Those of a part, which can be ranked only after all earlier parts.
    waiting: Vec<(Stratum, Candidate)>,
    turns: Turns,
    /// With different answers, which are rare and matter most, and with only one answer.
    plain: [Shortlist; 2],
    /// The best of those again, with their text.
    examples: [Shortlist; 2],
}

impl Listing {
    pub fn add(&mut self, comparison: &Comparison, row: &Row, firsts: &[Option<usize>]) {
        if comparison.listing_limit() > 0 {
            let candidate = Candidate::new(row, firsts, comparison.examples > 0);
            self.waiting.push((Stratum::of(row, firsts), candidate));
        }
    }

    pub fn merge(&mut self, comparison: &Comparison, later: Self) {
        for (stratum, candidate) in later.waiting {
            let rank = self.turns.rank(stratum);
            let list = usize::from(!candidate.has_different_answers());
            self.plain[list]
                .offer(rank, comparison.listing_limit(), || candidate.without_text(comparison));
            self.examples[list]
                .offer(rank, comparison.example_limit(), || candidate.with_text(comparison));
        }
    }

    /// The examples and then the rest, each with the different answers first.
    pub fn finish(mut self, comparison: &Comparison) -> Vec<Disagreement> {
        share_out(&mut self.examples, comparison.example_limit());
        for (plain, examples) in self.plain.iter_mut().zip(&self.examples) {
            plain.kept.retain(|rank, _| !examples.kept.contains_key(rank));
        }
        let examples: usize = self.examples.iter().map(|list| list.kept.len()).sum();
        share_out(&mut self.plain, comparison.listing_limit() - examples);
        let lists = self.examples.into_iter().chain(self.plain);
        lists.flat_map(|list| list.kept.into_values()).collect()
    }
}

/// Cuts two lists to `room` in all. Each has half, and whatever the other leaves.
fn share_out([first, second]: &mut [Shortlist; 2], room: usize) {
    first.cut_to(room - second.kept.len().min(room / 2));
    second.cut_to(room - first.kept.len());
}

impl Comparison<'_> {
    fn example_limit(&self) -> usize {
        self.examples.min(MOST_EXAMPLES)
    }

    fn listing_limit(&self) -> usize {
        self.example_limit().max(if self.lists_disagreements { LISTED_DISAGREEMENTS } else { 0 })
    }
}

/// Hashes of a kind of disagreement, of that with its file, and of those with its group.
#[derive(Clone, Copy)]
struct Stratum([u64; 3]);

impl Stratum {
    fn of(row: &Row, firsts: &[Option<usize>]) -> Self {
        let reasons = Vec::from_iter(row.outcomes.iter().map(|outcome| outcome.reason_code()));
        let kind = hash((firsts, reasons));
        let in_file = hash((kind, &row.file));
        Self([kind, in_file, hash((in_file, &row.group))])
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The least is listed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    turn: u64,
    /// Unrelated to the input's order, so that a turn which is cut short favours no file.
    lot: u64,
    number: u64,
}

/// How many disagreements came so far, at each level of a [`Stratum`].
#[derive(Default)]
struct Turns {
    /// Only 16 bits of each hash count, which bounds the memory.
    seen: [HashMap<u16, u64>; 3],
    total: u64,
}

impl Turns {
    fn rank(&mut self, Stratum(hashes): Stratum) -> Rank {
        let [of_kind, in_file, in_group] = std::array::from_fn(|level| {
            let seen = self.seen[level].entry(hashes[level] as u16).or_default();
            std::mem::replace(seen, *seen + 1)
        });
        self.total += 1;
        // The first of a kind goes ahead, and then its first in each other file.
        let turn = match (of_kind, in_file) {
            (0, _) => 0,
            (_, 0) => 1,
            _ => 2 + in_group,
        };
        Rank { turn, lot: hash(self.total), number: self.total }
    }
}

/// The best disagreements so far, within a number and a size.
#[derive(Default)]
struct Shortlist {
    kept: BTreeMap<Rank, Disagreement>,
    bytes: usize,
    /// The best rank that was dropped. Nothing worse is worth preparing.
    bar: Option<Rank>,
}

impl Shortlist {
    fn offer(&mut self, rank: Rank, limit: usize, prepare: impl FnOnce() -> Disagreement) {
        if limit > 0 && self.bar.is_none_or(|bar| rank < bar) {
            let disagreement = prepare();
            self.bytes += disagreement.size();
            self.kept.insert(rank, disagreement);
            self.cut_to(limit);
        }
    }

    fn cut_to(&mut self, limit: usize) {
        while (self.kept.len() > limit || self.bytes > MOST_BYTES_IN_A_SHORTLIST)
            && let Some((rank, dropped)) = self.kept.pop_last()
        {
            self.bytes -= dropped.size();
            self.bar = Some(rank);
        }
    }
}
