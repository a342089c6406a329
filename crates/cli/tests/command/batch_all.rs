//! `batch --all`

use serde_json::{Value, json};

use crate::run::{Ran, jsift};

fn all(flags: &[&str], records: &[Value]) -> Ran {
    let archive: String = records.iter().map(|record| format!("{record}\n")).collect();
    jsift(&[&["batch", "--all"], flags].concat(), archive)
}

/// These members of each verdict.
fn members(ran: &Ran, names: &[&str]) -> Value {
    let of_row = |row: &Value| names.iter().map(|name| row[name].clone()).collect::<Value>();
    ran.rows().iter().map(of_row).collect()
}

fn reply(text: &str) -> Value {
    json!({"reply": text})
}

fn choice(calls: &[(&str, &str)]) -> Value {
    let call = |&(name, args)| json!({"function": {"name": name, "arguments": args}});
    let calls: Value = calls.iter().map(call).collect();
    json!({"message": {"role": "assistant", "tool_calls": calls}, "finish_reason": "tool_calls"})
}

#[test]
fn a_reply_gives_every_value_or_one_rejection() {
    let records = [
        reply(r#"{"n": 1} {"other": 0} {"n": 2}"#),
        reply(r#"{"n": 3} {"n": 4"#),
        reply("No idea."),
        json!({"reply": r#"{"n": 5} {"n": 6}"#, "finish_reason": "length"}),
        reply(r#"{"n": 7}"#),
    ];
    assert_eq!(
        members(&all(&["--key", "n"], &records), &["line", "index", "value", "reason"]),
        json!([
            [1, 0, {"n": 1}, null],
            [1, 1, {"n": 2}, null],
            [2, null, null, "truncated"],
            [3, null, null, "no_json"],
            [4, null, null, "truncated"],
            [5, 0, {"n": 7}, null],
        ])
    );
    let values = all(&["--key", "n", "--values"], &records[..2]).out;
    assert_eq!(values, "{\"n\": 1}\n{\"n\": 2}\nnull\n");
}

#[test]
fn records_that_are_laid_out_alike_give_every_value_on_any_threads() {
    let records: Vec<_> = (0..9000).map(|n| reply(&format!("[{n}, 0]\n[{n}, 1]"))).collect();
    let expected: Value =
        (0..9000).flat_map(|n| [0, 1].map(|index| json!([n + 1, index, [n, index]]))).collect();
    for threads in ["1", "3"] {
        let ran = all(&["--threads", threads], &records);
        assert!(members(&ran, &["line", "index", "value"]) == expected, "{threads} threads");
    }
}

#[test]
fn the_native_calls_of_a_choice_stand_or_fall_together() {
    let choices = [
        choice(&[("go", "{}"), ("go", r#"{"n": 1}"#)]),
        choice(&[("go", "{}"), ("rm", "{}"), ("go", "{}")]),
        choice(&[("rm", "{}"), ("go", r#"{"n": "#)]),
        choice(&[("go", "{}")]),
    ];
    let flags = ["--policy", "tool-call", "--allow", "/tool=go"];
    let ran = all(&flags, &[json!({"choices": choices})]);
    assert_eq!(
        members(&ran, &["choice", "call", "index", "value", "reason", "by"]),
        json!([
            [0, 0, 0, {"tool": "go", "args": {}}, null, null],
            [0, 1, 1, {"tool": "go", "args": {"n": 1}}, null, null],
            [1, 1, null, null, "not_allowed", null],
            [2, 1, null, null, "truncated", "provider"],
            [3, null, 0, {"tool": "go", "args": {}}, null, null],
        ])
    );
    assert!(ran.err.contains("4 records"), "{}", ran.err);
}

#[test]
fn a_quarantine_keeps_every_native_call_of_a_rejected_choice() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().to_str().unwrap();
    let record = json!({"choices": [choice(&[("go", "{}"), ("rm", "{}")])]});
    let flags = ["--policy", "tool-call", "--allow", "/tool=go", "--quarantine", folder];
    let first_call = r#"{"name":"go","arguments":{}}"#;
    assert_eq!(members(&all(&flags, &[record]), &["offset"]), json!([[first_call.len() + 1]]));
    assert_eq!(
        members(&all(&["--policy", "tool-call", folder], &[]), &["value"]),
        json!([[{"tool": "go", "args": {}}], [{"tool": "rm", "args": {}}]])
    );
}

#[test]
fn a_reply_counts_once() {
    let records =
        [reply(r#"{"n": 1} {"n": 2} {"n": 3}"#), reply(r#"{"n": 1} {"n": 2,} {"n": 3,}"#)];
    let summary = |flags| all(flags, &records).err.split_whitespace().collect::<Vec<_>>().join(" ");
    let (strict, repairing) = (summary(&[]), summary(&["--repair"]));
    let counts = "accepted 1 50.0% malformed 1 50.0% values in the accepted records: 3";
    assert!(strict.ends_with(&format!("{counts} --repair would recover 1")), "{strict}");
    let counts = "accepted 2 100.0% repaired 1 50.0% values in the accepted records: 6";
    assert!(repairing.ends_with(counts), "{repairing}");
    assert_eq!(all(&["--min-accepted", "50"], &records).status, 0);
    assert_eq!(all(&["--min-accepted", "51"], &records).status, 1);
}

#[test]
fn tables_have_the_index_and_a_kept_one_does_not_hide_it() {
    let records = [json!({"index": "mine", "reply": "[1, 2]\n[3, 4]"})];
    let expected = json!([[0, "mine"], [1, "mine"]]);
    assert_eq!(members(&all(&["--keep", "index"], &records), &["index", "/index"]), expected);
    let plain = jsift(&["batch", "--keep", "index"], records[0].to_string());
    assert_eq!(members(&plain, &["index"]), json!([["mine"]]));

    let folder = tempfile::tempdir().unwrap();
    for (name, indices) in [("v.csv", json!([["0"], ["1"]])), ("v.parquet", json!([[0], [1]]))] {
        let path = folder.path().join(name);
        let path = path.to_str().unwrap();
        assert_eq!(all(&["--keep", "index", "-o", path], &records).status, 0);
        let read = jsift(&["batch", path, "--field", "value", "--keep", "index"], "");
        assert_eq!(members(&read, &["index"]), indices);
        assert_eq!(members(&read, &["value"]), json!([[[1, 2]], [[3, 4]]]));
    }
}
