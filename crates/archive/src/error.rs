//! Why a run stops. A bad record is no error: it gets a verdict.

use std::{fmt, io};

use jsift_table::Error as TableError;
use jsift_tree::{Pointer, Type};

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
    #[error("{name}: record {line} has several fields that may hold the reply; it has {fields}")]
    UnclearField {
        /// The input.
        name: String,
        /// The record's number.
        line: u64,
        /// The record's field names.
        fields: String,
    },
    /// No record has a reply.
    #[error("{name}: no record has a reply{place}; the first has {fields}")]
    NoReplies {
        /// The first input with a record.
        name: String,
        /// Where replies were looked for, if not in the usual places.
        place: String,
        /// What the first record has.
        fields: Fields,
    },
    /// The records inside a larger JSON value cannot be read.
    #[error("{name}: {problem}")]
    Wrapper {
        /// The input.
        name: String,
        /// What is in the way.
        problem: WrapperError,
    },
    /// Another parser's verdict has an id, and the archive's reply has none.
    #[error("{name}: line {line}: it has an id, but the archive's next reply has none")]
    UnmatchedId {
        /// The file of verdicts.
        name: String,
        /// The verdict's line.
        line: u64,
    },
    /// No record has a field that the job was told to use.
    #[error("no readable record has the field {pointer}")]
    NoSuchField {
        /// The field.
        pointer: Pointer,
        /// The setting that names it.
        setting: &'static str,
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

/// A setting by which the user can get past an error. Each interface has its own spelling for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Remedy {
    /// What to do, such as "name the reply's field".
    pub action: &'static str,
    /// The setting's name in this crate, such as `field` for [`Options::field`](crate::Options).
    pub setting: &'static str,
}

impl Error {
    /// The ways past this error, the likeliest first.
    pub fn remedies(&self) -> Vec<Remedy> {
        let field = ("name the reply's field", "field");
        let records = ("say where the records are", "records");
        let remedies: &[_] = match self {
            Self::UnclearField { .. } => &[("choose one", "field")],
            Self::NoReplies { fields, .. } if fields.inner_records.is_empty() => &[field],
            Self::NoReplies { .. } => &[field, records],
            Self::Wrapper { problem: WrapperError::Unclear(_), .. } => &[records, field],
            Self::Wrapper { problem: WrapperError::NothingAt(_), .. } => &[records],
            Self::UnmatchedId { .. } => &[("name the field", "id")],
            Self::NoSuchField { setting, .. } => &[("name another", *setting)],
            Self::Input { source, .. } => match source.get_ref().and_then(|it| it.downcast_ref()) {
                Some(TableError::NoReplyColumn { .. } | TableError::NoText { .. }) => {
                    &[("name the reply's column", "field")]
                }
                Some(TableError::BackslashEscapes { .. }) => {
                    &[("name the backslash as the escape", "csv_escape")]
                }
                _ => &[],
            },
            _ => &[],
        };
        remedies.iter().map(|&(action, setting)| Remedy { action, setting }).collect()
    }

    /// The remedies as words to append to the message, with each setting as `spell` writes it.
    pub fn hint(&self, spell: impl Fn(&str) -> String) -> String {
        let joints = std::iter::once(";").chain(std::iter::repeat(", or"));
        let word = |(joint, Remedy { action, setting })| {
            format!("{joint} {action} with {}", spell(setting))
        };
        joints.zip(self.remedies()).map(word).collect()
    }
}

/// Why the records inside a larger JSON value cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WrapperError {
    /// It is not certain where they are. These are the candidates.
    #[error("the records may be at {}", either(.0))]
    Unclear(Vec<Pointer>),
    /// The pointer to them leads nowhere.
    #[error("there are no records at {0}")]
    NothingAt(Pointer),
    /// The JSON around them is malformed.
    #[error(
        "the JSON around the records is damaged {}, so the rest cannot be read",
        match .records_before { 0 => "before the first".to_owned(), last => format!("after record {last}") }
    )]
    Damaged {
        /// How many records came before the damage.
        records_before: u64,
    },
}

impl From<WrapperError> for io::Error {
    fn from(problem: WrapperError) -> Self {
        Self::new(io::ErrorKind::InvalidData, problem)
    }
}

/// What a record without a reply has.
#[derive(Debug, Default)]
pub struct Fields {
    pub(crate) names: String,
    /// The place for a reply, and the type of the value that is there.
    pub(crate) not_text: Option<Box<(Pointer, Type)>>,
    /// The places inside it that may hold records.
    pub(crate) inner_records: Vec<Pointer>,
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names)?;
        if let Some((place, kind)) = self.not_text.as_deref() {
            write!(f, ", and {place} holds no text: it is of the type {}", kind.name())?;
        }
        if !self.inner_records.is_empty() {
            write!(f, ", and records may be inside it at {}", either(&self.inner_records))?;
        }
        Ok(())
    }
}

fn either(places: &[Pointer]) -> String {
    let short = |place: &Pointer| place.to_string().chars().take(200).collect::<String>();
    Vec::from_iter(places.iter().map(short)).join(" or ")
}

pub(crate) fn unsupported(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
