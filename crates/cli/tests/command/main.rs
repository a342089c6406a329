//! The command, run as a user runs it.

mod batch;
mod extract;
mod run;
