//! The command, run as a user runs it.

mod ask;
mod batch;
mod batch_all;
mod causes;
mod compare;
mod compare_scores;
mod explain;
mod extract;
mod manual;
mod quarantine;
mod records;
mod released_files;
mod run;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod terminal;
mod tools;
mod verdict_tables;
mod wrappers;
