//! Finds where a value ends by its brackets alone, valid or not.

use fearless_simd::{Simd, dispatch};

use crate::simd::block::{Bits, Block};
use crate::simd::strings::Strings;
use crate::simd::vectors::Vectors;

/// Counts brackets outside strings, through a text that comes in pieces and is not kept.
#[derive(Debug, Clone, Copy, Default)]
pub struct Balance {
    pub(crate) depth: usize,
    pub(crate) strings: Strings,
}

impl Balance {
    /// Reads the next piece of a value. Returns where in it the value ends: behind the bracket
    /// that balances its first, or for a scalar at the next comma or closing bracket.
    pub fn feed(&mut self, piece: &[u8], vectors: Vectors) -> Option<usize> {
        dispatch!(vectors.0, simd => {
            let mut at = 0;
            while let Some(block) = Block::load(simd, piece, at) {
                if let Some(end) = self.pass(block) {
                    return Some(at + end);
                }
                at += block.len;
            }
            None
        })
    }

    /// The same for one block.
    #[inline(always)]
    pub(crate) fn pass<S: Simd>(&mut self, block: Block<S>) -> Option<usize> {
        let outside = !self.strings.find_inside(block);
        let opening = block.folded().equal(b'{') & outside;
        let closing = block.folded().equal(b'}') & outside;
        if self.depth == 0 {
            let first = Bits(opening | closing | (block.equal(b',') & outside)).next()?;
            if opening >> first & 1 == 0 {
                return Some(first);
            }
        }
        let (opened, closed) = (opening.count_ones() as usize, closing.count_ones() as usize);
        if closed >= self.depth {
            for (count, index) in Bits(closing).enumerate() {
                let opened_before = (opening & ((1 << index) - 1)).count_ones() as usize;
                if count + 1 == self.depth + opened_before {
                    return Some(index + 1);
                }
            }
        }
        self.depth = self.depth + opened - closed;
        None
    }
}

/// True if `is_wanted` holds for the offset of a colon that is outside strings and at most `levels`
/// brackets deep. Blocks that lie deeper are passed over by counting.
#[inline]
pub fn any_outer_colon(
    text: &[u8],
    levels: u32,
    vectors: Vectors,
    is_wanted: impl Fn(usize) -> bool,
) -> bool {
    dispatch!(vectors.0, simd => {
        let (mut strings, mut depth, mut at) = (Strings::default(), 0_u32, 0);
        while let Some(block) = Block::load(simd, text, at) {
            let outside = !strings.find_inside(block);
            let opening = block.folded().equal(b'{') & outside;
            let closing = block.folded().equal(b'}') & outside;
            let depth_at = |before: u64| {
                (depth + (opening & before).count_ones()).saturating_sub((closing & before).count_ones())
            };
            if depth <= levels + closing.count_ones() {
                for colon in Bits(block.equal(b':') & outside) {
                    if depth_at((1 << colon) - 1) <= levels && is_wanted(at + colon) {
                        return true;
                    }
                }
            }
            (depth, at) = (depth_at(u64::MAX), at + block.len);
        }
        false
    })
}
