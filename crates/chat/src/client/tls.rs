//! Which certificates are trusted, and why a handshake failed.

use std::env;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::{CertificateError, Error};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{Failure, FailureKind};

pub(super) fn config() -> TlsConfig {
    // rustls deprecates ring for its lack of post-quantum key exchange. It is the lighter build.
    #[allow(deprecated)]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_named = is_set("SSL_CERT_FILE") || is_set("SSL_CERT_DIR");
    // These systems have a verifier of their own, which reads neither variable.
    let roots = if cfg!(any(windows, target_vendor = "apple")) && !is_named {
        RootCerts::PlatformVerifier
    } else {
        roots(&rustls_native_certs::load_native_certs().certs, is_named)
    };
    TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(roots).build()
}

/// A slim container has no certificates, so Mozilla's stand in, but never for ones the user named.
fn roots(found: &[CertificateDer], is_named: bool) -> RootCerts {
    if found.is_empty() && !is_named {
        return RootCerts::WebPki;
    }
    found.iter().map(|der| Certificate::from_der(der).to_owned()).into()
}

/// Names the cause in our own words, because those of rustls quote the server's certificate.
pub(super) fn failure(error: &Error, config: &TlsConfig) -> Failure {
    let trusts_nothing = matches!(config.root_certs(), RootCerts::Specific(it) if it.is_empty());
    let mut failure = Failure::from(FailureKind::Tls);
    failure.detail = match error {
        Error::InvalidCertificate(_) if trusts_nothing => {
            Some("no PEM certificate can be read from SSL_CERT_FILE or SSL_CERT_DIR")
        }
        Error::InvalidCertificate(error) => Some(certificate_fault(error)),
        Error::InvalidMessage(_) => Some("the server does not speak TLS; its URL may be http://"),
        _ => None,
    };
    failure
}

fn certificate_fault(error: &CertificateError) -> &'static str {
    use CertificateError::*;
    match error {
        // The signature is bad when a trusted authority only shares the issuer's name.
        UnknownIssuer | BadSignature => {
            "the server's certificate is not from a trusted authority; \
             set SSL_CERT_FILE to a PEM file that holds the authority's certificate"
        }
        NotValidForName | NotValidForNameContext { .. } => {
            "the server's certificate is for another host name"
        }
        Expired | ExpiredContext { .. } => "the server's certificate has expired",
        NotValidYet | NotValidYetContext { .. } => "the server's certificate is not valid yet",
        Revoked => "the server's certificate is revoked",
        // `openssl req -x509` makes such a certificate by default.
        Other(other) if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) => {
            "the server's certificate is marked as an authority's; make one with CA:FALSE"
        }
        _ => "the server's certificate is not valid",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mozillas_roots_stand_in_only_for_an_empty_system_store() {
        assert!(matches!(roots(&[], false), RootCerts::WebPki));
        assert!(matches!(roots(&[], true), RootCerts::Specific(it) if it.is_empty()));
        let system = [CertificateDer::from(vec![7])];
        assert!(matches!(roots(&system, false), RootCerts::Specific(it) if it[0].der() == [7]));
    }
}
