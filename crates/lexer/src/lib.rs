//! Reports where the JSON values, broken containers, reasoning and fences of a model's reply are.
//!
//! It reads left to right, with no allocation and no recursion, and takes no span back. It tells
//! broken JSON from a bracket in a sentence, and leaves it to `jsift-policy` which span is the answer.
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
//!
//! # How the parts fit
//!
//! `lexer.rs` is the state machine. It alternates between two stages, and gives each [`Span`] to a
//! [`Sink`]:
//!
//! ```text
//!              `{` or `[`
//! text -> prose/ ------> value/ -- valid --> Value
//!           | ^            |
//!           | +- invalid --+
//!           +--> Broken, Quoted, Reasoning, fences and markers
//! ```
//!
//! | part | job |
//! |---|---|
//! | `prose/` | Searches the text between values for brackets, markers and fences. Decides whether an invalid value is broken JSON or prose. |
//! | [`Opening`] | Reads the usual start of a reply without the state machine. |
//! | `value/` | Checks one value against the JSON grammar, and shows its tokens to an [`Observer`]. |
//! | `simd/` | Blocks of 64 bytes and their masks, strings and unescaping, for all other parts. |
//! | `record/` | Passes over records and rows, for the readers of archives. |
//! | [`syntax`] | The quotes and comments of text that is nearly JSON, shared with the policy. |
//!
//! A *bracket* is one of `{ } [ ]`. A *marker* is a tag with a meaning: the *start marker* `<think>`,
//! the *end marker* `</think>`, or a special token.

#![no_std]

mod lexer;
mod opening;
mod options;
mod prose;
mod record;
mod simd;
mod sink;
mod span;
pub mod syntax;
mod value;
#[doc(hidden)]
pub mod work;

pub use lexer::{Lexer, scan, spans};
pub use opening::Opening;
pub use options::{Input, Options};
pub use prose::decoration::skip_decoration;
pub use prose::glance::Glance;
pub use prose::line;
pub use prose::marker::{Marker, Topic};
#[doc(hidden)]
pub use prose::reasoning::next_marker;
pub use prose::search::next_punctuation;
pub use prose::tag::{Style, Tag};
pub use record::balance::{Balance, any_outer_colon};
pub use record::{csv, template};
pub use simd::strings::{string_end, string_stops};
pub use simd::unescape::{copy_one_line, unescape_run};
pub use simd::vectors::Vectors;
pub use sink::{Sink, Then};
pub use span::{Broken, Fault, FaultKind, Kind, Progress, Span};
#[doc(hidden)]
pub use value::dense::valid_end as dense_end;
pub use value::nesting::MAX_DEPTH;
pub use value::observer::{Observer, Token};
pub use value::scalars::Dialect;
pub use value::validator::value_end;
