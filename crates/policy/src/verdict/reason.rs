//! The reasons for a rejection.

use std::fmt;

use jsift_lexer::FaultKind;

/// The reason for a rejection. Its [code](Self::code) is public and stable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The reply is over the size limit.
    TooLarge,
    /// The reply holds only white space.
    Empty,
    /// The reply was cut off, in a value or in its reasoning.
    Truncated,
    /// What may have been the answer is nested past the limit.
    TooDeep,
    /// What may have been the answer is not valid JSON.
    Malformed,
    /// Two values have the shape.
    Ambiguous,
    /// There are values, but no acceptable one has the shape.
    NoMatch,
    /// There is no object or array.
    NoJson,
    /// The policy looks in fenced blocks, and there is none.
    NoFence,
    /// A required key stands twice in the answer.
    DuplicateKey,
    /// A required key has another type.
    WrongType,
    /// A required key holds an unfilled template, such as `"..."`.
    Placeholder,
    /// Decoding would turn a LaTeX command into a control character.
    LatexEscape,
    /// Decoding would turn a backslash that was meant as text, as in `C:\temp`, into a control
    /// character.
    LostBackslash,
    /// The answer breaks the schema.
    Invalid,
    /// The answer holds a value that is not on an allowlist, or among the references.
    NotAllowed,
    /// The provider refused, or filtered the reply.
    Refused,
    /// The provider reported an error in place of a reply.
    ProviderError,
    /// An archive's record is unreadable, or has no reply in it.
    BadRecord,
}

impl Reason {
    /// Every reason, in the order of the rules.
    pub const ALL: [Self; 19] = [
        Self::TooLarge,
        Self::Empty,
        Self::Truncated,
        Self::TooDeep,
        Self::Malformed,
        Self::Ambiguous,
        Self::NoMatch,
        Self::NoJson,
        Self::NoFence,
        Self::DuplicateKey,
        Self::WrongType,
        Self::Placeholder,
        Self::LatexEscape,
        Self::LostBackslash,
        Self::Invalid,
        Self::NotAllowed,
        Self::Refused,
        Self::ProviderError,
        Self::BadRecord,
    ];

    /// The name in verdicts, such as `no_match`.
    pub fn code(self) -> &'static str {
        self.words().0
    }

    /// The reason with this code.
    pub fn from_code(code: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|reason| reason.code() == code)
    }

    /// What it means, as a clause.
    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::TooLarge => ("too_large", "the reply is too long"),
            Self::Empty => ("empty", "the reply is empty"),
            Self::Truncated => ("truncated", "the reply was cut off"),
            Self::TooDeep => ("too_deep", "the JSON is nested too deeply"),
            Self::Malformed => ("malformed", "the JSON is not valid"),
            Self::Ambiguous => ("ambiguous", "the reply holds more than one possible answer"),
            Self::NoMatch => ("no_match", "no JSON value is clearly an answer of the wanted shape"),
            Self::NoJson => ("no_json", "the reply holds no JSON object or array"),
            Self::NoFence => ("no_fence", "the reply holds no fenced code block"),
            Self::DuplicateKey => ("duplicate_key", "a key is given twice"),
            Self::WrongType => ("wrong_type", "a key has the wrong type"),
            Self::Placeholder => ("placeholder", "a key holds a placeholder, not an answer"),
            Self::LatexEscape => ("latex_escape", "a LaTeX command has an unescaped backslash"),
            Self::LostBackslash => ("lost_backslash", "a string has an unescaped backslash"),
            Self::Invalid => ("invalid", "the answer breaks the schema"),
            Self::NotAllowed => ("not_allowed", "the answer holds a value that is not allowed"),
            Self::Refused => ("refused", "the provider refused or filtered the reply"),
            Self::ProviderError => ("provider_error", "the provider reported an error"),
            Self::BadRecord => ("bad_record", "the record cannot be read"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl From<FaultKind> for Reason {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::Truncated => Self::Truncated,
            FaultKind::TooDeep => Self::TooDeep,
            FaultKind::Malformed => Self::Malformed,
        }
    }
}
