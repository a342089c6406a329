//! What the prose around a valid value makes of it. Not every value is an answer.
//!
//! `nearby` finds citations and subscripts, with `fragment` for pieces of something larger.
//! `preamble` reads all the prose before a value, with `code` for programs and `speaker` for turns.

mod code;
pub(crate) mod fragment;
pub(crate) mod line_edges;
pub(crate) mod nearby;
pub(crate) mod preamble;
mod speaker;
