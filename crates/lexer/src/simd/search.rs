//! Looks through a text for bytes of some kind.

use fearless_simd::{mask8x64, prelude::*};

use super::block::{Bits, Block, WIDTH};

const STRIDE: usize = 2 * WIDTH;

/// Passes over bytes that are not `wanted`, two blocks at a time, and returns where to go on: at
/// the first wanted byte, at the text's end, or at `at` if less than two blocks are left.
#[inline(always)]
pub(crate) fn skip<S: Simd>(
    simd: S,
    text: &[u8],
    at: usize,
    wanted: impl Fn(Block<S>) -> mask8x64<S>,
) -> usize {
    let (Some(first), (_, [middle @ .., last])) =
        (text[at..].first_chunk(), text[at..].as_rchunks())
    else {
        return at;
    };
    if let Some(index) = position(simd, first, &wanted) {
        return at + index;
    }
    // What is wanted often stands near the end. So the strides are counted from there, and the last
    // has a branch of its own, which can be predicted.
    for (bytes, left) in middle.iter().zip((2..middle.len() + 2).rev()) {
        if let Some(index) = position(simd, bytes, &wanted) {
            return text.len() - left * STRIDE + index;
        }
    }
    text.len() - STRIDE + position(simd, last, &wanted).unwrap_or(STRIDE)
}

#[inline(always)]
fn position<S: Simd>(
    simd: S,
    bytes: &[u8; STRIDE],
    wanted: &impl Fn(Block<S>) -> mask8x64<S>,
) -> Option<usize> {
    let first = wanted(Block::whole(simd, bytes.first_chunk()?));
    let second = wanted(Block::whole(simd, bytes.last_chunk()?));
    if !(first | second).any_true() {
        return None;
    }
    let both = u128::from(second.to_bitmask()) << WIDTH | u128::from(first.to_bitmask());
    Some(both.trailing_zeros() as usize)
}

/// The first answer that `check` gives for an offset from `at` on among the `suspects` of a block.
#[inline(always)]
pub(crate) fn search<S: Simd, T>(
    simd: S,
    text: &[u8],
    mut at: usize,
    suspects: impl Fn(Block<S>) -> u64,
    check: impl Fn(usize) -> Option<T>,
) -> Option<T> {
    let mut blocks = text[at..].as_chunks().0.iter();
    while at < text.len() {
        let found = loop {
            match blocks.next() {
                Some(bytes) => match suspects(Block::whole(simd, bytes)) {
                    0 => at += WIDTH,
                    found => break found,
                },
                None if at < text.len() => break suspects(Block::tail(simd, text, at)),
                None => return None,
            }
        };
        for index in Bits(found) {
            if let Some(answer) = check(at + index) {
                return Some(answer);
            }
        }
        at += WIDTH;
    }
    None
}
