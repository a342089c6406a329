//! What policies decide, through the public interface.

mod actions;
mod agreement;
mod backslashes;
mod call_formats;
mod cases;
mod coerce;
mod decorated;
mod deserialize;
mod faults;
mod gates;
mod leaks;
mod opening;
mod panel;
mod partial;
mod repair;
mod settings;
mod several;
mod stream;
mod table;
mod tools;
