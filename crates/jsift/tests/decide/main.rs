//! What policies decide, through the public interface.

mod actions;
mod agreement;
mod backslashes;
mod call_formats;
mod cases;
mod decorated;
mod deserialize;
mod gates;
mod leaks;
mod repair;
mod settings;
mod several;
mod stream;
mod table;
mod tools;
