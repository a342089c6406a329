//! Why a request gave no usable reply.

use std::borrow::Cow;
use std::fmt;

use jsift_policy::Reason;

/// What went wrong with a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A blank body, or no content and no tool call.
    EmptyResponse,
    /// The status of the response, or of an error inside a 200.
    Http(u16),
    /// The account is out of credit, or over its spending limit.
    QuotaSpent,
    /// An error inside a 200 that names no status.
    ProviderError,
    /// The body is not a model's response.
    BadResponse,
    /// The provider says that the reply is `truncated` or `refused`, or its call is `malformed`.
    Unfinished(Reason),
    /// The body or the stream broke off.
    BrokenOff,
    /// The server could not be reached, or sent no response.
    Connection,
    /// No secure connection could be agreed.
    Tls,
    /// The deadline passed.
    Timeout,
    /// The response is over the size limit.
    TooLarge,
}

/// Why a request gave no usable reply. It holds none of the server's text, so it is safe to log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Failure {
    kind: FailureKind,
    pub(crate) is_retryable: bool,
    /// Says more than the kind does.
    pub(crate) detail: Option<&'static str>,
}

impl From<FailureKind> for Failure {
    fn from(kind: FailureKind) -> Self {
        use FailureKind::{BrokenOff, Connection, EmptyResponse, Http};
        // The statuses are those that OpenAI's and Anthropic's SDKs retry.
        let is_retryable =
            matches!(kind, EmptyResponse | BrokenOff | Connection | Http(408 | 409 | 429 | 500..));
        Self { kind, is_retryable, detail: None }
    }
}

impl Failure {
    /// What went wrong.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// True if the same request may succeed later.
    pub fn is_retryable(&self) -> bool {
        self.is_retryable
    }

    /// The stable name, such as `empty_response` or `http_429`.
    pub fn code(&self) -> Cow<'static, str> {
        Cow::Borrowed(match self.kind {
            FailureKind::Http(status) => return format!("http_{status}").into(),
            FailureKind::EmptyResponse => "empty_response",
            FailureKind::QuotaSpent => "quota_spent",
            FailureKind::ProviderError => "provider_error",
            FailureKind::BadResponse => "bad_response",
            FailureKind::Unfinished(reason) => reason.code(),
            FailureKind::BrokenOff => "broken_off",
            FailureKind::Connection => "connection_failed",
            FailureKind::Tls => "tls_failed",
            FailureKind::Timeout => "timeout",
            FailureKind::TooLarge => "response_too_large",
        })
    }

    fn meaning(&self) -> &'static str {
        match self.kind {
            FailureKind::Http(300..=399) => "the server redirects, and redirects are not followed",
            FailureKind::Http(401) => "the server wants a valid key",
            FailureKind::Http(402) | FailureKind::QuotaSpent => "the credit or quota is spent",
            FailureKind::Http(404) => "the server knows no such path or model",
            FailureKind::Http(408) => "the request timed out at the server",
            FailureKind::Http(409) => "the request conflicts with another",
            FailureKind::Http(429) => "the server limits the rate of requests",
            FailureKind::Http(400..=499) => "the server turned the request down",
            FailureKind::Http(_) | FailureKind::ProviderError => "the server reported an error",
            FailureKind::EmptyResponse => "the server sent no reply",
            FailureKind::BadResponse => "the response is not a chat completion",
            FailureKind::Unfinished(reason) => reason.meaning(),
            FailureKind::BrokenOff => "the response broke off",
            FailureKind::Connection => "the server could not be reached, or did not respond",
            FailureKind::Tls => "no secure connection could be made",
            FailureKind::Timeout => "the deadline passed",
            FailureKind::TooLarge => "the response is over the size limit",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code(), self.detail.unwrap_or(self.meaning()))
    }
}

impl std::error::Error for Failure {}
