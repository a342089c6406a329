//! The JSON grammar, checked a block at a time.
//!
//! Only brackets are visited one by one. Every other rule says which token comes next, and one
//! addition finds the next token for a whole block:
//!
//! ```text
//! text          {"a": [1, "b"], "c":  2}
//! commas        ........1.....1.........
//! after a comma ..........1.....1.......
//! in an object  .111111.......1111111111
//! keys          .1..............1.......
//! after a key   ....1..............1....   must be the colons, and no others
//! ```

mod nesting;
mod observer;
mod scalars;

use fearless_simd::{Simd, dispatch};

use crate::block::{Block, ByteSet, WIDTH, before_first, next_after, ripple, through_first};
use crate::strings::Strings;
use crate::{Fault, FaultKind, Options, string_end};
pub use nesting::MAX_DEPTH;
use nesting::Nesting;
pub(crate) use nesting::Spill;
pub use observer::{Members, Observer, Tokens};
pub use scalars::Dialect;
use scalars::Scalars;

const WHITE_SPACE: ByteSet = ByteSet::of(b" \t\n\r");

/// Everything that one block of a value hands to the next. It can pause after any byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Validator {
    /// The next byte to read.
    at: usize,
    strings: Strings,
    scalars: Scalars,
    nesting: Nesting,
    // Each is one while the token that follows such a token has not come yet.
    after_opener: u64,
    after_comma: u64,
    after_colon: u64,
    after_key: u64,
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
            after_opener: 1,
            after_comma: 0,
            after_colon: 0,
            after_key: 0,
        }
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
            if block.equal(b'"') & !(u64::MAX >> (WIDTH / 2)) == 0 {
                self.at = self.strings.skip_interior(simd, text, self.at);
            }
        }
        if self.at < text.len() {
            return self.step(Block::tail(simd, text, self.at), text, spill, observer);
        }
        Outcome::Open
    }

    /// What is wrong with a value that is still open when no more text will come.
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
        let strings = self.strings.scan(block);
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
        let firsts = next_after(openers, blank, &mut self.after_opener) & !closers;
        let entries = firsts | next_after(commas, blank, &mut self.after_comma);
        let member_values = next_after(colons, blank, &mut self.after_colon);
        let mut misplaced = strings.faults | (items ^ (entries | member_values));
        let key_and_blank = quoted | blank;

        let levels = self.nesting.walk(openers, closers, braces, spill);
        let keys = entries & levels.in_object;
        let after_keys = ripple(keys, key_and_blank, &mut self.after_key) & !key_and_blank;
        misplaced |= (keys & !string_starts) | (after_keys ^ colons) | (closers & (braces ^ levels.in_object));

        let stops = misplaced | levels.stop;
        let read = through_first(stops);
        let bad_scalar = self.scalars.check(block, scalar, read, text, base, O::DIALECT);
        let faults = (misplaced | (levels.stop & openers)) & read;
        if faults == 0 && bad_scalar.is_none() {
            observer.tokens(
                text,
                &Tokens {
                    base,
                    items: items & read,
                    keys: keys & read,
                    member_values: member_values & read,
                    openers: openers & read,
                    closers: closers & read,
                    commas: commas & read,
                    top_level: levels.top_level,
                    word_escapes: strings.word_escapes & read,
                },
            );
            self.at += block.len;
            return match stops {
                0 => Outcome::Open,
                _ => Outcome::Closed { end: base + stops.trailing_zeros() as usize + 1 },
            };
        }

        let at = bad_scalar.unwrap_or(base + faults.trailing_zeros() as usize);
        let malformed = bad_scalar.is_some() || misplaced & read != 0;
        let kind = if malformed { FaultKind::Malformed } else { FaultKind::TooDeep };
        // A bad scalar may have begun in an earlier block; no bracket or quote lies between.
        let fault_bit = 1 << at.saturating_sub(base);
        let walked_past = through_first(levels.stop) & !before_first(fault_bit);
        let count = |brackets: u64| (brackets & walked_past).count_ones() as usize;
        Outcome::Failed(Failure {
            fault: Fault { kind, at },
            depth: self.nesting.depth() + count(closers) - count(openers),
            in_string: (strings.inside ^ strings.quotes) & fault_bit != 0,
        })
    }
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
