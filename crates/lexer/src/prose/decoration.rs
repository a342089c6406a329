//! Skips *decoration*: what Markdown, HTML, line numbers or double escaping put between tokens.

use super::cursor::Cursor;
use super::line::{REACH, is_blank, is_break, is_space, is_word};
use crate::syntax::QUOTES;

const ODD_SPACES: [&str; 10] = [
    "\u{a0}", "\u{2002}", "\u{2003}", "\u{2009}", "\u{200b}", "\u{202f}", "\u{3000}", "\u{feff}",
    r"\t", r"\r",
];

/// Eats an opening quote mark of any kind.
pub(crate) fn eat_quote(cursor: &mut Cursor) -> bool {
    // Most bytes are ruled out without the table.
    cursor.peek().is_some_and(|byte| !is_word(byte) && !is_space(byte))
        && QUOTES.iter().any(|quote| cursor.eat(quote.opening.as_bytes()))
}

/// Eats white space and decoration, up to [`REACH`] bytes: odd spaces, entities, tags, a literal
/// `\n`, and a line's margin, such as `> ` or `12 | `.
pub(crate) fn eat_decoration(cursor: &mut Cursor) {
    let (start, mut in_margin) = (cursor.at, false);
    while cursor.at - start < REACH && !sees_quote(cursor) {
        if cursor.eat_while(is_break) > 0 || cursor.eat(br"\n") || eat_layout_tag(cursor) {
            in_margin = true;
        } else if !(cursor.eat_while(is_blank) > 0
            || ODD_SPACES.iter().any(|space| cursor.eat(space.as_bytes()))
            || eat_enclosed(cursor, b'&', b';')
            || (in_margin && eat_margin_sign(cursor)))
        {
            return;
        }
    }
}

fn sees_quote(cursor: &mut Cursor) -> bool {
    let start = cursor.at;
    let seen = eat_quote(cursor);
    cursor.at = start;
    seen
}

fn eat_layout_tag(cursor: &mut Cursor) -> bool {
    ["<br", "<p>", "<div", "<span", "</p>", "</div", "</span"]
        .iter()
        .any(|tag| cursor.sees(tag.as_bytes()))
        && eat_enclosed(cursor, b'<', b'>')
}

/// A tag or an entity, by its first and last byte.
fn eat_enclosed(cursor: &mut Cursor, first: u8, last: u8) -> bool {
    let start = cursor.at;
    let is_inside = |byte| is_word(byte) || b"#/ =\"-".contains(&byte);
    let eaten = cursor.eat(&[first]) && cursor.eat_while(is_inside) > 0 && cursor.eat(&[last]);
    if !eaten {
        cursor.at = start;
    }
    eaten
}

/// Any byte but a letter, a bracket or a backslash.
fn eat_margin_sign(cursor: &mut Cursor) -> bool {
    let is_sign = |byte: u8| !byte.is_ascii_alphabetic() && !b"[]{}\\".contains(&byte);
    let eaten = cursor.peek().is_some_and(is_sign);
    cursor.at += usize::from(eaten);
    eaten
}

/// `text` without the white space and decoration at its start.
pub fn skip_decoration(text: &[u8]) -> &[u8] {
    let mut cursor = Cursor::new(text, 0);
    eat_decoration(&mut cursor);
    &text[cursor.at..]
}
