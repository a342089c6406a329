//! Copies JSON without some of its bytes, 64 at a time: a string's backslashes, or line breaks.

use fearless_simd::{dispatch, prelude::*};

use super::block::{Block, ByteSet, WIDTH, before_first, unlikely};
use super::compress;
use super::strings::Strings;
use super::vectors::Vectors;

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
    let (mut decoder, (blocks, tail)) = (Decoder::default(), text.as_chunks());
    for bytes in blocks {
        if !decoder.pass(Block::whole(simd, bytes), out) {
            return (decoder.read, decoder.written);
        }
    }
    if !tail.is_empty() {
        decoder.pass(Block::tail(simd, text, decoder.read), out);
    }
    (decoder.read, decoder.written)
}

#[derive(Default)]
struct Decoder {
    strings: Strings,
    read: usize,
    written: usize,
}

impl Decoder {
    /// Decodes a block, and returns whether it could all be decoded.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, block: Block<S>, out: &mut [u8]) -> bool {
        const USUAL: ByteSet = ByteSet::of(b"\"\\nt");
        let escaped = self.strings.find_escaped(block);
        let mut unusual = escaped & !block.among(&USUAL);
        let mut decoded = block.translated(escaped, b"..\".\t.......\\.\n.");
        if unusual != 0 {
            unlikely();
            let (slash, b) = (unusual & block.equal(b'/'), unusual & block.equal(b'b'));
            let (f, r) = (unusual & block.equal(b'f'), unusual & block.equal(b'r'));
            decoded = decoded.with(slash, b'/').with(b, 8).with(f, 12).with(r, b'\r');
            unusual &= !(slash | b | f | r);
        }
        let stops = unusual | (block.quotes_and_controls() & !escaped);
        let kept = (escaped | !block.equal(b'\\')) & block.live();
        decoded.store_only(kept, &mut out[self.written..self.written + WIDTH]);
        if stops == 0 {
            self.written += kept.count_ones() as usize;
            self.read += block.len;
        } else {
            let stop = stops.trailing_zeros();
            self.written += (kept & before_first(stops)).count_ones() as usize;
            self.read = self.read + stop as usize - (unusual >> stop & 1) as usize;
        }
        stops == 0
    }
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
    dispatch!(vectors.0, simd => {
        let (mut written, mut carried, (blocks, tail)) = (0, 0, json.as_chunks());
        for bytes in blocks {
            written += copy_block(Block::whole(simd, bytes), &mut carried, &mut out[written..]);
        }
        if !tail.is_empty() {
            let block = Block::tail(simd, json, json.len() - tail.len());
            written += copy_block(block, &mut carried, &mut out[written..]);
        }
        written
    })
}

/// `carried` is one if the byte before the block was dropped.
#[inline(always)]
fn copy_block<S: Simd>(block: Block<S>, carried: &mut u64, out: &mut [u8]) -> usize {
    const BREAKS: ByteSet = ByteSet::of(b"\n\r");
    let spaces = block.below(b' ' + 1);
    let starts = block.among(&BREAKS) | (*carried & spaces);
    // Long strings have no breaks, and packing is slow without an instruction for it.
    if !compress::is_native::<S>() && starts == 0 {
        block.vector().store_slice(&mut out[..WIDTH]);
        *carried = 0;
        return block.len;
    }
    let dropped = starts | (spaces & !spaces.wrapping_add(starts));
    let kept = block.live() & !dropped;
    block.store_only(kept, &mut out[..WIDTH]);
    *carried = dropped >> 63;
    kept.count_ones() as usize
}
