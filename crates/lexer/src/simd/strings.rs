//! Which bytes lie in strings, and whether the strings are valid.

use fearless_simd::{dispatch, mask8x64, prelude::*};

use super::block::{Block, ByteSet, WIDTH, through_first, unlikely};
use super::search::search;
use super::vectors::Vectors;
use crate::span::{Fault, FaultKind};

const EVEN: u64 = 0x5555_5555_5555_5555;
const SELF_ESCAPES: ByteSet = ByteSet::of(b"\"\\/");
const LAYOUT_ESCAPES: ByteSet = ByteSet::of(b"nrt");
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
    /// Raw control characters and bad escapes.
    pub faults: u64,
    /// See [`Observer::word_escape`](crate::Observer::word_escape).
    pub word_escapes: u64,
}

impl Strings {
    pub fn new(open: bool) -> Self {
        Self { open: u64::from(open).wrapping_neg(), ..Self::default() }
    }

    /// Passes over the plain inside of the open string, and returns where to go on. That is at the
    /// latest 64 bytes before the text's end. Most long strings end there, and a whole block in a
    /// known place is quicker to read than a short one.
    #[inline(always)]
    pub fn skip_interior<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        mut at: usize,
        words: bool,
    ) -> usize {
        let Some(last) = text.len().checked_sub(WIDTH).filter(|&last| at < last) else { return at };
        if self.escaped == 0 {
            match search(
                simd,
                &text[..last],
                at,
                #[inline(always)]
                |block| block.quote_or_control() | block.is(b'\\'),
                Some,
            ) {
                None => return last,
                Some(stop) if text[stop] == b'"' => return stop,
                Some(stop) => at = stop,
            }
        }
        // A string with one escape has more, and which blocks hold them cannot be predicted.
        while let (Some(block), Some(next)) =
            (Block::full(simd, text, at), Block::full(simd, text, at + 1))
        {
            let escaped = self.find_escaped(block);
            let may_start_word = next.is_within(b'a', b'z') & mask8x64::splat(simd, words);
            let plain =
                block.is_among(&SELF_ESCAPES) | (block.is_among(&LAYOUT_ESCAPES) & !may_start_word);
            let stops = (block.quotes_and_controls() & !escaped) | (escaped & !plain.to_bitmask());
            let left = last - at;
            if left < WIDTH && left <= stops.trailing_zeros() as usize {
                self.escaped = (escaped >> left) & 1;
                return last;
            }
            if stops != 0 {
                self.escaped = (escaped >> stops.trailing_zeros()) & 1;
                return at + stops.trailing_zeros() as usize;
            }
            at += WIDTH;
        }
        at
    }

    /// True if a string is open, no digit of a `\u` is due, and `quotes` is empty. The three tests
    /// share one branch, which is easier to predict.
    #[inline(always)]
    pub fn is_open_without(self, quotes: u64) -> bool {
        !self.open | self.hex_due | quotes == 0
    }

    /// Passes over text that lies in a string, valid or not, and has no quote.
    #[inline(always)]
    pub fn pass_over(&mut self, inside: &[u8]) {
        let backslashes = inside.iter().rev().take_while(|&&byte| byte == b'\\').count();
        let carried = if backslashes == inside.len() { self.escaped } else { 0 };
        self.escaped = (backslashes as u64 + carried) % 2;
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
    pub fn find_escaped<S: Simd>(&mut self, block: Block<S>) -> u64 {
        let backslashes = block.equal(b'\\') & !self.escaped;
        let even_starts = backslashes & !(backslashes << 1) & EVEN;
        // The carry clears each run that starts on an even byte.
        let odd_runs = backslashes.wrapping_add(even_starts);
        let escaping = backslashes & (odd_runs ^ EVEN);
        let escaped = (escaping << 1) | self.escaped;
        self.escaped = block.last(escaping);
        escaped
    }

    /// From each opening quote up to, and without, its closing quote, whether or not the string is valid.
    #[inline(always)]
    pub fn find_inside<S: Simd>(&mut self, block: Block<S>) -> u64 {
        let quotes = block.equal(b'"') & !self.find_escaped(block);
        self.enclosed_by(block, quotes)
    }

    #[inline(always)]
    fn enclosed_by<S: Simd>(&mut self, block: Block<S>, quotes: u64) -> u64 {
        let inside = block.prefix_xor(quotes) ^ self.open;
        self.open = (inside.cast_signed() >> 63).cast_unsigned();
        inside
    }

    /// Finds the block's strings, and checks them for raw control characters and bad escapes.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, block: Block<S>, words: bool) -> StringMasks {
        let (mut quotes, mut faults, mut word_escapes) = (block.equal(b'"'), 0, 0);
        if block.equal(b'\\') | self.escaped | self.hex_due != 0 {
            let escaped = self.find_escaped(block);
            quotes &= !escaped;
            let rare = escaped & block.live() & !plain_escapes(block, words);
            if rare | self.hex_due != 0 {
                unlikely();
                let controls = rare & (block.among(&CONTROL_ESCAPES_BUT_R) | block.equal(b'r'));
                let unicode = rare & block.equal(b'u');
                let due = (u128::from(unicode) * 0b11110) | u128::from(self.hex_due);
                let hex = block.within(b'0', b'9') | block.folded().within(b'a', b'f');
                faults = (rare & !controls & !unicode) | (due as u64 & !hex & block.live());
                word_escapes = controls & (before_small_letter(block) | block.equal(b'b'));
                self.hex_due = (due >> block.len) as u64;
            }
        }
        let inside = self.enclosed_by(block, quotes);
        // A quote can stand where a hexadecimal digit is due.
        faults = (faults | block.below(0x20)) & (inside | quotes);
        StringMasks { quotes, inside, faults, word_escapes }
    }
}

/// The bytes that, after a backslash, make an escape that needs no second look. With `words`,
/// an `n`, `r` or `t` before a small letter is left out, since it may start a word.
#[inline(always)]
fn plain_escapes<S: Simd>(block: Block<S>, words: bool) -> u64 {
    let word_starts = if words { before_small_letter(block) } else { 0 };
    block.among(&SELF_ESCAPES) | (block.among(&LAYOUT_ESCAPES) & !word_starts)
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
pub(crate) fn close_string<S: Simd>(simd: S, text: &[u8], mut at: usize) -> Result<usize, Fault> {
    let mut strings = Strings::new(true);
    while let Some(block) = Block::load(simd, text, at) {
        let masks = strings.scan(block, false);
        let faults = masks.faults & through_first(masks.quotes);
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

/// Bit `i` is set if the byte at `at + i` is a quote, a backslash, a control character or `other`,
/// for up to 64 bytes. Repair uses it to read strings that JSON does not allow.
#[inline]
pub fn string_stops(text: &[u8], at: usize, other: u8, vectors: Vectors) -> u64 {
    dispatch!(vectors.0, simd => match Block::load(simd, text, at) {
        Some(block) => (block.quotes_and_controls() | block.equal(b'\\') | block.equal(other)) & block.live(),
        None => 0,
    })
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
