//! The markers that models put around their reasoning.

use fearless_simd::Simd;
use memchr::memchr_iter;

use crate::block::Block;
use crate::cursor::Cursor;
use crate::line;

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

static PAIRS: [Pair; 12] = [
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

/// The bytes that stand second in some marker.
static SECOND_BYTES: [bool; 256] = {
    let mut seconds = [false; 256];
    let mut index = 0;
    while index < PAIRS.len() {
        seconds[PAIRS[index].opener[1] as usize] = true;
        seconds[PAIRS[index].closer[1] as usize] = true;
        index += 1;
    }
    seconds
};

/// False if no marker can start at `at`, whatever text may still come.
#[inline(always)]
pub(crate) fn may_start(text: &[u8], at: usize) -> bool {
    text.get(at + 1).is_none_or(|&second| SECOND_BYTES[usize::from(second)])
}

/// The bytes of a block at which a marker may start, but for those that start with `[`.
#[inline(always)]
pub(crate) fn possible_starts<S: Simd>(block: Block<S>) -> u64 {
    block.equal(b'<') | (block.equal(TRIANGLE[0]) & block.maybe_before(block.equal(TRIANGLE[1])))
}

/// Eats an opener if one counts here. `follows_closer` is true right after a closer.
pub(crate) fn eat_opener(cursor: &mut Cursor, follows_closer: bool) -> Option<&'static Pair> {
    let start = cursor.at;
    let pair = PAIRS.iter().find(|pair| cursor.sees(pair.opener))?;
    let counts = follows_closer
        || pair.opener.starts_with(SPECIAL_TOKEN)
        || line::indent(cursor.text, start).is_some();
    counts.then(|| {
        cursor.at += pair.opener.len();
        pair
    })
}

/// A closer that has no opener.
pub(crate) struct LoneCloser {
    pub end: usize,
    pub at_line_edge: bool,
    pub prompted: bool,
}

pub(crate) fn lone_closer(cursor: &mut Cursor) -> Option<LoneCloser> {
    let start = cursor.at;
    let pair = PAIRS.iter().find(|pair| pair.alone != Alone::Prose && cursor.eat(pair.closer))?;
    let end = cursor.at;
    let at_line_edge = line::indent(cursor.text, start).is_some()
        || cursor.eat_to_line_end()
        || cursor.sees(SPECIAL_TOKEN);
    Some(LoneCloser { end, at_line_edge, prompted: pair.alone == Alone::Prompted })
}

impl Pair {
    /// The offset just past the first closer from `from` on, or else where to search on from once
    /// the text has grown.
    #[inline]
    pub fn closer_end(&self, text: &[u8], from: usize) -> Result<usize, usize> {
        memchr_iter(self.closer[0], &text[from..])
            .map(|offset| from + offset)
            .find(|&at| Cursor::new(text, at).sees(self.closer))
            .map(|at| at + self.closer.len())
            .ok_or_else(|| from.max(text.len().saturating_sub(self.closer.len() - 1)))
    }
}
