//! Finds where reasoning ends.

use fearless_simd::{dispatch, prelude::*};

use super::cursor::Cursor;
use super::marker::{self, Marker, Topic};
use super::tag::{Style, TRIANGLE};
use crate::options::Input;
use crate::simd::block::ByteSet;
use crate::simd::search::search;
use crate::simd::vectors::Vectors;

/// Reasoning that has started.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Reasoning {
    /// It runs to a marker that ends this one.
    Tagged(Style, Topic),
    /// It runs to these words.
    Worded(&'static [u8]),
}

/// False unless `text` may start with reasoning that plain words mark.
#[inline(always)]
pub(crate) fn may_be_worded(text: &[u8]) -> bool {
    matches!(text, [b'a', ..] | [b'T'] | [b'T', b'h'] | [b'T', b'h', b'i', ..])
}

/// Eats the words with which a reply starts its reasoning: gpt-oss without its special tokens, and
/// Ollama's terminal.
pub(crate) fn eat_worded(cursor: &mut Cursor) -> Option<Reasoning> {
    if cursor.eat(b"analysis") {
        let is_glued = matches!(cursor.peek()?, b'A'..=b'Z' | b'0'..=b'9' | b'{' | 0x80..);
        return is_glued.then_some(Reasoning::Worded(b"assistantfinal"));
    }
    (cursor.eat(b"Thinking...") && cursor.eat_to_line_end())
        .then_some(Reasoning::Worded(b"...done thinking."))
}

/// The end of the `<think>…</think>` at `start`: nearly all reasoning, so it has a short path.
#[inline(always)]
pub(crate) fn think_block_end<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<usize> {
    const THINK: &[u8] = b"<think>";
    if !text[start..].starts_with(THINK) {
        return None;
    }
    let at = search(
        simd,
        text,
        start + THINK.len(),
        #[inline(always)]
        |block| block.is(b'<'),
        Some,
    )?;
    if text[at..].starts_with(b"</think>") {
        return Some(at + "</think>".len());
    }
    Reasoning::Tagged(Style::Angle, Topic::Think).end(simd, text, at, Input::Growing).ok()
}

impl Reasoning {
    /// The offset just past its end, from `from` on; or else where to search on from once the text
    /// has grown.
    #[inline(always)]
    pub fn end<S: Simd>(
        self,
        simd: S,
        text: &[u8],
        from: usize,
        input: Input,
    ) -> Result<usize, usize> {
        // Reasoning about numbers or code is full of `<`, so one byte alone would not do.
        let (first, second) = match self {
            Self::Worded(words) => (words[0], Some(words[1])),
            Self::Tagged(Style::Angle, _) => (b'<', Some(b'/')),
            Self::Tagged(Style::Triangle, _) => (TRIANGLE[0], Some(TRIANGLE[1])),
            Self::Tagged(Style::Special, _) => (b'<', None),
            Self::Tagged(Style::Square, _) => (b'[', None),
        };
        let found = search(
            simd,
            text,
            from,
            #[inline(always)]
            |block| match second {
                Some(second) => block.is(first) & block.successors(second).is(second),
                None => block.is(first),
            },
            #[inline(always)]
            |at| self.end_at(text, at, input),
        );
        // The last byte may yet prove to be the first of two.
        found.unwrap_or(Err(from.max(text.len() - 1)))
    }

    /// As [`Self::end`], for an end marker at `at`. `None` if there certainly is none.
    #[inline(never)]
    fn end_at(self, text: &[u8], at: usize, input: Input) -> Option<Result<usize, usize>> {
        let mut cursor = Cursor::new(text, at);
        let ends = match self {
            Self::Worded(words) => cursor.eat(words),
            Self::Tagged(Style::Special, _) => matches!(
                marker::eat(&mut cursor),
                Some(Marker::End(Style::Special, _) | Marker::Divider { ends_message: true })
            ),
            Self::Tagged(style, topic) => {
                (style != Style::Angle || cursor.sees(b"</"))
                    && marker::eat(&mut cursor) == Some(Marker::End(style, topic))
            }
        };
        if cursor.met_end && input == Input::Growing {
            return Some(Err(at));
        }
        ends.then_some(Ok(cursor.at))
    }
}

/// The first offset from `from` on at which a marker starts.
pub fn next_marker(text: &[u8], from: usize) -> Option<usize> {
    // Many characters share the first byte of `◁`, so search for its second.
    const STARTS: ByteSet = ByteSet::of(&[b'<', b'[', TRIANGLE[1]]);
    dispatch!(Vectors::best().0, simd => search(
        simd,
        text,
        from,
        #[inline(always)]
        |block| {
            // In code and maths, most of these stand before a space or a digit.
            let next = block.successors(b'/');
            block.is_among(&STARTS) & (next.vector().simd_ge(b'A') | next.is(b'/'))
        },
        #[inline(always)]
        |at| {
            let start = if text[at] == TRIANGLE[1] { at.checked_sub(1)? } else { at };
            let is_marker = marker::may_start(text, start) && Marker::at(text, start).is_some();
            (is_marker && start >= from).then_some(start)
        },
    ))
}
