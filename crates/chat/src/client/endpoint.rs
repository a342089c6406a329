//! Where requests go, and which key may go there.

use std::net::IpAddr;
use std::{env, fmt};

use ureq::http::Uri;

use super::SetupError;

/// A server and its key. No endpoint holds a key that would cross a network in plain text.
#[derive(Clone)]
pub struct Endpoint {
    url: String,
    host: String,
    is_https: bool,
    key: Option<String>,
}

impl Endpoint {
    /// The server at a base URL such as `https://openrouter.ai/api/v1`, with no key.
    ///
    /// # Errors
    /// Unless it is an `http` or `https` URL without a user or password.
    pub fn new(base_url: &str) -> Result<Self, SetupError> {
        let uri: Uri = base_url.parse().map_err(|_| SetupError::BadUrl)?;
        let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"));
        let authority =
            uri.authority().filter(|it| !it.host().is_empty() && !it.as_str().contains('@'));
        let (scheme, authority) = scheme.zip(authority).ok_or(SetupError::BadUrl)?;
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self {
            url: format!("{scheme}://{authority}{path}/chat/completions{query}"),
            host: authority.host().to_ascii_lowercase(),
            is_https: scheme == "https",
            key: None,
        })
    }

    /// Sends this key as a bearer token.
    ///
    /// # Errors
    /// If it would go over plain HTTP to another machine, or does not fit in a header.
    pub fn with_key(self, key: &str) -> Result<Self, SetupError> {
        let key = key.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(SetupError::BadKey);
        }
        if !self.is_https && !self.is_loopback() {
            return Err(SetupError::KeyInPlainText);
        }
        Ok(Self { key: Some(key.to_owned()), ..self })
    }

    /// Sends the key in this environment variable.
    ///
    /// # Errors
    /// If it is not set, and as [`Self::with_key`].
    pub fn with_key_from(self, variable: &str) -> Result<Self, SetupError> {
        self.with_key(&key_in(variable).ok_or(SetupError::KeyNotSet)?)
    }

    /// Sends the key in the first of [`Self::key_variables`] that is set, or else none.
    ///
    /// # Errors
    /// As [`Self::with_key`].
    pub fn with_default_key(self) -> Result<Self, SetupError> {
        match self.key_variables().iter().copied().find_map(key_in) {
            Some(key) => self.with_key(&key),
            None => Ok(self),
        }
    }

    /// The environment variables that may hold this server's key. A provider's is only for its host.
    pub fn key_variables(&self) -> &'static [&'static str] {
        match &*self.host {
            "openrouter.ai" => &["OPENROUTER_API_KEY", "JSIFT_API_KEY"],
            "api.openai.com" => &["OPENAI_API_KEY", "JSIFT_API_KEY"],
            _ => &["JSIFT_API_KEY"],
        }
    }

    /// The URL to post to.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The key, for a [transport](super::Transport) to send.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// True for `localhost` and the loopback addresses, for which no proxy may be used.
    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }
}

fn key_in(variable: &str) -> Option<String> {
    let value = env::var_os(variable)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then_some(value)
}

/// Leaves out the key, and the path and query, which may hold one.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("host", &self.host)
            .field("has_key", &self.key.is_some())
            .finish_non_exhaustive()
    }
}
