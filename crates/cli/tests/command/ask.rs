//! `jsift ask`, against a scripted server on loopback.

#[path = "../../../chat/tests/chat/server.rs"]
mod server;

use serde_json::json;

use crate::run::{Ran, command, finish};
use server::{Server, events, reply, respond, stop, text};

fn ask(server: &Server, args: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut command = command(&["ask", "-", "--base-url", &server.url, "--model", "m"]);
    for name in ["JSIFT_API_KEY", "NO_PROXY", "no_proxy"] {
        command.env_remove(name);
    }
    command.args(args).envs(variables.iter().copied());
    finish(command, b"Ideas?")
}

#[test]
fn it_sends_the_request_and_prints_the_answer() {
    let server = Server::start([events(&(text("Sure: {\"a\"") + &text(": 1}") + &stop("stop")))]);
    let ran = ask(&server, &["--system", "Be brief.", "--param", "seed=7", "--stream"], &[]);
    assert_eq!((ran.status, &*ran.out), (0, "{\"a\": 1}\n"), "{}", ran.err);
    let request = &server.requests()[0];
    assert!(request.head.starts_with("POST /v1/chat/completions "));
    let messages =
        json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Ideas?"}]);
    assert_eq!(
        request.body,
        json!({"model": "m", "messages": messages, "stream": true, "seed": 7})
    );
}

#[test]
fn no_usable_reply_is_status_1() {
    let server = Server::start([0; 2].map(|_| respond(200, "retry-after-ms: 1\r\n", "")));
    let ran = ask(&server, &["--report"], &[]);
    let report =
        json!({"status": "reject", "reason": "empty_response", "retryable": true, "attempts": 2});
    assert_eq!((ran.status, ran.rows(), server.requests().len()), (1, vec![report], 2));
}

#[test]
fn each_rejected_reply_is_quarantined_and_none_is_printed() {
    let (server, dir) =
        (Server::start([reply("Nope."), reply("Never.")]), tempfile::tempdir().unwrap());
    let ran = ask(&server, &["--reask", "--quarantine", dir.path().to_str().unwrap()], &[]);
    assert_eq!((ran.status, &*ran.out), (1, ""));
    assert!(ran.err.contains("no_json") && !ran.err.contains("Never."), "{}", ran.err);
    let path = ran.err.lines().find_map(|line| line.strip_prefix("jsift: quarantined in "));
    let kept = std::fs::read_to_string(path.unwrap()).unwrap();
    assert!(kept.contains("Nope.") && kept.contains("Never."));
}

#[test]
fn only_a_key_that_is_meant_for_the_server_is_sent_and_never_by_proxy() {
    let (server, proxy) = (Server::start([0; 3].map(|_| reply("{}"))), Server::start([]));
    let providers = [("OPENAI_API_KEY", "theirs"), ("OPENROUTER_API_KEY", "theirs")];
    let own = [
        ("JSIFT_API_KEY", "any"),
        ("OWN", "own"),
        ("ALL_PROXY", proxy.url.trim_end_matches("/v1")),
    ];
    ask(&server, &[], &providers);
    ask(&server, &[], &own);
    ask(&server, &["--api-key-env", "OWN"], &own);
    let requests = server.requests();
    let keys = requests.iter().map(|request| {
        request.head.lines().find_map(|line| line.strip_prefix("authorization: Bearer "))
    });
    assert_eq!(Vec::from_iter(keys), [None, Some("any"), Some("own")]);
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_bad_setting_is_status_2_and_costs_no_request() {
    let server = Server::start([]);
    ask(&server, &["--param", "stop=END"], &[]).assert_fails_with("not JSON");
    ask(&server, &["--param", "stream=true"], &[]).assert_fails_with("cannot be set");
    ask(&server, &["--attempts", "0"], &[]).assert_fails_with("--attempts");
    ask(&server, &["--timeout", "0"], &[]).assert_fails_with("above 0");
    let ran = ask(&server, &["--api-key-env", "key-by-mistake"], &[]);
    ran.assert_fails_with("not set");
    assert!(!ran.err.contains("mistake") && server.requests().is_empty());
}
