//! Reads the rows of CSV and Parquet files as cells, on any number of threads.
//!
//! A [`Table`] cuts its file into [`Piece`]s, which is quick. Whichever thread has a piece decodes
//! its rows. A row that cannot be trusted is a [`BadRow`], and reading goes on.
//!
//! ```
//! use jsift_table::{Cell, Columns, CsvOptions, Piece, Table};
//!
//! let columns = Columns { reply: vec!["reply".into()], ..Columns::default() };
//! let mut table = Table::csv(&b"id,reply\n7,\"a \"\"b\"\"\"\n"[..], &columns, CsvOptions::default())?;
//! let mut piece = Piece::default();
//! assert!(table.cut(&mut piece)?);
//! let row = piece.next_row()?.unwrap().unwrap();
//! assert_eq!(row.cell(1), Cell::Text("a \"b\""));
//! # Ok::<(), jsift_table::Error>(())
//! ```

mod columns;
mod csv;
mod error;
#[cfg(feature = "parquet")]
mod parquet;
mod row;
mod table;

pub use crate::columns::Columns;
pub use crate::csv::CsvOptions;
pub use crate::error::Error;
#[cfg(feature = "parquet")]
pub use crate::parquet::is_catching_panics;
pub use crate::row::{BadRow, Cell, Flaw, Row};
pub use crate::table::{Piece, Table};
