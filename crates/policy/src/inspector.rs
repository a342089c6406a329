//! Notes what a policy needs to know of a value while the lexer validates it.

use std::ops::RangeInclusive;

use jsift_lexer::{Members, Tokens};
use jsift_tree::{Type, string};

use crate::Reason;
use crate::shape::Shape;

/// What has been seen in the latest value.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inspector {
    members: Members,
    /// A bit for each of the shape's keys that it has.
    pub keys: u64,
    pub notes: Notes,
}

/// What counts against a value if it is chosen.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Notes {
    pub flaw: Option<Flaw>,
    /// The letters of the first and last escape that may be LaTeX; zero if there is none.
    first_word_escape: usize,
    last_word_escape: usize,
}

/// A key of the shape that stands twice, or has the wrong type.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flaw {
    pub reason: Reason,
    pub key: u8,
    pub at: usize,
}

impl Notes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.flaw.is_none() && self.last_word_escape == 0
    }

    #[inline]
    pub fn word_escapes(&self) -> Option<RangeInclusive<usize>> {
        (self.last_word_escape != 0).then_some(self.first_word_escape..=self.last_word_escape)
    }
}

impl Inspector {
    #[inline(always)]
    pub fn begin(&mut self) {
        (self.keys, self.notes) = Default::default();
    }

    #[inline(always)]
    pub fn tokens(&mut self, shape: &Shape, text: &[u8], tokens: &Tokens) {
        if tokens.word_escapes != 0 {
            let notes = &mut self.notes;
            if notes.last_word_escape == 0 {
                notes.first_word_escape = tokens.base + tokens.word_escapes.trailing_zeros() as usize;
            }
            notes.last_word_escape = tokens.base + tokens.word_escapes.ilog2() as usize;
        }
        if !shape.keys.is_empty() {
            for (key, value) in self.members.among(tokens) {
                self.note_member(shape, text, key, value);
            }
        }
    }

    #[inline(always)]
    fn note_member(&mut self, shape: &Shape, text: &[u8], key_at: usize, value_at: usize) {
        let written = &text[key_at + 1..];
        let Some(index) = shape.keys.iter().position(|key| string::spells(written, &key.name)) else {
            return;
        };
        let (flaw, earlier) = (|reason, at| Some(Flaw { reason, key: index as u8, at }), self.notes.flaw);
        if self.keys & 1 << index != 0 {
            if earlier.is_none_or(|earlier| earlier.reason != Reason::DuplicateKey) {
                self.notes.flaw = flaw(Reason::DuplicateKey, key_at);
            }
        } else if shape.keys[index].kind.is_some_and(|kind| kind != Type::of(text[value_at])) {
            self.notes.flaw = earlier.or(flaw(Reason::WrongType, value_at));
        }
        self.keys |= 1 << index;
    }
}
