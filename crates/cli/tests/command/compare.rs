use serde_json::{Value, json};

use crate::run::jsift;

const ARCHIVE: &str = r#"{"id": "same", "model": "a", "reply": "{\"n\": 1.50}", "want": 1.5}
{"id": "differs", "model": "a", "reply": "{\"n\": 1} {\"n\": 2}", "want": 2}
{"id": "cut", "model": "b", "reply": "{\"n\": 1} {\"n\": ", "want": null}
{"id": "none", "model": "b", "reply": "no", "want": 3}
{"id": "unlabelled", "reply": "no"}
"#;

fn report(flags: &str, archive: &str) -> Value {
    let args: Vec<_> = ["compare", "--json"].into_iter().chain(flags.split(' ')).collect();
    let ran = jsift(&args, archive);
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.rows().remove(0)
}

#[test]
fn counts_verdicts_pairs_groups_and_truth() {
    let report =
        report("--policy unique --policy first --policy last --select /n --truth want", ARCHIVE);
    assert_eq!(
        (&report["records"], &report["labelled"], &report["disagreements"]),
        (&json!(5), &json!(4), &json!(2))
    );
    let [unique, first] = [0, 1].map(|index| &report["policies"][index]);
    assert_eq!(
        (&unique["accepted"], &unique["reasons"]),
        (&json!(1), &json!({"ambiguous": 1, "truncated": 1, "no_json": 2}))
    );
    assert_eq!((&unique["unsafe"], &first["unsafe"]), (&json!(false), &json!(true)));
    let score = |column: &Value| {
        ["right", "wrongly_accepted", "wrongly_rejected"]
            .map(|kind| column["truth"][kind]["count"].clone())
    };
    assert_eq!([score(unique), score(first)], [[2, 0, 2], [1, 2, 1]]);
    // Wilson's interval for 2 of 4.
    assert!((unique["truth"]["right"]["interval"][0].as_f64().unwrap() - 0.150).abs() < 0.001);

    let pair = &report["pairs"][2];
    assert_eq!(
        ["same", "different", "only_first", "neither"].map(|cell| pair[cell]["count"].clone()),
        [2, 1, 0, 2]
    );
    assert_eq!(pair["different"]["examples"], json!([{"line": 2, "id": "differs"}]));
    assert_eq!(
        (&report["groups"][1]["name"], &report["groups"][1]["policies"][1]["accepted"]),
        (&json!("a"), &json!(2))
    );
}

#[test]
fn another_parser_is_a_column_if_it_keeps_the_order() {
    let folder = tempfile::tempdir().unwrap();
    let [theirs, out] = ["theirs.jsonl", "out.jsonl"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let mut lines = vec![
        r#"{"id": "same", "status": "accept", "value": {"n": 1.5}}"#,
        r#"{"status": "accept", "value": {"n": 2}}"#,
    ];
    lines.extend([r#"{"status": "reject"}"#; 3]);
    std::fs::write(&theirs, lines.join("\n")).unwrap();
    let report =
        report(&format!("--policy unique --against {theirs} --disagreements {out}"), ARCHIVE);
    assert_eq!(
        (&report["policies"][1]["name"], &report["policies"][1]["reasons"]),
        (&json!("theirs"), &json!({"rejected": 3}))
    );
    assert_eq!(
        (&report["pairs"][0]["same"]["count"], &report["pairs"][0]["only_second"]["count"]),
        (&json!(1), &json!(1))
    );
    let verdicts = json!([{"name": "unique", "status": "reject", "reason": "ambiguous"}, {"name": "theirs", "status": "accept", "value": {"n": 2}}]);
    assert_eq!(
        std::fs::read_to_string(&out).unwrap().parse::<Value>().unwrap(),
        json!({"line": 2, "id": "differs", "verdicts": verdicts})
    );

    let with = |archive: &str| jsift(&["compare", "--against", &theirs], archive);
    with(&ARCHIVE.replace("same", "other")).assert_fails_with("archive's order");
    with(&ARCHIVE.replace(r#""id""#, r#""qid""#)).assert_fails_with("name the field with --id");
    with(&ARCHIVE.repeat(2)).assert_fails_with("the archive has more replies");
    with(ARCHIVE.lines().next().unwrap()).assert_fails_with("the archive has no more replies");
}

#[test]
fn groups_are_capped_alike_for_any_number_of_threads() {
    let archive: String = (0..3000)
        .map(|n| format!("{}\n", json!({"n": n, "reply": format!("{} {{}}", "x".repeat(300))})))
        .collect();
    let groups = |threads| {
        report(&format!("--policy unique --by n --threads {threads}"), &archive)["groups"].clone()
    };
    assert_eq!(groups(1), groups(3));
    assert_eq!(
        (&groups(1)[0]["name"], &groups(1)[0]["records"]),
        (&json!("(others)"), &json!(2800))
    );
}

#[test]
fn the_table_names_the_dangerous_cell_and_sends_no_escape() {
    let ran = jsift(
        &["compare", "--policy", "first", "--policy", "last"],
        ARCHIVE.replace("differs", "\\u001b[2J"),
    );
    let cells: Vec<_> = ran
        .out
        .lines()
        .find(|line| line.starts_with("first / last"))
        .unwrap()
        .split_whitespace()
        .collect();
    assert_eq!(cells, ["first", "/", "last", "2", "1", "0", "0", "␛[2J"]);
    jsift(&["compare", "--truth", "wanted"], ARCHIVE)
        .assert_fails_with("no readable record has the field /wanted");
}

#[test]
fn a_csv_cell_can_expect_any_value_and_a_policy_file_can_select() {
    let folder = tempfile::tempdir().unwrap();
    let [table, policy] = ["a.csv", "p.toml"].map(|name| folder.path().join(name));
    let rows = [
        r#""{""n"": 7}",7"#,
        r#""{""n"": ""7""}",7"#,
        r#""{""n"": 7}","{""n"": 7.0}""#,
        "none,null",
        "unlabelled,",
        r#""{""n"": 8}",7"#,
    ];
    let text = format!("reply,want\n{}\n", rows.join("\n"));
    std::fs::write(&table, &text).unwrap();
    std::fs::write(&policy, "select = '/n'").unwrap();
    for source in [table.to_str().unwrap(), "-"] {
        let flags = format!("{source} --policy {} --truth want", policy.display());
        let score = &report(&flags, &text)["policies"][0]["truth"];
        let counts =
            ["right", "wrongly_accepted", "wrongly_rejected"].map(|it| &score[it]["count"]);
        assert_eq!(counts, [4, 1, 0]);
    }
}

#[test]
fn no_output_replaces_a_policy_a_schema_or_another_output() {
    let folder = tempfile::tempdir().unwrap();
    let [policy, schema, new, respelled] = ["p.toml", "s.json", "new", "./new"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&policy, "schema_file = 's.json'").unwrap();
    std::fs::write(&schema, "{}").unwrap();
    for (command, flag) in [("batch", "-o"), ("compare", "--html"), ("compare", "--disagreements")]
    {
        for input in [&policy, &schema] {
            jsift(&[command, "--policy", &policy, flag, input], "").assert_fails_with("an input");
        }
    }
    jsift(&["compare", "--html", &new, "--disagreements", &respelled], "")
        .assert_fails_with("the same file");
}

#[test]
fn a_selected_secret_is_redacted_in_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let reply = r#"{"password": "hunter2Zq9"} {"password": "walrus7Kp3"}"#;
    let flags = "--policy first --policy last --select /password --examples 1";
    report(&format!("{flags} --html {}", page.display()), &json!({"reply": reply}).to_string());
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("REDACTED") && !page.contains("hunter2") && !page.contains("walrus7"));
}

#[test]
fn a_secret_whose_key_has_an_escape_is_redacted_in_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let reply = r#"{"p\u0061ssword": "hunter2Zq9"} {"p\u0061ssword": "walrus7Kp3"}"#;
    for select in ["", " --select /password"] {
        let flags = format!("--policy first --policy last --examples 1{select}");
        report(&format!("{flags} --html {}", page.display()), &json!({"reply": reply}).to_string());
        let page = std::fs::read_to_string(&page).unwrap();
        assert!(
            page.contains("REDACTED") && !page.contains("hunter2") && !page.contains("walrus7")
        );
    }
}
