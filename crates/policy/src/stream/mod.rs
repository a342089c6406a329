//! Decides a reply as it arrives. The lexer resumes where it paused, and never starts again.

mod buffer;
mod calls;
pub(crate) mod chunks;
pub(crate) mod event;
mod partial;
mod queue;
mod rereading;
mod watcher;
