//! What the prose around a valid value makes of it. Not every value is an answer.

mod code;
pub(crate) mod fragment;
pub(crate) mod nearby;
pub(crate) mod preamble;
mod speaker;
pub(crate) mod words;
