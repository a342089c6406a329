//! Looking ahead in a text that may still grow.

use memchr::arch::all::is_prefix;

use super::line::{REACH, is_blank, is_break};
use crate::work;

/// Reads ahead, and remembers whether it met the end of the text. If it did and more text may
/// come, what it saw is not final.
pub(crate) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub met_end: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at, met_end: false }
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        work::count(1);
        let byte = self.text.get(self.at).copied();
        self.met_end |= byte.is_none();
        byte
    }

    #[inline(always)]
    pub fn sees(&mut self, expected: &[u8]) -> bool {
        work::count(1);
        let rest = &self.text[self.at..];
        if rest.len() < expected.len() {
            self.met_end |= rest.iter().zip(expected).all(|(a, b)| a == b);
            return false;
        }
        // Unlike `starts_with`, this is inlined whatever the length.
        is_prefix(rest, expected)
    }

    #[inline(always)]
    pub fn eat(&mut self, expected: &[u8]) -> bool {
        let seen = self.sees(expected);
        self.at += if seen { expected.len() } else { 0 };
        seen
    }

    /// Passes over wanted bytes, however many, and returns their number.
    pub fn eat_run(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        self.eat_at_most(usize::MAX, wanted)
    }

    /// Passes over at most [`REACH`] wanted bytes, and returns their number.
    pub fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        self.eat_at_most(REACH, wanted)
    }

    #[inline(always)]
    fn eat_at_most(&mut self, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text[self.at..];
        let within = &rest[..rest.len().min(limit)];
        let count = within.iter().position(|&byte| !wanted(byte)).unwrap_or(within.len());
        work::count(count);
        self.at += count;
        self.met_end |= self.at == self.text.len();
        count
    }

    /// Passes over blanks, and tells whether the line ends there.
    pub fn eat_to_line_end(&mut self) -> bool {
        self.eat_while(is_blank);
        self.peek().is_none_or(is_break)
    }
}
