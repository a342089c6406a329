//! One quick pass over prose, for the rare things that a policy would have to read it for.

use fearless_simd::dispatch;

use crate::Vectors;
use crate::block::{Block, ByteSet, WIDTH};

/// What a stretch of prose may hold. Only `false` is certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Glance {
    /// `User:`, `Human:`, `Instruction:`, `Observation:` or `Tool Output:`, plain or in bold.
    pub speaker: bool,
    /// A code fence.
    pub fence: bool,
}

impl Glance {
    /// Looks for a colon at the right distance from a label's initial, and for two fence marks.
    #[inline]
    pub fn at(prose: &[u8], vectors: Vectors) -> Self {
        const LONG_INITIALS: ByteSet = ByteSet::of(b"OIT");
        const FENCE_MARKS: ByteSet = ByteSet::of(b"`~");
        // Blocks overlap by the longest label, so that each lies whole in one.
        const STEP: usize = WIDTH - "Observation 10".len();
        dispatch!(vectors.0, simd => {
            let (mut at, mut labels, mut fences) = (0, 0, 0);
            while let Some(block) = Block::load(simd, prose, at) {
                let long = block.among(&LONG_INITIALS);
                let word_ends =
                    block.folded().equal(b'u') << 4 | block.equal(b'H') << 5 | long << 11 | long << 13 | long << 14;
                labels |= (word_ends | (word_ends & block.equal(b'*')) << 2) & block.equal(b':');
                let marks = block.among(&FENCE_MARKS);
                fences |= marks & marks << 1;
                at += if block.len == WIDTH { STEP } else { WIDTH };
            }
            Self { speaker: labels != 0, fence: fences != 0 }
        })
    }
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
            "Observation 10:",
            "Tool Response:",
            "user:",
        ];
        let others = [("```", false, true), ("~~~", false, true), ("Note: `x`", false, false)];
        for (text, speaker, fence) in labels.map(|it| (it, true, false)).into_iter().chain(others) {
            for offset in 0..130 {
                let mut prose = [b' '; 150];
                prose[offset..][..text.len()].copy_from_slice(text.as_bytes());
                for vectors in Vectors::available() {
                    assert_eq!(Glance::at(&prose, vectors), Glance { speaker, fence });
                }
            }
        }
    }
}
