//! The jump over prose to the next byte that may start a span.

use fearless_simd::Simd;

use crate::block::{Bits, Block, WIDTH, before_first};
use crate::{Options, fence, marker, opener};

/// The next opener, marker or fence from `at` on, with a few false alarms.
///
/// These start with more bytes than `memchr3` can look for, so one pass of masks stands in for
/// several calls.
#[inline(always)]
pub(crate) fn next_landmark<S: Simd>(simd: S, text: &[u8], mut at: usize, options: &Options) -> Option<usize> {
    // Most answers start in one of two ways, and a predicted branch is quicker than a search.
    match text.get(at..)? {
        [] => return None,
        [b'{' | b'[', ..] => return Some(at),
        rest if !options.fences && rest.starts_with(b"```json\n{") => return Some(at + 8),
        _ => {}
    }
    while let Some(block) = Block::full(simd, text, at) {
        if let Some(landmark) = first_landmark(block, text, at, options) {
            return Some(landmark);
        }
        at += WIDTH;
    }
    if at == text.len() {
        return None;
    }
    first_landmark(Block::tail(simd, text, at), text, at, options)
}

#[inline(always)]
fn first_landmark<S: Simd>(block: Block<S>, text: &[u8], base: usize, options: &Options) -> Option<usize> {
    let mut landmarks = block.folded().equal(b'{') | marker::possible_starts(block);
    if options.fences {
        landmarks |= fence::possible_starts(block);
    }
    for index in Bits(landmarks) {
        let at = base + index;
        let is_prose = if text[at] | 0x20 != b'{' {
            !(marker::may_start(text, at) || matches!(text[at], b'`' | b'~'))
        } else if text[at] == b'[' {
            opener::is_before_word(text, at)
        } else {
            let closes_before_colon = (block.equal(b'}') >> index) & before_first(block.equal(b':') >> index) != 0;
            closes_before_colon && opener::is_before_argument(text, at)
        };
        if !is_prose {
            return Some(at);
        }
    }
    None
}
