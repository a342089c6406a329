//! Parquet, read column by column. The `parquet` crate's own row reader allocates for every
//! value, panics on some valid types, and quotes cells in its errors.

mod leaf;
mod shape;

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};

use self::leaf::Leaf;
use self::shape::{Builder, Shape, key};
use crate::lines::{BAD_ROW, Lines};
use crate::{Columns, invalid};

/// Small, because a batch keeps its rows' pages in memory.
const BATCH_ROWS: usize = 128;

/// Reads the top-level `columns` of a Parquet file as JSON Lines.
///
/// Lists become arrays, maps and structs become objects, and NaN and the infinities become
/// `null`. Decimals, dates, times and UUIDs become strings. A row becomes `!` if it has a string
/// or binary value that is not UTF-8.
///
/// # Errors
///
/// If the file is corrupt, uses Brotli or LZO, has no reply column, or has two with the same name.
pub fn parquet(file: File, columns: &Columns) -> io::Result<impl Read + Send + 'static + use<>> {
    let file = guarded(|| SerializedFileReader::new(file))?;
    let schema = file.metadata().file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields();
    let names: Vec<_> = fields.iter().map(|field| field.name().to_owned()).collect();
    if !names.iter().any(|name| columns.is_reply(name)) {
        return Err(columns.no_reply(&names));
    }
    let spelled = columns.spell(&names)?;
    let mut builder = Builder::default();
    let members = guarded(|| {
        let asked = fields.iter().zip(&spelled).filter_map(|(field, name)| Some((field, (*name)?)));
        asked.map(|(field, name)| Ok((key(name), builder.column(field)?))).collect()
    })?;
    let mut table = Table {
        shape: Shape::Struct(members),
        indices: (0..schema.num_columns())
            .filter(|&at| spelled[schema.get_column_root_idx(at)].is_some())
            .collect(),
        file,
        leaves: Vec::new(),
        next_group: 0,
        left_in_group: 0,
        left_in_batch: 0,
    };
    Ok(Lines::new(move |out: &mut String| guarded(|| table.write_row(out))))
}

struct Table {
    file: SerializedFileReader<File>,
    shape: Shape,
    /// Which of the file's leaf columns are read.
    indices: Vec<usize>,
    leaves: Vec<Leaf>,
    next_group: usize,
    left_in_group: usize,
    left_in_batch: usize,
}

impl Table {
    fn write_row(&mut self, out: &mut String) -> Result<bool> {
        if self.left_in_batch == 0 && !self.next_batch()? {
            return Ok(false);
        }
        self.left_in_batch -= 1;
        let start = out.len();
        if self.shape.write(&mut self.leaves, out)? {
            out.push('\n');
        } else {
            out.truncate(start);
            out.push_str(BAD_ROW);
        }
        Ok(true)
    }

    fn next_batch(&mut self) -> Result<bool> {
        while self.left_in_group == 0 {
            // Rows beyond the stated count must not vanish unnoticed.
            self.leaves.iter_mut().try_for_each(Leaf::expect_end)?;
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.next_group += 1;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            let leaves = self.indices.iter().map(|&at| {
                Ok(Leaf::new(
                    group.get_column_reader(at)?,
                    group.metadata().column(at).column_descr(),
                ))
            });
            self.leaves = leaves.collect::<Result<_>>()?;
        }
        self.left_in_batch = self.left_in_group.min(BATCH_ROWS);
        self.left_in_group -= self.left_in_batch;
        self.leaves.iter_mut().try_for_each(|leaf| leaf.fill(self.left_in_batch))?;
        Ok(true)
    }
}

/// Some corrupt files make the `parquet` crate panic. Nothing is read again after an error.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> io::Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    // The error says all there is to say. Every other panic is reported as before.
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome
        .unwrap_or_else(|_| Err(corrupt("its data cannot be decoded")))
        .map_err(|error| invalid(format!("cannot read the Parquet file: {error}")))
}

fn corrupt(cause: &str) -> ParquetError {
    ParquetError::General(format!("the file is corrupt: {cause}"))
}
