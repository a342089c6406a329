//! From files to entries: inputs are opened, split into chunks of whole records, and decoded.

mod cells;
pub(crate) mod decode;
pub(crate) mod inputs;
pub(crate) mod layout;
pub(crate) mod ollama;
pub(crate) mod open;
mod quick;
pub(crate) mod rows;
pub(crate) mod split;
pub(crate) mod survey;
pub(crate) mod wrapper;
