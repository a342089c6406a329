//! What the formats have in common: a table is cut into pieces, and a piece gives rows.

use std::io::Read;
use std::sync::Arc;

use crate::columns::Columns;
use crate::csv::{self, CsvOptions};
use crate::error::Error;
#[cfg(feature = "parquet")]
use crate::parquet;
use crate::row::{BadRow, Row};

/// A CSV or Parquet file that is being read.
pub struct Table {
    cutter: Cutter,
    names: Arc<[String]>,
    next_number: u64,
}

enum Cutter {
    Csv(Box<csv::Cutter>),
    #[cfg(feature = "parquet")]
    Parquet(parquet::Cutter),
}

/// Some rows of a table, not yet decoded. A thread keeps its piece, and reuses its buffers.
#[derive(Default)]
pub struct Piece {
    rows: Option<Rows>,
    names: Arc<[String]>,
    first: u64,
}

enum Rows {
    Csv(csv::Piece),
    #[cfg(feature = "parquet")]
    Parquet(parquet::Piece),
}

impl Table {
    /// Opens UTF-8 CSV. Every named column is read.
    ///
    /// The delimiter is a comma, semicolon, tab or bar: the one that Excel's `sep=` line names, or
    /// else the one that makes a header with a reply column. Titles above the header and empty
    /// rows are skipped.
    ///
    /// # Errors
    /// If reading fails, no header has a reply column, two columns have the same reply name, or
    /// the file escapes its quotes in a way that `options` does not name.
    pub fn csv(
        text: impl Read + Send + 'static,
        columns: &Columns,
        options: CsvOptions,
    ) -> Result<Self, Error> {
        let (cutter, names) = csv::open(Box::new(text), columns, options)?;
        Ok(Self { cutter: Cutter::Csv(Box::new(cutter)), names: names.into(), next_number: 1 })
    }

    /// Opens Parquet. Only the top-level `columns` are read, and pages with a checksum are checked.
    ///
    /// Lists become arrays, maps and structs become objects, and NaN and the infinities become
    /// `null`. Decimals, dates, times and UUIDs become JSON strings.
    ///
    /// # Errors
    /// If the file is corrupt, has no reply column of text, or has two with the same name.
    #[cfg(feature = "parquet")]
    pub fn parquet(file: std::fs::File, columns: &Columns) -> Result<Self, Error> {
        let (cutter, names) = parquet::open(file, columns)?;
        Ok(Self { cutter: Cutter::Parquet(cutter), names: names.into(), next_number: 1 })
    }

    /// The stored size of each of Parquet's row groups. CSV has none.
    pub fn group_bytes(&self) -> Vec<u64> {
        match &self.cutter {
            Cutter::Csv(_) => Vec::new(),
            #[cfg(feature = "parquet")]
            Cutter::Parquet(cutter) => cutter.group_bytes(),
        }
    }

    /// Makes Parquet that was just opened give only these row groups. Rows keep their numbers.
    ///
    /// # Errors
    /// If the file is corrupt, or lacks one of the groups.
    #[cfg(feature = "parquet")]
    pub fn keep_groups(&mut self, groups: std::ops::Range<usize>) -> Result<(), Error> {
        if let Cutter::Parquet(cutter) = &mut self.cutter {
            self.next_number += cutter.keep_groups(groups)?;
        }
        Ok(())
    }

    /// Puts the next rows into `piece`. False if there are no more.
    ///
    /// # Errors
    /// If reading fails, or Parquet is corrupt. The table must not be used after that.
    pub fn cut(&mut self, piece: &mut Piece) -> Result<bool, Error> {
        let count = match (&mut self.cutter, &mut piece.rows) {
            (Cutter::Csv(cutter), Some(Rows::Csv(rows))) if cutter.owns(rows) => {
                cutter.cut(rows)?
            }
            #[cfg(feature = "parquet")]
            (Cutter::Parquet(cutter), Some(Rows::Parquet(rows))) if cutter.owns(rows) => {
                cutter.cut(rows)?
            }
            (cutter, rows) => {
                *rows = Some(match cutter {
                    Cutter::Csv(cutter) => Rows::Csv(cutter.piece()),
                    #[cfg(feature = "parquet")]
                    Cutter::Parquet(cutter) => Rows::Parquet(cutter.piece()),
                });
                piece.names = Arc::clone(&self.names);
                return self.cut(piece);
            }
        };
        piece.first = self.next_number;
        self.next_number += count as u64;
        Ok(count > 0)
    }
}

impl Piece {
    /// The names of the table's columns that are read.
    pub fn names(&self) -> &Arc<[String]> {
        &self.names
    }

    /// The number of its first row in the table. They start at 1.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// True if it is of CSV, whose cells have no types.
    pub fn is_csv(&self) -> bool {
        matches!(self.rows, Some(Rows::Csv(_)))
    }

    /// Decodes the next row, if there is one.
    ///
    /// # Errors
    /// If Parquet is corrupt, or uses Brotli or LZO.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<Result<Row<'_>, BadRow>>, Error> {
        match &mut self.rows {
            None => Ok(None),
            Some(Rows::Csv(rows)) => Ok(rows.next_row()),
            #[cfg(feature = "parquet")]
            Some(Rows::Parquet(rows)) => rows.next_row(),
        }
    }
}
