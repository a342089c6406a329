//! Reads the rows of CSV and Parquet files as JSON Lines.
//!
//! Each row becomes one object on one line. A row that cannot be trusted becomes the line `!`,
//! which is not JSON, and reading goes on. Errors name their cause and hold no cell's text.

mod columns;
mod csv;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;

pub use crate::columns::Columns;
pub use crate::csv::csv;
pub use crate::lines::OVERSIZED_ROW;
#[cfg(feature = "parquet")]
pub use crate::parquet::parquet;

fn invalid(message: impl Into<String>) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, message.into())
}
