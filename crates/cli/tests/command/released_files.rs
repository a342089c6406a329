//! Files that release 0.1.0 wrote still open. They are kept byte for byte: never regenerate them.

use serde_json::json;

use crate::run::jsift;

fn released(name: &str) -> String {
    format!("crates/cli/tests/command/release-0.1.0/{name}")
}

#[test]
fn a_printed_preset_opens() {
    let args = ["extract", "--policy", &released("tool-call.toml")];
    let ran = jsift(&args, r#"On it. {"name": "search", "input": {"q": "rain"}}"#);
    assert_eq!(ran.rows(), [json!({"tool": "search", "args": {"q": "rain"}})]);
}

#[test]
fn a_policy_with_every_field_opens() {
    let args = ["extract", "--policy", &released("every-field.toml"), "--reference", "sky.md"];
    let block = |colour| {
        format!("```\n{{result: {{colour: '{colour}', source: 'sky.md'}}, thought: 1}}\n```\n")
    };
    let ran = jsift(&args, block("red") + &block("teal"));
    assert_eq!(ran.rows(), [json!({"colour": "teal", "source": "sky.md"})]);
    assert!(jsift(&args, block("pink")).err.contains("not_allowed"));
}

#[test]
fn verdicts_open_and_keep_their_members() {
    let (replies, verdicts) = (released("replies.jsonl"), released("verdicts.jsonl"));
    let args = ["compare", &replies, "--policy", "unique+repair", "--against", &verdicts, "--json"];
    let report: serde_json::Value = jsift(&args, "").out.parse().unwrap();
    assert_eq!(report["records"], 4);
    assert_eq!(report["policies"][1]["accepted"], 2);
    assert_eq!(report["pairs"][0]["same"]["count"], 2);

    let rows = jsift(&["batch", &replies, "--key", "answer", "--repair"], "").rows();
    let stored = Vec::from_iter(include_str!("release-0.1.0/verdicts.jsonl").lines());
    assert_eq!(rows.len(), stored.len());
    for (row, stored) in rows.iter().zip(stored) {
        for (name, value) in stored.parse::<serde_json::Map<_, _>>().unwrap() {
            assert_eq!(row[&name], value, "{name}");
        }
    }
}

#[test]
fn a_quarantine_file_opens() {
    let file = released("quarantine.jsonl");
    let rows = jsift(&["batch", &file, "--key", "answer", "--repair", "--keep", "task"], "").rows();
    let rows = rows.iter().map(|row| ["id", "value", "reason", "task"].map(|name| &row[name]));
    assert_eq!(
        json!(Vec::from_iter(rows)),
        json!([
            ["a", {"answer": 1}, null, null],
            [2, null, "no_json", null],
            ["c", null, "truncated", null],
        ])
    );
}
