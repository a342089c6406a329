//! The vector passes over CSV, which share the lexer's blocks. `jsift-table` is the reader.
//!
//! They know only *regular* rows: every quote opens a cell, closes one, or is escaped inside one.
//!
//! ```text
//! text     7,"a""b,c",d
//! inside   ..11.1111...
//! opening  ..1..1......    after a delimiter, or after a closing quote: then it is text
//! closing  ....1....1..    before a delimiter, or before an opening quote
//! ```

use fearless_simd::{Simd, dispatch};

use crate::simd::block::{Bits, Block, WIDTH, before_first};
use crate::simd::strings::Strings;
use crate::simd::vectors::Vectors;

/// How cells are set apart and quoted.
#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    /// The byte between cells: neither a quote nor a line break.
    pub delimiter: u8,
    /// The byte that makes the next one text inside quotes. A doubled quote is always text.
    pub escape: Option<u8>,
}

impl Dialect {
    /// Calls `visit` with the offset of each line break outside quotes, while it returns true.
    /// `text` starts at a row. Returns false if it stopped early, as it does at an irregular row.
    pub fn row_ends(
        self,
        text: &[u8],
        vectors: Vectors,
        mut visit: impl FnMut(usize) -> bool,
    ) -> bool {
        dispatch!(vectors.0, simd => self.find_row_ends(simd, text, &mut visit))
    }

    /// Writes the unquoted cells of one regular `row` end to end, and calls `visit` with the end
    /// of each in `out`.
    ///
    /// # Panics
    /// Unless `out` is at least 64 bytes longer than `row`. Bytes past those written are scratch.
    pub fn unquote(
        self,
        row: &[u8],
        out: &mut [u8],
        vectors: Vectors,
        mut visit: impl FnMut(usize),
    ) {
        dispatch!(vectors.0, simd => self.write_cells(simd, row, out, &mut visit));
    }

    #[inline(always)]
    fn find_row_ends<S: Simd>(
        self,
        simd: S,
        text: &[u8],
        visit: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        let (mut scanner, mut at, mut last_was_edge) = (Scanner::default(), 0, 1);
        while let Some(block) = Block::load(simd, text, at) {
            let quotes = scanner.scan(block, self.escape);
            let breaks = block.equal(b'\n') | block.equal(b'\r');
            let edges = breaks | block.equal(self.delimiter);
            let after_edge = edges << 1 | last_was_edge;
            last_was_edge = block.last(edges);
            let unread_escapes = if self.escape == Some(b'\\') {
                quotes.escapes & !quotes.inside
            } else {
                quotes.escapes
            };
            let irregular = ((quotes.opening & !(after_edge | quotes.after_closing))
                | (quotes.after_closing & !(edges | quotes.opening))
                | unread_escapes)
                & block.live();
            let ends = breaks & !quotes.inside;
            if ends | irregular != 0 {
                let mut ends = Bits(ends & before_first(irregular));
                if !ends.all(|index| visit(at + index)) || irregular != 0 {
                    return false;
                }
            }
            at += WIDTH;
        }
        true
    }

    #[inline(always)]
    fn write_cells<S: Simd>(
        self,
        simd: S,
        row: &[u8],
        out: &mut [u8],
        visit: &mut impl FnMut(usize),
    ) {
        let (mut scanner, mut at, mut written) = (Scanner::default(), 0, 0);
        while let Some(block) = Block::load(simd, row, at) {
            let quotes = scanner.scan(block, self.escape);
            let delimiters = block.equal(self.delimiter) & !quotes.inside & block.live();
            let doubled = quotes.opening & quotes.after_closing;
            let markup = quotes.opening | quotes.closing | quotes.escapes | delimiters;
            let kept = (!markup | doubled) & block.live();
            block.store_only(kept, &mut out[written..][..WIDTH]);
            for index in Bits(delimiters) {
                visit(written + (kept & ((1 << index) - 1)).count_ones() as usize);
            }
            written += kept.count_ones() as usize;
            at += WIDTH;
        }
        visit(written);
    }
}

/// What crosses from one block into the next.
#[derive(Default)]
struct Scanner {
    /// All ones inside quotes.
    inside: u64,
    last_was_closing: u64,
    backslashes: Strings,
}

struct Quotes {
    /// From an opening quote up to the byte before its closing quote.
    inside: u64,
    opening: u64,
    closing: u64,
    after_closing: u64,
    escapes: u64,
}

impl Scanner {
    #[inline(always)]
    fn scan<S: Simd>(&mut self, block: Block<S>, escape: Option<u8>) -> Quotes {
        let (escapes, escaped) = match escape {
            None => (0, 0),
            Some(b'\\') => {
                let escaped = self.backslashes.find_escaped(block);
                (block.equal(b'\\') & !escaped, escaped)
            }
            // A row with any other escape counts as irregular.
            Some(other) => (block.equal(other), 0),
        };
        let quotes = block.equal(b'"') & !escaped;
        let inside = block.prefix_xor(quotes) ^ self.inside;
        let closing = quotes & !inside;
        let after_closing = closing << 1 | self.last_was_closing;
        self.inside = block.last(inside).wrapping_neg();
        self.last_was_closing = block.last(closing);
        Quotes { inside, opening: quotes & inside, closing, after_closing, escapes }
    }
}
