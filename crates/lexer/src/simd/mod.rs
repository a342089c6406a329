//! Vector operations on 64 bytes at a time, which every other stage is built on.

pub(crate) mod block;
pub(crate) mod compress;
pub(crate) mod search;
pub(crate) mod strings;
pub(crate) mod unescape;
pub(crate) mod vectors;
