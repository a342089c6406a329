//! How a call ends. No error and no `Debug` holds the key, the reply or the server's text.

use std::borrow::Cow;
use std::fmt;

use jsift_policy::{Answer, Rejection, write_verdict};
use jsift_tree::{ObjectWriter, name};

use crate::Failure;

/// An accepted answer, and the reply that held it.
#[derive(Clone)]
pub struct Accepted {
    json: String,
    reply: String,
    report: String,
    is_fallback: bool,
    attempts: u32,
}

impl Accepted {
    pub(super) fn new(answer: Answer, reply: &str, attempts: u32) -> Self {
        let (json, is_fallback) = (answer.as_str().to_owned(), answer.is_fallback());
        let report = report(attempts, |object| write_verdict(&Ok(answer), object));
        Self { json, reply: reply.to_owned(), report, is_fallback, attempts }
    }

    /// The answer: valid JSON.
    pub fn as_str(&self) -> &str {
        &self.json
    }

    /// The whole reply.
    pub fn reply(&self) -> &str {
        &self.reply
    }

    /// As [`Answer::is_fallback`].
    pub fn is_fallback(&self) -> bool {
        self.is_fallback
    }

    /// How many attempts it took.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// The verdict as one line of JSON, with `attempts`.
    pub fn report(&self) -> String {
        self.report.clone()
    }
}

impl fmt::Debug for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Accepted").field("attempts", &self.attempts).finish_non_exhaustive()
    }
}

/// A rejected reply, as [`Client::ask_with`](super::Client::ask_with) shows it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Rejected<'a> {
    /// Why.
    pub rejection: &'a Rejection,
    /// The reply.
    pub reply: &'a str,
    /// False if the client hung up, so that this is only the reply's start.
    pub is_whole: bool,
}

/// Why a call gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause} (attempt {attempts})")]
#[non_exhaustive]
pub struct Error {
    /// How the last attempt ended.
    pub cause: Cause,
    /// How many attempts were made.
    pub attempts: u32,
}

/// How an attempt ended without an answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// A reply came, and was rejected. A length stop is `truncated`, and a refusal `refused`.
    #[error(transparent)]
    Rejected(Rejection),
    /// No usable reply came.
    #[error(transparent)]
    Failed(Failure),
}

impl Error {
    /// The code of the rejection's reason, or of the failure.
    pub fn code(&self) -> Cow<'static, str> {
        match &self.cause {
            Cause::Rejected(rejection) => rejection.reason().code().into(),
            Cause::Failed(failure) => failure.code(),
        }
    }

    /// The verdict as one line of JSON, with `attempts`, and `retryable` for a failure.
    pub fn report(&self) -> String {
        report(self.attempts, |object| match &self.cause {
            Cause::Rejected(rejection) => write_verdict(&Err(rejection.clone()), object),
            Cause::Failed(failure) => {
                object.word(name!("status"), "reject");
                object.string(name!("reason"), &failure.code());
                object.boolean(name!("retryable"), failure.is_retryable());
            }
        })
    }
}

fn report(attempts: u32, add_verdict: impl FnOnce(&mut ObjectWriter)) -> String {
    ObjectWriter::build(|object| {
        add_verdict(object);
        object.integer(name!("attempts"), attempts);
    })
}

/// Why a client cannot be set up.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The base URL is not usable.
    #[error("the base URL must be http:// or https:// and a host, with no user or password")]
    BadUrl,
    /// The named variable is unset or blank. It is not quoted: a key may have been given for it.
    #[error("the environment variable that was named for the key is not set")]
    KeyNotSet,
    /// The key does not fit in a header.
    #[error("the key must be printable ASCII with no spaces")]
    BadKey,
    /// The key would cross a network unencrypted.
    #[error("a key goes over plain HTTP only to loopback: use https://, or unset the key")]
    KeyInPlainText,
    /// The value of this request field is not JSON.
    #[error("the value of `{0}` is not JSON; a string needs its double quotes")]
    BadParam(String),
    /// The client sets this request field itself.
    #[error("`{0}` cannot be set as an extra field")]
    ReservedParam(String),
    /// A message is not a JSON object.
    #[error("a message must be a JSON object")]
    BadMessage,
}
