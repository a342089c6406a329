//! Decides which value in a model's reply is the answer, or why none is.
//!
//! The lexer's spans are read in their context, a tally keeps what matters of them, and the first
//! rule that applies gives the verdict. Most programs use this crate through `jsift`.

mod answer;
mod builder;
mod context;
#[cfg(feature = "serde")]
mod deserialize;
mod inspector;
mod latex;
mod pass;
mod policy;
mod reader;
mod rejection;
mod shape;
mod tally;
mod verdict;

pub use answer::Answer;
pub use builder::{Builder, PolicyError, Reasoning, Repeats};
#[cfg(feature = "serde")]
pub use deserialize::DeserializeError;
pub use jsift_tree::Type;
pub use policy::Policy;
pub use rejection::{Reason, Rejection};
pub use shape::{Container, Key};
pub use verdict::{Verdict, write_verdict};
