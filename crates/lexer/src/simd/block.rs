//! Sixty-four bytes in vectors, and arithmetic on the masks that describe them.
//!
//! Bit `i` of a mask describes byte `i`, so a left shift or a carry moves forward in the text.

use fearless_simd::{i8x64, mask8x64, prelude::*, u8x16, u8x64};

use crate::work;

pub(crate) const WIDTH: usize = 64;

/// Up to [`WIDTH`] bytes of a text. A short block is padded with spaces.
#[derive(Clone, Copy)]
pub(crate) struct Block<S: Simd> {
    bytes: u8x64<S>,
    /// From 1 to [`WIDTH`].
    pub len: usize,
}

// An unoptimised build gives each inlined vector a stack slot of its own, up to a megabyte in one
// function. So with debug assertions, inlining the vector methods is left to the compiler.
impl<S: Simd> Block<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn whole(simd: S, bytes: &[u8; WIDTH]) -> Self {
        work::count(WIDTH);
        Self { bytes: u8x64::from_slice(simd, bytes), len: WIDTH }
    }

    /// The block at `at`, if the text has a whole one there.
    #[inline(always)]
    pub fn full(simd: S, text: &[u8], at: usize) -> Option<Self> {
        Some(Self::whole(simd, text.get(at..)?.first_chunk()?))
    }

    /// The text from `at` to its end, which is between 1 and 63 bytes away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tail(simd: S, text: &[u8], at: usize) -> Self {
        let len = text.len() - at;
        work::count(len);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            return Self { bytes: u8x64::from_slice(simd, &masked_load(avx512, &text[at..])), len };
        }
        let Some(last_lane) = text.len().checked_sub(16) else {
            let mut padded = [b' '; WIDTH];
            padded[..len].copy_from_slice(&text[at..]);
            return Self { bytes: u8x64::from_slice(simd, &padded), len };
        };
        // A copy through memory would stall the load. So a lane that overhangs the text is read
        // flush with its end, and shuffled into place.
        let lane = |index: usize| &text[(at + 16 * index).min(last_lane)..][..16];
        let low = u8x16::from_slice(simd, lane(0)).combine(u8x16::from_slice(simd, lane(1)));
        let high = u8x16::from_slice(simd, lane(2)).combine(u8x16::from_slice(simd, lane(3)));
        let lanes = low.combine(high);
        let places = u8x64::from_slice(simd, &PLACES);
        let overhangs = ((places | 15) + 1).saturating_sub(u8x64::splat(simd, len as u8));
        let sources = (places & 15) + overhangs;
        let aligned = look_up(lanes, sources);
        let is_text = sources.bitcast::<i8x64<S>>().simd_lt(16);
        Self { bytes: is_text.select(aligned, u8x64::splat(simd, b' ')), len }
    }

    /// The bytes, for work that masks cannot do.
    #[inline(always)]
    pub fn vector(self) -> u8x64<S> {
        self.bytes
    }

    /// The block at `at`, whole or short, unless the text ends there.
    #[inline(always)]
    pub fn load(simd: S, text: &[u8], at: usize) -> Option<Self> {
        match Self::full(simd, text, at) {
            None if at < text.len() => Some(Self::tail(simd, text, at)),
            block => block,
        }
    }

    /// The bytes that are text and not padding.
    #[inline(always)]
    pub fn live(self) -> u64 {
        u64::MAX >> (WIDTH - self.len)
    }

    /// A mask's bit for the last byte, as 0 or 1.
    #[inline(always)]
    pub fn last(self, mask: u64) -> u64 {
        (mask >> (self.len - 1)) & 1
    }

    /// The bytes before one in `mask`, and the last byte, whose successor is unknown.
    #[inline(always)]
    pub fn maybe_before(self, mask: u64) -> u64 {
        (mask >> 1) | (1 << (self.len - 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn equal(self, byte: u8) -> u64 {
        self.is(byte).to_bitmask()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is(self, byte: u8) -> mask8x64<S> {
        self.bytes.simd_eq(byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn same_as(self, other: Self) -> u64 {
        self.bytes.simd_eq(other.bytes).to_bitmask()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn below(self, byte: u8) -> u64 {
        self.bytes.simd_lt(byte).to_bitmask()
    }

    /// One comparison finds both: flipping bit 1 turns `"` into a space, the next byte up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quotes_and_controls(self) -> u64 {
        self.quote_or_control().to_bitmask()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quote_or_control(self) -> mask8x64<S> {
        (self.bytes ^ 2).simd_le(b' ')
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn within(self, first: u8, last: u8) -> u64 {
        self.is_within(first, last).to_bitmask()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_within(self, first: u8, last: u8) -> mask8x64<S> {
        (self.bytes - first).simd_le(last - first)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn among(self, set: &ByteSet) -> u64 {
        self.is_among(set).to_bitmask()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_among(self, set: &ByteSet) -> mask8x64<S> {
        let table = u8x64::from_slice(self.bytes.token(), &set.0);
        look_up(table, self.bytes).simd_eq(self.bytes)
    }

    /// The block with each byte replaced by the next one, and the 64th by `unknown`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn successors(self, unknown: u8) -> Self {
        let bytes = self.bytes.slide::<1>(u8x64::splat(self.bytes.token(), unknown));
        Self { bytes, len: self.len }
    }

    /// The block with bit 5 of each byte set: capitals become small, `[` and `]` become braces.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn folded(self) -> Self {
        Self { bytes: self.bytes | 0x20, len: self.len }
    }

    /// The block with each byte in `mask` replaced by the table's entry for its low four bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn translated(self, mask: u64, table: &[u8; 16]) -> Self {
        let table = u8x64::block_splat(u8x16::from_slice(self.bytes.token(), table));
        self.mixed(mask, look_up(table, self.bytes))
    }

    /// The block with `byte` in place of those in `mask`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with(self, mask: u64, byte: u8) -> Self {
        self.mixed(mask, u8x64::splat(self.bytes.token(), byte))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mixed(self, mask: u64, others: u8x64<S>) -> Self {
        let mask = mask8x64::from_bitmask(self.bytes.token(), mask);
        Self { bytes: mask.select(others, self.bytes), len: self.len }
    }

    /// Sets each bit that has an odd number of `mask`'s bits at or below it.
    #[inline(always)]
    pub fn prefix_xor(self, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.bytes.token().level().as_avx512() {
            // Subtracting the first bit of each pair from the second fills the bits between them.
            let firsts = every_other_bit(avx512, mask);
            return (mask ^ firsts).wrapping_sub(firsts);
        }
        [1, 2, 4, 8, 16, 32].into_iter().fold(mask, |mask, shift| mask ^ mask << shift)
    }
}

/// For each of `indices`, the byte that its low four bits pick from its own 16 bytes of `table`.
#[inline(always)]
fn look_up<S: Simd>(table: u8x64<S>, indices: u8x64<S>) -> u8x64<S> {
    // SSE2 has no instruction for it, and its 64 loads, inlined everywhere, would double the code.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if matches!(table.token().level(), fearless_simd::Level::Sse2(_)) {
        #[inline(never)]
        fn shared<S: Simd>(table: u8x64<S>, indices: u8x64<S>) -> u8x64<S> {
            table.swizzle_dyn_within_blocks(indices & 15)
        }
        return shared(table, indices);
    }
    table.swizzle_dyn_within_blocks(indices & 15)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn every_other_bit(avx512: Avx512, mask: u64) -> u64 {
        core::arch::x86_64::_pdep_u64(0x5555_5555_5555_5555, mask)
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    #[expect(unsafe_code, reason = "7% faster on replies of 30 bytes than the shuffle")]
    fn masked_load(avx512: Avx512, bytes: &[u8]) -> [u8; WIDTH] {
        use core::arch::x86_64::*;
        let present = _bzhi_u64(u64::MAX, bytes.len().min(WIDTH) as u32);
        let spaces = _mm512_set1_epi8(b' ' as i8);
        // SAFETY: the load touches only the bytes whose bits are set, and all those are in `bytes`.
        let loaded = unsafe { _mm512_mask_loadu_epi8(spaces, present, bytes.as_ptr().cast()) };
        u8x64::simd_from(avx512, loaded).into()
    }
);

pub(super) const PLACES: [u8; WIDTH] = {
    let mut places = [0; WIDTH];
    let mut place = 0;
    while place < WIDTH {
        places[place] = place as u8;
        place += 1;
    }
    places
};

/// Bytes that differ in their low four bits, so that one table look-up finds them all.
pub(crate) struct ByteSet([u8; WIDTH]);

impl ByteSet {
    pub const fn of(members: &[u8]) -> Self {
        let mut table = [0; WIDTH];
        let mut slot = 0;
        while slot < WIDTH {
            // No byte that is looked up in this slot equals this.
            let vacant = !(slot as u8);
            table[slot] = vacant;
            let mut index = 0;
            while index < members.len() {
                if members[index] % 16 == slot as u8 % 16 {
                    let is_free = table[slot] == vacant || table[slot] == members[index];
                    assert!(is_free, "two members share their low four bits");
                    table[slot] = members[index];
                }
                index += 1;
            }
            slot += 1;
        }
        Self(table)
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte % 16)] == byte
    }
}

/// The bits below the lowest of `mask`; all if it has none.
#[inline(always)]
pub(crate) fn before_first(mask: u64) -> u64 {
    !mask & mask.wrapping_sub(1)
}

/// The bits up to and with the lowest of `mask`; all if it has none.
#[inline(always)]
pub(crate) fn through_first(mask: u64) -> u64 {
    mask ^ mask.wrapping_sub(1)
}

/// The offset of the last byte in `mask`, or `otherwise`.
#[inline(always)]
pub(crate) fn last_or(mask: u64, base: usize, otherwise: usize) -> usize {
    let last = base.wrapping_add(63).wrapping_sub(mask.leading_zeros() as usize);
    core::hint::select_unpredictable(mask != 0, last, otherwise)
}

/// The indices of a mask's bits, in order.
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(index)
    }
}

/// Tells the compiler that a path is rare, so that it keeps its registers for the others.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}
