//! Decides which value in a model's reply is the answer, or why none is.
//!
//! The lexer's spans are read in their context, a tally keeps what matters of them, and the first
//! rule that applies gives the verdict. Most programs use this crate through `jsift`.

mod accept;
mod afterword;
mod answer;
mod backslashes;
mod builder;
mod calls;
mod chooser;
mod code;
mod conclude;
mod context;
#[cfg(feature = "serde")]
mod deserialize;
mod explain;
mod feedback;
mod fragment;
mod gates;
mod hidden;
mod hints;
mod inspector;
mod judge;
mod key;
mod mention;
mod pass;
mod placeholder;
mod policy;
mod preamble;
mod presets;
mod reader;
mod rejection;
mod repair;
#[cfg(feature = "schema")]
mod schema;
mod settings;
mod shape;
mod speaker;
mod stream;
mod tally;
mod verdict;
mod walk;

pub use answer::Answer;
pub use builder::Builder;
pub use calls::{Action, ActionError, parse_action, parse_actions};
pub use chooser::Chooser;
#[cfg(feature = "serde")]
pub use deserialize::DeserializeError;
pub use explain::{Explanation, Part};
pub use gates::GateFailure;
pub use hints::Hint;
pub use jsift_tree::Type;
pub use key::Key;
pub use policy::Policy;
pub use presets::Preset;
pub use reader::Role;
pub use rejection::{Reason, Rejection};
pub use repair::{Repair, RepairKind, Repairs};
pub use settings::{Look, OnBroken, Pick, PolicyError, Reasoning, Repeats};
pub use shape::Container;
pub use stream::{Event, Stream};
pub use verdict::{Verdict, write_verdict};
