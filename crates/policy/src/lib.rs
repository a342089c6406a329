//! Decides which value in a model's reply is the answer, or why none is. Most programs use this
//! crate through `jsift`.
//!
//! ```text
//!  policy file ─▶ config ─┐
//!                         ▼
//!  reply ─▶ lexer ─▶ decide ─────────────────────▶ check ──────────▶ verdict
//!           spans    scan      each span in turn   chosen, in order  an answer,
//!                    classify  its role            keys              or a rejection
//!                    summary   what matters        placeholder       with feedback
//!                    rules     picks one value     backslashes
//!                                                  normalize, coerce
//!                                                  gates
//! ```
//!
//! Take `<think>{"n": 1}</think> See [2]: {"n": "\frac"}`, under `keys = ["n"]`.
//!
//! 1. `config` has compiled the policy's fields, once, into a `Config` with the wanted shape.
//! 2. The lexer reports reasoning, `[2]` and the last object. While it validates the object,
//!    `decide::notes` notes that it has the key `n` and a suspect backslash.
//! 3. `decide::classify` gives each span a [`Role`], with the help of `decide::context`: the
//!    reasoning is skipped, `[2]` is a citation, and the object is a candidate.
//! 4. `decide::rules` goes down the manual's table. Nothing is broken and the candidate has no
//!    rival, so it is chosen.
//! 5. `check::chosen` goes on down the table, and finds that decoding would lose `\frac`.
//! 6. `verdict` holds the result: a [`Rejection`] for `latex_escape`.
//!
//! | section of docs/decisions.md | where it lives |
//! |---|---|
//! | The verdict | `decide::rules`, then `check::chosen` |
//! | Values, broken containers and prose | the lexer, then `decide::classify` |
//! | Not every value is an answer | `decide::context` |
//! | A draft is not the answer | `decide::later_answer` |
//! | Placeholders | `check::placeholder` |
//! | Reasoning | the lexer finds the markers, `decide::classify` judges them, `decide::reasoning` voids |
//! | Backslashes | `check::backslashes` |
//! | Limits | `config::settings`, and `config::shape` for the number of keys |
//!
//! Four parts stand beside this line. `repair` respells a broken container during the scan. `calls`
//! reads tool calls, in a pass of its own. `stream` runs the same stages on a text that grows, and `explain`
//! shows the roles. A [`Panel`] lexes a reply once for several policies.

mod calls;
mod check;
mod config;
mod decide;
mod explain;
mod panel;
mod policy;
mod repair;
mod stream;
mod task;
mod text;
#[cfg(feature = "serde")]
mod typed;
mod verdict;

pub use calls::action::{Action, ActionError, parse_action, parse_actions, parse_turn};
pub use calls::turn::{Call, Turn};
pub use check::bare::Bare;
pub use config::builder::Builder;
pub use config::error::PolicyError;
pub use config::key::Key;
pub use config::presets::Preset;
pub use config::settings::{Container, Look, OnBroken, Pick, Reasoning, Repeats};
pub use decide::role::Role;
pub use explain::explanation::{Explanation, Part};
pub use explain::hints::Hint;
pub use jsift_tree::Type;
pub use panel::Panel;
pub use policy::{Chooser, Policy};
pub use repair::names::{Repair, RepairKind, Repairs};
pub use stream::chunks::Stream;
pub use stream::event::Event;
pub use verdict::answer::{Answer, Verdict};
#[cfg(feature = "serde")]
pub use verdict::deserialize::DeserializeError;
pub use verdict::json::write_verdict;
pub use verdict::reason::Reason;
pub use verdict::rejection::{GateFailure, Rejection};
pub use verdict::syntax::SyntaxFault;
