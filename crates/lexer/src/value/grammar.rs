//! Which token may follow which.
//!
//! Between two brackets the tokens come in a fixed round: key, colon, value and comma in an
//! object, value and comma in an array. So what is due is a wheel that turns once for each token,
//! and only a bracket takes a branch: it sets another wheel.

use core::hint::select_unpredictable as select;
use core::ops::Range;

use super::nesting::{Nesting, Spill};
use super::observer::{Observer, Token};
use crate::simd::block::{WIDTH, unlikely};

const STRING: u8 = 1;
const SCALAR: u8 = 1 << 1;
const COLON: u8 = 1 << 2;
const COMMA: u8 = 1 << 3;
const OPEN_BRACKET: u8 = 1 << 4;
const OBJECT_END: u8 = 1 << 5;
const ARRAY_END: u8 = 1 << 6;
/// Due at a top-level member's key and value. No token has this class, so the walk leaves its
/// fast path there and tells the observer.
const WATCHED: u8 = 1 << 7;
const WATCHED_KEY: u8 = WATCHED;
const WATCHED_VALUE: u8 = WATCHED | OPEN_BRACKET;

const VALUE: u8 = STRING | SCALAR | OPEN_BRACKET;
const BRACKET: u8 = OPEN_BRACKET | OBJECT_END | ARRAY_END;

/// For each first byte of a token, its class if that is among `wanted`.
const fn classes(wanted: u8) -> [u8; 256] {
    let mut classes = [0; 256];
    // `Block::folded` turns two control characters into `,` and `:`. Without a class, they fail here.
    let mut byte = b' ' as usize;
    while byte < classes.len() {
        classes[byte] = wanted
            & match byte as u8 {
                b'"' => STRING,
                b':' => COLON,
                b',' => COMMA,
                b'{' | b'[' => OPEN_BRACKET,
                b'}' => OBJECT_END,
                b']' => ARRAY_END,
                _ => SCALAR,
            };
        byte += 1;
    }
    classes
}

const CLASSES: [[u8; 256]; 2] = [classes(!BRACKET), classes(BRACKET)];

/// The classes that the next four tokens may have, the next one's in the lowest byte.
#[derive(Debug, Clone, Copy)]
struct Wheel(u32);

impl Wheel {
    const ARRAY: Self = Self::of([VALUE, COMMA | ARRAY_END, VALUE, COMMA | ARRAY_END]);
    const OBJECT: Self = Self::of([STRING, COLON, VALUE, COMMA | OBJECT_END]);
    const WATCHED_OBJECT: Self = Self::of([WATCHED_KEY, COLON, WATCHED_VALUE, COMMA | OBJECT_END]);

    const fn of(due: [u8; 4]) -> Self {
        Self(u32::from_le_bytes(due))
    }

    /// The wheel behind an opening bracket.
    #[inline(always)]
    fn entering(is_object: bool, is_watched: bool) -> Self {
        select(is_object, select(is_watched, Self::WATCHED_OBJECT, Self::OBJECT), Self::ARRAY)
    }

    #[inline(always)]
    fn due(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    fn turned(self, tokens: u32) -> Self {
        Self(self.0.rotate_right(8 * tokens))
    }
}

/// What ends the walk over a value's tokens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Closed,
    Misplaced,
    TooDeep,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Grammar {
    wheel: Wheel,
    /// Where the latest watched key starts.
    key: usize,
    pub nesting: Nesting,
}

impl Grammar {
    /// Starts behind a value's opening bracket. `watches` is whether top-level members are reported.
    #[inline(always)]
    pub fn new(bracket: u8, max_depth: usize, watches: bool) -> Self {
        let is_object = bracket == b'{';
        Self {
            wheel: Wheel::entering(is_object, watches),
            key: 0,
            nesting: Nesting::new(is_object, max_depth),
        }
    }

    /// Follows the tokens of `block`. If one stops the walk, says why and where it is.
    #[inline(always)]
    pub fn walk<O: Observer>(
        &mut self,
        mut starts: u64,
        text: &[u8],
        block: Range<usize>,
        spill: &mut Spill,
        observer: &mut O,
    ) -> Option<(Stop, usize)> {
        let [words, brackets] = &CLASSES;
        let (base, bytes) = (block.start, &text[block]);
        while starts != 0 {
            let index = starts.trailing_zeros() as usize % WIDTH;
            let (byte, at) = (bytes[index], base + index);
            starts &= starts - 1;
            let (class, mut due) = (words[usize::from(byte)], self.wheel.due());
            if class & due != 0 {
                self.pass(class, text, at, observer);
                continue;
            }
            if O::MEMBERS && due & WATCHED != 0 {
                if due == WATCHED_KEY {
                    (self.key, due) = (at, STRING);
                } else {
                    observer.member(text, self.key, at);
                    due = VALUE;
                }
                if class & due != 0 {
                    self.pass(class, text, at, observer);
                    continue;
                }
            }
            let bracket = brackets[usize::from(byte)] & due;
            if bracket == OPEN_BRACKET {
                if !self.nesting.push(byte == b'{', spill) {
                    return Some((Stop::TooDeep, at));
                }
                observer.token(text, Token::Opener, at);
                self.wheel = Wheel::entering(byte == b'{', false);
            } else if bracket != 0 || closes_empty(&text[..at], byte) {
                observer.token(text, Token::Closer, at);
                if !self.nesting.pop(spill) {
                    return Some((Stop::Closed, at));
                }
                let is_watched = O::MEMBERS && self.nesting.is_at_top();
                self.wheel = Wheel::entering(self.nesting.is_in_object(), is_watched).turned(3);
            } else {
                unlikely();
                return Some((Stop::Misplaced, at));
            }
        }
        None
    }

    #[inline(always)]
    fn pass(&mut self, class: u8, text: &[u8], at: usize, observer: &mut impl Observer) {
        match class {
            COLON => {}
            COMMA => observer.token(text, Token::Comma, at),
            _ => observer.token(text, Token::Word, at),
        }
        self.wheel = self.wheel.turned(1);
    }
}

/// An empty container is the one place where a closing bracket needs no value before it.
#[inline(always)]
fn closes_empty(before: &[u8], byte: u8) -> bool {
    matches!((before.trim_ascii_end(), byte), ([.., b'{'], b'}') | ([.., b'['], b']'))
}
