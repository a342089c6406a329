//! The text between values.
//!
//! `search` finds the next *landmark*, a byte that may start a span, and `landmark` reads it:
//!
//! | at the landmark | read by |
//! |---|---|
//! | a tag | `tag` for its form, `marker` for its meaning, `reasoning` for the end of what it starts |
//! | backticks or tildes | `fence` |
//! | a bracket whose value is not valid | `bracket` for whether it is JSON at all, `broken` for its end |
//!
//! These look around with `cursor`, `line` and `decoration`. `glance` is a separate pass, which
//! the policy runs.

pub(crate) mod bracket;
pub(crate) mod broken;
pub(crate) mod cursor;
pub(crate) mod decoration;
pub(crate) mod fence;
pub(crate) mod glance;
pub(crate) mod landmark;
pub mod line;
pub(crate) mod marker;
pub(crate) mod reasoning;
pub(crate) mod search;
pub(crate) mod tag;
