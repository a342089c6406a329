//! The archives in `snapshots/records.jsonl`, each with the verdicts that it must give.

use std::fs;

use serde_json::Value;

use crate::run::jsift;

/// Null stands for any verdicts that accept nothing.
fn fits(rows: &[Value], expected: &Value) -> bool {
    let Some(expected) = expected.as_array() else {
        return rows.iter().all(|row| row["status"] == "reject");
    };
    let has_members = |(row, wanted): (&Value, &Value)| {
        wanted.as_object().unwrap().iter().all(|(key, value)| row[key] == *value)
    };
    rows.len() == expected.len() && rows.iter().zip(expected).all(has_members)
}

#[test]
fn every_archive_gives_its_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    let mut wrong = Vec::new();
    for line in include_str!("../../../../snapshots/records.jsonl").lines() {
        let case: Value = line.parse().unwrap();
        let path = folder.path().join(case["file"].as_str().unwrap());
        fs::write(&path, case["text"].as_str().unwrap()).unwrap();
        let mut args = vec!["batch", path.to_str().unwrap()];
        args.extend(case["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap()));
        let ran = jsift(&args, "");
        if ran.status > 2 || !fits(&ran.rows(), &case["verdicts"]) {
            wrong.push(format!("{}\n{}{}", case["name"], ran.out, ran.err));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
