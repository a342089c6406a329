//! Reports where the JSON values, broken containers, reasoning and fences of a model's reply are.
//!
//! One pass, left to right, with no allocation and no recursion. The lexer states facts and takes
//! nothing back. Which span is the answer is for `jsift-policy` to decide.
//!
//! ```
//! use jsift_lexer::{Kind, Options, scan, spans};
//!
//! let reply = "<think>{\"n\": 1}</think> So: {\"n\": 2}";
//! let found: Vec<_> = spans(reply, Options::default()).collect();
//! assert_eq!(found[0].kind, Kind::Reasoning { closed: true });
//! assert_eq!(&reply[found[1].range()], "{\"n\": 2}");
//! ```
//!
//! Bytes outside ASCII are never inspected, so whoever passes bytes checks that they are UTF-8.

#![no_std]

mod balance;
mod block;
mod broken;
pub mod csv;
mod cursor;
mod decoration;
mod fence;
mod glance;
mod landmark;
mod lexer;
pub mod line;
mod marker;
mod opener;
mod prose;
mod reasoning;
mod sink;
mod span;
mod strings;
pub mod syntax;
mod tag;
pub mod template;
mod unescape;
mod value;
mod vectors;

pub use balance::{Balance, any_outer_colon};
pub use decoration::skip_decoration;
pub use glance::Glance;
pub use lexer::{Input, Lexer, Options, scan, spans};
pub use marker::{Marker, Topic};
pub use reasoning::next_marker;
pub use sink::{Sink, Then};
pub use span::{Broken, Fault, FaultKind, Kind, Progress, Span};
pub use strings::{string_end, string_stops};
pub use tag::{Style, Tag};
pub use unescape::{copy_one_line, unescape_run};
pub use value::{Dialect, MAX_DEPTH, Observer, Token, value_end};
pub use vectors::Vectors;
