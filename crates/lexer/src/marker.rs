//! The markers that models put around their reasoning.

use fearless_simd::{Simd, dispatch};

use crate::block::{Bits, ByteSet, search};
use crate::cursor::Cursor;
use crate::{Vectors, line};

/// An opener and its closer.
#[derive(Debug)]
pub(crate) struct Pair {
    opener: &'static [u8],
    closer: &'static [u8],
    alone: Alone,
}

/// What a closer means without its opener.
#[derive(Debug, PartialEq)]
enum Alone {
    /// Chat templates write the opener into the prompt.
    Prompted,
    /// Models write the opener themselves.
    Stray,
    /// It also ends ordinary messages, so alone it is prose.
    Prose,
}

const fn pair(opener: &'static str, closer: &'static str, alone: Alone) -> Pair {
    Pair { opener: opener.as_bytes(), closer: closer.as_bytes(), alone }
}

const PAIRS: &[Pair; 12] = &[
    pair("<think>", "</think>", Alone::Prompted),
    pair("<thinking>", "</thinking>", Alone::Stray),
    pair("<reasoning>", "</reasoning>", Alone::Stray),
    pair("<thought>", "</thought>", Alone::Stray),
    pair("<seed:think>", "</seed:think>", Alone::Prompted),
    pair("<mm:think>", "</mm:think>", Alone::Prompted),
    pair("[THINK]", "[/THINK]", Alone::Prompted),
    pair("◁think▷", "◁/think▷", Alone::Prompted),
    pair("<|channel|>analysis<|message|>", "<|end|>", Alone::Prose),
    pair("<|open|>think<|sep|>", "<|close|>think<|sep|>", Alone::Prompted),
    pair("<|channel>thought", "<channel|>", Alone::Prompted),
    pair("<|START_THINKING|>", "<|END_THINKING|>", Alone::Prompted),
];

const SPECIAL_TOKEN: &[u8] = b"<|";
const TRIANGLE: &[u8] = "◁".as_bytes();

/// For the three places after a marker's first byte, and each byte, the markers that have it
/// there. Bit `i` is the opener of pair `i`, and bit `CLOSERS + i` its closer.
static MARKERS_WITH: [[u32; 256]; 3] = {
    let mut table = [[0; 256]; 3];
    let mut cell = 0;
    while cell < PAIRS.len() * 3 {
        let (index, place) = (cell / 3, cell % 3);
        table[place][PAIRS[index].opener[place + 1] as usize] |= 1 << index;
        table[place][PAIRS[index].closer[place + 1] as usize] |= 1 << (CLOSERS + index);
        cell += 1;
    }
    table
};
const CLOSERS: usize = 16;

/// The markers that may start at `at`, whatever text may still come.
#[inline(always)]
fn candidates(text: &[u8], at: usize) -> u32 {
    let with = |place: usize| {
        text.get(at + 1 + place).map_or(u32::MAX, |&byte| MARKERS_WITH[place][usize::from(byte)])
    };
    with(0) & with(1) & with(2)
}

#[inline(always)]
fn pairs(candidates: u32) -> impl Iterator<Item = &'static Pair> {
    Bits(u64::from(candidates) & ((1 << PAIRS.len()) - 1)).map(|index| &PAIRS[index])
}

#[inline(always)]
pub(crate) fn may_start(text: &[u8], at: usize) -> bool {
    candidates(text, at) != 0
}

/// Byte `place` of each closer, then `others`.
pub(crate) const fn closer_bytes(place: usize, others: [u8; 2]) -> ByteSet {
    let mut bytes = [others[0]; PAIRS.len() + 2];
    bytes[PAIRS.len()] = others[1];
    let mut index = 0;
    while index < PAIRS.len() {
        bytes[index] = PAIRS[index].closer[place];
        index += 1;
    }
    ByteSet::of(&bytes)
}

/// Eats an opener if one counts here. `follows_closer` is true right after a closer; right after any
/// other tag is as good.
#[inline]
pub(crate) fn eat_opener(cursor: &mut Cursor, follows_closer: bool) -> Option<&'static Pair> {
    let start = cursor.at;
    let pair = pairs(candidates(cursor.text, start)).find(|pair| cursor.sees(pair.opener))?;
    let counts = follows_closer
        || cursor.text[..start].ends_with(b">")
        || pair.opener.starts_with(SPECIAL_TOKEN)
        || line::indent(cursor.text, start).is_some();
    counts.then(|| {
        cursor.at += pair.opener.len();
        pair
    })
}

/// True if a marker is spelled at `at`, whether or not it counts there.
pub(crate) fn starts_at(cursor: &mut Cursor, at: usize) -> bool {
    let (resume, candidates) =
        (core::mem::replace(&mut cursor.at, at), candidates(cursor.text, at));
    let found = pairs(candidates).any(|pair| cursor.sees(pair.opener))
        || pairs(candidates >> CLOSERS).any(|pair| cursor.sees(pair.closer));
    cursor.at = resume;
    found
}

/// A closer that has no opener.
pub(crate) struct LoneCloser {
    pub end: usize,
    pub at_line_edge: bool,
    pub prompted: bool,
}

pub(crate) fn lone_closer(cursor: &mut Cursor) -> Option<LoneCloser> {
    let start = cursor.at;
    let pair = pairs(candidates(cursor.text, start) >> CLOSERS)
        .find(|pair| pair.alone != Alone::Prose && cursor.eat(pair.closer))?;
    let end = cursor.at;
    let at_line_edge = line::indent(cursor.text, start).is_some()
        || cursor.eat_to_line_end()
        || cursor.sees(SPECIAL_TOKEN);
    Some(LoneCloser { end, at_line_edge, prompted: pair.alone == Alone::Prompted })
}

/// The end of the `<think>…</think>` at `start`: nearly all reasoning, so it has a short path.
#[inline(always)]
pub(crate) fn think_block_end<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<usize> {
    let think = &PAIRS[0];
    if !text[start..].starts_with(think.opener) {
        return None;
    }
    think.closer_end(simd, text, start + think.opener.len()).ok()
}

/// The first offset from `from` on at which a reasoning marker may start. No whole marker
/// starts between the two.
pub fn next_possible_marker(text: &[u8], from: usize) -> Option<usize> {
    dispatch!(Vectors::best().0, simd => search_markers(simd, &text[from..])).map(|at| from + at)
}

#[inline(always)]
fn search_markers<S: Simd>(simd: S, text: &[u8]) -> Option<usize> {
    // A rare byte of each marker: LaTeX and code are full of `[`, and many signs start like `◁`.
    const RARE: ByteSet = ByteSet::of(&[b'<', b'K', TRIANGLE[2]]);
    search(
        simd,
        text,
        0,
        #[inline(always)]
        |block| block.among(&RARE),
        #[inline(always)]
        |at| {
            let start = match text[..=at] {
                [.., b'<'] => at,
                [.., b'[', b'T', b'H', b'I', b'N', b'K'] => at - 5,
                [.., b'[', b'/', b'T', b'H', b'I', b'N', b'K'] => at - 6,
                _ if text[..=at].ends_with(TRIANGLE) => at - 2,
                _ => return None,
            };
            may_start(text, start).then_some(start)
        },
    )
}

impl Pair {
    /// The offset just past the first closer from `from` on, or else where to search on from once
    /// the text has grown.
    #[inline(always)]
    pub fn closer_end<S: Simd>(&self, simd: S, text: &[u8], from: usize) -> Result<usize, usize> {
        let closer = self.closer;
        search(
            simd,
            text,
            from,
            // Reasoning about numbers or code is full of `<`, so the first byte alone would not do.
            #[inline(always)]
            |block| block.equal(closer[0]) & block.maybe_before(block.equal(closer[1])),
            #[inline(always)]
            |at| text[at..].starts_with(closer).then_some(at + closer.len()),
        )
        .ok_or(from.max(text.len().saturating_sub(closer.len() - 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, prose};

    /// The two searches spell the markers' first and rare bytes themselves.
    #[test]
    fn both_searches_stop_at_every_marker() {
        for marker in PAIRS.iter().flat_map(|pair| [pair.opener, pair.closer]) {
            let mut text = [b' '; 100];
            text[1..][..marker.len()].copy_from_slice(marker);
            assert_eq!(next_possible_marker(&text, 0), Some(1));
            let options = Options::default();
            let found = dispatch!(options.vectors.0, simd => prose::next_landmark(simd, &text, 0, &options));
            assert_eq!(found, Some(1));
        }
    }
}
