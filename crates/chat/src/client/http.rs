//! The transport over real HTTP.

use std::io::{self, Read};
use std::sync::LazyLock;

use ureq::{Agent, BodyReader};

use super::{Request, Response, Transport, tls};
use crate::{Failure, FailureKind};

/// HTTP/1.1 with rustls. It follows no redirect, and uses the environment's proxy except for
/// loopback. It trusts the certificates in `SSL_CERT_FILE` and `SSL_CERT_DIR`, or else the
/// system's, and reads them at its first request.
pub struct Http(LazyLock<Agent>);

impl Default for Http {
    fn default() -> Self {
        Self(LazyLock::new(agent))
    }
}

fn agent() -> Agent {
    Agent::config_builder()
        .tls_config(tls::config())
        .user_agent(concat!("jsift/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        // Neither the key nor the prompt may go to a host that the caller did not name.
        .max_redirects(0)
        .build()
        .new_agent()
}

impl Transport for Http {
    fn post(&self, &Request { endpoint, body, timeout }: &Request) -> Result<Response, Failure> {
        let mut config = self.0.post(endpoint.url()).config().timeout_global(Some(timeout));
        if endpoint.is_loopback() {
            // A proxy would carry the key off this machine in plain text.
            config = config.proxy(None);
        }
        let mut request = config.build().content_type("application/json");
        if let Some(key) = endpoint.key() {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let (head, body) = request.send(body).map_err(|error| self.failure(&error))?.into_parts();
        let headers = head.headers.iter().filter_map(|(name, value)| {
            Some((name.as_str().to_owned(), value.to_str().ok()?.to_owned()))
        });
        let (status, body) = (head.status.as_u16(), Box::new(Body(body.into_reader())));
        Ok(Response { status, headers: headers.collect(), body })
    }
}

impl Http {
    /// None of the error's text is kept, because ureq's messages may quote the URL or the server.
    fn failure(&self, error: &ureq::Error) -> Failure {
        let handshake = |error| tls::failure(error, self.0.config().tls_config());
        match error {
            ureq::Error::Timeout(_) => FailureKind::Timeout.into(),
            ureq::Error::Tls(_) => FailureKind::Tls.into(),
            ureq::Error::Rustls(error) => handshake(error),
            ureq::Error::Io(error) => {
                cause(error).map_or(FailureKind::Connection.into(), handshake)
            }
            ureq::Error::Protocol(_) => FailureKind::BadResponse.into(),
            ureq::Error::LargeResponseHeader(..) => FailureKind::TooLarge.into(),
            _ => FailureKind::Connection.into(),
        }
    }
}

fn cause<E: std::error::Error + 'static>(error: &io::Error) -> Option<&E> {
    error.get_ref()?.downcast_ref()
}

/// Reports ureq's timeout as the standard one.
struct Body(BodyReader<'static>);

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match cause(&error) {
            Some(ureq::Error::Timeout(_)) => io::ErrorKind::TimedOut.into(),
            _ => error,
        })
    }
}
