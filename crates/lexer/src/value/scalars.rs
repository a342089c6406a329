//! Numbers, `true`, `false` and `null`.

use fearless_simd::Simd;

use crate::simd::block::{Bits, Block, last_or};
use crate::span::{Fault, FaultKind};
use crate::work;

/// Which words count as scalars.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// RFC 8259.
    Strict,
    /// Also `NaN`, `Infinity` and `-Infinity`, which Python's `json` module writes.
    Python,
}

/// What one block hands to the next about scalars. A scalar is checked where it ends.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scalars {
    /// One if the last byte belongs to a scalar.
    pub open: u64,
    /// Where the latest scalar starts.
    start: usize,
}

impl Scalars {
    /// The first bytes of the scalars. `bytes` are all that belong to no other token.
    #[inline(always)]
    pub fn starts(self, bytes: u64) -> u64 {
        bytes & !(bytes << 1 | self.open)
    }

    /// Passes over a block at `base`, and returns the first fault of the scalars that end among
    /// the bytes that were `read`.
    #[inline(always)]
    pub fn check<S: Simd>(
        &mut self,
        block: Block<S>,
        bytes: u64,
        read: u64,
        text: &[u8],
        base: usize,
        dialect: Dialect,
    ) -> Option<usize> {
        if (bytes & read) | self.open == 0 {
            return None;
        }
        // Most often these bytes are the prose behind the value.
        let first = base + bytes.trailing_zeros() as usize;
        if self.open == 0
            && !matches!(text[first], b'0'..=b'9' | b'-' | b't' | b'f' | b'n' | b'N' | b'I')
        {
            return Some(first);
        }
        let starts = self.starts(bytes);
        let to_check = bytes.wrapping_add(unusual(block, bytes, starts)).wrapping_add(self.open);
        for end in Bits(to_check & !bytes & block.live() & read) {
            let start = last_or(starts & ((1 << end) - 1), base, self.start);
            if let Some(at) = fault_in(&text[start..base + end], dialect) {
                return Some(start + at);
            }
        }
        *self = Self { open: block.last(bytes), start: last_or(starts, base, self.start) };
        None
    }

    /// The fault of a scalar that the end of the text cuts off, if no ending could make it valid.
    pub fn unfinished_fault(self, text: &[u8], dialect: Dialect) -> Option<usize> {
        let word = (self.open == 1).then(|| &text[self.start..])?;
        fault_in(word, dialect).filter(|&at| at < word.len()).map(|at| self.start + at)
    }
}

/// At least one byte of each scalar that is not a plain decimal such as `-12.5`.
#[inline(always)]
fn unusual<S: Simd>(block: Block<S>, bytes: u64, starts: u64) -> u64 {
    let digits = block.within(b'0', b'9') & bytes;
    let (before_digit, after_digit) = (digits >> 1, digits << 1);
    let signs = block.equal(b'-') & starts & before_digit;
    let points = block.equal(b'.') & after_digit & before_digit;
    let second_points = (points << 1).wrapping_add(digits) & points;
    let leading_zeros = block.equal(b'0') & (starts | signs << 1) & before_digit;
    bytes & (!(digits | signs | points) | second_points | leading_zeros)
}

/// The offset just past a scalar that stands outside any container.
pub(super) fn scalar_end(text: &[u8], start: usize, dialect: Dialect) -> Result<usize, Fault> {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let end = start + text[start..].iter().take_while(in_word).count();
    match fault_in(&text[start..end], dialect).map(|at| start + at) {
        None => Ok(end),
        Some(at) if at == text.len() => Err(Fault { kind: FaultKind::Truncated, at }),
        Some(at) => Err(Fault { kind: FaultKind::Malformed, at }),
    }
}

/// The offset of the first byte that keeps `word` from being a scalar; its length if it is too short.
#[inline(never)]
fn fault_in(word: &[u8], dialect: Dialect) -> Option<usize> {
    work::count(word.len());
    let literal: &[u8] = match (word, dialect) {
        (b"true" | b"false" | b"null", _) => return None,
        ([b't', ..], _) => b"true",
        ([b'f', ..], _) => b"false",
        ([b'n', ..], _) => b"null",
        ([b'N', ..], Dialect::Python) => b"NaN",
        ([b'I', ..], Dialect::Python) => b"Infinity",
        ([b'-', b'I', ..], Dialect::Python) => b"-Infinity",
        _ => return number_fault(word),
    };
    (word != literal).then(|| word.iter().zip(literal).take_while(|(a, b)| a == b).count())
}

fn number_fault(word: &[u8]) -> Option<usize> {
    let digits = |from: usize| match word[from..].iter().take_while(|b| b.is_ascii_digit()).count()
    {
        0 => Err(from),
        count => Ok(from + count),
    };
    let valid_end = || {
        let mut at = usize::from(word.first() == Some(&b'-'));
        at = if word.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
        if word.get(at) == Some(&b'.') {
            at = digits(at + 1)?;
        }
        if matches!(word.get(at), Some(b'e' | b'E')) {
            at = digits(at + 1 + usize::from(matches!(word.get(at + 1), Some(b'+' | b'-'))))?;
        }
        Ok(at)
    };
    match valid_end() {
        Ok(end) if end == word.len() => None,
        Ok(at) | Err(at) => Some(at),
    }
}
