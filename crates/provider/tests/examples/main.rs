//! An example for each format and rule.

mod batch;
mod calls;
mod flat;
mod providers;
mod transcripts;
mod uses;

use jsift_provider::{NoReply, Reader, Reply, Response};
use jsift_tree::{Index, Node, Pointer};

/// One reply as `choice 1 call 0 Truncated: text`, without the labels that do not apply.
fn show_reply(reply: Reply) -> String {
    let labels = [
        reply.choice.map(|choice| format!("choice {choice}")),
        reply.is_call.then(|| "call".to_owned()),
        reply.call.map(|call| call.to_string()),
        reply.failure.map(|failure| format!("{failure:?}")),
    ];
    match labels.into_iter().flatten().collect::<Vec<_>>().join(" ").as_str() {
        "" => reply.text.to_owned(),
        labels => format!("{labels}: {}", reply.text),
    }
}

fn show(response: Result<Response, NoReply>) -> Vec<String> {
    match response {
        Ok(response) => response.replies().map(show_reply).collect(),
        Err(why) => vec![format!("{why:?}")],
    }
}

#[track_caller]
fn check(record: &str, expected: &[&str]) {
    assert_eq!(show(Reader::default().read(Index::default().parse(record).unwrap())), expected);
}

#[track_caller]
fn check_field(value: &str, expected: &[&str]) {
    let mut index = Index::default();
    assert_eq!(
        show(Reader::default().read_field(index.parse(value).unwrap(), &Pointer::default())),
        expected
    );
}

/// Checks the id and the model, as written but without quotes; empty means none.
#[track_caller]
fn check_labels(record: &str, id: &str, model: &str) {
    let (mut index, mut reader) = (Index::default(), Reader::default());
    let response = reader.read(index.parse(record).unwrap()).unwrap();
    let found = [response.id, response.model].map(|label| label.map_or("", Node::json));
    assert_eq!(found.map(|label| label.trim_matches('"')), [id, model]);
}

#[test]
fn a_reader_forgets_the_last_record() {
    let (mut index, mut reader) = (Index::default(), Reader::default());
    for (record, expected) in [
        (r#"{"role": "assistant", "refusal": "No."}"#, "Refused: No."),
        (r#"{"text": "a", "output": "b"}"#, "Unclear"),
        (r#"{"reply": "c"}"#, "c"),
    ] {
        assert_eq!(show(reader.read(index.parse(record).unwrap())), [expected]);
    }
}

#[test]
fn debug_output_holds_no_text() {
    let (mut index, mut reader) = (Index::default(), Reader::default());
    let response = reader.read(index.parse(r#"{"id": "secret", "reply": "secret"}"#).unwrap());
    let shown = format!("{response:?} {:?}", response.unwrap().replies().next());
    assert!(!format!("{shown} {reader:?}").contains("secret"));
}

#[test]
fn wrappers_are_followed_only_so_far() {
    let wrapped = |depth| format!("{}\"a\"{}", r#"{"output":"#.repeat(depth), "}".repeat(depth));
    check(&wrapped(5), &["a"]);
    check(&wrapped(6), &["Missing"]);
    check(&wrapped(100), &["Missing"]);
}
