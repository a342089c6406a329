//! What a backslash can mean, and what the bytes next to it say.

use memchr::memchr_iter;

/// What the model meant by a backslash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// It starts a JSON escape.
    Escape,
    /// It is part of the text.
    Literal(Notation),
    /// It is another language's escape for the next character, as in Markdown's `\_`.
    Needless,
    /// It and the raw line break after it only wrap a long string, as in Python.
    Wrap,
    /// It can be read in two ways.
    Doubtful(Notation),
}

/// What a backslash that is no escape belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Latex,
    /// A path, a regular expression or code.
    Other,
}

/// The offsets of the backslashes in `text` that no backslash escapes. `text` starts outside an
/// escape.
pub(super) fn escapes(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut escaped = None;
    memchr_iter(b'\\', text).filter(move |&at| {
        let starts = escaped != Some(at);
        escaped = starts.then_some(at + 1);
        starts
    })
}

/// True if a backslash before `rest` is an escape in JSON.
pub(super) fn is_valid(rest: &[u8]) -> bool {
    match rest {
        [b'u', digits @ ..] => {
            digits.get(..4).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit))
        }
        _ => matches!(rest, [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..]),
    }
}

/// The letters that start `text`.
pub(super) fn letters(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

/// True if a command or a file's name can start with the `n` or `t` and the letter that start
/// `word`. `\notes` may be a folder, and `\nreturn` is a line break.
#[inline(always)]
pub(super) fn may_start_word(word: &[u8]) -> bool {
    const fn set(letters: &[u8]) -> u32 {
        match letters {
            [first, rest @ ..] => 1 << (*first - b'a') | set(rest),
            [] => 0,
        }
    }
    let &[first, second @ b'a'..=b'z', ..] = word else { return false };
    let seconds =
        if first == b'n' { const { set(b"aeioucglmps") } } else { const { set(b"aeioubfhmrtwy") } };
    seconds >> (second - b'a') & 1 == 1
}

/// True if `before` ends in a line break or a tab, raw or escaped.
pub(super) fn ends_in_layout(before: &[u8]) -> bool {
    matches!(before, [.., b'\n' | b'\t'] | [.., b'\\', b'n' | b't'])
}

/// True for a `\n` or `\t` that stands where lines end, and where no name or formula would have it.
pub(super) fn is_layout(string: &[u8], at: usize) -> bool {
    let (before, rest) = (&string[..at], &string[at + 1..]);
    matches!(rest, [b'n' | b't', ..])
        && (ends_in_layout(before)
            || matches!(before, [.., b'a'..=b'z', b'.' | b':' | b'!' | b'?'] | [.., b'\\', b'r'])
            || matches!(rest[1..], [b' ' | b'A'..=b'Z', ..] | [b'\\', b'n' | b't', ..]))
}

/// True if the `\b` at `at` stands beside its like. Nowhere else does anyone mean a backspace.
pub(super) fn is_among_controls(string: &[u8], at: usize) -> bool {
    string[..at].ends_with(br"\b")
        || matches!(&string[at + 2..], [b'\\', next @ ..] if matches!(letters(next), b"b" | b"f"))
}
