//! Checks on the chosen value, and changes to it. None of them changes which value is chosen.
//! `chosen` runs them in order.

pub(crate) mod backslashes;
pub(crate) mod bare;
pub(crate) mod chosen;
pub(crate) mod coerce;
pub(crate) mod gates;
mod normalize;
pub(crate) mod outline;
pub(crate) mod placeholder;
#[cfg(feature = "schema")]
pub(crate) mod schema;
