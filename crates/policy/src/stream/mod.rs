//! Decides a reply as it arrives. The lexer resumes where it paused, and never starts again.

mod buffer;
pub(crate) mod chunks;
pub(crate) mod event;
mod queue;
mod watcher;
