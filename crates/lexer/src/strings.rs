//! Which bytes lie in strings, and whether the strings are valid.

use fearless_simd::{Simd, dispatch};

use crate::block::{Block, ByteSet, WIDTH, through_first};
use crate::{Fault, FaultKind, Vectors};

const EVEN: u64 = 0x5555_5555_5555_5555;
const SELF_ESCAPES: ByteSet = ByteSet::of(b"\"\\/");
const CONTROL_ESCAPES_BUT_R: ByteSet = ByteSet::of(b"bfnt");

/// What one block hands to the next about strings.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Strings {
    /// All ones inside a string, else zero.
    open: u64,
    /// One if the next byte follows an escaping backslash.
    escaped: u64,
    /// The next bytes that must be the hexadecimal digits of a `\u`.
    hex_due: u64,
}

/// The strings of one block.
#[derive(Clone, Copy)]
pub(crate) struct StringMasks {
    /// Quotes that open or close a string.
    pub quotes: u64,
    /// From each opening quote up to, and without, its closing quote.
    pub inside: u64,
    escaped: u64,
}

/// What is notable in a block's strings.
pub(crate) struct StringFindings {
    pub faults: u64,
    /// See [`Tokens::word_escapes`](crate::Tokens::word_escapes).
    pub word_escapes: u64,
}

impl Strings {
    pub fn new(open: bool) -> Self {
        Self { open: u64::from(open).wrapping_neg(), ..Self::default() }
    }

    /// Passes over the whole blocks at `at` that hold nothing but the plain inside of a string.
    #[inline(always)]
    pub fn skip_interior<S: Simd>(&mut self, simd: S, text: &[u8], mut at: usize) -> usize {
        if self.open & !self.hex_due != u64::MAX {
            return at;
        }
        while let Some(block) = Block::full(simd, text, at) {
            let mut ahead = *self;
            let escaped = ahead.find_escaped(block);
            let plain = plain_escapes(block);
            if (block.equal(b'"') & !escaped) | (escaped & !plain) | block.below(0x20) != 0 {
                break;
            }
            *self = ahead;
            at += WIDTH;
        }
        at
    }

    /// The bytes that a backslash escapes. In a run of backslashes every other one escapes,
    /// counted from the run's start.
    ///
    /// ```text
    /// text         a\\\"b \\"
    /// backslashes  .111...11.
    /// escaping     .1.1...1..
    /// escaped      ..1.1...1.
    /// ```
    #[inline(always)]
    fn find_escaped<S: Simd>(&mut self, block: Block<S>) -> u64 {
        let backslashes = block.equal(b'\\') & !self.escaped;
        let even_starts = backslashes & !(backslashes << 1) & EVEN;
        // The carry clears each run that starts on an even byte.
        let odd_runs = backslashes.wrapping_add(even_starts);
        let escaping = backslashes & (odd_runs ^ EVEN);
        let escaped = (escaping << 1) | self.escaped;
        self.escaped = block.last(escaping);
        escaped
    }

    /// Finds the block's strings.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, block: Block<S>) -> StringMasks {
        let escaped = self.find_escaped(block);
        let quotes = block.equal(b'"') & !escaped;
        let inside = block.prefix_xor(quotes) ^ self.open;
        self.open = (inside.cast_signed() >> 63).cast_unsigned();
        StringMasks { quotes, inside, escaped }
    }

    /// Checks the strings that [`Self::scan`] found for raw control characters and bad escapes.
    #[inline(always)]
    pub fn check<S: Simd>(&mut self, block: Block<S>, masks: StringMasks) -> StringFindings {
        let mut faults = block.below(0x20) & masks.inside;
        let mut word_escapes = 0;
        let rare = masks.escaped & masks.inside & block.live() & !plain_escapes(block);
        if rare | self.hex_due != 0 {
            let control_escapes = rare & (block.among(&CONTROL_ESCAPES_BUT_R) | block.equal(b'r'));
            word_escapes = control_escapes & before_small_letter(block);
            let unicode = rare & block.equal(b'u');
            let due = (u128::from(unicode) * 0b11110) | u128::from(self.hex_due);
            let hex = block.within(b'0', b'9') | block.folded().within(b'a', b'f');
            faults |= (rare & !control_escapes & !unicode) | (due as u64 & !hex & block.live());
            self.hex_due = (due >> block.len) as u64;
        }
        StringFindings { faults, word_escapes }
    }
}

/// The bytes that, after a backslash, make an escape that needs no second look.
#[inline(always)]
fn plain_escapes<S: Simd>(block: Block<S>) -> u64 {
    block.among(&SELF_ESCAPES) | (block.equal(b'n') & !before_small_letter(block))
}

#[inline(always)]
fn before_small_letter<S: Simd>(block: Block<S>) -> u64 {
    block.maybe_before(block.within(b'a', b'z'))
}

/// The offset just past the JSON string whose opening quote is at `start`.
///
/// # Errors
/// The string's first fault.
pub fn string_end(text: &[u8], start: usize, vectors: Vectors) -> Result<usize, Fault> {
    dispatch!(vectors.0, simd => close_string(simd, text, start + 1))
}

#[inline(always)]
fn close_string<S: Simd>(simd: S, text: &[u8], mut at: usize) -> Result<usize, Fault> {
    let mut strings = Strings::new(true);
    while let Some(block) = Block::load(simd, text, at) {
        let masks = strings.scan(block);
        let faults = strings.check(block, masks).faults & through_first(masks.quotes);
        if faults != 0 {
            return Err(Fault {
                kind: FaultKind::Malformed,
                at: at + faults.trailing_zeros() as usize,
            });
        }
        if masks.quotes != 0 {
            return Ok(at + masks.quotes.trailing_zeros() as usize + 1);
        }
        at += block.len;
    }
    Err(Fault { kind: FaultKind::Truncated, at })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_of_escapes_is_true() {
        let escaped = dispatch!(Vectors::best().0, simd => {
            Strings::default().find_escaped(Block::tail(simd, br#"a\\\"b \\""#, 0))
        });
        assert_eq!(escaped, 0b01_0001_0100);
    }
}
