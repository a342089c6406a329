//! Matches brackets with running totals in place of a stack.
//!
//! A running sum of the brackets gives each byte the level of its container. Each brace then flips
//! its level's bit in a running xor, so that bit is set from a `{` up to its `}`. A closing bracket
//! that leaves the bit set is of the wrong kind.
//!
//! ```text
//! packed      {":[{":"},"]}
//! level       1112333332221
//! bit of 1    111111111111.
//! bit of 3    ....1111.....
//! in object   111.1111.....
//! ```

use fearless_simd::{i8x64, prelude::*, u8x16, u8x64};

use crate::simd::block::Block;

/// What one block hands to the next.
pub(super) struct Levels {
    depth: u8,
    max_depth: u8,
    /// A bit for each level, set while an object is open there.
    objects: [u8; 8],
}

/// The containers of one block's bytes. A bracket belongs to the container that it opens or closes.
pub(super) struct Containers {
    pub in_object: u64,
    pub outermost: u64,
    pub too_deep: u64,
}

impl Levels {
    #[inline(always)]
    pub fn new(max_depth: usize) -> Self {
        Self { depth: 0, max_depth: max_depth.clamp(1, 64) as u8, objects: [0; _] }
    }

    #[inline(always)]
    pub fn follow<S: Simd>(&mut self, block: Block<S>) -> Containers {
        let (bytes, folded) = (block.vector(), block.folded().vector());
        let simd = bytes.token();
        let (zero, one) = (u8x64::splat(simd, 0), u8x64::splat(simd, 1));
        let closers = folded.simd_eq(b'}').select(one, zero);
        let steps = folded.simd_eq(b'{').select(one, zero) - closers;
        let depths = running(
            steps,
            #[inline(always)]
            |a, b| a + b,
        ) + self.depth;
        self.depth = depths[63];
        let levels = depths + closers;

        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        let bit_of = u8x64::block_splat(u8x16::from_slice(simd, &BITS));
        let braces = bytes.simd_eq(b'{') | bytes.simd_eq(b'}');
        let (mut in_object, mut places) = (0, levels - 1);
        // A byte has bits for eight levels, and few values have more.
        for objects in &mut self.objects {
            let bits = bit_of.swizzle_dyn_within_blocks(places.min(u8x64::splat(simd, 8)));
            let open = running(
                braces.select(bits, zero),
                #[inline(always)]
                |a, b| a ^ b,
            ) ^ *objects;
            *objects = open[63];
            in_object |= !(open & bits).simd_eq(0).to_bitmask();
            if places.bitcast::<i8x64<S>>().simd_gt(7).to_bitmask() == 0 {
                break;
            }
            places -= 8;
        }
        Containers {
            in_object,
            outermost: levels.simd_eq(1).to_bitmask(),
            too_deep: levels.simd_gt(self.max_depth).to_bitmask(),
        }
    }
}

/// Each byte combined with all before it.
#[inline(always)]
fn running<S: Simd>(mut sums: u8x64<S>, add: impl Fn(u8x64<S>, u8x64<S>) -> u8x64<S>) -> u8x64<S> {
    let zero = u8x64::splat(sums.token(), 0);
    sums = add(sums, zero.slide_within_blocks::<15>(sums));
    sums = add(sums, zero.slide_within_blocks::<14>(sums));
    sums = add(sums, zero.slide_within_blocks::<12>(sums));
    sums = add(sums, zero.slide_within_blocks::<8>(sums));
    // So far within each lane of 16 bytes. Each still lacks the totals of the lanes before it.
    let mut totals =
        zero.slide::<48>(sums.swizzle_dyn_within_blocks(u8x64::splat(sums.token(), 15)));
    totals = add(totals, zero.slide::<48>(totals));
    add(add(sums, totals), zero.slide::<32>(totals))
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::vectors::Vectors;

    #[test]
    fn the_picture_is_true() {
        let found = dispatch!(Vectors::best().0, simd => {
            Levels::new(2).follow(Block::tail(simd, br#"{":[{":"},"]}"#, 0))
        });
        assert_eq!(found.in_object, 0b0_0000_1111_0111);
        assert_eq!(found.outermost, 0b1_0000_0000_0111);
        assert_eq!(found.too_deep, 0b0_0001_1111_0000);
    }
}
