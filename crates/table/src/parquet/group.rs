//! Reads the wanted columns of a row group, from any row on.

use std::sync::Arc;

use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::file::SharedFile;
use super::guard::uneven;
use super::leaf::Leaf;
use super::shape::Shape;

/// Small, because a batch keeps its rows' pages in memory.
pub(super) const BATCH_ROWS: usize = 256;

/// What all threads know of a file.
pub(super) struct Source {
    pub file: Arc<SharedFile>,
    pub metadata: ParquetMetaData,
    /// One for each top-level column that is read.
    pub shapes: Vec<Shape>,
    /// Which of the file's leaf columns are read.
    pub leaves: Vec<usize>,
}

impl Source {
    pub fn rows(&self, group: usize) -> Result<usize> {
        Ok(self.metadata.row_group(group).num_rows().try_into()?)
    }

    pub fn columns(&self, group: usize) -> impl Iterator<Item = &ColumnChunkMetaData> {
        self.leaves.iter().map(move |&at| self.metadata.row_group(group).column(at))
    }

    pub fn pages(
        &self,
        group: usize,
        column: &ColumnChunkMetaData,
    ) -> Result<SerializedPageReader<SharedFile>> {
        SerializedPageReader::new(Arc::clone(&self.file), column, self.rows(group)?, None)
    }
}

pub(super) struct GroupReader {
    pub group: usize,
    readers: Vec<ColumnReader>,
    next_row: usize,
}

impl GroupReader {
    pub fn new(source: &Source, group: usize) -> Result<Self> {
        let readers = source.columns(group).map(|column| {
            Ok(get_column_reader(column.column_descr_ptr(), Box::new(source.pages(group, column)?)))
        });
        Ok(Self { group, readers: readers.collect::<Result<_>>()?, next_row: 0 })
    }

    /// Reads so many `rows` from the row `start` on, which is after all that were read before.
    pub fn read(&mut self, source: &Source, start: usize, rows: usize) -> Result<Vec<Leaf>> {
        let gap = start - std::mem::replace(&mut self.next_row, start + rows);
        let is_last = start + rows == source.rows(self.group)?;
        let leaves = self.readers.iter_mut().zip(source.columns(self.group));
        let leaves = leaves.map(|(reader, column)| {
            if skip(reader, gap)? != gap {
                return Err(uneven());
            }
            let leaf = Leaf::read(reader, column.column_descr(), rows)?;
            // Rows beyond the stated count must not vanish unnoticed.
            if is_last && skip(reader, 1)? > 0 { Err(uneven()) } else { Ok(leaf) }
        });
        leaves.collect()
    }
}

/// Whole pages are passed over unread.
fn skip(reader: &mut ColumnReader, rows: usize) -> Result<usize> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int32ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int64ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::Int96ColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FloatColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::DoubleColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::ByteArrayColumnReader(reader) => reader.skip_records(rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => reader.skip_records(rows),
    }
}
