//! Reads a value by the 256 bytes around it: it may be a citation, a subscript or a fragment.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Observer, Token, Vectors, string_end, value_end};

use super::fragment::{ProseBrackets, is_fragment};
use super::line_edges::{ends_with_fence, ends_with_tag, follows_words, precedes_words};
use crate::decide::notes::any_depth;
use crate::text::{trim_end, trim_start};

/// What the prose around a value makes of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Clear,
    /// A citation, a checkbox or a subscript.
    Prose,
    /// A piece of something larger.
    Fragment,
    /// A rival to other values, and never the answer itself.
    Doubtful,
}

/// Reads the value at `range`, which as valid JSON is `value`. `free` is true if the policy asks for no shape at all.
#[inline(always)]
pub(crate) fn read_nearby(
    text: &[u8],
    range: Range<usize>,
    value: &[u8],
    free: bool,
    open: &mut ProseBrackets,
) -> Context {
    // Most answers have their lines to themselves, and neighbours that no rule cares about.
    let is_set_off_before = match &text[..range.start] {
        [] | [b' ' | b'\n'] => true,
        [.., previous, b'\n', b'\n'] | [.., previous, b'\n'] => {
            *previous > b' ' && !matches!(previous, b',' | b':')
        }
        _ => false,
    };
    let is_set_off_after = match &text[range.end..] {
        [] | [b'\n', b'`', ..] => true,
        [first, ..] => match trim_start(line::after(text, range.end), is_space) {
            [] => true,
            [next, ..] => is_break(*first) && !matches!(next, b',' | b']' | b'}' | b'"'),
        },
    };
    if is_set_off_before && is_set_off_after {
        Context::Clear
    } else {
        read_closely(text, range, value, free, open)
    }
}

fn read_closely(
    text: &[u8],
    range: Range<usize>,
    value: &[u8],
    free: bool,
    open: &mut ProseBrackets,
) -> Context {
    let (before, after) = (line::before(text, range.start), line::after(text, range.end));
    let inside = value[1..value.len() - 1].trim_ascii();
    let is_array = value[0] == b'[';

    if is_array
        && (is_subscript(before, inside)
            || is_two_quoted_brackets(before, value, after)
            || after.starts_with(b"(http"))
    {
        return Context::Prose;
    }
    let mut doubtful = false;
    if is_array || inside.is_empty() {
        let after_words = follows_words(before);
        let after_colon = after_words && ends_in_colon(before);
        let is_announced = after_colon || ends_in_verb(before);
        let is_citation = is_array && !inside.is_empty() && inside.iter().all(u8::is_ascii_digit);
        let is_checkbox = value == b"[ ]";
        let is_list_item =
            is_checkbox && matches!(trim_end(before, is_blank), [.., b'-' | b'*' | b'+']);
        let in_sentence = || after_words || precedes_words(after);
        if is_list_item || ((is_citation || is_checkbox) && !is_announced && in_sentence()) {
            return Context::Prose;
        }
        doubtful = if after_colon || is_citation {
            is_citation && is_announced
        } else {
            free && after_words && !(value.contains(&b'{') && holds_object(value))
        };
    }
    if is_fragment(text, &range, open) {
        Context::Fragment
    } else if doubtful {
        Context::Doubtful
    } else {
        Context::Clear
    }
}

fn ends_in_colon(lead: &[u8]) -> bool {
    let bare = trim_end(lead, |byte| is_blank(byte) || matches!(byte, b'*' | b'`'));
    bare.ends_with(b":") || bare.ends_with("：".as_bytes())
}

/// `The answer is [1]` may be a correction, where `see [1]` is none.
fn ends_in_verb(before: &[u8]) -> bool {
    let bare = trim_end(before, |byte| is_blank(byte) || matches!(byte, b'*' | b'`'));
    [" is", " are", " be"].iter().any(|verb| bare.ends_with(verb.as_bytes()))
}

/// `rows[0]`, `d["k"]`, `int[]`.
fn is_subscript(before: &[u8], inside: &[u8]) -> bool {
    let follows_operand = match before.last() {
        Some(b')') => true,
        Some(b']') => !ends_with_tag(before),
        Some(&byte) => is_word(byte) && !ends_with_fence(before),
        None => false,
    };
    follows_operand
        && match inside.first() {
            Some(b'"') => string_end(inside, 0, Vectors::best()) == Ok(inside.len()),
            _ => !inside.iter().any(|byte| matches!(byte, b',' | b'[' | b'{')),
        }
}

/// The words `"[" and "]"` happen to spell an array.
fn is_two_quoted_brackets(before: &[u8], value: &[u8], after: &[u8]) -> bool {
    before.ends_with(b"\"")
        && after.starts_with(b"\"")
        && matches!(
            value,
            [b'[', b'"', b' ' | b',', .., b' ', b'"', b']'] | [b'[', b'"', b' ', b'"', b']']
        )
}

fn holds_object(value: &[u8]) -> bool {
    struct SeesObject(bool);
    impl Observer for SeesObject {
        fn token(&mut self, text: &[u8], _: Token, at: usize) {
            self.0 |= text[at] == b'{';
        }
    }
    let mut sees = SeesObject(false);
    value_end(value, 0, &any_depth(), &mut sees).is_ok() && sees.0
}
