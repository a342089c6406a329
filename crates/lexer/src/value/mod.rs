//! The JSON grammar, checked a block at a time.
//!
//! Only brackets are visited one by one. Every other rule says which token comes next, and one
//! addition finds the next token for a whole block:
//!
//! ```text
//! text            {"a": [1, "b"], "c":  2}
//! openers, commas 1.....1.1.....1.........
//! entries         .1.....1..1.....1.......   the next token after each
//! behind a string ....1........1.....1....   the next token after each entry that is a string
//! in an object    .111111.......1111111111   from the walk over the brackets
//! keys            .1..............1.......   in an object, and so a colon must be behind each
//! ```

mod nesting;
mod observer;
mod scalars;

use fearless_simd::{Simd, dispatch};

use crate::block::{
    Bits, Block, ByteSet, WIDTH, before_first, next_after, ripple, through_first, unlikely,
};
use crate::strings::Strings;
use crate::{Fault, FaultKind, Options, string_end};
pub use nesting::MAX_DEPTH;
use nesting::Nesting;
pub(crate) use nesting::Spill;
pub use observer::{Members, Observer, Tokens};
pub use scalars::Dialect;
use scalars::Scalars;

const LONG_STRING_START: usize = 40;
const WHITE_SPACE: ByteSet = ByteSet::of(b" \t\n\r");

/// Everything that one block of a value hands to the next. It can pause after any byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Validator {
    /// The next byte to read.
    at: usize,
    strings: Strings,
    scalars: Scalars,
    nesting: Nesting,
    /// One from an opener or a comma up to the next token.
    entry_due: u64,
    /// One from a colon up to the next token.
    value_due: u64,
    /// One from a string that starts an entry up to the token behind it.
    string_entry_open: u64,
}

/// Where validation ended.
pub(crate) enum Outcome {
    Closed {
        end: usize,
    },
    Failed(Failure),
    /// The text ran out first.
    Open,
}

/// A fault, and the state of brackets and strings just before it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Failure {
    pub fault: Fault,
    pub depth: usize,
    pub in_string: bool,
}

impl Validator {
    /// Starts behind the `{` or `[` at `start`.
    #[inline(always)]
    pub fn new(text: &[u8], start: usize, max_depth: usize) -> Self {
        Self {
            at: start + 1,
            strings: Strings::default(),
            scalars: Scalars::default(),
            nesting: Nesting::new(text[start] == b'{', max_depth),
            entry_due: 1,
            value_due: 0,
            string_entry_open: 0,
        }
    }

    /// [`Self::run`] for a new validator. A value in the text's last block gets code of its own,
    /// from which the compiler drops every carry.
    #[inline(always)]
    pub fn run_from_start<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        if (1..WIDTH).contains(&(text.len() - self.at)) {
            return self.step(Block::tail(simd, text, self.at), text, spill, observer);
        }
        self.run(simd, text, spill, observer)
    }

    /// Reads on until the value closes or fails, or the text runs out.
    #[inline(always)]
    pub fn run<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        while let Some(block) = Block::full(simd, text, self.at) {
            match self.step(block, text, spill, observer) {
                Outcome::Open => {}
                ended => return ended,
            }
            // A string that is already long is likely to go on.
            if self.strings.is_open_without(block.equal(b'"') >> LONG_STRING_START) {
                self.at = self.strings.skip_interior(simd, text, self.at, O::WORD_ESCAPES);
            }
        }
        if self.at < text.len() {
            return self.step(Block::tail(simd, text, self.at), text, spill, observer);
        }
        Outcome::Open
    }

    /// What is wrong with a value that is still open when no more text will come.
    #[inline(always)]
    pub fn give_up(self, text: &[u8], dialect: Dialect) -> Failure {
        let fault = match self.scalars.unfinished_fault(text, dialect) {
            Some(at) => Fault { kind: FaultKind::Malformed, at },
            None => Fault { kind: FaultKind::Truncated, at: text.len() },
        };
        Failure { fault, depth: self.nesting.depth(), in_string: false }
    }

    #[inline(always)]
    fn step<S: Simd, O: Observer>(
        &mut self,
        block: Block<S>,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        let base = self.at;
        let strings = self.strings.scan(block, O::WORD_ESCAPES);
        let quoted = strings.inside | strings.quotes;

        let blank = block.among(&WHITE_SPACE);
        let openers = block.folded().equal(b'{') & !quoted;
        let closers = block.folded().equal(b'}') & !quoted;
        let commas = block.equal(b',') & !quoted;
        let colons = block.equal(b':') & !quoted;
        let braces = !block.below(b'{');
        let scalar = !(quoted | blank | openers | closers | commas | colons);
        let scalar_starts = self.scalars.starts(scalar);
        let string_starts = strings.inside & strings.quotes;

        let items = string_starts | scalar_starts | openers;
        let entries_due = next_after(openers | commas, blank, &mut self.entry_due);
        let entries = entries_due & !closers;
        let member_values = next_after(colons, blank, &mut self.value_due);
        let string_entries = entries & string_starts;
        let after_strings =
            ripple(string_entries, quoted | blank, &mut self.string_entry_open) & !(quoted | blank);
        let mut misplaced =
            strings.faults | (items ^ (entries | member_values)) | (colons & !after_strings);
        let early_closers = entries_due & closers & !(openers << 1);
        if early_closers != 0 {
            misplaced |= after_commas(text, base, early_closers);
        }
        let bad_scalar = self.scalars.check(block, scalar, misplaced, text, base, O::DIALECT);
        // A bad scalar may have begun in an earlier block; no bracket or quote lies between.
        let bad_scalar_bit = bad_scalar.map_or(0, |at| 1 << at.saturating_sub(base));
        let only_in_objects = colons | (closers & braces);
        let only_in_arrays =
            (after_strings & !colons) | (entries & !string_starts) | (closers & !braces);

        let levels = self.nesting.walk(openers, closers, braces, spill);
        misplaced |= bad_scalar_bit
            | (only_in_objects & !levels.in_object)
            | (only_in_arrays & levels.in_object);
        let tokens = |read: u64| Tokens {
            base,
            items: items & read,
            keys: string_entries & levels.in_object & read,
            member_values: member_values & read,
            openers: openers & read,
            closers: closers & read,
            commas: commas & read,
            top_level: levels.top_level,
            word_escapes: strings.word_escapes & read,
        };
        let stops = misplaced | levels.stop;
        if stops == 0 {
            observer.tokens(text, &tokens(u64::MAX));
            self.at += block.len;
            return Outcome::Open;
        }
        let (stop, at) = (stops & stops.wrapping_neg(), base + stops.trailing_zeros() as usize);
        if stop & (misplaced | openers) == 0 {
            observer.tokens(text, &tokens(through_first(stop)));
            return Outcome::Closed { end: at + 1 };
        }

        unlikely();
        let at = bad_scalar.map_or(at, |bad| bad.min(at));
        let kind = if stop & misplaced != 0 { FaultKind::Malformed } else { FaultKind::TooDeep };
        let walked_past = through_first(levels.stop) & !before_first(stop);
        let count = |brackets: u64| (brackets & walked_past).count_ones() as usize;
        Outcome::Failed(Failure {
            fault: Fault { kind, at },
            depth: self.nesting.depth() + count(closers) - count(openers),
            in_string: strings.faults & stop & !bad_scalar_bit != 0,
        })
    }
}

/// Those of `closers` that follow a comma, and not the opener of an empty container.
#[cold]
fn after_commas(text: &[u8], base: usize, closers: u64) -> u64 {
    let follows_comma = |index: &usize| text[..base + index].trim_ascii_end().ends_with(b",");
    Bits(closers).filter(follows_comma).fold(0, |mask, index| mask | 1 << index)
}

/// The offset just past the value, of any type, that starts at `start`.
///
/// # Errors
/// The value's first fault.
#[inline]
pub fn value_end<O: Observer>(
    text: &[u8],
    start: usize,
    options: &Options,
    observer: &mut O,
) -> Result<usize, Fault> {
    observer.begin(text, start);
    match text.get(start) {
        Some(b'{' | b'[') => {}
        Some(b'"') => return string_end(text, start, options.vectors),
        _ => return scalars::scalar_end(text, start, O::DIALECT),
    }
    dispatch!(options.vectors.0, simd => {
        let mut validator = Validator::new(text, start, options.max_depth);
        match validator.run(simd, text, &mut Spill::default(), observer) {
            Outcome::Closed { end } => Ok(end),
            Outcome::Failed(failure) => Err(failure.fault),
            Outcome::Open => Err(validator.give_up(text, O::DIALECT).fault),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vectors;

    /// A row of the picture at the top of this file, without its label.
    fn row(label: &str) -> &'static [u8] {
        let mut rows = include_str!("mod.rs").lines().filter_map(|line| line.strip_prefix("//! "));
        &rows.find(|row| row.starts_with(label)).unwrap().as_bytes()[16..40]
    }

    fn mask(label: &str) -> u64 {
        row(label).iter().rfold(0, |mask, &cell| mask << 1 | u64::from(cell == b'1'))
    }

    #[test]
    fn the_picture_is_true() {
        dispatch!(Vectors::best().0, simd => {
            let block = Block::tail(simd, row("text"), 0);
            let strings = Strings::default().scan(block, false);
            let blank = block.among(&WHITE_SPACE);
            let passed = strings.inside | strings.quotes | blank;
            let (openers, closers) = (block.folded().equal(b'{'), block.folded().equal(b'}'));
            let leaders = openers | block.equal(b',');
            assert_eq!(leaders, mask("openers, commas"));
            let entries = next_after(leaders, blank, &mut 0);
            assert_eq!(entries, mask("entries"));
            let string_entries = entries & strings.quotes;
            assert_eq!(ripple(string_entries, passed, &mut 0) & !passed, mask("behind a string"));

            // The walk starts behind the first opener.
            let (braces, spill) = (!block.below(b'{'), &mut Spill::default());
            let levels = Nesting::new(true, 2).walk(openers >> 1, closers >> 1, braces >> 1, spill);
            let in_object = (levels.in_object & through_first(levels.stop)) << 1;
            assert_eq!(in_object, mask("in an object"));
            assert_eq!(string_entries & in_object, mask("keys"));
        });
    }
}
