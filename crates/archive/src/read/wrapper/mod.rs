//! Records inside a larger JSON value, the wrapper, as in `{"results": [...]}`.
//!
//! [`probe`] looks at the start of a text to find where the records are. A [`Walker`] then follows
//! the wrapper through the stream, and stops at each record.

mod excerpt;
mod probe;
mod search;
mod walk;

pub(crate) use probe::probe;
pub(crate) use search::Search;
pub(crate) use walk::Walker;
