//! Copies JSON without some of its bytes, 64 at a time: a string's backslashes, or line breaks.

use fearless_simd::{Simd, dispatch};

use crate::Vectors;
use crate::block::{Block, ByteSet, WIDTH, before_first};
use crate::strings::Strings;

/// Decodes `escaped` into `out` up to its first `\u`, and returns the bytes read and written.
///
/// # Panics
/// Unless `out` is at least 64 bytes longer than `escaped`. Bytes past those written are scratch.
#[inline]
pub fn unescape_run(escaped: &[u8], out: &mut [u8], vectors: Vectors) -> (usize, usize) {
    dispatch!(vectors.0, simd => decode_run(simd, escaped, out))
}

/// Decodes the inside of a string up to the first byte that needs a second look: its closing
/// quote, a control character, or the backslash of `\u` or of a bad escape.
#[inline(always)]
pub(crate) fn decode_run<S: Simd>(simd: S, text: &[u8], out: &mut [u8]) -> (usize, usize) {
    const SIGNS: ByteSet = ByteSet::of(b"\"\\/ft");
    const LETTERS: ByteSet = ByteSet::of(b"bn");
    let (mut strings, mut read, mut written) = (Strings::default(), 0, 0);
    while let Some(block) = Block::load(simd, text, read) {
        let escaped = strings.find_escaped(block);
        let unusual = escaped & !(block.among(&SIGNS) | block.among(&LETTERS) | block.equal(b'r'));
        let stops = unusual | (block.quotes_and_controls() & !escaped);
        let kept = !(block.equal(b'\\') & !escaped) & block.live() & before_first(stops);
        let controls = escaped & block.within(b'b', b't');
        block.with_controls_at(controls).store_only(kept, &mut out[written..][..WIDTH]);
        written += kept.count_ones() as usize;
        if stops != 0 {
            let stop = stops.trailing_zeros();
            return (read + stop as usize - (unusual >> stop & 1) as usize, written);
        }
        read += block.len;
    }
    (read, written)
}

/// Copies JSON into `out` without its line breaks and the white space behind them, and returns the
/// bytes written.
///
/// ```text
/// text     {_↵__"a":_1↵}
/// spaces   .1111....1.1.
/// breaks   ..1........1.
/// dropped  ..111......1.
/// ```
///
/// # Panics
/// Unless `out` is at least 64 bytes longer than `json`. Bytes past those written are scratch.
#[inline]
pub fn copy_one_line(json: &[u8], out: &mut [u8], vectors: Vectors) -> usize {
    const BREAKS: ByteSet = ByteSet::of(b"\n\r");
    dispatch!(vectors.0, simd => {
        let (mut read, mut written, mut carried) = (0, 0, 0);
        while let Some(block) = Block::load(simd, json, read) {
            let spaces = block.below(b' ' + 1);
            let starts = block.among(&BREAKS) | (carried & spaces);
            let dropped = starts | (spaces & !spaces.wrapping_add(starts));
            let kept = block.live() & !dropped;
            block.store_only(kept, &mut out[written..][..WIDTH]);
            written += kept.count_ones() as usize;
            (read, carried) = (read + block.len, dropped >> 63);
        }
        written
    })
}
