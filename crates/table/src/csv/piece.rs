//! Turns a piece of CSV into cells.

use std::ops::Range;
use std::sync::Arc;

use super::general::RawRow;
use super::layout::Layout;
use crate::row::{BadRow, Flaw, RowResult, Span};

/// What the vectors may write past a row's cells.
const SCRATCH_BYTES: usize = 64;
/// A buffer that grew beyond this for one large row is freed.
const KEPT_BYTES: usize = 1 << 20;

pub(super) enum Found {
    /// Still in the piece's bytes, as it was written.
    Regular(Range<usize>),
    /// Read by the general reader, and kept in the piece's odd cells.
    Odd { text: Range<usize>, ends: Range<usize>, flaw: Option<Flaw>, lines: [u64; 2] },
}

#[derive(Default)]
struct Cells {
    text: Vec<u8>,
    ends: Vec<usize>,
}

pub(crate) struct Piece {
    pub(super) layout: Arc<Layout>,
    pub(super) bytes: Vec<u8>,
    pub(super) rows: Vec<Found>,
    odd: Cells,
    next: usize,
    /// An offset in `bytes` and its line. Lines are counted only up to a bad row.
    counted: (usize, u64),
    regular: Cells,
    spans: Vec<Span>,
}

impl Piece {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        Self {
            layout,
            bytes: Vec::new(),
            rows: Vec::new(),
            odd: Cells::default(),
            next: 0,
            counted: (0, 0),
            regular: Cells::default(),
            spans: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self, first_line: u64) {
        self.rows.clear();
        self.odd.text.clear();
        self.odd.text.shrink_to(KEPT_BYTES);
        self.odd.ends.clear();
        (self.next, self.counted) = (0, (0, first_line));
    }

    pub(super) fn keep(&mut self, row: &RawRow) {
        let Cells { text, ends } = &mut self.odd;
        self.rows.push(Found::Odd {
            text: text.len()..text.len() + row.text.len(),
            ends: ends.len()..ends.len() + row.ends.len(),
            flaw: row.flaw,
            lines: row.lines,
        });
        text.extend_from_slice(row.text);
        ends.extend_from_slice(row.ends);
    }

    pub fn next_row(&mut self) -> Option<RowResult<'_>> {
        let (layout, found) = (&*self.layout, self.rows.get(self.next)?);
        self.next += 1;
        Some(match found {
            Found::Regular(range) => {
                let (raw, Cells { text, ends }) = (&self.bytes[range.clone()], &mut self.regular);
                text.resize(text.len().max(raw.len() + SCRATCH_BYTES), 0);
                ends.clear();
                let vectors = layout.vectors.unwrap_or_default();
                layout.dialect.unquote(raw, text, vectors, |end| ends.push(end));
                layout.row(&text[..ends[ends.len() - 1]], ends, &mut self.spans).map_err(|flaw| {
                    let (at, line) = self.counted;
                    let first = line + layout.count_lines(&self.bytes[at..range.start]);
                    self.counted = (range.start, first);
                    BadRow { flaw, lines: Some([first, first + layout.count_lines(raw)]) }
                })
            }
            Found::Odd { text, ends, flaw, lines } => {
                let (text, ends) = (&self.odd.text[text.clone()], &self.odd.ends[ends.clone()]);
                flaw.map_or_else(|| layout.row(text, ends, &mut self.spans), Err)
                    .map_err(|flaw| BadRow { flaw, lines: Some(*lines) })
            }
        })
    }
}
