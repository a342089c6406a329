//! Tool calls. A call is acted on, so it must be the model's whole intent: no part of other markup,
//! with no member dropped and no second call missed.

pub(crate) mod action;
pub(crate) mod markup;
pub(crate) mod members;
