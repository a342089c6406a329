//! Notes what a policy needs to know of a value while the lexer validates it.

use std::ops::RangeInclusive;

use jsift_lexer::{Members, Observer, Tokens};
use jsift_tree::{Type, string};

use crate::Reason;
use crate::shape::Shape;

/// What was seen in one value.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Facts {
    /// A bit for each of the shape's keys that it has.
    pub keys: u64,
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

impl Facts {
    #[inline]
    pub fn word_escapes(&self) -> Option<RangeInclusive<usize>> {
        (self.last_word_escape != 0).then_some(self.first_word_escape..=self.last_word_escape)
    }
}

pub(crate) struct Inspector<'p> {
    shape: &'p Shape,
    members: Members,
    pub facts: Facts,
}

impl<'p> Inspector<'p> {
    #[inline]
    pub fn new(shape: &'p Shape) -> Self {
        Self { shape, members: Members::default(), facts: Facts::default() }
    }
}

impl Observer for Inspector<'_> {
    #[inline(always)]
    fn begin(&mut self, _: &[u8], _: usize) {
        self.facts = Facts::default();
    }

    #[inline(always)]
    fn tokens(&mut self, text: &[u8], tokens: &Tokens) {
        let Self { shape, members, facts } = self;
        if tokens.word_escapes != 0 {
            if facts.last_word_escape == 0 {
                facts.first_word_escape =
                    tokens.base + tokens.word_escapes.trailing_zeros() as usize;
            }
            facts.last_word_escape = tokens.base + tokens.word_escapes.ilog2() as usize;
        }
        if !shape.keys.is_empty() {
            members.visit(tokens, |key, value| note_member(shape, facts, text, key, value));
        }
    }
}

#[inline(always)]
fn note_member(shape: &Shape, facts: &mut Facts, text: &[u8], key_at: usize, value_at: usize) {
    let written = &text[key_at + 1..];
    let Some(index) = shape.keys.iter().position(|key| string::spells(written, &key.name)) else {
        return;
    };
    let flaw = |reason, at| Some(Flaw { reason, key: index as u8, at });
    if facts.keys & 1 << index != 0 {
        if facts.flaw.is_none_or(|earlier| earlier.reason != Reason::DuplicateKey) {
            facts.flaw = flaw(Reason::DuplicateKey, key_at);
        }
    } else if shape.keys[index].kind.is_some_and(|kind| kind != Type::of(text[value_at])) {
        facts.flaw = facts.flaw.or(flaw(Reason::WrongType, value_at));
    }
    facts.keys |= 1 << index;
}
