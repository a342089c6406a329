//! Decodes the inside of a valid string, 64 bytes at a time.

use fearless_simd::{Simd, dispatch};

use crate::Vectors;
use crate::block::{Block, WIDTH, before_first};
use crate::strings::Strings;

/// Decodes `escaped` into `out` up to its first `\u`, and returns the bytes read and written.
///
/// # Panics
/// Unless `out` is at least 64 bytes longer than `escaped`. Bytes past those written are scratch.
#[inline]
pub fn unescape_run(escaped: &[u8], out: &mut [u8], vectors: Vectors) -> (usize, usize) {
    dispatch!(vectors.0, simd => run(simd, escaped, out))
}

#[inline(always)]
fn run<S: Simd>(simd: S, text: &[u8], out: &mut [u8]) -> (usize, usize) {
    let (mut strings, mut read, mut written) = (Strings::default(), 0, 0);
    while let Some(block) = Block::load(simd, text, read) {
        let escaped = strings.find_escaped(block);
        let unicode = escaped & block.equal(b'u');
        let kept = !(block.equal(b'\\') & !escaped) & block.live() & before_first(unicode);
        let controls = escaped & block.within(b'b', b't');
        block.with_controls_at(controls).store_only(kept, &mut out[written..][..WIDTH]);
        written += kept.count_ones() as usize;
        if unicode != 0 {
            return (read + unicode.trailing_zeros() as usize - 1, written);
        }
        read += block.len;
    }
    (read, written)
}
