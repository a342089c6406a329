//! The formats that verdicts are written in, and the file names that ask for them.

use std::path::Path;

use crate::Error;
use crate::read::inputs::{format_ending, is_compressed};

/// Endings that promise a format or a compression that is not written.
const OTHER_FORMATS: [&str; 26] = [
    "xlsx", "xlsm", "xlsb", "xls", "ods", "numbers", "arrow", "feather", "ipc", "orc", "avro",
    "db", "sqlite", "duckdb", "pkl", "pickle", "xml", "yaml", "yml", "pdf", "zip", "tar", "7z",
    "bz2", "xz", "lz4",
];

/// How verdicts are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One JSON object a line.
    JsonLines,
    /// A table with a header, and commas between its cells.
    Csv,
    /// The same with tabs.
    Tsv,
    /// A Parquet table.
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// The format that a file's ending names, before any `.gz` or `.zst`; by default JSON Lines.
    ///
    /// # Errors
    /// If the ending names a format that is not written.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let cause = match &*format_ending(path) {
            "csv" => return Ok(Self::Csv),
            "tsv" => return Ok(Self::Tsv),
            "parquet" | "pq" if is_compressed(path) => {
                "Parquet has its own compression; end the name in .parquet".to_owned()
            }
            #[cfg(feature = "parquet")]
            "parquet" | "pq" => return Ok(Self::Parquet),
            #[cfg(not(feature = "parquet"))]
            "parquet" | "pq" => "jsift was built without its `parquet` feature".to_owned(),
            other if OTHER_FORMATS.contains(&other) => format!(
                "jsift writes no .{other} files; it writes .jsonl, .csv and .tsv, \
                 also as .gz or .zst, and .parquet"
            ),
            _ => return Ok(Self::JsonLines),
        };
        Err(Error::Settings(format!("cannot write {}: {cause}", path.display())))
    }
}
