use jsift_chat::{Client, Endpoint, Message, SetupError};

use crate::server::{Server, respond};
use crate::{ask, policy};

const KEY: &str = "made-up-key";

fn with_key(url: &str) -> Result<Endpoint, SetupError> {
    Endpoint::new(url)?.with_key(KEY)
}

/// No request is made here.
#[test]
fn plain_http_carries_a_key_only_to_loopback() {
    for url in ["https://a.test", "http://LOCALHOST:1", "http://127.0.0.9", "http://[::1]:1/v1"] {
        assert!(with_key(url).is_ok(), "{url}");
    }
    for host in ["a.test", "192.0.2.1", "127.0.0.1.a.test", "localhost.a.test", "[2001:db8::1]"] {
        assert_eq!(with_key(&format!("http://{host}")).unwrap_err(), SetupError::KeyInPlainText);
    }
    for url in ["http://localhost@a.test", "ftp://a.test", "a.test/v1", ""] {
        assert_eq!(with_key(url).unwrap_err(), SetupError::BadUrl, "{url}");
    }
    assert_eq!(
        with_key("https://a.test").unwrap().with_key("a\nb").unwrap_err(),
        SetupError::BadKey
    );
}

/// No request is made here.
#[test]
fn a_providers_variable_is_only_for_its_host() {
    let variables = |url| Endpoint::new(url).unwrap().key_variables();
    assert_eq!(variables("https://openrouter.ai/api/v1"), ["OPENROUTER_API_KEY", "JSIFT_API_KEY"]);
    assert_eq!(variables("https://api.openai.com/v1"), ["OPENAI_API_KEY", "JSIFT_API_KEY"]);
    assert_eq!(variables("https://openrouter.ai.a.test/api.openai.com"), ["JSIFT_API_KEY"]);
}

#[test]
fn a_redirect_is_not_followed() {
    let other = Server::start([]);
    for status in [301, 302, 303, 307, 308] {
        let server = Server::start([respond(status, &format!("location: {}\r\n", other.url), "")]);
        assert_eq!(
            ask(&Client::new(with_key(&server.url).unwrap(), "m")),
            format!("http_{status}")
        );
        assert!(server.requests()[0].head.contains(&format!("Bearer {KEY}")));
    }
    assert!(other.requests().is_empty());
}

#[test]
fn nothing_shows_the_key_even_if_the_server_echoes_it() {
    let echo = format!(r#"{{"error": {{"code": "{KEY}", "message": "{KEY}"}}}}"#);
    for status in [200, 401] {
        let server = Server::start([respond(status, "", &echo)]);
        let client = Client::new(with_key(&server.url).unwrap(), "m");
        let error = client.ask(&policy(), &[Message::user("?")]).unwrap_err();
        assert!(!format!("{client:?} {error} {error:?} {}", error.report()).contains(KEY));
    }
}
