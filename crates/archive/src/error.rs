//! Why a run stops. A bad record is no error: it gets a verdict.

use std::io;

/// Why an archive cannot be read to its end. It never holds a reply's text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is missing, unreadable, corrupt or of a kind that is not supported.
    #[error("{name}")]
    Input {
        /// Its path, or "standard input".
        name: String,
        /// What is wrong with it.
        source: io::Error,
    },
    /// A record has several fields that may be the reply.
    #[error(
        "{name}: record {line} has several fields that may hold the reply; it has {fields}; choose one with --field"
    )]
    UnclearField {
        /// The input.
        name: String,
        /// The record's number.
        line: u64,
        /// The record's field names.
        fields: String,
    },
    /// No record has a reply.
    #[error(
        "{name}: no record has a reply{place}; the first has {fields}; name the reply's field with --field"
    )]
    NoReplies {
        /// The first input with a record.
        name: String,
        /// Where replies were looked for, if not in the usual places.
        place: String,
        /// The first record's field names.
        fields: String,
    },
    /// A record in a JSON array is so damaged that the ones after it may be inside it.
    #[error(
        "{name}: record {line} has lost a quote or a bracket, so the records after it cannot be told apart"
    )]
    Derailed {
        /// The input.
        name: String,
        /// The record's number.
        line: u64,
    },
    /// The results cannot be written.
    #[error("cannot write the output")]
    Output(#[from] io::Error),
    /// The job has seen enough, and ended the run.
    #[error("the run was stopped")]
    Stopped,
    /// The job's settings cannot work.
    #[error("{0}")]
    Settings(String),
}

pub(crate) fn unsupported(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
