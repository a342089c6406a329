//! `--tools`, and the calls of a whole turn.

use serde_json::{Value, json};

use crate::run::{Ran, jsift};

const TOOLS: &str = "examples/tools.json";

/// A call whose arguments are raw text, so that only the tool's schema gives their types.
fn call(city: &str, days: u32) -> String {
    format!(
        "<tool_call>\n<function=get_weather>\n<parameter=city>\n{city}\n</parameter>\n\
         <parameter=days>\n{days}\n</parameter>\n</function>\n</tool_call>\n"
    )
}

fn parsed(city: &str, days: u32) -> Value {
    json!({"tool": "get_weather", "args": {"city": city, "days": days}})
}

fn with_tools(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    jsift(&[args, &["--tools", TOOLS]].concat(), input)
}

#[test]
fn tools_imply_the_preset_and_gate_each_call() {
    assert_eq!(with_tools(&["extract"], call("1770", 3)).rows(), [parsed("1770", 3)]);
    assert_eq!(with_tools(&["explain"], call("Oslo", 3)).status, 0);
    for wrong in [call("Oslo", 8), r#"{"tool": "rm", "args": {}}"#.to_owned()] {
        assert_eq!(with_tools(&["extract"], &wrong).status, 1);
        assert_eq!(with_tools(&["explain"], &wrong).status, 1);
    }
}

#[test]
fn tools_are_never_ignored() {
    with_tools(&["extract", "--policy", "unique"], "{}").assert_fails_with("tool");
    jsift(&["extract", "--tools", "none.json"], "{}").assert_fails_with("none.json");
}

#[test]
fn the_output_never_replaces_the_tools() {
    let folder = tempfile::tempdir().unwrap();
    let (tools, policy) = (folder.path().join("tools.json"), folder.path().join("policy.toml"));
    std::fs::write(&tools, r#"["go"]"#).unwrap();
    std::fs::write(&policy, "preset = 'tool-call'\ntools_file = 'tools.json'").unwrap();
    let [tools, policy] = [&tools, &policy].map(|path| path.to_str().unwrap());
    for flags in [["--tools", tools], ["--policy", policy]] {
        let ran = jsift(&[&["batch", "-o", tools], &flags[..]].concat(), r#"{"reply": "{}"}"#);
        assert_eq!((ran.status, &*std::fs::read_to_string(tools).unwrap()), (2, r#"["go"]"#));
    }
}

#[test]
fn all_gives_every_call_or_none() {
    let (good, bad) = (call("Oslo", 1) + &call("Rome", 2), call("Oslo", 1) + &call("Rome", 8));
    let both = [parsed("Oslo", 1), parsed("Rome", 2)];
    assert_eq!(with_tools(&["extract", "--all"], &good).rows(), both);
    let rejected = with_tools(&["extract", "--all"], &bad);
    assert_eq!((rejected.status, &*rejected.out), (1, ""));

    let archive = format!("{}\n{}\n", json!({"reply": good}), json!({"reply": bad}));
    let rows = with_tools(&["batch", "--all", "--values"], archive).rows();
    assert_eq!(rows, [&both[..], &[Value::Null]].concat());
}

#[test]
fn events_report_each_call_and_finish_with_all() {
    let reply = call("Oslo", 1) + &call("Rome", 2);
    let rows = with_tools(&["extract", "--events", "--all"], &reply).rows();
    let calls = rows.iter().filter(|row| row["event"] == "call");
    let calls = calls.map(|row| json!([row["index"], {"tool": row["tool"], "args": row["args"]}]));
    assert_eq!(
        Vec::from_iter(calls),
        [json!([0, parsed("Oslo", 1)]), json!([1, parsed("Rome", 2)])]
    );
    assert!(rows.iter().all(|row| row["event"] != "lost"));
    let verdicts = with_tools(&["extract", "--report", "--all"], &reply).rows();
    assert!(verdicts.len() == 2 && rows.ends_with(&verdicts));

    jsift(&["extract", "--events", "--all"], "{}").assert_fails_with("is for tool calls");
}

#[test]
fn events_accept_no_calls_from_a_part_of_the_input() {
    let first = call("Oslo", 1);
    let flags = ["extract", "--events", "--all"];
    let limit = first.len().to_string();
    for ran in [
        with_tools(&flags, [first.as_bytes(), b"\xff"].concat()),
        with_tools(&[&flags[..], &["--max-bytes", &limit]].concat(), first.repeat(2)),
    ] {
        assert_eq!((ran.status, &ran.rows().pop().unwrap()["status"]), (1, &json!("reject")));
    }
}

#[test]
fn compare_runs_the_policies_for_calls() {
    let ran = with_tools(&["compare"], json!({"reply": call("Oslo", 1)}).to_string());
    assert!(ran.out.contains("tool-call+repair") && !ran.out.contains("unique"), "{}", ran.err);
}
