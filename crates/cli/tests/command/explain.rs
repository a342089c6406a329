use crate::run::jsift;

#[test]
fn accounts() {
    let long = format!(
        "{} {{\"a\": [{}oops]}} {}",
        "word ".repeat(90),
        "1, ".repeat(90),
        "word ".repeat(90)
    );
    let tall = format!(
        "{}{{\n{}  \"a\": \"風\n\"\n}}\n",
        "Prose.\n".repeat(30),
        "  \"b\": 1,\n".repeat(30)
    );
    let cases = [
        (
            "--key a",
            "<think>\nMaybe {\"a\": 1}.\n</think>\nAs [1] says:\n```json\n{\"a\": 2}\n```\n",
        ),
        ("--key a", "{\"a\": 1} Again: {\"a\":1}"),
        ("--key a", "{\"a\": 1}\r\n{\"a\": 2, \"final\": true}\r\n"),
        ("--key a", "{\"payload\": {\"a\": 1}}"),
        ("--key ideas", "{\"Idea\": []}"),
        ("--key a", "{\"a\": 1}\n</think>\n{\"a\": \"cut"),
        ("--key a:array", "{\"a\": 1}"),
        ("--repair", "{a: 1,}"),
        ("--select /answer", "{\"a\": 1}"),
        ("--policy raw-decode", "a\nb\nc\nd\ne\n{\"a\": 1}\nx\n{\"a\": 2}\n"),
        ("--policy brace-slice", "So {\"a\": 1}."),
        ("--key a", "No \x1b[2J JSON \u{9b}here\u{202e}."),
        ("--key a", &long),
        ("--key a", &tall),
    ];
    let account = |(flags, reply): (&str, &str)| {
        let args: Vec<_> = ["explain"].into_iter().chain(flags.split(' ')).collect();
        format!("$ jsift explain {flags}\n{}", jsift(&args, reply).out)
    };
    insta::with_settings!({snapshot_path => "../../../../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("explain", cases.map(account).join("\n"));
    });
}

#[test]
fn every_case_is_shown_safely_with_the_verdict_of_extract() {
    let cases = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../snapshots/cases.jsonl"
    ))
    .unwrap();
    for (case, verdict) in cases.lines().zip(jsift(&["batch", "snapshots/cases.jsonl"], "").rows())
    {
        let ran = jsift(
            &["explain"],
            case.parse::<serde_json::Value>().unwrap()["reply"].as_str().unwrap(),
        );
        assert!(
            ran.out.starts_with(verdict["reason"].as_str().unwrap_or("accepted")),
            "{case}\n{}",
            ran.err
        );
        assert!(
            ran.out
                .lines()
                .all(|line| line.chars().count() < 200 && !line.contains(char::is_control)),
            "{}",
            ran.out
        );
    }
}

#[test]
fn one_record_of_an_archive() {
    let by_id = jsift(&["explain", "examples/replies.jsonl", "--id", "corrected"], "");
    assert!(
        by_id.status == 1 && by_id.out.contains("record 4: line 2, column 20"),
        "{}",
        by_id.out
    );
    assert_eq!(jsift(&["explain", "examples/replies.jsonl", "--line", "4"], "").out, by_id.out);
    jsift(&["explain", "examples/replies.jsonl", "--line", "99"], "")
        .assert_fails_with("no record has that line");
}

#[test]
fn no_flag_is_ignored() {
    let record = r#"{"reply": "{} []"}"#;
    jsift(&["explain", "--field", "reply"], record).assert_fails_with("need --line or --id");
    jsift(&["explain", "--line", "1", "--reference", "x"], record).assert_fails_with("--reference");
}
