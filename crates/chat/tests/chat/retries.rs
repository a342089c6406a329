use std::io::Read;
use std::sync::mpsc;
use std::time::Duration;

use crate::server::{Server, Step, endless, events, reply, respond, stopped};
use crate::{IDEAS, ask, client};

#[track_caller]
fn check(reask: bool, script: impl IntoIterator<Item = Step>, outcome: &str, requests: usize) {
    let server = Server::start(script);
    assert_eq!(ask(&client(&server).reask(reask)), outcome);
    assert_eq!(server.requests().len(), requests);
}

#[test]
fn two_empty_replies_cost_exactly_two_requests() {
    check(false, [respond(200, "", " \n"), reply(""), reply(IDEAS)], "empty_response", 2);
}

#[test]
fn only_passing_failures_are_retried() {
    check(false, [respond(503, "", ""), reply(IDEAS)], IDEAS, 2);
    check(false, [Box::new(|_: &mut _| {}) as Step, reply(IDEAS)], IDEAS, 2);
    check(false, [respond(200, "content-length: 99\r\n", "{"), reply(IDEAS)], IDEAS, 2);
    check(true, [respond(401, "", "")], "http_401", 1);
    check(false, [reply("No.")], "no_json", 1);
    check(false, [stopped(IDEAS, "length")], "truncated", 1);
    check(true, [stopped(IDEAS, "content_filter")], "refused", 1);
}

#[test]
fn timeouts_conflicts_and_all_server_errors_are_retried() {
    for status in [408, 409, 501, 520, 529, 599] {
        check(false, [respond(status, "", ""), reply(IDEAS)], IDEAS, 2);
        let inside = format!(r#"{{"error": {{"code": {status}}}}}"#);
        check(false, [respond(200, "", &inside), reply(IDEAS)], IDEAS, 2);
    }
}

fn advised(status: u16, should_retry: &str, body: &str) -> [Step; 2] {
    [respond(status, &format!("X-Should-Retry: {should_retry}\r\n"), body), reply(IDEAS)]
}

#[test]
fn the_retry_header_overrides_the_status_either_way() {
    check(false, advised(400, "true", ""), IDEAS, 2);
    check(false, advised(503, "false", ""), "http_503", 1);
    check(false, advised(400, "maybe", ""), "http_400", 1);
    check(false, advised(503, "maybe", ""), IDEAS, 2);
}

#[test]
fn the_retry_header_is_ignored_on_a_200_and_on_a_spent_quota() {
    check(false, advised(200, "false", ""), IDEAS, 2);
    check(false, advised(200, "true", "<html>"), "bad_response", 1);
    let spent = r#"{"error": {"type": "insufficient_quota"}}"#;
    check(false, advised(429, "true", spent), "quota_spent", 1);
}

#[test]
fn the_retry_header_shows_in_the_report_and_adds_no_attempt() {
    let server = Server::start(advised(400, "true", ""));
    let error = client(&server).attempts(1).complete(&[]).unwrap_err();
    let report = r#"{"status":"reject","reason":"http_400","retryable":true,"attempts":1}"#;
    assert_eq!(error.report(), report);
}

#[test]
fn asking_again_spends_the_same_budget() {
    check(true, [reply("No."), reply(IDEAS)], IDEAS, 2);
    check(true, [respond(500, "", ""), reply("No."), reply(IDEAS)], "no_json", 2);
    check(true, [reply("No."), respond(500, "", ""), reply(IDEAS)], "http_500", 2);
}

/// The waits, in seconds, between four responses of 429 with these headers.
fn waits(headers: &str, timeout: u64) -> Vec<f64> {
    let server = Server::start((0..4).map(|_| respond(429, headers, "")));
    let (sender, waits) = mpsc::channel();
    let client = client(&server).attempts(4).timeout(Duration::from_secs(timeout));
    assert_eq!(ask(&client.sleeper(move |wait| sender.send(wait).unwrap())), "http_429");
    waits.try_iter().map(|wait| wait.as_secs_f64()).collect()
}

#[test]
fn retry_after_is_honoured_up_to_the_cap_and_the_deadline() {
    assert_eq!(waits("Retry-After: 2.5\r\n", 600), [2.5; 3]);
    assert_eq!(waits("retry-after: 9\r\nretry-after-ms: 250\r\n", 600), [0.25; 3]);
    assert_eq!(waits("retry-after: 1e99\r\n", 600), [60.0; 3]);
    assert_eq!(waits("retry-after: Fri, 31 Dec 9999 23:59:59 GMT\r\n", 600), [60.0; 3]);
    assert!(waits("retry-after: 50\r\n", 40).is_empty());
}

#[test]
fn otherwise_the_wait_doubles_with_jitter() {
    for value in ["0", "-1", "NaN", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
        let waits = waits(&format!("retry-after: {value}\r\n"), 600);
        assert_ne!(waits, [0.5, 1.0, 2.0]);
        for (step, least) in [0.5, 1.0, 2.0].into_iter().enumerate() {
            assert!((least..=2.0 * least).contains(&waits[step]), "{waits:?}");
        }
    }
}

#[test]
fn neither_padding_nor_silence_outlasts_the_deadline() {
    let silent = |start: Step| -> Step {
        Box::new(|socket| {
            start(socket);
            _ = socket.read(&mut [0]);
        })
    };
    let padded = [endless(respond(200, "", ""), " "), endless(events(""), ": ping\n\n")];
    for step in padded.into_iter().chain([silent(Box::new(|_| {})), silent(events(""))]) {
        let client = client(&Server::start([step])).timeout(Duration::from_millis(100));
        assert_eq!(ask(&client), "timeout");
    }
}

#[test]
fn a_response_has_a_size_limit() {
    for start in [respond(200, "", ""), events("data: ")] {
        let server = Server::start([endless(start, "xxxxxxxx")]);
        assert_eq!(ask(&client(&server).max_response_bytes(64)), "response_too_large");
        assert_eq!(server.requests().len(), 1);
    }
}
