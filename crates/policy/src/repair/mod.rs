//! Respells what a model wrote as JSON. A repair is asked for, has a name, and invents nothing.

pub(crate) mod apply;
mod comments;
mod lookahead;
pub(crate) mod names;
pub(crate) mod quote;
mod rewriter;
mod strings;
mod tokens;
