//! Why a reply has no answer.

use std::fmt;
use std::sync::Arc;

use jsift_tree::Type;
use smol_str::SmolStr;

use super::reason::Reason;
use super::syntax::SyntaxFault;
use crate::config::key::Key;
use crate::config::settings::Container;

/// Why a reply has no answer, and where. It holds offsets and the policy's own words, never the
/// reply's text, so it is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Rejection {
    reason: Reason,
    offset: Option<usize>,
    start: Option<usize>,
    pub(crate) syntax: Option<SyntaxFault>,
    pub(crate) wanted: Wanted,
    /// Whether the caller takes every value with the shape.
    pub(crate) allows_several: bool,
}

impl Rejection {
    /// A rejection with nothing but its reason.
    #[inline]
    pub fn new(reason: Reason) -> Self {
        Self {
            reason,
            offset: None,
            start: None,
            syntax: None,
            wanted: Wanted::default(),
            allows_several: false,
        }
    }

    /// The rejection of an answer that has these faults, of which the first five are kept. For a
    /// check of your own, so that its feedback is worded as a schema's is.
    pub fn from_faults(faults: impl IntoIterator<Item = GateFailure>) -> Self {
        let faults: Arc<[_]> = faults.into_iter().take(GateFailure::MOST).collect();
        let reason = faults.first().map_or(Reason::Invalid, |first| first.reason);
        Self { wanted: Wanted::Gate(faults), ..Self::new(reason) }
    }

    #[inline(always)]
    pub(crate) fn with_syntax(self, syntax: Option<SyntaxFault>) -> Self {
        Self { syntax: syntax.filter(|_| self.reason == Reason::Malformed), ..self }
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
        Self { reason, offset, start, syntax: None, wanted: wanted.clone(), allows_several: false }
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

    /// The path and the rule of the first fault, if a gate failed.
    pub fn gate(&self) -> Option<&GateFailure> {
        self.faults().first()
    }

    /// Every fault that a gate found, up to five.
    pub fn faults(&self) -> &[GateFailure] {
        match self.detail() {
            Wanted::Gate(faults) => faults,
            _ => &[],
        }
    }

    /// What is wrong at the [offset](Self::offset), if the JSON is malformed and that can be told.
    pub fn syntax(&self) -> Option<SyntaxFault> {
        self.syntax
    }

    /// True if the two have the same feedback for certain, so that a caller may reuse it.
    #[inline]
    pub fn is_worded_like(&self, other: &Self) -> bool {
        (self.reason, self.syntax, self.allows_several)
            == (other.reason, other.syntax, other.allows_several)
            && self.wanted == other.wanted
    }

    /// The required keys that the reply's closest object lacks, in quotes, for a reader.
    pub(crate) fn missing_keys(&self) -> Option<String> {
        let Wanted::Keys(keys, missing @ 1..) = &self.wanted else { return None };
        let lacking = keys.lines().zip(0..u32::BITS).filter(|(_, line)| missing >> line & 1 == 1);
        Some(lacking.map(|(key, _)| key).collect::<Vec<_>>().join(" and "))
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.reason.meaning())?;
        if let Some(key) = self.key() {
            write!(f, " (`{key}`)")?;
        } else if let Some(syntax) = self.syntax {
            write!(f, " ({})", syntax.meaning())?;
        } else if let Some(keys) = self.missing_keys() {
            write!(f, " (the closest lacks {keys})")?;
        } else if !self.faults().is_empty() {
            let faults: Vec<_> = self.faults().iter().map(GateFailure::to_string).collect();
            return write!(f, " ({})", faults.join("; "));
        }
        match (self.reason, self.start, self.offset) {
            (Reason::Ambiguous, Some(first), Some(second)) if first != second => {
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
    /// An object with these keys, each on a line for a reader, and a bit for each line whose key the
    /// reply lacks.
    Keys(SmolStr, u32),
    /// One key, once, with this type.
    Key(SmolStr, Option<Type>),
    Gate(Arc<[GateFailure]>),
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
    /// How many a rejection keeps.
    pub(crate) const MOST: usize = 5;

    /// The fault of breaking `rule`, which is best a JSON Schema keyword with its bound. Neither may
    /// hold the reply's text.
    pub fn new(path: &str, rule: &str) -> Self {
        Self { path: path.to_owned(), rule: rule.to_owned(), reason: Reason::Invalid }
    }

    pub(crate) fn not_allowed(path: &str, rule: &str) -> Self {
        Self { reason: Reason::NotAllowed, ..Self::new(path, rule) }
    }

    /// For raw text that may be a string as it stands, or spell a value of the type `other`.
    pub(crate) fn of_two_types(path: String, other: Type) -> Self {
        Self {
            path,
            rule: format!("one type: text or {}", other.name()),
            reason: Reason::Ambiguous,
        }
    }

    /// The same fault in a value that stands at `prefix`.
    pub(crate) fn under(self, prefix: &str) -> Self {
        Self { path: format!("{prefix}{}", self.path), ..self }
    }
}

impl fmt::Display for GateFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at `{}`", self.rule, if self.path.is_empty() { "/" } else { &self.path })
    }
}
