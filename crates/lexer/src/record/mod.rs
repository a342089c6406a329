//! Vector passes for the readers of archives: where a record ends (`balance`), JSON records of a
//! known layout (`template`), and rows of CSV (`csv`).

pub(crate) mod balance;
pub mod csv;
pub mod template;
