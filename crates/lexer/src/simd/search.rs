//! Looks through a text for bytes of some kind, two blocks at a time.

use fearless_simd::{mask8x64, prelude::*};

use super::block::{Block, WIDTH};

const STRIDE: usize = 2 * WIDTH;

/// The first answer that `check` gives for an offset from `at` on whose byte is `wanted`.
/// `wanted` must not match a space, which pads a short text.
#[inline(always)]
pub(crate) fn search<S: Simd, T>(
    simd: S,
    text: &[u8],
    mut at: usize,
    wanted: impl Fn(Block<S>) -> mask8x64<S>,
    mut check: impl FnMut(usize) -> Option<T>,
) -> Option<T> {
    while at < text.len() {
        let mut found = loop {
            let Some(bytes) = text[at..].first_chunk::<STRIDE>() else {
                break in_rest(simd, text, at, &wanted);
            };
            let first = wanted(Block::whole(simd, bytes.first_chunk()?));
            let second = wanted(Block::whole(simd, bytes.last_chunk()?));
            if (first | second).any_true() {
                break u128::from(second.to_bitmask()) << WIDTH | u128::from(first.to_bitmask());
            }
            at += STRIDE;
        };
        while found != 0 {
            if let Some(answer) = check(at + found.trailing_zeros() as usize) {
                return Some(answer);
            }
            found &= found - 1;
        }
        at += STRIDE;
    }
    None
}

/// The mask of the text from `at` on, which is shorter than a stride.
#[inline(always)]
fn in_rest<S: Simd>(
    simd: S,
    text: &[u8],
    at: usize,
    wanted: &impl Fn(Block<S>) -> mask8x64<S>,
) -> u128 {
    let len = text.len() - at;
    let Some(last) = text.last_chunk() else {
        return wanted(Block::tail(simd, text, at)).to_bitmask().into();
    };
    // Two whole blocks that overlap are quicker than a short one, and need no branch.
    let first = wanted(Block::whole(simd, text[at..].first_chunk().unwrap_or(last)));
    let last = wanted(Block::whole(simd, last));
    if !(first | last).any_true() {
        return 0;
    }
    let first = if len > WIDTH { first.to_bitmask() } else { 0 };
    let last = (u128::from(last.to_bitmask()) << WIDTH).unbounded_shr((STRIDE - len) as u32);
    last | u128::from(first)
}
