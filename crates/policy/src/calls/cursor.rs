//! A position in a call's markup, and the ways in which reading on from it can fail.

use jsift_lexer::line::{is_space, is_word};

use crate::verdict::reason::Reason;

/// Why no call was read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Miss {
    /// The text is something else.
    Other,
    /// The text ends first.
    Unfinished(Awaited),
    /// It is a call, and cannot be read past this offset.
    Broken(Reason, usize),
}

/// What a call that is cut off waits for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Awaited {
    /// More of its start. It may yet prove to be prose.
    Header,
    /// The end of a span that the lexer is in, and will go on with.
    Lexer,
    /// The end of the JSON that starts at this offset.
    Json(usize),
    /// The text that ends its arguments.
    Text(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte.
    #[inline(always)]
    pub fn peek(&self) -> Result<u8, Miss> {
        self.rest().first().copied().ok_or(Miss::Unfinished(Awaited::Header))
    }

    #[inline(always)]
    pub fn skip_space(&mut self) {
        self.take_while(is_space);
    }

    /// `belongs` must say the same of all bytes outside ASCII.
    #[inline(always)]
    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| belongs(byte)).count();
        &self.text[start..self.at]
    }

    /// Like [`Self::take_while`], for a word that must be there and must have ended.
    #[inline(always)]
    pub fn word(&mut self, belongs: impl Fn(u8) -> bool) -> Result<&'a str, Miss> {
        let word = self.take_while(belongs);
        self.peek()?;
        if word.is_empty() { Err(Miss::Other) } else { Ok(word) }
    }

    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let (rest, text) = (self.rest(), text.as_bytes());
        // The last byte tells most tags apart, and spares a call of `memcmp`.
        let is_there = rest.get(text.len() - 1) == text.last() && rest.starts_with(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    #[inline(always)]
    pub fn expect(&mut self, text: &str) -> Result<(), Miss> {
        match self.eat(text) {
            true => Ok(()),
            false if self.rest().len() < text.len() && text.as_bytes().starts_with(self.rest()) => {
                Err(Miss::Unfinished(Awaited::Header))
            }
            false => Err(Miss::Other),
        }
    }

    /// What `miss` means inside arguments that `end` would end.
    pub fn in_arguments(&self, miss: Miss, end: &'static str) -> Miss {
        match miss {
            Miss::Other => Miss::Broken(Reason::Malformed, self.at),
            Miss::Unfinished(_) => Miss::Unfinished(Awaited::Text(end)),
            broken => broken,
        }
    }
}

/// True for a byte of a tool's name.
#[inline(always)]
pub(super) fn in_name(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'.' | b'-' | b':' | b'/' | 0x80..)
}
