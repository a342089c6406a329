//! Tool calls. A call is acted on, so it must be the model's whole intent: no part of other markup,
//! with no member dropped and no second call missed.

mod action;
mod markup;
mod members;

pub use action::{Action, ActionError, parse_action, parse_actions};
pub(crate) use markup::Calls;
pub(crate) use members::{check_members, has_clashing_keys, resembles_call};
