//! Tool calls. A call is acted on, so it must be the model's whole intent: read to its end, with no
//! member dropped and no second call missed.
//!
//! | file | job |
//! |---|---|
//! | `formats` | The table of each model's markers. `template` and `markers` compile it. |
//! | `reader` | The pass over a reply. It keeps what it finds in `seen`, and the words in `user_text`. |
//! | `prose` | Takes what stands between calls: reasoning, other JSON, unknown tags. |
//! | `by_template` | Reads a call by its format, with `json`, `raw_text` or `literal` for the arguments. |
//! | `members`, `python` | Read calls that are JSON objects, and calls in Python's syntax. |
//! | `plain` | A short way for the usual JSON call. |
//! | `unmarked` | Tells a call without a marker from data or code. |
//! | `unread` | Knows the signs of a call that no format describes. |
//! | `found` | Checks each call, against `tools` if the policy has them. |
//! | `gemini` | Rewrites a tool's schema from Gemini's dialect. |
//! | `reading` | Gives the verdict, for one call or for all. |
//! | `action`, `turn` | What a program calls, and gets. |

pub(crate) mod action;
mod by_template;
pub(crate) mod cursor;
mod formats;
pub(crate) mod found;
#[cfg(feature = "schema")]
mod gemini;
mod json;
mod literal;
mod markers;
pub(crate) mod members;
pub(crate) mod plain;
mod prose;
mod python;
mod raw_text;
pub(crate) mod reader;
pub(crate) mod reading;
mod seen;
mod spare;
mod template;
pub(crate) mod tools;
pub(crate) mod turn;
mod unmarked;
mod unread;
mod user_text;
