//! Records that are laid out alike are read by a template, and nothing else changes.

mod agreement;

use jsift_archive::Options;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// A layout, in which each `$` is a value, and its `--field` and `--id`.
const LAYOUTS: [(&str, Option<&str>, Option<&str>); 7] = [
    (r#"{"id": $, "model": $, "reply": $, "meta": $}"#, None, None),
    (r#"{"meta":$,"response":$,"finish_reason":$,"error":$}"#, None, None),
    (r#"{"text": $, "output": $, "role": $}"#, None, None),
    (
        r#"{"meta": {"uid": $}, "runs": [{"said": $, "done": $}]}"#,
        Some("/runs/0/said"),
        Some("/meta/uid"),
    ),
    (r#"{"custom_id": $, "id": $, "said": $}"#, Some("said"), None),
    (
        r#"{"id": $, "custom_id": $, "response": {"status_code": 200, "body": {"object": "chat.completion", "created": $, "model": $, "choices": [{"message": {"role": "assistant", "content": $, "refusal": $}, "finish_reason": $}], "usage": $}}, "error": null}"#,
        None,
        None,
    ),
    (
        r#"{"type": "message", "role": "assistant", "content": [{"type": "text", "text": $}], "stop_reason": $}"#,
        None,
        None,
    ),
];

#[rustfmt::skip]
const VALUES: [&str; 24] = [
    "null", "null", "null", r#""stop""#, r#""stop""#, r#""length""#, r#""user""#, r#""""#, r#"" ""#, "0", "07", "12",
    "-1.5e3", "NaN", "true", "false", "[]", "[1,\n2]", r#"["a"]"#, r#"{"n": [1, {"m": "}"}]}"#, "nul", "1 2",
    r#""{\"object\": \"chat.completion\", \"choices\": [{\"message\": {\"content\": \"[1]\"}}]}""#,
    r#""data: {\"choices\": [{\"delta\": {\"content\": \"[1]\"}, \"finish_reason\": \"stop\"}]}\n\n""#,
];

#[rustfmt::skip]
const PIECES: [&str; 16] = [
    "a", "é", r#"{\"n\": 1}"#, r"\n", r"\\", r"\/\b\f\r\t", r"\u00e9", r"\ud83e\ude81", r"\ud83e", " ", r"\\\\\\",
    "a stretch that brings what follows it to the edge of a block", "x", "y", r"\x", "\t",
];

fn value() -> impl Strategy<Value = String> {
    let string = |pieces: &'static [&str]| {
        vec(select(pieces), 1..6).prop_map(|it| format!("\"{}\"", it.concat()))
    };
    prop_oneof![
        4 => string(&PIECES[..14]),
        1 => string(&PIECES),
        5 => select(&VALUES[..]).prop_map(str::to_owned),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    /// Each record is the first with one value changed, so that most match and some just do not.
    #[test]
    fn the_quick_reader_agrees_with_the_general_one(
        (layout, field, id) in select(&LAYOUTS[..]),
        first in vec(value(), 8),
        changes in vec((any::<Index>(), value()), 1..12),
        line_end in select(&["\n", "\r\n", " \n"][..]),
    ) {
        let record = |values: &[String]| values.iter().fold(layout.to_owned(), |text, it| text.replacen('$', it, 1)) + line_end;
        let mut lines = record(&first).repeat(6);
        for (place, value) in changes {
            let mut values = first.clone();
            values[place.index(layout.matches('$').count())] = value;
            lines += &(record(&values) + &record(&first));
        }
        let [field, id] = [field, id].map(|pointer| pointer.map(|it| it.parse().unwrap()));
        let options = Options { field, id, threads: 1, ..Options::default() };
        let folder = tempfile::tempdir().unwrap();
        agreement::check(&folder.path().join("a.jsonl"), lines.trim_end().as_bytes(), &options);
    }
}
