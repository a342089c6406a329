//! One quick pass over prose, for speakers' labels and fences. Most prose has neither, and
//! the policy then need not read it.

use fearless_simd::dispatch;

use crate::simd::block::{Bits, Block, ByteSet, WIDTH};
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
    /// Looks for a colon that stands as far behind an initial as a label's does, and for two
    /// fence marks.
    #[inline]
    pub fn at(prose: &[u8], vectors: Vectors) -> Self {
        const FENCE_MARKS: ByteSet = ByteSet::of(b"`~");
        const LONG_INITIALS: ByteSet = ByteSet::of(b"OIT");
        // Blocks overlap by the longest label, so that each lies whole in one.
        const STEP: usize = WIDTH - "Observation**".len();
        dispatch!(vectors.0, simd => {
            let (mut at, mut speaker, mut fences) = (0, false, 0);
            while let Some(block) = Block::load(simd, prose, at) {
                let ends = block.equal(b'U') << 4 | block.equal(b'H') << 5 | block.among(&LONG_INITIALS) << 11;
                // Two more bytes are the end of bold type, or a step's number.
                for colon in Bits((ends | (ends & block.below(b'+')) << 2) & block.equal(b':')) {
                    speaker |= ends_as_label(&prose[..at + colon]);
                }
                let marks = block.among(&FENCE_MARKS);
                fences |= marks & marks << 1;
                at += if block.len == WIDTH { STEP } else { WIDTH };
            }
            Self { speaker, fence: fences != 0 }
        })
    }
}

#[inline(always)]
fn ends_as_label(text: &[u8]) -> bool {
    let text = text.strip_suffix(b"**").unwrap_or(text);
    let last = text.last_chunk::<4>().map(|last| last.map(|byte| byte | 0x20));
    matches!(
        last.as_ref(),
        Some(b"user" | b"uman" | b"tion" | b"tput" | b"sult" | [b'o', b'n', b' ', _])
    )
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
            "Tool Output:",
        ];
        let others = [("```", false, true), ("~~~", false, true), ("Note: `x`", false, false)];
        for (text, speaker, fence) in labels.map(|it| (it, true, false)).into_iter().chain(others) {
            for offset in 0..130 {
                let mut prose = [b'\n'; 150];
                prose[offset..][..text.len()].copy_from_slice(text.as_bytes());
                for vectors in Vectors::available() {
                    assert_eq!(Glance::at(&prose, vectors), Glance { speaker, fence });
                }
            }
        }
    }
}
