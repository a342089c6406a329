//! An account of a verdict, from the code that decides.

pub(crate) mod explanation;
pub(crate) mod hints;
