use jsift_provider::{REPLY_FIELDS, Reader, STOP_FIELDS, Use, is_plain_text};
use jsift_tree::{Index, quote};

use crate::{check, show};

#[test]
fn names_have_their_use() {
    for name in REPLY_FIELDS.into_iter().chain(STOP_FIELDS) {
        assert_eq!(Use::at_top(name), Use::Read, "{name}");
    }
    for name in ["created", "logprobs", "request_id", "prompt", "question", "answer"] {
        assert_eq!(Use::of(name), Use::Ignored, "{name}");
    }
    assert_eq!([Use::of("index"), Use::at_top("index")], [Use::Read, Use::Ignored]);
    // It may hold a stop reason.
    assert_eq!(Use::at_top("usage"), Use::Read);
    assert_eq!(Use::of("custom_id"), Use::Label);
}

#[test]
fn plain_text_is_the_reply() {
    for text in [r#"{"reasoning": "a", "role": 1}"#, r#"{"type": "x"}"#, "```json\n{}\n```", "[1]"]
    {
        assert!(is_plain_text(text), "{text}");
        check(&format!(r#"{{"response": {}}}"#, quote(text)), &[text]);
    }
    for text in ["", " \n", "data: {}", r#" {"x": 1, "choices" : []}"#, "{'done': False}"] {
        assert!(!is_plain_text(text), "{text}");
    }
}

#[test]
fn a_member_that_is_ignored_at_the_top_changes_nothing() {
    let (mut cases, mut index, mut reader) =
        (Index::default(), Index::default(), Reader::default());
    let mut read = |record: &str| Some(show(reader.read(index.parse(record).ok()?)));
    let mut compared = 0;
    for case in include_str!("../../../../snapshots/records.jsonl").lines() {
        let text = cases.parse(case).unwrap().child("text").unwrap().text();
        for members in text.lines().filter_map(|record| record.strip_prefix('{')) {
            for name in ["index", "name", "input", "function", "reason", "token", "item", "usage"] {
                let with = |value| format!(r#"{{"{name}": {value}, {members}"#);
                assert_eq!(read(&with("null")), read(&with(r#""length""#)), "{name} {members}");
                compared += 1;
            }
        }
    }
    assert!(compared > 500);
}
