//! Backslashes that a model wrote without escaping them. `\frac`, `C:\temp` and `\bword\b` are
//! valid JSON, and decode to control characters.
//!
//! [`Backslashes::read`] states the rule, once. The check rejects an answer in which a backslash is
//! not plainly an escape, and the repair acts on the same readings.

mod escape;
mod habits;
mod latex;
mod paths;
mod rule;

use std::ops::{Range, RangeInclusive};

use jsift_lexer::{Vectors, string_end};
use memchr::memrchr_iter;

use crate::verdict::reason::Reason;
pub(crate) use escape::{Notation, Reading};
use escape::{escapes, may_start_word};
pub(crate) use rule::Backslashes;

/// A backslash that decoding would lose.
pub(crate) struct Lost {
    pub at: usize,
    pub reason: Reason,
}

/// False if the escape at `at` gives no cause to read its string, whatever text may still come.
#[inline(never)]
pub(crate) fn may_be_lost(text: &[u8], at: usize) -> bool {
    match text[at + 1..] {
        // Line breaks and tabs before a word fill code, and this passes over most of them.
        [b'n' | b't', ref rest @ ..] if !rest.is_empty() => {
            (may_start_word(&text[at + 1..]) || text[at - 1] == b':') && is_suspect_so_far(text, at)
        }
        _ => true,
    }
}

#[cold]
fn is_suspect_so_far(text: &[u8], at: usize) -> bool {
    // The name may go on in the next chunk.
    is_suspect(text, at) || paths::name_at(text, at + 1).len() == text.len() - at - 1
}

/// True if the escape at `at` and the names on either side of it may be something else.
fn is_suspect(text: &[u8], at: usize) -> bool {
    match text[at + 1..] {
        [b'b', ..] | [b'f' | b'r', b'a'..=b'z', ..] => true,
        [b'n' | b't', b'a'..=b'z', ..] => {
            (may_start_word(&text[at + 1..]) && latex::command_at(text, at).is_some())
                || paths::is_suspect(text, at)
        }
        _ => false,
    }
}

/// The first backslash that decoding would lose in a valid `value`. `letters` runs from the first
/// to the last letter of an escape for which [`may_be_lost`] held.
pub(crate) fn first_lost(
    text: &[u8],
    value: Range<usize>,
    letters: RangeInclusive<usize>,
) -> Option<Lost> {
    let from = letters.start() - 1;
    // Each string is read once, however many suspects it has.
    let mut cleared_to = 0;
    escapes(&text[from..*letters.end()]).map(|at| from + at).find_map(|at| {
        if at < cleared_to || !is_suspect(text, at) {
            return None;
        }
        if Backslashes::of(text).is_command(at) {
            return Some(Lost { at, reason: Reason::LatexEscape });
        }
        let string = string_around(text, value.start, at);
        cleared_to = string.end;
        let lost = first_lost_in(&text[string.clone()])?;
        Some(Lost { at: string.start + lost.at, ..lost })
    })
}

fn first_lost_in(string: &[u8]) -> Option<Lost> {
    let mut backslashes = Backslashes::of(string);
    escapes(string).find_map(|at| match backslashes.read(at) {
        Reading::Escape => None,
        Reading::Literal(Notation::Latex) | Reading::Doubtful(Notation::Latex) => {
            Some(Lost { at, reason: Reason::LatexEscape })
        }
        _ => Some(Lost { at, reason: Reason::LostBackslash }),
    })
}

/// The inside of the valid string that holds `at`, in a value that starts at `start`.
fn string_around(text: &[u8], start: usize, at: usize) -> Range<usize> {
    // Inside a string every quote follows a backslash, and the opening one does not.
    let mut quotes = memrchr_iter(b'"', &text[start..at]).map(|quote| start + quote);
    let quote = quotes.find(|&quote| text[quote - 1] != b'\\').unwrap_or(start);
    quote + 1..string_end(text, quote, Vectors::best()).map_or(at, |end| end - 1)
}
