//! Cuts Parquet into pieces, so that even one row group is spread over threads.
//!
//! A piece is the rows of one page of the group's largest column. Only the pages' headers are read
//! here: each thread reads, checks and decompresses its own pages, and skips the others.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use parquet::column::page::PageReader;
use parquet::errors::Result;

use super::group::{BATCH_ROWS, GroupReader, Source};
use super::guard::{guarded, uneven};
use super::piece::Piece;
use crate::error::Error;

/// The largest page, or dictionary, of which each thread may have its own.
const PAGE_BYTES: i64 = 4 << 20;
/// A page of tiny values, or of numbers into a dictionary, makes several pieces.
const PIECE_ROWS: usize = 4096;

pub(crate) struct Cutter {
    source: Arc<Source>,
    next_group: usize,
    end_group: usize,
    next_row: usize,
    group_rows: usize,
    /// The row after each page of the current group.
    page_ends: VecDeque<usize>,
    /// For a group whose pages are too large, or do not say how many rows they have. They are
    /// read here, once, and the pieces share them.
    shared: Option<GroupReader>,
}

impl Cutter {
    pub(super) fn new(source: Source) -> Self {
        Self {
            end_group: source.metadata.num_row_groups(),
            source: Arc::new(source),
            next_group: 0,
            next_row: 0,
            group_rows: 0,
            page_ends: VecDeque::new(),
            shared: None,
        }
    }

    pub fn group_bytes(&self) -> Vec<u64> {
        let groups = self.source.metadata.row_groups().iter();
        groups.map(|group| group.compressed_size().try_into().unwrap_or(0)).collect()
    }

    /// Returns the number of rows before them.
    pub fn keep_groups(&mut self, groups: Range<usize>) -> Result<u64, Error> {
        guarded(|| {
            if groups.end > self.end_group {
                return Err(uneven());
            }
            (self.next_group, self.end_group) = (groups.start, groups.end);
            (0..groups.start).map(|group| Ok(self.source.rows(group)? as u64)).sum()
        })
    }

    pub fn piece(&self) -> Piece {
        Piece::new(Arc::clone(&self.source))
    }

    pub fn owns(&self, piece: &Piece) -> bool {
        Arc::ptr_eq(&self.source, &piece.source)
    }

    /// Returns the number of rows, which is 0 only at the end.
    pub fn cut(&mut self, piece: &mut Piece) -> Result<usize, Error> {
        guarded(|| {
            while self.next_row == self.group_rows {
                if self.next_group >= self.end_group {
                    return Ok(0);
                }
                self.open_group()?;
            }
            let (start, left) = (self.next_row, self.group_rows - self.next_row);
            let rows = if let Some(reader) = &mut self.shared {
                let bytes = self.source.columns(reader.group).map(|it| it.uncompressed_size());
                let row_bytes = bytes.max().unwrap_or(0) / self.group_rows as i64;
                let fitting = (PAGE_BYTES / row_bytes.max(1)).max(1) as usize;
                let rows = left.min(BATCH_ROWS).min(fitting);
                piece.set_batch(reader.read(&self.source, start, rows)?, rows);
                rows
            } else {
                while self.page_ends.front().is_some_and(|&end| end <= start) {
                    self.page_ends.pop_front();
                }
                let in_page = self.page_ends.front().map_or(left, |end| end - start);
                let rows = left.min(in_page).min(PIECE_ROWS);
                piece.set_rows(self.next_group - 1, start..start + rows);
                rows
            };
            self.next_row += rows;
            Ok(rows)
        })
    }

    fn open_group(&mut self) -> Result<()> {
        let group = self.next_group;
        (self.next_group, self.next_row) = (group + 1, 0);
        self.group_rows = self.source.rows(group)?;
        self.shared = None;
        if self.group_rows == 0 {
            // Only to check that it has no rows indeed.
            GroupReader::new(&self.source, group)?.read(&self.source, 0, 0)?;
        } else if let Some(page_ends) = self.find_page_ends(group)? {
            self.page_ends = page_ends;
        } else {
            self.shared = Some(GroupReader::new(&self.source, group)?);
        }
        Ok(())
    }

    /// `None` unless each thread can have pages of its own.
    fn find_page_ends(&self, group: usize) -> Result<Option<VecDeque<usize>>> {
        let largest = self.source.columns(group).max_by_key(|column| column.uncompressed_size());
        let Some(column) = largest else { return Ok(None) };
        let is_flat = column.column_descr().max_rep_level() == 0;
        let (mut pages, mut ends) = (self.source.pages(group, column)?, VecDeque::new());
        while let Some(page) = pages.peek_next_page()? {
            if !page.is_dict {
                let rows = page.num_rows.or(page.num_levels.filter(|_| is_flat));
                let Some(rows) = rows else { return Ok(None) };
                ends.push_back(rows.saturating_add(ends.back().copied().unwrap_or(0)));
            }
            pages.skip_next_page()?;
        }
        let dictionary_bytes = column
            .dictionary_page_offset()
            .map_or(0, |start| column.data_page_offset().saturating_sub(start));
        let page_bytes = column.uncompressed_size() / ends.len().max(1) as i64;
        Ok((page_bytes.max(dictionary_bytes) <= PAGE_BYTES).then_some(ends))
    }
}
