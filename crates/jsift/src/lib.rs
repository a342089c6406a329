//! Takes a language model's reply and returns the one JSON answer in it, or a precise reason why
//! there is none.
//!
//! A [`Policy`] says what the answer must look like. Build one, and give it each reply. It returns
//! an [`Answer`], or a [`Rejection`] with a [`Reason`] for your program and feedback for the model.
//!
//! ```
//! use jsift::{Policy, Reason};
//!
//! let policy = Policy::from_toml(r#"keys = ["ideas:array"]"#)?;
//!
//! let answer = policy.decide(r#"Sure! {"ideas": ["kite"]} Hope this helps."#)?;
//! assert_eq!(answer.as_str(), r#"{"ideas": ["kite"]}"#);
//!
//! let rejection = policy.decide(r#"{"ideas": []} Or rather: {"ideas": ["kite"]}"#).unwrap_err();
//! assert_eq!(rejection.reason(), Reason::Ambiguous);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `Policy::for_type` and `Policy::extract` return your own type, [`Policy::parse_turn`] reads tool
//! calls, and [`Policy::stream`] reads a reply as it arrives. `docs/guide.md` in the repository is the
//! place to start.

#[cfg(feature = "archive")]
pub use jsift_archive as archive;
#[cfg(feature = "chat")]
pub use jsift_chat as chat;
pub use jsift_policy::*;
#[cfg(feature = "quarantine")]
pub use jsift_quarantine as quarantine;

/// What [`Policy::spans`] reports. The lexer itself is the `jsift-lexer` crate.
pub mod lexer {
    pub use jsift_lexer::{Broken, Fault, FaultKind, Kind, Span};
}

/// Paths into JSON, the fields of an archive's records, and the writer of verdicts.
pub mod tree {
    pub use jsift_tree::{
        Elements, Members, Name, Node, ObjectWriter, Pointer, PointerError, Type, name,
    };
}

/// The manual's Rust examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/agents.md")]
#[cfg_attr(feature = "chat", doc = include_str!("../../../docs/chat.md"))]
#[doc = include_str!("../../../docs/guide.md")]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/streaming.md")]
struct Manual;
