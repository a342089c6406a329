//! From verdicts to files.

mod output;

pub use output::Output;
