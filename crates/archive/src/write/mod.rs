//! From verdicts to files.

pub(crate) mod columns;
pub(crate) mod csv;
mod format;
pub(crate) mod kept;
mod output;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod quarantined;

pub use format::Format;
pub use kept::Kept;
pub use output::Output;
