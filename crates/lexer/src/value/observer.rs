//! A view of a value's tokens while it is validated, so that nobody parses it a second time.

use super::Dialect;
use crate::block::{Bits, last_or};

/// Is shown each value's tokens as they are validated. `()` ignores them.
///
/// The value may still turn out broken, or prose: only its span says that it is valid.
pub trait Observer {
    /// The scalars that this observer's values may hold.
    const DIALECT: Dialect = Dialect::Strict;

    /// False if [`Tokens::word_escapes`] may leave some out, which is quicker.
    const WORD_ESCAPES: bool = true;

    /// A value may start at `start`.
    fn begin(&mut self, text: &[u8], start: usize);

    /// The next tokens behind its `{` or `[`.
    fn tokens(&mut self, text: &[u8], tokens: &Tokens);
}

impl Observer for () {
    const WORD_ESCAPES: bool = false;

    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {}

    #[inline(always)]
    fn tokens(&mut self, _: &[u8], _: &Tokens) {}
}

/// The first bytes of the tokens in up to 64 bytes of a value. Bit `i` stands for offset `base + i`.
#[derive(Debug, Clone, Copy)]
pub struct Tokens {
    /// The offset of the block in the text.
    pub base: usize,
    /// Keys and values of every type.
    pub items: u64,
    /// Keys.
    pub keys: u64,
    /// Values that follow a key.
    pub member_values: u64,
    /// `{` and `[`.
    pub openers: u64,
    /// `}` and `]`.
    pub closers: u64,
    /// Commas.
    pub commas: u64,
    /// Among the tokens, those directly inside the outermost container.
    pub top_level: u64,
    /// The letter of each `\b`, `\f`, `\n`, `\r` and `\t` that a small letter follows, or may
    /// follow in the next block. These may be LaTeX in disguise: `\frac`, `\neq`.
    pub word_escapes: u64,
}

impl Tokens {
    /// The offsets in the text of the bytes in `mask`.
    #[inline(always)]
    pub fn offsets(&self, mask: u64) -> impl Iterator<Item = usize> + use<> {
        let base = self.base;
        Bits(mask).map(move |index| base + index)
    }
}

/// Pairs an object's top-level keys with their values, which may start in a later block.
#[derive(Debug, Clone, Copy, Default)]
pub struct Members {
    latest_key: usize,
}

impl Members {
    /// The offsets of the key's opening quote and of the value's first byte, for each top-level
    /// member whose value starts among `tokens`.
    #[inline(always)]
    pub fn among(&mut self, tokens: &Tokens) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (keys, base, earlier) = (tokens.keys & tokens.top_level, tokens.base, self.latest_key);
        self.latest_key = last_or(keys, base, earlier);
        Bits(tokens.member_values & tokens.top_level)
            .map(move |value| (last_or(keys & ((1 << value) - 1), base, earlier), base + value))
    }
}
