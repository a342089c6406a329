use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::run::{command, jsift};

#[test]
fn every_record_gets_its_verdict() {
    let archive = b"{\"id\": 7, \"reply\": \"{\\\"n\\\":\\n 10000000000000000000001}\"}\n{\"reply\": \"\xff\"}\n{\"reply\": 1}\n{\"reply\": \"no\"}\n{\"rep";
    let ran = jsift(&["batch", "-"], archive);
    assert_eq!(ran.status, 0);
    assert!(ran.out.starts_with(
        r#"{"line":1,"id":7,"status":"accept","span":[0,31],"value":{"n":10000000000000000000001}}"#
    ));
    let reasons: Vec<_> = ran.rows()[1..].iter().map(|row| row["reason"].clone()).collect();
    assert_eq!(reasons, ["bad_record", "bad_record", "no_json", "bad_record"]);
}

#[test]
fn the_reply_can_be_anywhere() {
    let ran =
        jsift(&["batch", "-", "--field", "/runs/0/said"], r#"{"runs": [{"said": "[1, 2]"}]}"#);
    assert_eq!(ran.rows()[0]["value"], json!([1, 2]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["batch", "examples/replies.jsonl"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

fn values(args: &[&str], archive: impl AsRef<[u8]>) -> String {
    let ran = jsift(&[&["batch", "--values"], args].concat(), archive);
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.out
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// Enough records for many chunks, and their answers.
fn many() -> (Vec<String>, String) {
    let record =
        |n: usize| json!({"pad": "x]\"".repeat(n % 90), "reply": format!("[{n}, 0]")}).to_string();
    ((0..9000).map(record).collect(), (0..9000).map(|n| format!("[{n}, 0]\n")).collect())
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let (one, two) = (r#"{"reply": "[1, 2]"}"#, r#"{"reply": "[\"é\"]", "loss": NaN}"#);
    let clean = format!("{one}\n{two}\n");
    let utf16: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{one}\r\n\r\n\u{feff}{two}"),
        format!("{one}\r{two}\r"),
        format!("[{one},{two}]"),
        format!("[\n  {one},\n  {two}\n]\n"),
        format!("[{one},\n{two}]"),
        format!("\u{feff}[\n{one}\n]\u{feff}[\n{two}\n]"),
        format!("{}\n{}", one.replace(": ", ":\n "), two.replace(": ", ":\n")),
        "Run 7\n\nId;Reply\n1;[1, 2]\n2;\"[\"\"é\"\"]\"\n".to_owned(),
    ];
    let members = [gzip(&clean.as_bytes()[..9]), gzip(&clean.as_bytes()[9..])].concat();
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16, members]) {
        assert_eq!(values(&[], &saved), "[1, 2]\n[\"é\"]\n", "{}", saved.escape_ascii());
    }
}

#[test]
fn one_conversation_is_one_record() {
    let turns =
        r#"[{"role": "user", "content": "[1, 1]"}, {"role": "assistant", "content": "[2, 2]"}]"#;
    assert_eq!(values(&[], turns), "[2, 2]\n");
    assert_eq!(values(&[], format!("{turns}\n{turns}\n")), "[2, 2]\n[2, 2]\n");
}

#[test]
fn the_order_holds_for_any_number_of_threads() {
    let (records, answers) = many();
    for archive in [records.join("\n"), format!("[{}]", records.join(","))] {
        for threads in ["1", "2", "7"] {
            assert!(values(&["--threads", threads], &archive) == answers);
        }
        assert_eq!(jsift(&["batch"], &archive).rows()[8999]["line"], 9000);
    }
}

#[test]
fn an_oversized_record_is_one_bad_record() {
    for size in [2000, 700_000] {
        let records = ["[1, 1]".to_owned(), "],".repeat(size), "[3, 3]".to_owned()]
            .map(|reply| json!({"reply": reply}).to_string());
        for archive in [records.join("\n"), format!("[{}]", records.join(","))] {
            let rows = jsift(&["batch", "--max-record-bytes", "1000"], archive).rows();
            assert_eq!(
                (rows.len(), &rows[1]["cause"], &rows[2]["line"]),
                (3, &json!("over the record limit"), &json!(3))
            );
        }
    }
}

#[test]
fn a_damaged_array_loses_no_record_silently() {
    let good = r#"{"reply": "[1, 1]"}"#;
    assert_eq!(
        values(&[], format!("[{good}, {{oops}}, 7, {good}, {{\"rep")),
        "[1, 1]\nnull\nnull\n[1, 1]\nnull\n"
    );
    assert_eq!(values(&[], format!("[{good},")), "[1, 1]\nnull\n");
    assert_eq!(values(&[], format!("[INFO] start\n{good}\n")), "null\n[1, 1]\n");
    jsift(&["batch"], format!("[{{\"reply\": 1, {good}, {good}]"))
        .assert_fails_with("record 1 has lost");
    jsift(&["batch"], format!("[{good}, {{\"reply: 1}}, {good}]"))
        .assert_fails_with("record 2 has lost a quote");
}

#[test]
fn a_doubt_about_the_field_stops_the_run() {
    let ran = jsift(&["batch"], r#"{"prompt": "MARKER", "said": "{}"}"#);
    ran.assert_fails_with(r#"the fields "prompt", "said"; name the reply's field with --field"#);
    assert!(ran.out.is_empty() && !ran.err.contains("MARKER"));
    jsift(&["batch"], r#"{"text": "a", "output": "b"}"#)
        .assert_fails_with("choose one with --field");
    jsift(&["batch"], b"PK\x03\x04").assert_fails_with("zip");
}

#[test]
fn provider_records_carry_their_id_model_choice_and_stop() {
    let choice = |stop| json!({"message": {"content": "[1, 2]"}, "finish_reason": stop});
    let body = json!({"object": "chat.completion", "model": "m", "choices": [choice("stop"), choice("length")]});
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().to_str().unwrap();
    let ran = jsift(
        &["batch", "--quarantine", kept],
        json!({"custom_id": "c", "response": {"status_code": 200, "body": body}}).to_string(),
    );
    assert_eq!(ran.rows()[0]["value"], json!([1, 2]));
    assert_eq!(
        ran.rows()[1],
        json!({"line": 1, "id": "c", "model": "m", "choice": 1, "status": "reject", "reason": "truncated", "by": "provider"})
    );
    // The text is a whole value, but still a draft.
    let again = jsift(&["batch", kept], "").rows();
    assert_eq!(
        (again.len(), &again[0]["id"], &again[0]["reason"]),
        (1, &json!("c"), &json!("truncated"))
    );
}

#[test]
fn a_length_stop_counts_wherever_the_reply_is_kept() {
    let body = json!({"id": "x", "object": "chat.completion", "choices": [{"message": {"content": "{}"}, "finish_reason": "length"}]});
    let by_field = jsift(&["batch", "--field", "/choices/0/message/content"], body.to_string());
    let as_string = jsift(&["batch"], json!({"response": body.to_string()}).to_string());
    assert_eq!([&by_field.rows()[0]["reason"], &as_string.rows()[0]["reason"]], ["truncated"; 2]);
}

#[test]
fn other_fields_come_along() {
    let record = r#"{"n": 5, "meta": {"loss": [-Infinity, "NaN"]}, "status": 1, "sources": ["a"], "reply": "{\"ideas\": [{\"title\": \"t\", \"score\": 9, \"source\": \"a\"}]}"}"#;
    let flags = "batch --id n --keep /meta/loss --keep status --policy examples/ideas/policy.toml --references sources";
    let row = &jsift(&flags.split(' ').collect::<Vec<_>>(), record).rows()[0];
    assert_eq!(
        [&row["id"], &row["loss"], &row["/status"], &row["status"]],
        [&json!(5), &json!([null, "NaN"]), &json!(1), &json!("accept")]
    );
}

#[test]
fn the_summary_and_the_floor() {
    let example = [
        "batch",
        "examples/replies.jsonl",
        "--key",
        "answer",
        "--only",
        "rejected",
        "--min-accepted",
    ];
    let ran = jsift(&[&example[..], &["37.5"]].concat(), "");
    assert_eq!((ran.status, ran.rows().len()), (0, 5));
    assert!(
        ran.err.starts_with("jsift: 8 records") && ran.err.ends_with("--repair would recover 2\n"),
        "{}",
        ran.err
    );
    assert_eq!(jsift(&[&example[..], &["38"]].concat(), "").status, 1);
}

#[test]
fn a_folder_is_read_in_order() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [
        ("c.md", &b"So: [3, 3]"[..]),
        ("b/x.jsonl.gz", &gzip(br#"{"output": "[2, 2]"}"#)),
        ("a.TXT", b"[1, 1]"),
        (".hidden.txt", b""),
        ("d.png", b""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let path = folder.path().to_str().unwrap();
    assert_eq!(values(&[path], ""), "[1, 1]\n[2, 2]\n[3, 3]\n");
    let ran = jsift(&["batch", path], "");
    assert!(ran.rows()[2]["file"].as_str().unwrap().ends_with("c.md") && ran.err.contains("d.png"));
}

#[test]
fn an_output_is_whole_or_absent_and_never_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let (records, answers) = many();
    for name in ["out.jsonl", "out.jsonl.gz", "out.jsonl.zst"] {
        let path = folder.path().join(name);
        let out = path.to_str().unwrap();
        assert_eq!(jsift(&["batch", "--keep", "reply", "-o", out], records.join("\n")).status, 0);
        let whole = fs::read(&path).unwrap();
        assert_eq!(whole[0] == b'{', name == "out.jsonl");

        let corrupt = gzip(records.join("\n").as_bytes());
        jsift(&["batch", "-o", out], &corrupt[..corrupt.len() - 9])
            .assert_fails_with("gzip data is corrupt or cut off");
        jsift(&["batch", out, "-o", out], "").assert_fails_with("also an input");
        assert!(fs::read(&path).unwrap() == whole && values(&[out], "") == answers);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    if cfg!(target_os = "linux") {
        jsift(&["batch", "examples/replies.jsonl", "-o", "/dev/full"], "")
            .assert_fails_with("No space left");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_harms_no_earlier_output() {
    for (signal, files_left) in [("-INT", 1), ("-KILL", 2)] {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out.jsonl");
        fs::write(&out, "earlier").unwrap();
        let mut child = command(&["batch", "-o", out.to_str().unwrap()]).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds, so the run is under way when this returns.
        stdin.write_all(many().0.join("\n").as_bytes()).unwrap();
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(
            (&*fs::read_to_string(&out).unwrap(), fs::read_dir(&folder).unwrap().count()),
            ("earlier", files_left)
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_fits_under_a_memory_cap() {
    let bomb = [gzip(b"{\"reply\": \""), gzip(&vec![b'a'; 1 << 20]).repeat(300)].concat();
    let mut capped = std::process::Command::new("sh");
    capped.args([
        "-c",
        "ulimit -d 100000 && exec \"$0\" batch --threads 2 --max-record-bytes 9000000",
        env!("CARGO_BIN_EXE_jsift"),
    ]);
    capped.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    assert_eq!(
        crate::run::finish(capped, &bomb).rows(),
        [
            json!({"line": 1, "status": "reject", "reason": "bad_record", "cause": "over the record limit"})
        ]
    );
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn shared_every_corpus_record_gets_a_verdict() {
    // One native record is a test server's echo of the request.
    for (folder, records, bad) in
        [("../shared/corpus/replies", 28_570, 0), ("../shared/corpus/native", 1688, 1)]
    {
        let rows = jsift(&["batch", folder, "--repair"], "").rows();
        let places: std::collections::HashSet<_> =
            rows.iter().map(|row| (row["file"].to_string(), row["line"].to_string())).collect();
        assert_eq!(places.len(), records);
        assert_eq!(rows.iter().filter(|row| row["reason"] == "bad_record").count(), bad);
    }
}

#[test]
fn a_closed_pipe_does_not_pass_the_minimum() {
    let mut child = crate::run::command(&["batch", "--min-accepted", "90"]).spawn().unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), br#"{"reply": "no"}"#).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_failing_quarantine_keeps_the_verdicts_and_fails_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.jsonl");
    let records = ["no", "[1]", "none"].map(|reply| json!({"reply": reply}).to_string()).join("\n");
    let args = ["batch", "-q", "--quarantine", "Cargo.toml/kept", "--min-accepted", "90", "-o"];
    let ran = jsift(&[&args[..], &[path.to_str().unwrap()]].concat(), records);
    ran.assert_fails_with("creating the directory failed; 2 rejected replies were not kept");
    assert_eq!(fs::read_to_string(path).unwrap().lines().count(), 3);
}
