//! The client and its settings.

mod call;
mod endpoint;
mod http;
mod message;
mod outcome;
mod receive;
mod tls;
mod transport;
mod wait;

use std::fmt;
use std::time::Duration;

use jsift_tree::Index;

pub use endpoint::Endpoint;
pub use http::Http;
pub use message::Message;
pub use outcome::{Accepted, Cause, Error, Rejected, SetupError};
pub use transport::{Request, Response, Transport};

/// Stands in for a longer timeout, which could overflow the clock.
const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Asks one model at one server. It blocks, and threads may share it.
///
/// ```no_run
/// use jsift_chat::{Client, Endpoint, Message};
///
/// let policy = jsift_policy::Policy::builder().key("ideas:array").build()?;
/// let endpoint = Endpoint::new("https://openrouter.ai/api/v1")?.with_default_key()?;
/// let client = Client::new(endpoint, "openai/gpt-4o-mini").param("temperature", "0")?;
/// let answer = client.ask(&policy, &[Message::user(r#"Gifts, as {"ideas": [...]}"#)])?;
/// println!("{}", answer.as_str());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Client {
    endpoint: Endpoint,
    model: String,
    /// Names and JSON. As text, a schema keeps its order and a seed its digits.
    params: Vec<(String, String)>,
    attempts: u32,
    timeout: Duration,
    max_wait: Duration,
    max_response_bytes: u64,
    reask: bool,
    stream: bool,
    transport: Box<dyn Transport>,
    sleep: Box<dyn Fn(Duration) + Send + Sync>,
}

impl Client {
    /// A client with the default settings.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        Self {
            endpoint,
            model: model.into(),
            params: Vec::new(),
            attempts: 2,
            timeout: Duration::from_secs(600),
            max_wait: Duration::from_secs(60),
            max_response_bytes: 64 << 20,
            reask: false,
            stream: false,
            transport: Box::new(Http::default()),
            sleep: Box::new(std::thread::sleep),
        }
    }

    /// Sets a field of every request, such as `temperature` or `tools`, to this JSON.
    ///
    /// # Errors
    /// If it is not JSON, or the field is `model`, `messages` or `stream`.
    pub fn param(mut self, name: &str, json: &str) -> Result<Self, SetupError> {
        if matches!(name, "model" | "messages" | "stream") {
            return Err(SetupError::ReservedParam(name.to_owned()));
        }
        Index::default().parse(json).map_err(|_| SetupError::BadParam(name.to_owned()))?;
        self.params.retain(|(other, _)| other != name);
        self.params.push((name.to_owned(), json.to_owned()));
        Ok(self)
    }

    /// The most requests that one call makes, for whatever cause: 2 by default, and at least 1.
    pub fn attempts(self, attempts: u32) -> Self {
        Self { attempts, ..self }
    }

    /// The time for a whole call, with all its requests and waits: 600 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(YEAR), ..self }
    }

    /// The longest wait between requests, whatever `Retry-After` says: 60 s by default.
    pub fn max_wait(self, max_wait: Duration) -> Self {
        Self { max_wait, ..self }
    }

    /// The largest body of a response, streamed or not: 64 MiB by default.
    pub fn max_response_bytes(self, max_response_bytes: u64) -> Self {
        Self { max_response_bytes, ..self }
    }

    /// Whether to ask again after a rejection, with its feedback. That takes an attempt.
    pub fn reask(self, reask: bool) -> Self {
        Self { reask, ..self }
    }

    /// Whether to read the reply as it is written, and hang up as soon as it is lost.
    pub fn stream(self, stream: bool) -> Self {
        Self { stream, ..self }
    }

    /// Sends requests by other means than [`Http`].
    pub fn transport(self, transport: impl Transport + 'static) -> Self {
        Self { transport: Box::new(transport), ..self }
    }

    /// Waits between requests by other means than [`std::thread::sleep`].
    pub fn sleeper(self, sleep: impl Fn(Duration) + Send + Sync + 'static) -> Self {
        Self { sleep: Box::new(sleep), ..self }
    }
}

/// Leaves out the key and the extra fields, which may hold one.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("endpoint", &self.endpoint)
            .field("model", &self.model)
            .field("attempts", &self.attempts)
            .finish_non_exhaustive()
    }
}
