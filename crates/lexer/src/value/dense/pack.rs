//! The first stage: checks strings, and packs together what the grammar needs of many blocks.

use fearless_simd::{prelude::*, u8x16};

use crate::simd::block::{Bits, Block, WIDTH, before_first, unlikely};
use crate::simd::compress::{self, nth_bit};
use crate::simd::strings::Strings;
use crate::value::tokenizer::Classes;

/// A batch ends after this many blocks of text, or once it has this many packed bytes.
const MOST_BLOCKS: usize = 16;
const MOST_BYTES: usize = 192;

/// The latest stretch of text, packed.
///
/// A string is packed as its opening quote. Of white space, only a byte that ends a scalar is kept.
/// No scalar is split between two batches.
pub(super) struct Batch {
    /// The packed bytes and then spaces, with room for a whole block at any length.
    bytes: [u8; MOST_BYTES + 2 * WIDTH],
    len: usize,
    /// Where its first block starts in the text, and how many it has.
    start: usize,
    blocks: usize,
    /// For each block: how many bytes were packed before it, which were kept, and its word escapes.
    packed_before: [u8; MOST_BLOCKS],
    kept: [u64; MOST_BLOCKS],
    word_escapes: [u64; MOST_BLOCKS],
    pub has_word_escapes: bool,
}

impl Batch {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            bytes: [0; _],
            len: 0,
            start: 0,
            blocks: 0,
            packed_before: [0; _],
            kept: [0; _],
            word_escapes: [0; _],
            has_word_escapes: false,
        }
    }

    /// The packed bytes, with at least one space to fill their last block.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..(self.len / WIDTH + 1) * WIDTH]
    }

    /// The offset in the text of the packed byte at `index`.
    #[inline(always)]
    pub fn offset_of<S: Simd>(&self, simd: S, index: usize) -> usize {
        let later =
            u8x16::from_slice(simd, &self.packed_before).simd_gt(index.min(MOST_BYTES) as u8);
        let block = (later.to_bitmask() | 1 << self.blocks).trailing_zeros() as usize - 1;
        let rank = index - usize::from(self.packed_before[block]);
        self.start + block * WIDTH + nth_bit(simd, self.kept[block], rank)
    }

    /// Where packing takes many instructions, they would hold up the masks of the next block. So
    /// it is done afterwards.
    #[inline(always)]
    fn pack_blocks<S: Simd>(&mut self, simd: S, text: &[u8], blocks: usize) -> Option<()> {
        for index in 0..blocks {
            let block = Block::load(simd, text, self.start + index * WIDTH)?;
            block.store_only(self.kept[index], &mut self.bytes[self.packed_before[index].into()..]);
        }
        Some(())
    }

    pub fn word_escapes(&self) -> impl Iterator<Item = usize> {
        let blocks = self.word_escapes[..self.blocks].iter().zip((self.start..).step_by(WIDTH));
        blocks.flat_map(|(&escapes, base)| Bits(escapes).map(move |index| base + index))
    }
}

/// Where the next batch starts.
pub(super) struct Packer {
    at: usize,
    strings: Strings,
}

impl Packer {
    #[inline(always)]
    pub fn new(at: usize) -> Self {
        Self { at, strings: Strings::default() }
    }

    /// Packs the next batch. `None` at the end of the text, behind a bad string, and behind a
    /// scalar that fills a batch's last block.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, text: &[u8], batch: &mut Batch) -> Option<()> {
        let (mut len, mut blocks, mut scalars, mut word_escapes) = (0, 0, 0, 0);
        if self.strings.is_open_without(0) {
            self.at = self.strings.skip_interior(simd, text, self.at, true);
        }
        batch.start = self.at;
        while blocks < MOST_BLOCKS && len < MOST_BYTES {
            let Some(block) = Block::load(simd, text, self.at) else { break };
            self.at += WIDTH;
            let strings = self.strings.scan(block, true);
            let classes = Classes::of(block, &strings);
            let mut kept = classes.marks | classes.scalars | classes.scalars << 1 | scalars >> 63;
            scalars = classes.scalars;
            if strings.faults != 0 {
                // The value may end before the fault.
                unlikely();
                (kept, scalars, self.at) = (kept & before_first(strings.faults), 0, text.len());
            }
            if compress::is_native::<S>() {
                block.store_only(kept, &mut batch.bytes[len..len + WIDTH]);
            }
            (batch.packed_before[blocks], batch.kept[blocks]) = (len as u8, kept);
            batch.word_escapes[blocks] = strings.word_escapes;
            word_escapes |= strings.word_escapes;
            (len, blocks) = (len + kept.count_ones() as usize, blocks + 1);
        }
        if !compress::is_native::<S>() {
            batch.pack_blocks(simd, text, blocks)?;
        }
        // A scalar at the end may go on, so it is left whole to the next batch.
        let unfinished = scalars.leading_ones() as usize;
        len -= unfinished;
        self.at = if unfinished < WIDTH { self.at - unfinished } else { text.len() };
        batch.bytes[len..len + WIDTH].fill(b' ');
        (batch.len, batch.blocks, batch.has_word_escapes) = (len, blocks, word_escapes != 0);
        (blocks > 0).then_some(())
    }
}
