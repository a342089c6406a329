//! Reads a JSON record whose layout is known: it compares the bytes between the values, and scans
//! only the values.

use core::ops::Range;

use fearless_simd::{Simd, dispatch};

use crate::options::Options;
use crate::simd::block::{Block, WIDTH, before_first};
use crate::simd::strings::close_string;
use crate::simd::unescape::decode_run;
use crate::simd::vectors::Vectors;
use crate::value::nesting::MAX_DEPTH;
use crate::value::observer::Observer;
use crate::value::scalars::Dialect;
use crate::value::validator::value_end;

/// What may stand between two pieces of a [`Template`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    /// Any value on one line, also with Python's `NaN`.
    Any,
    /// An integer, or a string that is not empty.
    Label,
    /// The string that is decoded.
    Text,
    /// Nothing: the record ends.
    End,
}

/// Bytes that every record has, and what follows them.
#[derive(Debug, Clone)]
pub struct Piece {
    /// Where the bytes are in [`Template::bytes`].
    pub bytes: Range<usize>,
    /// What follows them.
    pub hole: Hole,
    /// Where that was in the latest record that matched.
    pub found: Range<usize>,
}

/// A record with some of its values left out.
#[derive(Debug)]
pub struct Template<'a> {
    /// The text of the pieces, with 64 bytes or more behind the last.
    pub bytes: &'a [u8],
    /// The last has [`Hole::End`].
    pub pieces: &'a mut [Piece],
}

/// A record that matched.
#[derive(Debug, Clone)]
pub struct Match {
    /// The offset just past it.
    pub end: usize,
    /// How many bytes of its text were decoded.
    pub decoded: usize,
    /// The rest of its text, from the first `\u` on: valid, and still escaped.
    pub escaped: Range<usize>,
}

struct Lenient;

impl Observer for Lenient {
    const DIALECT: Dialect = Dialect::Python;
}

impl Template<'_> {
    /// Matches the record at `at`, and decodes its text into `out`.
    ///
    /// # Panics
    /// Unless `out` is at least 64 bytes longer than the record's text.
    #[inline]
    pub fn read(
        &mut self,
        text: &[u8],
        at: usize,
        out: &mut [u8],
        vectors: Vectors,
    ) -> Option<Match> {
        dispatch!(vectors.0, simd => self.read_on(simd, text, at, out))
    }

    #[inline(always)]
    fn read_on<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        mut at: usize,
        out: &mut [u8],
    ) -> Option<Match> {
        let (mut decoded, mut escaped) = (0, 0..0);
        for piece in self.pieces.iter_mut() {
            let start = skip_equal(simd, text, at, self.bytes, piece.bytes.clone())?;
            at = match (piece.hole, text.get(start)) {
                (Hole::End, _) => return Some(Match { end: start, decoded, escaped }),
                (Hole::Text, Some(b'"')) => {
                    let (read, written) = decode_run(simd, &text[start + 1..], out);
                    let stop = start + 1 + read;
                    let end = match text.get(stop)? {
                        b'"' => stop + 1,
                        _ => close_string(simd, text, stop).ok()?,
                    };
                    (decoded, escaped) = (written, stop..end - 1);
                    end
                }
                (Hole::Label, Some(b'"')) if text.get(start + 1) == Some(&b'"') => return None,
                (Hole::Any | Hole::Label, Some(b'"')) => string_end(simd, text, start + 1)?,
                (Hole::Label, Some(b'1'..=b'9')) => integer_end(simd, text, start)?,
                (Hole::Any, Some(b'1'..=b'9')) => match integer_end(simd, text, start) {
                    Some(end) => end,
                    None => other_value_end(simd, text, start)?,
                },
                (Hole::Label, Some(b'0')) => start + 1,
                (Hole::Any, _) => other_value_end(simd, text, start)?,
                _ => return None,
            };
            piece.found = start..at;
        }
        None
    }
}

/// Where the text goes on if it has the `expected` range of `bytes` at `at`.
#[inline(always)]
fn skip_equal<S: Simd>(
    simd: S,
    text: &[u8],
    mut at: usize,
    bytes: &[u8],
    mut expected: Range<usize>,
) -> Option<usize> {
    while !expected.is_empty() {
        let (found, wanted) =
            (Block::load(simd, text, at)?, Block::full(simd, bytes, expected.start)?);
        let len = expected.len().min(WIDTH);
        if ((found.same_as(wanted) & found.live()).trailing_ones() as usize) < len {
            return None;
        }
        (at, expected.start) = (at + len, expected.start + len);
    }
    Some(at)
}

/// The end of the string whose inside starts at `at`. Most are short and have no escape.
#[inline(always)]
fn string_end<S: Simd>(simd: S, text: &[u8], at: usize) -> Option<usize> {
    let block = Block::load(simd, text, at)?;
    let stop = at + (block.quotes_and_controls() | block.equal(b'\\')).trailing_zeros() as usize;
    if text.get(stop) == Some(&b'"') { Some(stop + 1) } else { close_string(simd, text, at).ok() }
}

/// The end of the digits at `at`, unless a fraction or an exponent follows.
#[inline(always)]
fn integer_end<S: Simd>(simd: S, text: &[u8], at: usize) -> Option<usize> {
    let end =
        at + before_first(!Block::load(simd, text, at)?.within(b'0', b'9')).count_ones() as usize;
    matches!(text.get(end), Some(b',' | b'}' | b']' | b' ')).then_some(end)
}

#[inline(always)]
fn other_value_end<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<usize> {
    if text[start..].starts_with(b"null") {
        return Some(start + "null".len());
    }
    // Well within what a record's index takes, however deep the hole lies.
    let options =
        Options { max_depth: MAX_DEPTH / 2, vectors: Vectors(simd.level()), ..Options::default() };
    let end = value_end(text, start, &options, &mut Lenient).ok()?;
    memchr::memchr(b'\n', &text[start..end]).is_none().then_some(end)
}
