//! What the header says of the rows below it.

use std::collections::HashSet;

use jsift_lexer::Vectors;
use jsift_lexer::csv::Dialect;
use memchr::memchr_iter;

use super::general::{RawRow, cell};
use super::header::{Header, width};
use crate::columns::Columns;
use crate::error::Error;
use crate::row::{Flaw, Row, Span};

pub(super) struct Layout {
    pub dialect: Dialect,
    /// The byte by which lines are counted.
    pub line_break: u8,
    pub max_row_bytes: usize,
    pub vectors: Option<Vectors>,
    /// The index of each cell that has a name.
    named: Vec<usize>,
    /// The header's cells, without and with its trailing empty ones.
    min_cells: usize,
    max_cells: usize,
}

impl Layout {
    /// Returns the names of the columns too.
    pub fn new(
        header: &Header,
        columns: &Columns,
        max_row_bytes: usize,
        vectors: Option<Vectors>,
    ) -> Result<(Self, Vec<String>), Error> {
        let &Header { dialect, line_break, .. } = header;
        let (min_cells, max_cells) = (width(&header.names), header.names.len());
        let spelled = columns.spell(&header.names[..min_cells])?;
        let mut seen: HashSet<_> = spelled.iter().flatten().collect();
        let names = spelled.iter().zip(&header.names).enumerate();
        let names = names.filter_map(|(at, (spelled, name))| {
            // pandas leaves its index unnamed.
            let own = || (!name.trim().is_empty() && seen.insert(name)).then_some(name);
            Some((at, spelled.as_ref().or_else(own)?.clone()))
        });
        let (named, names) = names.unzip();
        Ok((
            Self { dialect, line_break, max_row_bytes, vectors, named, min_cells, max_cells },
            names,
        ))
    }

    pub fn count_lines(&self, text: &[u8]) -> u64 {
        memchr_iter(self.line_break, text).count() as u64
    }

    /// False if the row that is written so has some text for certain.
    pub fn may_be_empty(&self, raw: &[u8]) -> bool {
        let Dialect { delimiter, escape } = self.dialect;
        raw.iter().all(|&byte| {
            byte.is_ascii_whitespace() || byte == b'"' || byte == delimiter || Some(byte) == escape
        })
    }

    /// In a single column, `""` is how an empty reply is told from an empty line.
    pub fn is_empty(&self, row: &RawRow) -> bool {
        row.flaw.is_none()
            && row.text.trim_ascii().is_empty()
            && !(row.is_quoted && self.min_cells == 1)
    }

    /// Checks the cells that stand end to end in `text`, and picks those that have names.
    #[inline]
    pub fn row<'a>(
        &self,
        text: &'a [u8],
        ends: &[usize],
        spans: &'a mut Vec<Span>,
    ) -> Result<Row<'a>, Flaw> {
        let surplus = ends.get(self.max_cells - 1).map_or(&[][..], |&end| &text[end..]);
        if ends.len() < self.min_cells || !surplus.trim_ascii().is_empty() {
            return Err(Flaw::CellCount);
        }
        let text = simdutf8::basic::from_utf8(text).map_err(|_| Flaw::NotUtf8)?;
        spans.clear();
        for &at in &self.named {
            let range = cell(ends, at);
            text.get(range.clone()).ok_or(Flaw::NotUtf8)?;
            spans.push(Span { start: range.start, end: range.end, is_json: false });
        }
        Ok(Row { text, spans })
    }
}
