//! Records inside a larger JSON value.

use serde_json::{Value, json};

use crate::run::{Ran, jsift};

fn batch(flags: &[&str], text: impl ToString) -> Ran {
    jsift(&[&["batch"], flags].concat(), text.to_string())
}

/// One member of each verdict.
#[track_caller]
fn column(name: &str, flags: &[&str], text: impl ToString) -> Value {
    let ran = batch(flags, text);
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.rows().iter().map(|row| row[name].clone()).collect()
}

/// More than is looked at before the records are streamed.
fn large_array() -> String {
    let record = json!({"pad": "x]}".repeat(3000), "output": "[1, 1]"});
    Value::from(vec![record; 1000]).to_string()
}

#[test]
fn the_one_array_that_fits_is_found() {
    let wrapper = json!({
        "a\"]": ["tag"], "config": {"stop": [{"n": 1}]}, "history": [{"role": "user", "content": "Hi"}],
        "run/1": {"results": [{"output": null}, {"id": "b", "output": "[2, 2]"}]}, "z": 1,
    });
    for text in [format!("{wrapper}"), format!("\u{feff}{wrapper:#}\r\n").replace(": 1", ": NaN")] {
        assert_eq!(column("value", &[], text), json!([null, [2, 2]]));
    }
    let two = json!({"x": [{"said": "[1, 1]"}], "y": [{"text": "[2, 2]"}]});
    assert_eq!(column("value", &["--field", "said"], two), json!([[1, 1]]));
}

#[test]
fn a_table_that_is_stored_by_columns_is_not_one_answer() {
    let table = json!({"gold": {"0": 1, "7": 2}, "reply": {"0": "[1, 1]", "7": "[2, 2]"}});
    batch(&[], &table).assert_fails_with("may be at /reply/*");
    assert_eq!(column("value", &["--records", "/reply/*"], &table), json!([[1, 1], [2, 2]]));

    let answer = json!({"0": "A", "1": "B"});
    let record = json!({"reply": answer});
    assert_eq!(column("value", &[], format!("{record}\n{record}")), json!([answer, answer]));
    assert_eq!(column("value", &[], json!({"id": 1, "reply": answer})), json!([answer]));
    assert_eq!(column("value", &[], json!({"reply": {"2024": 7}})), json!([{"2024": 7}]));
}

#[test]
fn a_record_is_no_wrapper() {
    let documents = json!([{"text": "[9, 9]"}]);
    let (answered, failed) = (
        json!({"documents": documents, "response": "[1, 1]"}),
        json!({"documents": documents, "response": null}),
    );
    assert_eq!(column("value", &[], &answered), json!([[1, 1]]));
    assert_eq!(column("value", &[], format!("{failed}\n{answered}")), json!([null, [1, 1]]));
    batch(&[], failed).assert_fails_with("may be at /documents/*");
}

#[test]
fn a_doubt_lists_the_candidates() {
    let records = json!([{"output": "MARKER"}]);
    for (wrapper, message) in [
        (json!({"a": records, "b": {"c": records}}), "/a/* or /b/c/*"),
        (json!({"runs": [{"results": records}]}), "/runs/*/results/*"),
        (json!({"by_id": {"a": records[0], "b": records[0]}}), "/by_id/*"),
        (json!({"results": [{"said": "MARKER"}]}), "/results/*"),
    ] {
        let ran = batch(&[], wrapper);
        ran.assert_fails_with(message);
        assert!(ran.out.is_empty() && ran.err.contains("--records") && !ran.err.contains("MARKER"));
    }
}

#[test]
fn a_pointer_names_the_records() {
    let runs =
        json!({"runs": {"x": [{"said": "[1, 1]"}], "y": [{"said": "[2, 2]"}, {"said": "[3, 3]"}]}});
    for (pointer, values) in [
        ("/runs/*/*", json!([[1, 1], [2, 2], [3, 3]])),
        ("/runs/y", json!([[2, 2], [3, 3]])),
        ("/runs/y/1", json!([[3, 3]])),
    ] {
        assert_eq!(column("value", &["--records", pointer, "--field", "said"], &runs), values);
    }
    batch(&["--records", "/run/*"], runs).assert_fails_with("no records at /run/*");
    let keyed = r#"{"a": {"reply": "[1, 1]"}, "b": "[2, 2]", "c": {"id": 3, "reply": ""}}"#;
    assert_eq!(column("id", &["--records", "/*"], keyed), json!(["a", "b", 3]));
    let lines = "{\"r\": [\"[1, 1]\"]}\n{\"r\": []}\n{\"r\": [\"[2, 2]\"]}";
    assert_eq!(column("value", &["--records", "r"], lines), json!([[1, 1], [2, 2]]));
}

#[test]
fn a_wrapper_may_be_larger_than_the_record_limit() {
    let text = format!(r#"{{"results": {}, "scores": [{{"n": 1}}]}}"#, large_array());
    let values = column("value", &["--max-record-bytes", "10000"], text);
    assert!(values == json!(vec![[1, 1]; 1000]));
}

#[test]
fn nothing_after_a_large_array_is_dropped_silently() {
    let array = large_array();
    for (after, message) in [
        (r#", "more": {"b": [{}, {"output": "x"}]}}"#, "/a/* or /more/b/*"),
        (r#", "reply": "x"}"#, "may be at /a/*"),
        (r#"} {"b": []}"#, "no records at /a/*"),
    ] {
        batch(&[], format!(r#"{{"a": {array}{after}"#)).assert_fails_with(message);
    }
}

#[test]
fn a_cut_or_a_lost_sign_never_passes_for_a_whole_file() {
    let text = r#"{"n":"x","m":{"k":[1]},"r":[{"reply":"[1,1]"},{"reply":"[2,2]"}],"z":[0]}"#;
    let cuts = (1..text.len()).map(|at| text[..at].to_owned());
    let signs = text.match_indices(['{', '}', '[', ']', '"', ',', ':']);
    let losses = signs.map(|(at, _)| [&text[..at], &text[at + 1..]].concat());
    for damaged in cuts.chain(losses) {
        for flags in [&[][..], &["--records", "/r"]] {
            let ran = batch(flags, &damaged);
            let is_whole = ran.rows().len() == 2 && text.ends_with(&damaged[damaged.len() - 1..]);
            assert!(ran.status == 2 || ran.out.contains("bad_record") || is_whole, "{damaged}");
        }
    }
    let cut = &text[..text.find("2]").unwrap()];
    assert_eq!(column("cause", &[], cut), json!([null, "cut off"]));
}

#[test]
fn a_file_without_text_says_why() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    batch(&[], pointer).assert_fails_with("git lfs pull");
    batch(&["--field", "n"], r#"{"n": 5}"#).assert_fails_with(
        "/n holds no text: it is of the type number; name the reply's field with --field",
    );
}
