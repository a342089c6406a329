//! Turns a piece of Parquet into cells.

use std::ops::Range;
use std::sync::Arc;

use parquet::errors::Result;

use super::group::{BATCH_ROWS, GroupReader, Source};
use super::guard::guarded;
use super::leaf::Leaf;
use crate::error::Error;
use crate::row::{BadRow, Flaw, Row, RowResult, Span};

pub(crate) struct Piece {
    pub(super) source: Arc<Source>,
    group: usize,
    unread: Range<usize>,
    /// Kept from piece to piece, with its dictionaries.
    reader: Option<GroupReader>,
    batch: Vec<Leaf>,
    left_in_batch: usize,
    text: String,
    spans: Vec<Span>,
}

impl Piece {
    pub(super) fn new(source: Arc<Source>) -> Self {
        Self {
            source,
            group: 0,
            unread: 0..0,
            reader: None,
            batch: Vec::new(),
            left_in_batch: 0,
            text: String::new(),
            spans: Vec::new(),
        }
    }

    pub(super) fn set_rows(&mut self, group: usize, rows: Range<usize>) {
        (self.group, self.unread, self.left_in_batch) = (group, rows, 0);
    }

    pub(super) fn set_batch(&mut self, batch: Vec<Leaf>, rows: usize) {
        (self.batch, self.unread, self.left_in_batch) = (batch, 0..0, rows);
    }

    pub fn next_row(&mut self) -> Result<Option<RowResult<'_>>, Error> {
        if self.left_in_batch == 0 && self.unread.is_empty() {
            return Ok(None);
        }
        Ok(Some(if guarded(|| self.write_row())? {
            Ok(Row { text: &self.text, spans: &self.spans })
        } else {
            Err(BadRow { flaw: Flaw::NotUtf8, lines: None })
        }))
    }

    /// Returns whether all its text was UTF-8.
    fn write_row(&mut self) -> Result<bool> {
        if self.left_in_batch == 0 {
            self.read_batch()?;
        }
        self.text.clear();
        self.spans.clear();
        let mut is_valid = true;
        for shape in &self.source.shapes {
            let start = self.text.len();
            let text = shape.take_text(&mut self.batch)?.map(simdutf8::basic::from_utf8);
            let is_json = text.is_none();
            is_valid &= match text {
                Some(text) => text.map(|text| self.text.push_str(text)).is_ok(),
                None => shape.write(&mut self.batch, &mut self.text)?,
            };
            self.spans.push(Span { start, end: self.text.len(), is_json });
        }
        self.left_in_batch -= 1;
        if self.left_in_batch == 0 {
            self.batch.drain(..).try_for_each(|leaf| leaf.expect_end())?;
        }
        Ok(is_valid)
    }

    fn read_batch(&mut self) -> Result<()> {
        let reader = match &mut self.reader {
            Some(reader) if reader.group == self.group => reader,
            other => other.insert(GroupReader::new(&self.source, self.group)?),
        };
        let rows = self.unread.len().min(BATCH_ROWS);
        self.batch = reader.read(&self.source, self.unread.start, rows)?;
        self.unread.start += rows;
        self.left_in_batch = rows;
        Ok(())
    }
}
