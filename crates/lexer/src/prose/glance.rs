//! One quick pass over prose, for speakers' labels and fences. Most prose has neither, and
//! the policy then need not read it.

use fearless_simd::dispatch;

use crate::simd::block::ByteSet;
use crate::simd::search::search;
use crate::simd::vectors::Vectors;

/// What a stretch of prose may hold. Only `false` is certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Glance {
    /// `User:`, `Human:`, `Instruction:`, `Observation:` or `Tool Output:`, plain or in bold.
    pub speaker: bool,
    /// A code fence.
    pub fence: bool,
}

impl Glance {
    /// Searches for the first two bytes of a label or a fence.
    #[inline]
    pub fn at(prose: &[u8], vectors: Vectors) -> Self {
        const FIRSTS: ByteSet = ByteSet::of(b"UHIOT`");
        const SECONDS: ByteSet = ByteSet::of(b"sunbo`");
        let mut glance = Self { speaker: false, fence: false };
        dispatch!(vectors.0, simd => search(
            simd,
            prose,
            0,
            #[inline(always)]
            |block| {
                let seconds = block.successors(b'`').folded().is_among(&SECONDS);
                (block.is_among(&FIRSTS) & seconds) | block.is(b'~')
            },
            #[inline(always)]
            |at| {
                glance.fence |= matches!(prose[at..], [b'`', b'`', ..] | [b'~', b'~', ..]);
                glance.speaker |= may_be_label(&prose[at..]);
                None::<()>
            },
        ));
        glance
    }
}

#[inline(always)]
fn may_be_label(text: &[u8]) -> bool {
    let start = text.first_chunk::<4>().map(|start| start.map(|byte| byte | 0x20));
    matches!(start.as_ref(), Some(b"user" | b"huma" | b"inst" | b"obse" | b"tool"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_seen_at_every_offset() {
        let labels = [
            "User:",
            "**HUMAN**:",
            "Observation:",
            "**Instruction**:",
            "Observation 1:",
            "**Observation 12**:",
            "Tool Output:",
        ];
        let others = [("```", false, true), ("~~~", false, true), ("Note: `x`", false, false)];
        for (text, speaker, fence) in labels.map(|it| (it, true, false)).into_iter().chain(others) {
            for offset in 0..280 {
                let mut prose = [b'\n'; 300];
                prose[offset..][..text.len()].copy_from_slice(text.as_bytes());
                for vectors in Vectors::available() {
                    assert_eq!(Glance::at(&prose, vectors), Glance { speaker, fence });
                }
            }
        }
    }
}
