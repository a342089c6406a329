//! `batch --truth` and `batch --why`.

use serde_json::{Value, json};

use crate::run::jsift;

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn each_verdict_is_scored_and_a_wrong_answer_is_not_a_missing_one() {
    let archive = lines([
        json!({"reply": r#"{"a": "18 dollars"}"#, "gold": "# 18"}),
        json!({"reply": r#"{"a": 19}"#, "gold": "# 18"}),
        json!({"reply": "eighteen", "gold": "# 18"}),
        json!({"reply": "No idea.", "gold": null}),
        json!({"reply": r#"{"a": 18}"#}),
        json!({"reply": null, "gold": null}),
    ]);
    let ran = jsift(&["batch", "--select", "a", "--truth", "gold", "--match", "number"], &archive);
    let marks: Value = ran.rows().iter().map(|row| row["correct"].clone()).collect();
    assert_eq!(marks, json!([true, false, false, true, null, null]));
    assert!(
        ran.err.contains("2 of 4 (50.0%); wrongly accepted: 1; no answer extracted: 1"),
        "{}",
        ran.err
    );
    assert!(!ran.err.contains("--select"), "{}", ran.err);
    let whole = jsift(&["batch", "--truth", "gold"], r#"{"reply": "{\"a\": 1}", "gold": 1}"#);
    assert!(whole.err.contains("--select"), "{}", whole.err);
    jsift(&["batch", "--truth", "glod"], &archive)
        .assert_fails_with("no readable record has the field /glod");
}

#[test]
fn a_table_has_the_score_as_a_column() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("v.csv");
    let record = json!({"reply": "[1]", "gold": [1], "correct": "theirs"});
    jsift(
        &["batch", "--truth", "gold", "--keep", "correct", "-o", out.to_str().unwrap()],
        lines([record]),
    );
    let table = std::fs::read_to_string(out).unwrap();
    assert!(table.contains(",correct,/correct") && table.contains(",true,theirs"), "{table}");
}

#[test]
fn causes_are_counted_with_ids_and_by_group() {
    let folder = tempfile::tempdir().unwrap();
    let schema = folder.path().join("schema.json");
    let limit = json!({"properties": {"n": {"items": {"maximum": 7}}}});
    std::fs::write(&schema, limit.to_string()).unwrap();
    let replies = [
        ("a", "{\"n\": [], \"s\": \"SECRET\nline\"}"),
        ("b", "{\"n\": [], \"s\": \"SECRET\nline\"}"),
        ("a", r#"{"n": [1] "s": 2}"#),
        ("b", r#"{"n": [8, 1, 9]}"#),
        ("b", r#"{"SECRET": 1}"#),
        ("c", r#"{"n": [1]}"#),
    ];
    let archive = lines(replies.iter().zip(1..).map(
        |((model, reply), id)| json!({"id": format!("r{id}"), "model": model, "reply": reply}),
    ));
    let flags = ["batch", "-q", "--key", "n", "--schema", schema.to_str().unwrap(), "--why"];
    let told = jsift(&[&flags[..], &["--by", "model"]].concat(), &archive).err;
    for line in [
        "2  33.3%  syntax: a string holds a raw line break or tab  [r1, r2]",
        "2  33.3%  would need the repair control_chars  [r1, r2]",
        "1  16.7%  syntax: expected `,` or `}`  [r3]",
        "1  16.7%  broke `maximum: 7` at `/n/*`  [r4]",
        "1  16.7%  lacked the key `n`  [r5]",
        "in a, of 2 replies\n  1  50.0%  syntax: a string holds a raw line break or tab  [r1]",
        "in c, of 1 replies: none was rejected or repaired",
    ] {
        assert!(told.contains(line), "{line}\n{told}");
    }
    assert!(!told.contains("SECRET"));
    let told = jsift(&[&flags[..], &["--policy", "brace-slice"]].concat(), &archive).err;
    assert!(told.contains("syntax: expected `,` or `}`  [r3]"), "{told}");
    let told = jsift(&[&flags[..], &["--repair"]].concat(), &archive).err;
    assert!(told.contains("had the repair control_chars  [r1, r2]"), "{told}");
}

#[test]
fn only_a_common_key_is_pointed_out_as_nearly_the_required_one() {
    let replies = [r#"{"answer": 1}"#, r#"{"answer": 2}"#, r#"{"answrZ": 3}"#];
    let archive = lines(replies.map(|reply| json!({"reply": reply})));
    let told = jsift(&["batch", "--key", "answr", "--why"], &archive).err;
    assert!(told.contains("had the key `answer`, which is nearly the required `answr`"), "{told}");
    assert!(!told.contains("answrZ"), "{told}");

    let folder = tempfile::tempdir().unwrap();
    let schema = folder.path().join("schema.json");
    std::fs::write(&schema, r#"{"required": ["answr"]}"#).unwrap();
    let told = jsift(&["batch", "--schema", schema.to_str().unwrap(), "--why"], archive).err;
    assert!(told.contains("had the key `answer`"), "{told}");
}
