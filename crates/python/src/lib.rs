//! The module `jsift._jsift`. It converts arguments and results; `_jsift.pyi` has their types.

mod archive;
mod archive_lines;
mod archive_model;
mod calls;
mod classify;
mod columns;
mod events;
mod explain;
mod model;
mod policy;
mod quarantine;
mod reply;
mod response;
mod settings;
mod shared;
mod sliced;
mod snapshot;
mod stream;
mod strings;
mod values;
mod verdict;

use pyo3::prelude::*;

/// Runs the `jsift` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, args: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| jsift_cli::run(args))
}

#[pymodule]
mod _jsift {
    #[pymodule_export]
    use super::{
        archive::{Records, read_archive},
        classify::{Failure, classify, stop_failure},
        columns::Verdicts,
        policy::Policy,
        quarantine::Quarantine,
        run_command,
        shared::{extract, parse_action, parse_actions, parse_turn, shared_policy},
        sliced::SlicedBatch,
        stream::Stream,
        verdict::{Rejection, Verdict},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
