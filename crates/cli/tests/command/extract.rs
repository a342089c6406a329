use crate::run::jsift;

#[test]
fn prints_the_exact_bytes() {
    let ran = jsift(&["extract", "--key", "a"], "Sure! { \"a\" :\n1.50 } Bye.");
    assert_eq!((ran.status, &*ran.out, &*ran.err), (0, "{ \"a\" :\n1.50 }\n", ""));
}

#[test]
fn a_rejection_goes_to_standard_error() {
    let ran = jsift(&["extract", "-"], "{\"a\": 1} {\"a\": 2}");
    assert_eq!((ran.status, &*ran.out), (1, ""));
    assert!(ran.err.starts_with("jsift: ambiguous"));
}

#[test]
fn reports_are_json() {
    let ran = jsift(&["extract", "--report", "--type", "array"], "So: [1,\n  2]");
    assert_eq!(ran.out, "{\"status\":\"accept\",\"span\":[4,12],\"value\":[1,2]}\n");
    let ran = jsift(&["extract", "--report"], "");
    assert_eq!((ran.status, &*ran.out), (1, "{\"status\":\"reject\",\"reason\":\"empty\"}\n"));
}

#[test]
fn what_keeps_it_from_running_is_named() {
    jsift(&["extract", "no-such-file"], "").assert_fails_with("no-such-file: No such file");
    jsift(&["extract", "--colour"], "").assert_fails_with("--colour");
    jsift(&["extract", "--key", "a:list"], "").assert_fails_with("a:list");
    jsift(&["extract"], b"{\"a\": \"\xff\"}").assert_fails_with("not UTF-8 text, at byte 7");
}

#[test]
fn flags_refine_a_preset_or_a_file() {
    let call = ["extract", "--policy", "tool-call", "--repair", "--allow", "/tool=a,b"];
    assert_eq!(jsift(&call, "{name: 'b'}").out, "{\"tool\":\"b\",\"args\":{}}\n");
    assert!(jsift(&call, "{name: 'c'}").err.contains("not_allowed"));

    let ideas = ["extract", "examples/ideas/reply.txt", "--policy", "examples/ideas/policy.toml"];
    let ran = jsift(
        &[&ideas[..], &["--reference", "wind.md", "--select", "/ideas/0/title"]].concat(),
        "",
    );
    assert_eq!((ran.status, &*ran.out), (0, "\"Kite post\"\n"));
    assert_eq!(
        jsift(&[&ideas[..], &["--report"]].concat(), "").rows()[0]["path"],
        "/ideas/0/source"
    );
}

#[test]
fn each_listed_preset_prints_a_file_that_decides_alike() {
    let folder = tempfile::tempdir().unwrap();
    let listing = jsift(&["policies"], "").out;
    assert_eq!(listing.matches("(unsafe)").count(), 5);
    for name in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        let file = folder.path().join("mine.toml");
        std::fs::write(&file, jsift(&["policies", name], "").out).unwrap();
        let report = |policy| {
            jsift(&["extract", "--report", "--policy", policy], "```\n{\"name\": \"a\"}\n```\n{}")
                .out
        };
        assert_eq!(report(file.to_str().unwrap()), report(name));
    }
    jsift(&["extract", "--policy", "uniq"], "").assert_fails_with("expected unique, tool-call");
}

#[test]
fn says_when_repair_would_help_or_a_fallback_was_taken() {
    assert!(
        jsift(&["extract"], "[1, 2,]")
            .err
            .contains("--repair would accept it, with: trailing_commas")
    );
    let ran = jsift(&["extract", "--policy", "fenced-plan", "--report"], "```\n{}\n```");
    assert!(ran.err.contains("fallback") && ran.rows()[0]["fallback"] == true);
}

#[test]
fn all_prints_one_value_a_line_or_nothing() {
    assert_eq!(
        jsift(&["extract", "--all"], "{\"a\":\n1} {\"a\": 2}").out,
        "{\"a\":1}\n{\"a\": 2}\n"
    );
    let ran = jsift(&["extract", "--all"], "{\"a\": 1} {\"a\": 2");
    assert_eq!((ran.status, &*ran.out), (1, ""));
}

#[test]
fn quarantine_keeps_the_reply_out_of_every_message() {
    let folder = tempfile::tempdir().unwrap();
    let (kept, blocked) = (folder.path().join("kept"), folder.path().join("file"));
    std::fs::write(&blocked, "").unwrap();
    for target in [&kept, &blocked] {
        let ran = jsift(&["extract", "--quarantine", target.to_str().unwrap()], "{\"a\": MARKER}");
        assert_eq!(ran.status, 1);
        assert!(
            ran.err.contains(target.to_str().unwrap())
                && !ran.err.contains("MARKER")
                && !ran.err.contains("os error"),
            "{}",
            ran.err
        );
    }
    let file = std::fs::read_dir(&kept)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.extension().is_some())
        .unwrap();
    let again = jsift(&["batch", file.to_str().unwrap(), "--policy", "first-fence"], "");
    assert_eq!(again.rows()[0]["reason"], "no_fence");
}

#[test]
fn events_come_before_the_reply_ends() {
    use std::io::{BufRead, BufReader, Write};

    let mut child =
        crate::run::command(&["extract", "--events", "--key", "a:array"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    child.stdin.as_ref().unwrap().write_all(b"{\"a\": [{\"n\": 1}").unwrap();
    assert_eq!(lines.next().unwrap(), r#"{"event":"opened","provisional":true,"start":0}"#);
    assert_eq!(
        lines.next().unwrap(),
        r#"{"event":"element","provisional":true,"index":0,"span":[7,15],"value":{"n": 1}}"#
    );
    child.stdin.take().unwrap().write_all(b"]}").unwrap();
    assert!(lines.last().unwrap().starts_with(r#"{"status":"accept""#));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_does_not_turn_a_rejection_into_success() {
    for args in [&["extract", "--report"][..], &["extract", "--events"], &["explain"]] {
        let mut child = crate::run::command(args).spawn().unwrap();
        drop(child.stdout.take());
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"{} {}").unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1), "{args:?}");
    }
}

#[test]
fn a_reference_needs_a_gate() {
    for command in ["extract", "explain"] {
        jsift(&[command, "--reference", "a"], "{}").assert_fails_with("--reference needs");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_endless_reply_is_refused_under_a_cap_on_memory() {
    let mut shell = std::process::Command::new("sh");
    let script = r#"ulimit -d 100000; exec "$0" extract --max-bytes 1000000 /dev/zero"#;
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_jsift")]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"jsift: too_large"));
}
