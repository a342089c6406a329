//! Small questions about bytes that many rules ask.

use jsift_lexer::line::is_break;
pub(crate) use jsift_lexer::line::trim_start;

#[inline(always)]
pub(crate) fn trim_end(mut text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    while let [rest @ .., last] = text
        && unwanted(*last)
    {
        text = rest;
    }
    text
}

/// True if a line starts behind `before`.
#[inline]
pub(crate) fn starts_line(before: &[u8]) -> bool {
    before.last().is_none_or(|&byte| is_break(byte))
}

/// The same, or if it ends in a tag.
pub(crate) fn starts_line_or_follows_tag(before: &[u8]) -> bool {
    starts_line(before) || before.ends_with(b">")
}

/// `text` up to the end of its first line.
pub(crate) fn first_line(text: &[u8]) -> &[u8] {
    text.split(|&byte| is_break(byte)).next().unwrap_or_default()
}

/// `text` without the one line break that may end it.
#[inline]
pub(crate) fn without_last_break(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}

/// True if a Markdown code span opens at the end of `before`.
pub(crate) fn opens_code_span(before: &[u8]) -> bool {
    before.ends_with(b"`") && !before.ends_with(b"``")
}

/// True if `word` is one of `known`, in any letter case.
pub(crate) fn is_one_of(word: &[u8], known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}
