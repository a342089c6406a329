//! Rows as Parquet, written a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::write::columns::{Cell, Columns, Kind};

/// A row group is held in memory until it is this large.
const GROUP_BYTES: usize = 16 << 20;

/// Some rows that are not yet written out, column by column.
#[derive(Default)]
pub(crate) struct ParquetRows(Vec<Values>);

/// A column's cells. It uses the vectors of its own type.
#[derive(Default)]
struct Values {
    /// For each row, 1 if it has a value and 0 for null.
    levels: Vec<i16>,
    integers: Vec<i64>,
    booleans: Vec<bool>,
    text: Vec<u8>,
    text_lengths: Vec<usize>,
}

impl ParquetRows {
    pub fn push<'a>(&mut self, row: impl Iterator<Item = Option<Cell<'a>>>) {
        for (index, cell) in row.enumerate() {
            if index == self.0.len() {
                self.0.push(Values::default());
            }
            let values = &mut self.0[index];
            values.levels.push(cell.is_some().into());
            match cell {
                None => {}
                Some(Cell::Integer(number)) => values.integers.push(number.cast_signed()),
                Some(Cell::Boolean(flag)) => values.booleans.push(flag),
                Some(Cell::Text(text)) => {
                    values.text.extend_from_slice(text.as_bytes());
                    values.text_lengths.push(text.len());
                }
            }
        }
    }
}

impl Values {
    fn bytes(&self) -> usize {
        size_of_val(&*self.levels)
            + size_of_val(&*self.integers)
            + size_of_val(&*self.text_lengths)
            + self.booleans.len()
            + self.text.len()
    }

    fn write(self, column: &mut ColumnWriter) -> Result<usize> {
        let levels = Some(&*self.levels);
        match column {
            ColumnWriter::Int64ColumnWriter(out) => out.write_batch(&self.integers, levels, None),
            ColumnWriter::BoolColumnWriter(out) => out.write_batch(&self.booleans, levels, None),
            ColumnWriter::ByteArrayColumnWriter(out) => {
                let (text, mut end) = (ByteArray::from(self.text), 0);
                let cells = self.text_lengths.iter().map(|&len| {
                    end += len;
                    text.slice(end - len, len)
                });
                out.write_batch(&Vec::from_iter(cells), levels, None)
            }
            _ => unreachable!("the schema has no other type"),
        }
    }
}

pub(crate) struct ParquetFile<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    /// The next row group: for each column, its runs of cells.
    group: Vec<Vec<Values>>,
    group_bytes: usize,
}

impl<W: Write + Send> ParquetFile<W> {
    pub fn new(columns: &Columns, out: W) -> io::Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer = schema(columns)
            .and_then(|schema| SerializedFileWriter::new(out, schema.into(), properties.into()))
            .map_err(to_io)?;
        Ok(Self { writer, group: columns.header().map(|_| Vec::new()).collect(), group_bytes: 0 })
    }

    /// Takes the rows, and leaves `rows` empty.
    pub fn append(&mut self, rows: &mut ParquetRows) -> io::Result<()> {
        for (column, values) in self.group.iter_mut().zip(rows.0.drain(..)) {
            self.group_bytes += size_of::<Values>() + values.bytes();
            column.push(values);
        }
        if self.group_bytes >= GROUP_BYTES { self.write_group().map_err(to_io) } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_group().and_then(|()| self.writer.close()).map(drop).map_err(to_io)
    }

    fn write_group(&mut self) -> Result<()> {
        if std::mem::take(&mut self.group_bytes) == 0 {
            return Ok(());
        }
        let mut group = self.writer.next_row_group()?;
        for runs in &mut self.group {
            let mut column = group.next_column()?.expect("the schema has each column");
            runs.drain(..).try_for_each(|values| values.write(column.untyped()).map(drop))?;
            column.close()?;
        }
        group.close().map(drop)
    }
}

fn schema(columns: &Columns) -> Result<Type> {
    let fields = columns.header().map(|(name, kind)| {
        let (physical, logical) = match kind {
            Kind::Integer => (Physical::INT64, None),
            Kind::Boolean => (Physical::BOOLEAN, None),
            Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    });
    Type::group_type_builder("verdict").with_fields(fields.collect::<Result<_>>()?).build()
}

/// Keeps the kind of a failed write, by which callers know a closed pipe or a full disk.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}
