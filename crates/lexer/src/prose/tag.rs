//! The forms in which models write tags. What a tag means is in `marker`.

use super::cursor::Cursor;
use super::line::{is_blank, is_break, is_word};

pub(crate) const TRIANGLE: &[u8] = "◁".as_bytes();
const WIDE_BAR: &[u8] = "｜".as_bytes();

/// A tag in the prose of a reply.
#[derive(Debug, Clone, Copy)]
pub struct Tag<'a> {
    /// How it is delimited.
    pub style: Style,
    /// Whether a slash comes before its name.
    pub has_slash: bool,
    /// Its name, with any namespace and bars.
    pub name: &'a [u8],
    /// Whether more follows the name, as in `<function=f>` or `<invoke name="f">`.
    pub has_attributes: bool,
    /// Its length in bytes.
    pub len: usize,
}

/// The delimiters of a [`Tag`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `<think>`
    Angle,
    /// `[THINK]`
    Square,
    /// `◁think▷`
    Triangle,
    /// A special token, with a bar on either side: `<|end|>`, `<｜User｜>`, `<channel|>`.
    Special,
}

impl<'a> Tag<'a> {
    /// The tag that starts `text`.
    pub fn starting(text: &'a [u8]) -> Option<Self> {
        Self::eat(&mut Cursor::new(text, 0))
    }

    /// Eats the tag under the cursor. If there is none, the cursor may have moved.
    pub(crate) fn eat(cursor: &mut Cursor<'a>) -> Option<Self> {
        let (text, start) = (cursor.text, cursor.at);
        let (mut style, closing): (_, &[u8]) = match cursor.peek()? {
            b'<' if cursor.eat(b"<") => (Style::Angle, b">"),
            b'[' if cursor.eat(b"[") => (Style::Square, b"]"),
            _ if cursor.eat(TRIANGLE) => (Style::Triangle, "▷".as_bytes()),
            _ => return None,
        };
        let has_slash = cursor.eat(b"/");
        let name_len = cursor.eat_while(|byte| match style {
            Style::Square => is_word(byte) || byte == b' ',
            Style::Triangle => is_word(byte),
            _ => is_word(byte) || matches!(byte, b':' | b'-' | b'.' | b'|' | 0x80..),
        });
        let name = &text[cursor.at - name_len..cursor.at];
        let mut has_attributes = false;
        if style == Style::Angle {
            if [b"|", WIDE_BAR].iter().any(|bar| name.starts_with(bar) || name.ends_with(bar)) {
                style = Style::Special;
            }
            has_attributes = eat_attributes(cursor);
        }
        let is_named = match style {
            Style::Special => name.iter().any(|&byte| byte != b'|'),
            _ => name.first().is_some_and(u8::is_ascii_alphabetic),
        };
        (is_named && cursor.eat(closing)).then(|| Self {
            style,
            has_slash,
            name,
            has_attributes,
            len: cursor.at - start,
        })
    }

    /// The words of its name: `im` and `end`, or `tool` and `Call`.
    pub fn words(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let in_one_word = |left: &u8, right: &u8| {
            left.is_ascii_alphabetic()
                && right.is_ascii_alphabetic()
                && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
        };
        self.name.chunk_by(in_one_word).filter(|word| word[0].is_ascii_alphabetic())
    }

    /// True if its name has one of these words, in any letter case.
    pub fn mentions(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes())))
    }
}

/// Eats `=f` or ` name="f"` up to the end of the tag, or else only blanks.
fn eat_attributes(cursor: &mut Cursor) -> bool {
    cursor.eat_while(is_blank);
    let start = cursor.at;
    cursor.eat_while(|byte| is_word(byte) || byte == b'-');
    if !cursor.sees(b"=") {
        cursor.at = start;
        return false;
    }
    cursor.eat_while(|byte| !is_break(byte) && !matches!(byte, b'<' | b'>'));
    true
}
