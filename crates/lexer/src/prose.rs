//! The jump over prose to the next byte that may start a span.

use fearless_simd::Simd;

use crate::block::{Bits, Block, ByteSet, WIDTH, before_first};
use crate::{Options, fence, marker, opener};

/// The first bytes of the markers that do not start with `[`, without and with those of fences.
const MARKS: ByteSet = ByteSet::of(&[b'<', "◁".as_bytes()[0]]);
const MARKS_WITH_FENCES: ByteSet = ByteSet::of(&[b'<', "◁".as_bytes()[0], b'`', b'~']);

/// The next opener, marker or fence from `at` on, with a few false alarms.
///
/// These start with more bytes than `memchr3` can look for, so one pass of masks stands in for
/// several calls.
#[inline(always)]
pub(crate) fn next_landmark<S: Simd>(
    simd: S,
    text: &[u8],
    mut at: usize,
    options: &Options,
) -> Option<usize> {
    // Most answers start and end in one of a few ways, and a predicted branch is quicker than a search.
    if *text.get(at)? == b'{' {
        return Some(at);
    }
    match &text[at..] {
        b"\n```" if !options.fences => return None,
        [b'<', ..] => return Some(at),
        [b'[', ..] if !opener::is_before_prose(text, at) => return Some(at),
        rest if !options.fences && rest.starts_with(b"```json\n{") => return Some(at + 8),
        _ => {}
    }
    let marks = if options.fences { &MARKS_WITH_FENCES } else { &MARKS };
    for bytes in text[at..].as_chunks().0 {
        if let Some(landmark) = first_landmark(Block::whole(simd, bytes), text, at, marks) {
            return Some(landmark);
        }
        at += WIDTH;
    }
    if at == text.len() {
        return None;
    }
    first_landmark(Block::tail(simd, text, at), text, at, marks)
}

#[inline(always)]
fn first_landmark<S: Simd>(
    block: Block<S>,
    text: &[u8],
    base: usize,
    marks: &ByteSet,
) -> Option<usize> {
    for index in Bits(block.folded().equal(b'{') | block.among(marks)) {
        let at = base + index;
        let is_prose = if text[at] | 0x20 != b'{' {
            !(marker::may_start(text, at) || fence::may_start(text, at))
        } else if text[at] == b'[' {
            opener::is_before_prose(text, at)
        } else {
            let closes_before_colon =
                (block.equal(b'}') >> index) & before_first(block.equal(b':') >> index) != 0;
            closes_before_colon && opener::is_before_argument(text, at)
        };
        if !is_prose {
            return Some(at);
        }
    }
    None
}
