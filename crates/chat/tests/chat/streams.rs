use jsift_chat::Message;
use jsift_policy::{Policy, parse_actions};
use serde_json::{Value, json};

use crate::server::{Server, Step, delta, endless, events, reply, stop, text};
use crate::{IDEAS, ask, client};

const DONE: &str = "data: [DONE]\n\n";

fn streamed(step: Step) -> String {
    ask(&client(&Server::start([step])).stream(true).attempts(1))
}

fn call(index: usize, function: Value) -> String {
    delta(json!({"tool_calls": [{"index": index, "function": function}]}))
}

#[test]
fn a_stream_is_accepted_only_after_its_stop_reason() {
    let start =
        delta(json!({"reasoning": "{\"ideas\": []}"})) + &text(&IDEAS[..4]) + &text(&IDEAS[4..]);
    let error = "data: {\"error\": {\"code\": 502}}\n\n";
    for (end, outcome) in [
        (stop("stop") + DONE, IDEAS),
        (stop("stop"), IDEAS),
        (String::new(), "broken_off"),
        (DONE.to_owned(), "broken_off"),
        (stop("stop") + &error[..12], "broken_off"),
        (stop("stop") + error + DONE, "http_502"),
        (stop("stop") + "event: error\ndata: {}\n\n", "provider_error"),
        (stop("stop") + "error: {}\n\n" + DONE, "provider_error"),
        (stop("stop") + &error[6..], "provider_error"),
        (stop("stop") + &text(" or rather"), "broken_off"),
        (stop("network_error") + DONE, "provider_error"),
        (stop("length") + &stop("stop") + DONE, "truncated"),
        (delta(json!({"refusal": "No."})) + &stop("stop"), "refused"),
    ] {
        assert_eq!(streamed(events(&format!("{start}{end}"))), outcome, "{end}");
    }
    assert_eq!(streamed(events(": OPENROUTER PROCESSING\n\n")), "empty_response");
    assert_eq!(streamed(reply(IDEAS)), IDEAS);
    assert_eq!(streamed(events(r#"{"error": {"code": 401}}"#)), "http_401");
    assert_eq!(streamed(events("<html>")), "bad_response");
}

#[test]
fn a_stop_in_the_same_event_outranks_hanging_up() {
    let delta = json!({"content": "</think>{\"ideas\": [1]}\n{\"ideas\": [2]}\nAnd so,\n"});
    let chunk = json!({"choices": [{"delta": delta, "finish_reason": "content_filter"}]});
    assert_eq!(streamed(events(&format!("data: {chunk}\n\n"))), "refused");
}

#[test]
fn a_surrogate_pair_may_be_split() {
    let body = text(r#"{"ideas": ["HIGH"#) + &text(r#"LOW"]}"#) + &stop("stop");
    let body = body.replace("HIGH", r"\ud83e").replace("LOW", r"\ude81");
    assert_eq!(streamed(events(&body)), r#"{"ideas": ["🪁"]}"#);
}

#[test]
fn it_hangs_up_on_a_lost_reply() {
    // The server takes the second request only once the first connection is closed.
    let lost =
        endless(events(&text("{\"ideas\": [1]}\n{\"ideas\": [2]}\nAnd so,\n")), ": ping\n\n");
    let server = Server::start([lost, events(&(text(IDEAS) + &stop("stop")))]);
    assert_eq!(ask(&client(&server).stream(true).reask(true)), IDEAS);
    let feedback = server.requests()[1].body["messages"][2]["content"].to_string();
    assert!(feedback.contains("more than one"), "{feedback}");
}

#[test]
fn with_tools_a_call_may_follow_any_text() {
    let body = text("{\"tool\": \"a\"}\n{\"tool\": \"b\"}\nNo, wait,\n")
        + &call(0, json!({"name": "f", "arguments": "{}"}))
        + &stop("tool_calls");
    let client = client(&Server::start([events(&body)])).stream(true).param("tools", "[]").unwrap();
    let policy = Policy::preset("tool-call").unwrap().to_builder();
    let policy = policy.reasoning(jsift_policy::Reasoning::Tagged).build().unwrap();
    assert_eq!(client.ask(&policy, &[]).unwrap().reply(), r#"{"name":"f","arguments":{}}"#);
}

#[test]
fn native_calls_are_joined_by_their_index() {
    let body = call(0, json!({"name": "f", "arguments": "{\"a\""}))
        + &call(1, json!({"name": "g"}))
        + &call(0, json!({"arguments": ":1}"}))
        + &stop("tool_calls");
    let reply = client(&Server::start([events(&body)])).stream(true).complete(&[]).unwrap();
    let calls: Vec<_> = parse_actions(&reply).unwrap().iter().map(|call| call.to_json()).collect();
    assert_eq!(calls, [r#"{"tool":"f","args":{"a":1}}"#, r#"{"tool":"g","args":{}}"#]);
}

/// The reply in a recorded stream with at most one call, by the obvious means.
fn reference(body: &str) -> String {
    let chunks = body.lines().filter_map(|line| line.strip_prefix("data: ")?.parse::<Value>().ok());
    let join = |path: &str| -> String {
        let path = format!("/choices/0/delta/{path}");
        chunks
            .clone()
            .filter_map(|chunk| Some(chunk.pointer(&path)?.as_str()?.to_owned()))
            .collect()
    };
    match (join("tool_calls/0/function/name"), join("tool_calls/0/function/arguments")) {
        (name, _) if name.is_empty() => join("content"),
        (name, arguments) => format!(r#"{{"name":"{name}","arguments":{arguments}}}"#),
    }
}

#[test]
#[ignore = "reads ../shared"]
fn shared_streams_are_replayed() {
    let folder =
        std::env::var("CARGO_MANIFEST_DIR").unwrap() + "/../../../shared/corpus/native/streams";
    let complete = |body: &str| {
        let client = client(&Server::start([events(body)])).stream(true).attempts(1);
        client.complete(&[Message::user("?")]).map_err(|error| error.code())
    };
    let mut replayed = 0;
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if !name.starts_with("openai-") && !name.starts_with("openrouter-") {
            continue;
        }
        let body = std::fs::read_to_string(entry.path()).unwrap();
        if name.contains("error") {
            assert_eq!(complete(&body), Err("http_400".into()), "{name}");
        } else {
            assert_eq!(complete(&body), Ok(reference(&body)), "{name}");
            let cut = &body[..body.find(r#""finish_reason":""#).unwrap()];
            let between_events = &cut[..cut.rfind("data: {").unwrap()];
            for cut in [cut, between_events] {
                assert_eq!(complete(cut), Err("broken_off".into()), "{name}");
            }
        }
        replayed += 1;
    }
    assert!(replayed >= 7);
}
