use serde_json::json;

use crate::run::{command, jsift};

#[test]
fn every_record_gets_its_verdict() {
    let archive = b"{\"id\": 7, \"reply\": \"{\\\"n\\\":\\n 10000000000000000000001}\"}\n{\"reply\": \"\xff\"}\n{\"reply\": 1}\n{\"reply\": \"no\"}\n{\"rep";
    let ran = jsift(&["batch", "-"], archive);
    assert_eq!(ran.status, 0);
    assert!(ran.out.starts_with(
        r#"{"line":1,"id":7,"status":"accept","span":[0,31],"value":{"n":10000000000000000000001}}"#
    ));
    let reasons: Vec<_> = ran.rows()[1..].iter().map(|row| row["reason"].clone()).collect();
    assert_eq!(reasons, ["bad_record", "bad_record", "no_json", "bad_record"]);
}

#[test]
fn the_reply_can_be_anywhere() {
    let ran =
        jsift(&["batch", "-", "--field", "/runs/0/said"], r#"{"runs": [{"said": "[1, 2]"}]}"#);
    assert_eq!(ran.rows()[0]["value"], json!([1, 2]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["batch", "examples/replies.jsonl"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}
