//! Reads archives of replies as people keep them, and works through them in parallel.
//!
//! Files become chunks of whole records, each thread turns a chunk into [`Entry`]s, and what it
//! makes of them is delivered in input order. [`Batch`] is the job that writes a verdict for each.

mod archive;
mod batch;
pub mod compare;
mod decode;
mod engine;
mod entry;
mod error;
mod inputs;
mod layout;
mod open;
mod output;
mod split;
mod tally;

pub use archive::{Archive, Options};
pub use batch::{Batch, Only, Summary};
pub use entry::{Entry, Missing};
pub use error::Error;
pub use output::Output;
pub use tally::Tally;
