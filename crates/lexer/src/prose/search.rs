//! Searches prose for the next *landmark*: a byte that may start a span.

use fearless_simd::{Simd, dispatch};

use super::tag::TRIANGLE;
use super::{bracket, fence, marker};
use crate::options::Options;
use crate::simd::block::{Block, ByteSet, WIDTH, before_first};
use crate::simd::search::search;
use crate::simd::vectors::Vectors;

/// The first bytes of the markers that do not start with `[`, without and with those of fences.
const MARKS: ByteSet = ByteSet::of(&[b'<', TRIANGLE[0]]);
const MARKS_WITH_FENCES: ByteSet = ByteSet::of(&[b'<', TRIANGLE[0], b'`', b'~']);

/// The next opening bracket, marker or fence from `at` on, with a few false alarms.
///
/// These start with more bytes than `memchr3` can look for, so one pass of masks stands in for
/// several calls.
#[inline(always)]
pub(crate) fn next_landmark<S: Simd>(
    simd: S,
    text: &[u8],
    at: usize,
    options: &Options,
) -> Option<usize> {
    // Most answers start and end in one of a few ways, and a predicted branch is quicker than a search.
    match text.get(at..)? {
        [] => return None,
        b"\n```" if !options.fences => return None,
        [b'{' | b'<', ..] => return Some(at),
        [b'[', ..] if !bracket::is_before_prose(text, at) => return Some(at),
        _ => {}
    }
    let marks = if options.fences { &MARKS_WITH_FENCES } else { &MARKS };
    search(
        simd,
        text,
        at,
        #[inline(always)]
        |block| block.folded().is(b'{') | block.is_among(marks),
        #[inline(always)]
        |at| (!is_prose(simd, text, at)).then_some(at),
    )
}

/// The next byte from `at` on that may be part of markup: `{ [ ( < > = : ~`, a backtick, or the
/// start of `◁`. Every landmark is among them.
#[inline]
pub fn next_punctuation(text: &[u8], at: usize, vectors: Vectors) -> Option<usize> {
    const SIGNS: ByteSet = ByteSet::of(&[b'(', b'<', b'>', b'=', b':', b'`', TRIANGLE[0]]);
    // Markup mostly follows other markup, directly or on the next line.
    match text[at..] {
        [b'<' | b'{' | b'[', ..] => return Some(at),
        [b'\n', b'<' | b'{' | b'[', ..] => return Some(at + 1),
        [] | [b'\n'] => return None,
        _ => {}
    }
    dispatch!(vectors.0, simd => search(
        simd,
        text,
        at,
        #[inline(always)]
        |block| block.folded().is(b'{') | block.is_among(&SIGNS) | block.is(b'~'),
        #[inline(always)]
        |at| (text[at].is_ascii() || text[at..].starts_with(TRIANGLE)).then_some(at),
    ))
}

/// True if a quick check shows that nothing starts at the landmark.
#[inline(always)]
fn is_prose<S: Simd>(simd: S, text: &[u8], at: usize) -> bool {
    let comes_first = |first: u64, other: u64| first & before_first(other) != 0;
    match (text[at], Block::full(simd, text, at)) {
        (b'{', Some(ahead)) => {
            bracket::is_before_argument(text, at)
                && comes_first(ahead.equal(b'}'), ahead.equal(b':'))
        }
        (b'{', None) => false,
        // LaTeX's display maths. No value has a backslash outside its strings.
        (b'[', Some(ahead)) if text[..at].ends_with(b"\\") => {
            comes_first(ahead.equal(b'\\'), ahead.equal(b'"') | ahead.equal(b']'))
        }
        (b'[', _) => bracket::is_before_prose(text, at),
        _ => !(marker::may_start(text, at) || fence::may_start(text, at)),
    }
}

/// True if the last line of `before` has a quote at or past `from`.
#[inline(always)]
pub(crate) fn follows_quote<S: Simd>(simd: S, mut before: &[u8], from: usize) -> bool {
    while let Some(block) = Block::load(simd, before, before.len().saturating_sub(WIDTH).max(from))
    {
        let (quotes, breaks) = (block.equal(b'"'), block.equal(b'\n') | block.equal(b'\r'));
        if quotes | breaks != 0 {
            return quotes > breaks;
        }
        before = &before[..before.len() - block.len];
    }
    false
}
