//! The answer so far. `preview` picks the container, `reader` and `string` read it as it grows, and
//! `shown` keeps it as JSON and as events. None of it runs until it is asked for, and no verdict
//! depends on it.

mod place;
pub(super) mod preview;
mod reader;
mod shown;
mod string;
