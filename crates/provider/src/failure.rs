//! Why a reply cannot be accepted.

use jsift_policy::Reason;

/// Why a reply is not a finished answer, whatever its text looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ReplyFailure {
    /// A length limit stopped it, or a native call's arguments are cut off.
    Truncated,
    /// The model refused, or a filter stepped in.
    Refused,
    /// The request failed or has not finished.
    ProviderError,
    /// A native call has no name, or its arguments are not exactly one JSON value.
    MalformedCall,
}

impl ReplyFailure {
    /// The first of two, unless only the second names a cause.
    #[inline]
    pub(crate) fn clearer(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.filter(|&first| first != Self::ProviderError).or(second).or(first)
    }
}

impl From<ReplyFailure> for Reason {
    fn from(failure: ReplyFailure) -> Self {
        match failure {
            ReplyFailure::Truncated => Self::Truncated,
            ReplyFailure::Refused => Self::Refused,
            ReplyFailure::ProviderError => Self::ProviderError,
            ReplyFailure::MalformedCall => Self::Malformed,
        }
    }
}
