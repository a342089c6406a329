//! The second stage: which token may follow which, for a whole block of packed tokens at once.

use fearless_simd::Simd;

use super::levels::Levels;
use crate::simd::block::{Block, through_first};
use crate::value::scalars::{Dialect, Scalars};
use crate::value::tokenizer::WHITE_SPACE;

/// What one block hands to the next.
pub(super) struct Rules {
    levels: Levels,
    scalars: Scalars,
    after_opener: Follower,
    key: Follower,
    colon: Follower,
    value: Follower,
    separator: Follower,
}

/// What a valid block holds of the outermost container.
pub(super) struct Found {
    /// The first bytes of its members' keys and values.
    pub keys: u64,
    pub values: u64,
    pub closer: Option<usize>,
}

impl Rules {
    #[inline(always)]
    pub fn new(max_depth: usize) -> Self {
        let none = Follower(0);
        Self {
            levels: Levels::new(max_depth),
            scalars: Scalars::default(),
            after_opener: none,
            key: none,
            colon: none,
            value: none,
            separator: none,
        }
    }

    /// Checks the block at `base` of the `packed` bytes, up to the value's end.
    #[inline(always)]
    pub fn check<S: Simd>(
        &mut self,
        block: Block<S>,
        packed: &[u8],
        base: usize,
        dialect: Dialect,
    ) -> Option<Found> {
        let (strings, colons, commas) = (block.equal(b'"'), block.equal(b':'), block.equal(b','));
        let (openers, closers) = (block.folded().equal(b'{'), block.folded().equal(b'}'));
        let marks = strings | colons | commas | openers | closers;
        let scalars = !(marks | block.among(&WHITE_SPACE));
        let tokens = marks | self.scalars.starts(scalars);
        let levels = self.levels.follow(block);

        // A comma or an opener in an object is followed by a key, a key by a colon, and a value by
        // a comma. A closer may stand for that comma, or follow an opener.
        let key_due = self.key.of((openers | commas) & levels.in_object, tokens);
        let keys = key_due & strings;
        let colon_due = self.colon.of(keys, tokens);
        let separator_due = self.separator.of(tokens ^ (keys | colons | commas | openers), tokens);
        let may_close = separator_due | self.after_opener.of(openers, tokens);
        let misplaced = (colons ^ colon_due)
            | (((key_due ^ keys) | (commas ^ separator_due)) & !closers)
            | (closers & (!may_close | levels.in_object));

        let ends = closers & levels.outermost;
        let inside = through_first(ends);
        let is_valid = (misplaced | levels.too_deep) & inside == 0
            && self.scalars.check(block, scalars, inside, packed, base, dialect).is_none();
        is_valid.then_some(Found {
            keys: keys & levels.outermost & inside,
            values: self.value.of(colons & levels.outermost, tokens) & inside,
            closer: (ends != 0).then_some(ends.trailing_zeros() as usize),
        })
    }
}

/// Finds the token behind each token of one kind. It holds a carry into the next block, which is
/// one if the last token so far is of that kind.
#[derive(Clone, Copy)]
struct Follower(u64);

impl Follower {
    /// Each of `leaders` starts a carry, which runs through the bytes between `tokens`.
    #[inline(always)]
    fn of(&mut self, leaders: u64, tokens: u64) -> u64 {
        let (sum, carry) = (leaders << 1 | self.0).overflowing_add(!tokens);
        self.0 = leaders >> 63 | u64::from(carry);
        sum & tokens
    }
}
