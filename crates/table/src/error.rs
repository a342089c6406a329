//! Why a table cannot be read. A bad row is no error.

use std::io;

const LISTED_NAMES: usize = 30;
const LISTED_CHARS: usize = 40;

/// Why a table cannot be read. It never holds a cell's text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file or stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// No column has one of the names that a reply may have.
    #[error("no column for the reply (looked for {}): {}", list(wanted), header(found))]
    NoReplyColumn {
        /// The names that were looked for.
        wanted: Vec<String>,
        /// The table's names; none if it has no header.
        found: Vec<String>,
    },
    /// The only column that may be the reply is of another type than text.
    #[error("the column {} holds {holds}, not text: {}", quoted(name), header(found))]
    NoText {
        /// The column.
        name: String,
        /// What it holds instead.
        holds: &'static str,
        /// The table's names.
        found: Vec<String>,
    },
    /// Two columns have this name of a reply.
    #[error("two columns are named {}; rename one of them", quoted(.0))]
    TwoReplyColumns(String),
    /// The header has this many columns, or more.
    #[error("the header has {0} columns or more")]
    TooManyColumns(usize),
    /// The CSV has `\"` for a quote, and no escape was given.
    #[error("line {line} escapes a quote with a backslash, as Spark does, instead of doubling it")]
    BackslashEscapes {
        /// The line on which the first such row starts.
        line: u64,
    },
    /// The Parquet file is corrupt, or uses what is not supported.
    #[error("cannot read the Parquet file: {0}")]
    Parquet(String),
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            other => Self::new(io::ErrorKind::InvalidData, other),
        }
    }
}

fn header(names: &[String]) -> String {
    match names {
        [] => "the file needs a header, and its first row may be data".to_owned(),
        _ => format!("the columns are {}", list(names)),
    }
}

fn list(names: &[String]) -> String {
    let listed: Vec<_> = names.iter().take(LISTED_NAMES).map(|name| quoted(name)).collect();
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

fn quoted(name: &str) -> String {
    match name.char_indices().nth(LISTED_CHARS) {
        Some((cut, _)) => format!("{:?}...", &name[..cut]),
        None => format!("{name:?}"),
    }
}
