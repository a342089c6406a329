//! A policy's fields: read from a file or built in code, and compiled once into a `Config`.

pub(crate) mod builder;
pub(crate) mod compiled;
pub(crate) mod error;
pub(crate) mod key;
pub(crate) mod mode;
pub(crate) mod presets;
pub(crate) mod settings;
pub(crate) mod shape;
