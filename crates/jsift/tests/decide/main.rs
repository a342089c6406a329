//! What policies decide, through the public interface.

mod cases;
mod deserialize;
mod settings;
mod table;
