//! What looks like a key in text that is not valid JSON: any key, or one of the policy's.

use jsift_lexer::line::{is_blank, is_break, is_space, is_word};
use jsift_lexer::syntax::strip_closing_quote;
use jsift_lexer::{Vectors, string_end};
use memchr::memchr2_iter;

use crate::config::shape::Shape;
use crate::decide::context::line_edges::follows_words;
use crate::text::{trim_end, trim_start};

const WIDE_COLON: &[u8] = "：".as_bytes();

/// A key that decides the shape, in any letter case, before a colon.
pub(crate) struct Mention {
    /// Its index among the shape's keys.
    pub key: usize,
    /// Where its name starts.
    pub start: usize,
    /// The last byte of its colon.
    pub colon: usize,
    pub is_quoted: bool,
}

/// The mentions in `text`, in order.
pub(crate) fn mentions<'a>(shape: &'a Shape, text: &'a [u8]) -> impl Iterator<Item = Mention> + 'a {
    let is_emphasis = |byte| matches!(byte, b'*' | b'`');
    let text = if shape.keys.is_empty() { &[] } else { text };
    memchr2_iter(b':', WIDE_COLON[2], text).filter_map(move |colon| {
        let through = &text[..=colon];
        let before = through.strip_suffix(b":").or_else(|| through.strip_suffix(WIDE_COLON))?;
        let written = trim_end(trim_end(before, is_space), is_emphasis);
        let unquoted = strip_closing_quote(written);
        let named =
            trim_end(unquoted.unwrap_or(written), |byte| byte == b'\\' || is_emphasis(byte));
        shape.deciding_keys().find_map(|(key, name)| {
            let start = named.len().checked_sub(name.len())?;
            let is_whole_word = !named[..start].last().is_some_and(|&byte| is_word(byte));
            (is_whole_word && named[start..].eq_ignore_ascii_case(name.as_bytes()))
                .then_some(Mention { key, start, colon, is_quoted: unquoted.is_some() })
        })
    })
}

/// True if a broken container mentions a required key; or if no key is required, and it has the
/// wanted type.
pub(crate) fn resembles_answer(shape: &Shape, broken: &[u8]) -> bool {
    if shape.deciding_keys().next().is_none() {
        return shape.container.admits(broken[0]);
    }
    mentions(shape, broken).next().is_some()
}

/// `"key":`
pub(crate) fn starts_with_key(text: &[u8]) -> bool {
    text.starts_with(b"\"")
        && string_end(text, 0, Vectors::best())
            .is_ok_and(|end| trim_start(&text[end..], is_space).starts_with(b":"))
}

/// `'key':` or `key:`, before a brace that closes nothing.
pub(crate) fn starts_with_loose_key(text: &[u8]) -> bool {
    let rest = trim_start(text, |byte| is_word(byte) || byte == b'\'');
    let count = |brace: u8| rest.iter().filter(|&&byte| byte == brace).count();
    rest.len() < text.len()
        && rest.starts_with(b":")
        && (text.starts_with(b"'") || count(b'}') > count(b'{'))
}

/// `"key"` or `'key'`, after a comma or first on its line.
pub(crate) fn ends_with_key(text: &[u8]) -> bool {
    let [name @ .., quote @ (b'"' | b'\'')] = trim_end(text, is_blank) else { return false };
    let Some(lead) =
        trim_end(name, |byte| byte != *quote && !is_break(byte)).strip_suffix(&[*quote])
    else {
        return false;
    };
    // Text that is copied from a page is often indented with no-break spaces.
    let lead = trim_end(lead, |byte| is_blank(byte) || "\u{a0}".as_bytes().contains(&byte));
    lead.ends_with(b",") || !follows_words(lead)
}
