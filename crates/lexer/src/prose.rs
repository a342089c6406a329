//! The jump over prose to the next byte that may start a span.

use fearless_simd::Simd;

use crate::block::{Block, next_after};
use crate::{Options, fence, line, marker};

/// The next opener, or possible marker, fence or line-long string, from `at` on.
///
/// These are more bytes than `memchr3` can look for, so one pass of masks stands in for three calls.
#[inline(always)]
pub(crate) fn next_landmark<S: Simd>(
    simd: S,
    text: &[u8],
    mut at: usize,
    options: &Options,
) -> Option<usize> {
    if text.get(at)? | 0x20 == b'{' {
        return Some(at);
    }
    if at == 0 && text.starts_with(line::BOM) {
        at = line::BOM.len();
    }
    loop {
        let block = Block::load(simd, text, at)?;
        // Whether a line starts with this block is not known, so it is taken to.
        let breaks = block.below(b' ');
        let line_starts = next_after(breaks, block.equal(b' '), &mut true);
        let mut landmarks = block.folded().equal(b'{') | (block.equal(b'"') & line_starts);
        if options.reasoning {
            landmarks |= marker::possible_starts(block);
        }
        if options.fences {
            landmarks |= fence::possible_starts(block);
        }
        if landmarks != 0 {
            return Some(at + landmarks.trailing_zeros() as usize);
        }
        at += block.len;
    }
}
