//! `batch` over what `--quarantine` kept.

use serde_json::json;

use crate::run::jsift;

#[test]
fn kept_fields_come_back_redacted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().to_str().unwrap();
    let record = json!({
        "model": "m", "meta": {"tags": ["a", 1], "password": "hunter22"},
        "verdict": "theirs", "text": "a prompt", "reply": "[1, 2,]",
    });
    let flags =
        "batch --keep /meta/tags --keep /meta/password --keep verdict --keep text --keep model";
    let run = |more: &[&str], input: String| {
        jsift(&[&Vec::from_iter(flags.split(' ')), more].concat(), input).rows().remove(0)
    };
    assert_eq!(run(&["--quarantine", folder], record.to_string())["password"], "hunter22");
    let again = run(&[folder, "--repair"], String::new());
    assert_eq!(
        json!(["value", "tags", "password", "verdict", "text", "model"].map(|name| &again[name])),
        json!([[1, 2], ["a", 1], "REDACTED", "theirs", "a prompt", "m"])
    );
}
