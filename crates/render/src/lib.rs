//! Shows an explanation as text, for the command and the Python package alike.

mod explanation;
mod printable;
mod source;

pub use explanation::{plain, styled, without_reply};
pub use printable::printable;
