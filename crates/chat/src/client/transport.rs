//! What the retry loop needs of HTTP.

use std::io::Read;
use std::time::Duration;

use super::Endpoint;
use crate::Failure;

/// Sends one request. It must not retry, follow a redirect, or block past the timeout.
pub trait Transport: Send + Sync {
    /// Posts the request, and returns as soon as the headers are in, whatever the status.
    ///
    /// # Errors
    /// If no response came.
    fn post(&self, request: &Request) -> Result<Response, Failure>;
}

/// A request for a chat completion.
#[non_exhaustive]
pub struct Request<'a> {
    /// The URL and the key.
    pub endpoint: &'a Endpoint,
    /// The JSON to post.
    pub body: &'a str,
    /// What is left of the call's time, for the response and all its body.
    pub timeout: Duration,
}

/// A response whose body is still to be read.
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names, in any case, and values.
    pub headers: Vec<(String, String)>,
    /// The body. Dropping it hangs up. A read past the timeout fails with `TimedOut`.
    pub body: Box<dyn Read>,
}

impl Response {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }
}
