//! Moves some of a block's bytes together.

use fearless_simd::{mask8x64, prelude::*, u8x16, u64x2};

use super::block::{Block, PLACES, WIDTH};

/// For each half of 16 bytes, and each choice among its eight: the places of those chosen.
static CHOSEN: [[u64; 256]; 2] = {
    let mut chosen = [[0; 256]; 2];
    let mut choice = 1;
    while choice < 256 {
        chosen[0][choice] = chosen[0][choice & (choice - 1)] << 8 | choice.trailing_zeros() as u64;
        chosen[1][choice] = chosen[0][choice] | 0x0808_0808_0808_0808;
        choice += 1;
    }
    chosen
};

/// Whether one instruction packs a block.
#[inline(always)]
pub(crate) fn is_native<S: Simd>() -> bool {
    size_of::<S::u8s>() == WIDTH
}

impl<S: Simd> Block<S> {
    /// Packs the bytes in `kept` into the start of `out`, which is a block long.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store_only(self, kept: u64, out: &mut [u8]) {
        let (bytes, out) = (self.vector(), &mut out[..WIDTH]);
        let simd = bytes.token();
        if is_native::<S>() {
            return bytes.compress(mask8x64::from_bitmask(simd, kept)).store_slice(out);
        }
        // Elsewhere `compress` joins its pieces in registers. Overlapping stores are quicker.
        let bytes: [u8; WIDTH] = bytes.into();
        for piece in 0..8 {
            let lane = u8x16::from_slice(simd, &bytes[piece / 2 * 16..][..16]);
            let places = CHOSEN[piece % 2][usize::from((kept >> (8 * piece)) as u8)];
            let places: u8x16<S> = u64x2::from_slice(simd, &[places, 0]).bitcast();
            let packed: u64x2<S> = lane.swizzle_dyn_within_blocks(places).bitcast();
            let before = (kept & ((1 << (8 * piece)) - 1)).count_ones() as usize;
            out[before..before + 8].copy_from_slice(&packed[0].to_le_bytes());
        }
    }
}

/// The index of the bit of `mask` that has `rank` others below it.
#[inline(always)]
pub(crate) fn nth_bit<S: Simd>(simd: S, mask: u64, rank: usize) -> usize {
    let mut places = [0; WIDTH];
    Block::whole(simd, &PLACES).store_only(mask, &mut places);
    places[rank].into()
}
