//! Turns whatever a corrupt file causes into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use parquet::errors::ParquetError;

use crate::error::Error;

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// True while a panic on this thread would become an [`Error`]. Some corrupt files make the
/// `parquet` crate panic, and a program's panic hook may ask this to keep quiet about them.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Error> {
    IS_CATCHING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CATCHING.set(false);
    outcome.unwrap_or_else(|_| Err(corrupt("its data cannot be decoded"))).map_err(|error| {
        Error::Parquet(match error {
            ParquetError::General(cause) => cause,
            other => other.to_string(),
        })
    })
}

pub(super) fn corrupt(cause: &str) -> ParquetError {
    ParquetError::General(format!("the file is corrupt: {cause}"))
}

pub(super) fn uneven() -> ParquetError {
    corrupt("a column has too few or too many values")
}
