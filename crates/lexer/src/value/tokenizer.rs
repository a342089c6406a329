//! Finds a value's tokens a block at a time, and checks its strings and scalars on the way.

use fearless_simd::Simd;

use super::observer::Observer;
use super::scalars::Scalars;
use crate::simd::block::{Block, ByteSet, before_first, through_first};
use crate::simd::strings::{StringMasks, Strings};

/// With `[` and `]`, which fold into braces.
const PUNCTUATION: ByteSet = ByteSet::of(b"{},:");
pub(super) const WHITE_SPACE: ByteSet = ByteSet::of(b" \t\n\r");

/// The bytes of a block that are neither white space nor the rest of a string.
pub(super) struct Classes {
    /// Punctuation and opening quotes.
    pub marks: u64,
    /// All others, which must spell numbers, `true`, `false` or `null`.
    pub scalars: u64,
}

impl Classes {
    #[inline(always)]
    pub fn of<S: Simd>(block: Block<S>, strings: &StringMasks) -> Self {
        let unquoted = !(strings.inside | strings.quotes | block.among(&WHITE_SPACE));
        let punctuation = block.folded().among(&PUNCTUATION) & unquoted;
        Self {
            marks: punctuation | (strings.inside & strings.quotes),
            scalars: unquoted ^ punctuation,
        }
    }
}

/// What one block hands to the next about the token that runs across their edge.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tokenizer {
    pub strings: Strings,
    pub scalars: Scalars,
}

/// What one block holds. The value may end before the block does.
pub(super) struct Tokens {
    /// The first byte of each token before the fault.
    pub starts: u64,
    pub word_escapes: u64,
    pub fault: Option<BadByte>,
}

/// The first byte that is wrong in a string or a scalar.
#[derive(Clone, Copy)]
pub(super) struct BadByte {
    pub at: usize,
    pub in_string: bool,
}

impl Tokenizer {
    /// Reads the block that stands at `base` in `text`.
    #[inline(always)]
    pub fn read<S: Simd, O: Observer>(
        &mut self,
        block: Block<S>,
        text: &[u8],
        base: usize,
    ) -> Tokens {
        let strings = self.strings.scan(block, O::WORD_ESCAPES);
        let Classes { marks: starts, scalars: scalar } = Classes::of(block, &strings);
        let word_escapes = if O::WORD_ESCAPES { strings.word_escapes } else { 0 };
        if scalar | self.scalars.open | strings.faults == 0 {
            return Tokens { starts, word_escapes, fault: None };
        }

        let starts = starts | self.scalars.starts(scalar);
        let read = through_first(strings.faults);
        if let Some(at) = self.scalars.check(block, scalar, read, text, base, O::DIALECT) {
            // A bad scalar may have begun in an earlier block.
            let starts = starts & !(u64::MAX << at.saturating_sub(base));
            return Tokens { starts, word_escapes, fault: Some(BadByte { at, in_string: false }) };
        }
        let fault =
            BadByte { at: base + strings.faults.trailing_zeros() as usize, in_string: true };
        Tokens {
            starts: starts & before_first(strings.faults),
            word_escapes,
            fault: (strings.faults != 0).then_some(fault),
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::vectors::Vectors;

    /// A row of the picture at the top of `mod.rs`, without its label.
    fn row(label: &str) -> &'static [u8] {
        let mut rows = include_str!("mod.rs").lines().filter_map(|line| line.strip_prefix("//! "));
        &rows.find(|row| row.starts_with(label)).unwrap().as_bytes()[14..]
    }

    fn mask(label: &str) -> u64 {
        row(label).iter().rfold(0, |mask, &cell| mask << 1 | u64::from(cell == b'1'))
    }

    #[test]
    fn the_picture_is_true() {
        dispatch!(Vectors::best().0, simd => {
            let block = Block::tail(simd, row("text"), 0);
            let strings = Strings::default().scan(block, false);
            let quoted = strings.inside | strings.quotes;
            assert_eq!(quoted, mask("quoted"));
            assert_eq!(block.folded().among(&PUNCTUATION) & !quoted, mask("punctuation"));
            assert_eq!(!(quoted | mask("punctuation") | block.among(&WHITE_SPACE)), mask("scalars"));
            let tokens = Tokenizer::default().read::<_, ()>(block, row("text"), 0);
            assert_eq!(tokens.starts, mask("token starts"));
        });
    }
}
