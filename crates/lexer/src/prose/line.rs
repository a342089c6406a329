//! White space and the edges of lines, as every rule about prose sees them.

use fearless_simd::dispatch;

use crate::simd::block::Block;
use crate::simd::vectors::Vectors;

/// The farthest that a rule looks into the prose around a span, in bytes each way.
pub const REACH: usize = 256;

/// The byte-order mark, which is white space where it starts a text.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

const SPACE: u8 = 1;
const WORD: u8 = 2;

/// The class of each byte. A look-up takes one branch, where comparisons would take several.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' => WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A space or a tab.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// A line feed or a carriage return.
#[inline]
pub fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// White space as JSON defines it.
#[inline]
pub fn is_space(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == SPACE
}

/// An ASCII letter, digit or underscore.
#[inline]
pub fn is_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == WORD
}

/// `text` without the `unwanted` bytes that start it.
#[inline(always)]
pub fn trim_start(mut text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    while let [first, rest @ ..] = text
        && unwanted(*first)
    {
        text = rest;
    }
    text
}

/// The text before `at`, as far as a rule may look.
#[inline]
pub fn before(text: &[u8], at: usize) -> &[u8] {
    let ([0xef, 0xbb, 0xbf, before @ ..] | before) = &text[..at];
    &before[before.len().saturating_sub(REACH)..]
}

/// The text from `at` on, as far as a rule may look.
#[inline]
pub fn after(text: &[u8], at: usize) -> &[u8] {
    &text[at..text.len().min(at + REACH)]
}

/// The number of blanks between the start of its line and `at`, if nothing else stands there.
pub fn indent(text: &[u8], at: usize) -> Option<usize> {
    let before = before(text, at);
    let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
    before[..before.len() - blanks].last().is_none_or(|&byte| is_break(byte)).then_some(blanks)
}

/// The number of line feeds in `text`. With wide vectors this is quicker than `memchr`'s count.
pub fn count_breaks(text: &[u8], vectors: Vectors) -> usize {
    let (blocks, rest) = text.as_chunks();
    dispatch!(vectors.0, simd => {
        let mut count = rest.iter().filter(|&&byte| byte == b'\n').count();
        for bytes in blocks {
            count += Block::whole(simd, bytes).equal(b'\n').count_ones() as usize;
        }
        count
    })
}
