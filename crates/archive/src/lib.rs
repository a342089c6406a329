//! Reads archives of replies as people keep them, and works through them in parallel.
//!
//! Files become chunks of whole records, each thread turns a chunk into [`Entry`]s, and what it
//! makes of them is delivered in input order. [`Batch`] is the job that writes a verdict for each.

mod all;
mod archive;
mod batch;
mod causes;
pub mod compare;
mod engine;
mod entry;
mod error;
mod number;
mod read;
mod slice;
mod summary;
mod tally;
mod truth;
mod write;

pub use archive::{Archive, Options};
pub use batch::{Batch, Only};
pub use causes::{Cause, Causes, Occurrences, Why};
pub use entry::{Entry, Missing};
pub use error::{Error, Fields, Remedy, WrapperError};
pub use jsift_table::Error as TableError;
#[cfg(feature = "parquet")]
pub use jsift_table::is_catching_panics;
pub use slice::Slice;
pub use summary::{Scores, Summary};
pub use tally::Tally;
pub use truth::Match;
pub use write::{Format, Kept, Output};
