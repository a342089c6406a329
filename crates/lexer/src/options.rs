//! What a caller tells the lexer.

use crate::simd::vectors::Vectors;

/// What the lexer looks for.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The deepest nesting of a value, from 1 to [`MAX_DEPTH`](crate::MAX_DEPTH). 512 by default.
    pub max_depth: usize,
    /// Whether reasoning markers count. If not, they are prose. On by default.
    pub reasoning: bool,
    /// Whether fences are reported. Off by default.
    pub fences: bool,
    /// The instructions to scan with.
    pub vectors: Vectors,
}

impl Default for Options {
    #[inline]
    fn default() -> Self {
        Self { max_depth: 512, reasoning: true, fences: false, vectors: Vectors::best() }
    }
}

/// Whether the text at hand is the whole reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// Nothing more will come.
    Complete,
    /// More may be appended. A span is reported once nothing that follows can change it.
    Growing,
}
