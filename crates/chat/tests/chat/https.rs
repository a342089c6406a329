//! Calls over TLS, to a server on loopback with a certificate that the test makes.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use jsift_chat::{Client, Endpoint, Message};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair, date_time_ymd};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;
use tempfile::TempDir;

use crate::server::{Server, read_request, reply, stop, text};
use crate::{IDEAS, policy};

const FILE: &str = "SSL_CERT_FILE";

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// Holds its certificate.
    directory: TempDir,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = Self { issuer, directory: TempDir::new().unwrap() };
        fs::write(authority.file(), authority.issuer.pem()).unwrap();
        authority
    }

    fn file(&self) -> PathBuf {
        self.directory.path().join("authority.pem")
    }

    /// The URL of a server with this certificate, which answers one request.
    fn serve(&self, params: &CertificateParams) -> String {
        let key = KeyPair::generate().unwrap();
        let chain = vec![params.signed_by(&key, &self.issuer).unwrap().into()];
        #[allow(deprecated)]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(ring);
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = builder.with_single_cert(chain, key.into()).unwrap();
        listen(|socket| {
            let mut tls = StreamOwned::new(ServerConnection::new(config.into()).unwrap(), socket);
            if tls.conn.complete_io(&mut tls.sock).is_ok() {
                answer(tls);
            }
        })
    }
}

fn listen(on_connection: impl FnOnce(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || on_connection(listener.accept().unwrap().0));
    url
}

const STREAMED: &str = r#"{"ideas": ["yo-yo"]}"#;

fn answer(mut socket: impl Read + Write) {
    let request = read_request(&mut socket);
    assert!(request.head.contains("authorization: Bearer sesame\r\n"));
    let (kind, chunks) = if request.body["stream"] == true {
        let (start, end) = STREAMED.split_at(8);
        ("text/event-stream", vec![text(start), text(end), stop("stop")])
    } else {
        let choice = json!({"message": {"content": IDEAS}, "finish_reason": "stop"});
        ("application/json", vec![json!({"choices": [choice]}).to_string()])
    };
    let headers = format!("content-type: {kind}\r\ntransfer-encoding: chunked\r\n");
    write!(socket, "HTTP/1.1 200 OK\r\n{headers}\r\n").unwrap();
    for chunk in chunks.iter().map(String::as_str).chain([""]) {
        write!(socket, "{:x}\r\n{chunk}\r\n", chunk.len()).unwrap();
    }
}

fn certificate(host: &str) -> CertificateParams {
    CertificateParams::new([host.to_owned()]).unwrap()
}

/// The answer or the error of a call, made in a process of its own with this variable set.
fn call(url: &str, stream: bool, variable: Option<(&str, &Path)>) -> String {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", "https::child", "--ignored", "--nocapture"]);
    child.env_remove(FILE).env_remove("SSL_CERT_DIR").envs(variable);
    child.env("TEST_URL", url).env("TEST_STREAM", stream.to_string());
    String::from_utf8(child.output().unwrap().stderr).unwrap()
}

#[test]
#[ignore = "`call` runs it, because threads cannot safely change their environment"]
fn child() {
    let Ok(url) = env::var("TEST_URL") else { return };
    let endpoint = Endpoint::new(&url).unwrap().with_key("sesame").unwrap();
    let client = Client::new(endpoint, "m").stream(env::var("TEST_STREAM").unwrap() == "true");
    match client.ask(&policy(), &[Message::user("Ideas?")]) {
        Ok(answer) => eprint!("{}", answer.as_str()),
        Err(error) => eprint!("{error}"),
    }
}

#[track_caller]
fn check_refused(url: &str, variable: Option<(&str, &Path)>, cause: &str) {
    let error = call(url, false, variable);
    assert!(error.starts_with("tls_failed: ") && error.ends_with("(attempt 1)"), "{error}");
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_named_authority_is_trusted_for_plain_and_streamed_calls() {
    let authority = Authority::new();
    for variable in [(FILE, &*authority.file()), ("SSL_CERT_DIR", authority.directory.path())] {
        for (stream, answer) in [(false, IDEAS), (true, STREAMED)] {
            let url = authority.serve(&certificate("127.0.0.1"));
            assert_eq!(call(&url, stream, Some(variable)), answer);
        }
    }
}

#[test]
fn an_unknown_authority_is_refused_with_the_remedy() {
    let (authority, other) = (Authority::new(), Authority::new());
    for variable in [None, Some((FILE, Path::new(""))), Some((FILE, &*other.file()))] {
        let url = authority.serve(&certificate("127.0.0.1"));
        check_refused(&url, variable, "not from a trusted authority; set SSL_CERT_FILE");
    }
}

#[test]
fn a_faulty_certificate_is_refused_with_its_fault() {
    let authority = Authority::new();
    let check = |params: &_, cause| {
        check_refused(&authority.serve(params), Some((FILE, &authority.file())), cause);
    };
    let changed = |change: fn(&mut CertificateParams)| {
        let mut params = certificate("127.0.0.1");
        change(&mut params);
        params
    };
    check(&certificate("other.test"), "another host name");
    check(&changed(|it| it.not_after = date_time_ymd(2001, 1, 1)), "has expired");
    check(&changed(|it| it.not_before = date_time_ymd(4000, 1, 1)), "not valid yet");
    check(&changed(|it| it.is_ca = IsCa::Ca(BasicConstraints::Unconstrained)), "CA:FALSE");
}

#[test]
fn a_file_without_certificates_stops_https_but_not_http() {
    let authority = Authority::new();
    fs::write(authority.file(), "not PEM").unwrap();
    for file in [authority.file(), authority.directory.path().join("missing.pem")] {
        let variable = Some((FILE, &*file));
        let url = authority.serve(&certificate("127.0.0.1"));
        check_refused(&url, variable, "no PEM certificate can be read from SSL_CERT_FILE");
        assert_eq!(call(&Server::start([reply(IDEAS)]).url, false, variable), IDEAS);
    }
}

#[test]
fn a_server_without_tls_is_named_as_such() {
    let url = listen(|mut socket| {
        socket.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        _ = socket.read_to_end(&mut Vec::new());
    });
    check_refused(&url, None, "does not speak TLS");
}
