//! Rows as Parquet, written a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, Int64Builder, LargeStringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use jsift_policy::Verdict;
use jsift_typed::{Answers, ValueType};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use crate::write::columns::{Cell, Columns, Kind};

/// A row group is held in memory until it is this large.
const GROUP_BYTES: usize = 16 << 20;

/// Some rows that are not yet written out, column by column.
pub(crate) struct ParquetRows(Vec<Builder>);

enum Builder {
    Integer(Int64Builder),
    Boolean(BooleanBuilder),
    Text(LargeStringBuilder),
    Typed(Box<Answers>),
}

impl ParquetRows {
    pub fn new(columns: &Columns, value: Option<&ValueType>) -> Self {
        let builder = |(_, kind)| match (kind, value) {
            (Kind::Integer, _) => Builder::Integer(Int64Builder::new()),
            (Kind::Boolean, _) => Builder::Boolean(BooleanBuilder::new()),
            (Kind::Value, Some(value)) => Builder::Typed(Answers::new(value).into()),
            (Kind::Value | Kind::Text, _) => Builder::Text(LargeStringBuilder::new()),
        };
        Self(columns.header().map(builder).collect())
    }

    /// For a typed `value`, the verdict's answer must have passed [`Answers::check`].
    pub fn push<'a>(&mut self, row: impl Iterator<Item = Option<Cell<'a>>>, verdict: &Verdict) {
        for (builder, cell) in self.0.iter_mut().zip(row) {
            match (builder, cell) {
                (Builder::Integer(it), Some(Cell::Integer(n))) => it.append_value(n.cast_signed()),
                (Builder::Boolean(it), Some(Cell::Boolean(flag))) => it.append_value(flag),
                (Builder::Text(it), Some(Cell::Text(text))) => it.append_value(text),
                (Builder::Integer(it), _) => it.append_null(),
                (Builder::Boolean(it), _) => it.append_null(),
                (Builder::Text(it), _) => it.append_null(),
                (Builder::Typed(it), _) => match verdict {
                    Ok(answer) => it.push(answer).expect("the answer was checked"),
                    Err(_) => it.push_null(),
                },
            }
        }
    }

    pub fn finish(self, schema: &SchemaRef) -> RecordBatch {
        let arrays = |builder| -> Vec<ArrayRef> {
            match builder {
                Builder::Integer(mut it) => vec![Arc::new(it.finish())],
                Builder::Boolean(mut it) => vec![Arc::new(it.finish())],
                Builder::Text(mut it) => vec![Arc::new(it.finish())],
                Builder::Typed(it) => it.finish(),
            }
        };
        RecordBatch::try_new(Arc::clone(schema), self.0.into_iter().flat_map(arrays).collect())
            .expect("the columns are those of the schema")
    }
}

pub(crate) fn arrow_schema(columns: &Columns, value: Option<&ValueType>) -> SchemaRef {
    let fields = columns.header().flat_map(|(name, kind)| {
        let plain = match (kind, value) {
            (Kind::Integer, _) => DataType::Int64,
            (Kind::Boolean, _) => DataType::Boolean,
            (Kind::Value, Some(value)) => return value.columns(),
            (Kind::Value | Kind::Text, _) => DataType::LargeUtf8,
        };
        vec![Field::new(name, plain, true)]
    });
    Arc::new(Schema::new(Vec::from_iter(fields)))
}

pub(crate) struct ParquetFile<W: Write + Send> {
    writer: ArrowWriter<W>,
    schema: SchemaRef,
}

impl<W: Write + Send> ParquetFile<W> {
    pub fn new(columns: &Columns, value: Option<&ValueType>, out: W) -> io::Result<Self> {
        let schema = arrow_schema(columns, value);
        // Lists get the names that Parquet's specification asks for.
        let properties =
            WriterProperties::builder().set_compression(Compression::SNAPPY).set_coerce_types(true);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_schema_root("verdict".to_owned())
            .with_skip_arrow_metadata(true);
        let writer = ArrowWriter::try_new_with_options(out, Arc::clone(&schema), options);
        Ok(Self { writer: writer.map_err(to_io)?, schema })
    }

    pub fn append(&mut self, rows: ParquetRows) -> io::Result<()> {
        self.writer.write(&rows.finish(&self.schema)).map_err(to_io)?;
        if self.writer.memory_size() < GROUP_BYTES {
            return Ok(());
        }
        self.writer.flush().map_err(to_io)
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.close().map(drop).map_err(to_io)
    }
}

/// Keeps the kind of a failed write, by which callers know a closed pipe or a full disk.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}
