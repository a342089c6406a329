//! Why a reply has no answer.

use std::fmt;
use std::sync::Arc;

use jsift_tree::Type;
use smol_str::SmolStr;

use super::reason::Reason;
use crate::config::key::Key;
use crate::config::settings::Container;

/// Why a reply has no answer, and where. It holds offsets and the policy's own words, never the
/// reply's text, so it is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Rejection {
    reason: Reason,
    offset: Option<usize>,
    start: Option<usize>,
    pub(crate) wanted: Wanted,
}

impl Rejection {
    /// A rejection with nothing but its reason.
    #[inline]
    pub fn new(reason: Reason) -> Self {
        Self { reason, offset: None, start: None, wanted: Wanted::default() }
    }

    /// Sets the [offset](Self::offset).
    #[inline]
    #[must_use]
    pub fn at(mut self, offset: usize) -> Self {
        self.offset = Some(offset);
        self
    }

    #[inline(always)]
    pub(crate) fn with_wanted_shape(
        wanted: &Wanted,
        reason: Reason,
        offset: Option<usize>,
        start: Option<usize>,
    ) -> Self {
        Self { reason, offset, start, wanted: wanted.clone() }
    }

    /// A rejection of the answer at `start`, for one of the policy's keys.
    pub(crate) fn about_key(key: &Key, reason: Reason, start: usize) -> Self {
        Self::with_wanted_shape(
            &Wanted::Key(key.name.clone(), key.kind),
            reason,
            Some(start),
            Some(start),
        )
    }

    /// Points the rejection at the span that starts at `start`.
    pub(crate) fn about(self, start: usize) -> Self {
        Self { offset: Some(start), start: Some(start), ..self }
    }

    /// Adds what is known of the tool call that it is about.
    #[cold]
    pub(crate) fn in_call(self, about: AboutCall) -> Self {
        let detail = Some(self.wanted).filter(|it| matches!(it, Wanted::Key(..) | Wanted::Gate(_)));
        Self { wanted: Wanted::Call(Arc::new(AboutCall { detail, ..about })), ..self }
    }

    fn detail(&self) -> &Wanted {
        match &self.wanted {
            Wanted::Call(about) => about.detail.as_ref().unwrap_or(&self.wanted),
            other => other,
        }
    }

    /// The reason.
    #[inline]
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The byte of the reply at which the trouble is: the fault, the second answer, the key.
    #[inline]
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// Where the span starts that the rejection is about. For `ambiguous` it is the first answer.
    #[inline]
    pub fn start(&self) -> Option<usize> {
        self.start
    }

    /// The policy's key that stands twice, has the wrong type or is missing.
    pub fn key(&self) -> Option<&str> {
        match self.detail() {
            Wanted::Key(name, _) => Some(name),
            _ => None,
        }
    }

    /// The path and the rule, if a gate failed.
    pub fn gate(&self) -> Option<&GateFailure> {
        match self.detail() {
            Wanted::Gate(failure) => Some(failure),
            _ => None,
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.reason.meaning())?;
        if let Some(key) = self.key() {
            write!(f, " (`{key}`)")?;
        }
        if let Some(GateFailure { path, rule, .. }) = self.gate() {
            return write!(f, " (`{rule}` at `{}`)", if path.is_empty() { "/" } else { path });
        }
        match (self.reason, self.start, self.offset) {
            (Reason::Ambiguous, Some(first), Some(second)) => {
                write!(f, ", at bytes {first} and {second}")
            }
            (Reason::TooLarge, _, Some(limit)) => write!(f, ": `max_bytes` is {limit}"),
            (_, _, Some(offset)) => write!(f, ", at byte {offset}"),
            _ => Ok(()),
        }
    }
}

/// What a rejection remembers of its policy. It is copied without allocating, and short names
/// without so much as a shared counter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type(Container),
    /// An object with these keys, listed for a reader.
    Keys(SmolStr),
    /// One key, once, with this type.
    Key(SmolStr, Option<Type>),
    Gate(Arc<GateFailure>),
    Call(Arc<AboutCall>),
}

/// What feedback says of a tool call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AboutCall {
    /// Its place among the calls, from 1, where several are allowed.
    pub number: Option<usize>,
    /// Its tool, if that is one of the policy's; and all of those, listed for a reader.
    pub tool: Option<SmolStr>,
    pub known_tools: SmolStr,
    /// Whether the reply has several calls, where one is wanted.
    pub is_one_of_several: bool,
    /// The key or the gate that failed.
    pub detail: Option<Wanted>,
}

impl Default for Wanted {
    fn default() -> Self {
        Self::Type(Container::Any)
    }
}

/// Where an answer failed a gate, in the policy's own words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GateFailure {
    /// A JSON pointer into the answer. A key that the policy does not name is shown as `*`.
    pub path: String,
    /// `allow`, `references`, or a schema keyword with its bound, such as `minimum: 7`.
    pub rule: String,
    pub(crate) reason: Reason,
}

impl GateFailure {
    pub(crate) fn not_allowed(path: &str, rule: &str) -> Self {
        Self { path: path.to_owned(), rule: rule.to_owned(), reason: Reason::NotAllowed }
    }

    /// For raw text that may be a string as well as something else.
    pub(crate) fn of_two_types(path: String) -> Self {
        Self { path, rule: "one type".to_owned(), reason: Reason::Ambiguous }
    }

    pub(crate) fn into_rejection(self, start: usize) -> Rejection {
        let reason = self.reason;
        Rejection::with_wanted_shape(
            &Wanted::Gate(Arc::new(self)),
            reason,
            Some(start),
            Some(start),
        )
    }
}
