//! Why a policy cannot be built.

use std::io;
use std::path::PathBuf;

use jsift_tree::PointerError;

use super::presets::Preset;

/// Why a policy cannot be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// A mistake in a policy file, shown with its line and the valid choices.
    #[error("{}", .0.to_string().trim_end())]
    Toml(Box<toml::de::Error>),
    /// A mistake in a field that was given as a value, to
    /// [`Builder::with_fields`](crate::Builder::with_fields).
    #[error("bad setting `{name} = {value}`: {}", cause.message())]
    Field {
        /// The field's name.
        name: String,
        /// What it was set to.
        value: Box<toml::Value>,
        /// What is wrong with that, and the valid choices.
        cause: Box<toml::de::Error>,
    },
    /// A policy file, a schema or a list of tools that cannot be read.
    #[error("{}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// A name that no preset has.
    #[error("unknown preset `{0}`: expected {names}", names = Preset::names())]
    UnknownPreset(String),
    /// A key with a type that JSON does not have.
    #[error(
        "unknown type in the key `{0}`: expected object, array, string, number, boolean, null or \
         any (if the colon belongs to the name, write `{0}:any`)"
    )]
    KeyType(String),
    /// A path that is no JSON pointer.
    #[error(transparent)]
    Pointer(#[from] PointerError),
    /// A JSON Schema that cannot be used.
    #[error("the schema cannot be used: {0}")]
    Schema(String),
    /// Tool definitions that cannot be used.
    #[error("the tools cannot be used: {0}")]
    Tools(String),
    /// A field that is set, though the policy's `scanner` has no use for it.
    #[error("`{0}` has no effect unless `scanner` is \"lexer\": remove one of the two")]
    IgnoredField(&'static str),
    /// Settings that cannot hold together, or are out of range.
    #[error("{0}")]
    Conflict(&'static str),
}

impl PolicyError {
    pub(crate) fn no_schema_feature() -> Self {
        Self::Schema("jsift was built without its `schema` feature".to_owned())
    }
}

impl From<toml::de::Error> for PolicyError {
    fn from(error: toml::de::Error) -> Self {
        Self::Toml(Box::new(error))
    }
}
