//! What a policy decided: an answer or a rejection, and how each is worded.

pub(crate) mod answer;
mod call_feedback;
mod demand;
#[cfg(feature = "serde")]
pub(crate) mod deserialize;
mod feedback;
pub(crate) mod json;
pub(crate) mod reason;
pub(crate) mod rejection;
pub(crate) mod syntax;
