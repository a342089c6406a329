//! The page of `jsift compare --html`. The test that needs Chromium runs with `-- --ignored`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const MARKUP: &str = r#""'></script></pre><script>document.title='in'+'jected'</script><img src=x onerror="document.title='in'+'jected'">"#;

fn page(records: &[Value], flags: &[&str]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    fs::write(directory.path().join("replies.jsonl"), lines).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_jsift"))
        .current_dir(&directory)
        .args(["compare", "replies.jsonl", "--key", "answer", "--html", "page.html"])
        .args(["--policy", "unique", "--policy", "first", "--policy", "last"])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(directory.path().join("page.html")).unwrap()
}

/// `unique` rejects the first, and the baselines differ. Only `unique` rejects the second.
fn records(text: &str) -> [Value; 3] {
    let two = format!("{}\n{}\n{text}", json!({"answer": 1}), json!({"answer": text}));
    [
        json!({"id": "two-answers", "model": "m", "reply": two, "truth": null}),
        json!({"id": "cut-short", "model": "m", "reply": "{\"answer\": 1}\n{\"answer\": "}),
        json!({"id": "agreed", "model": "n", "reply": "{\"answer\": 1}", "truth": {"answer": 1}}),
    ]
}

fn records_with_markup() -> [Value; 3] {
    let text = format!("{MARKUP}\u{202e}\u{1b}\0");
    let mut records = records(&text);
    records[0]["id"] = format!("two-answers{text}").into();
    records[0]["model"] = text.into();
    records
}

#[test]
fn replies_and_answers_are_left_out_by_default() {
    let page = page(&records("MARKER"), &[]);
    assert!(page.contains("two-answers"));
    assert!(!page.contains("MARKER") && !page.contains("<details"));
}

#[test]
fn examples_are_shown_redacted() {
    let secret = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fg5Js0Ya";
    let page = page(&records(&format!("MARKER sk-proj-{secret}")), &["--examples", "1"]);
    // Twice in the reply, and once in an answer.
    assert_eq!(page.matches("MARKER REDACTED").count(), 3);
    assert!(!page.contains(secret));
    assert_eq!(page.matches("<details").count(), 1);
}

#[test]
fn text_stays_text() {
    let page = page(&records_with_markup(), &["--examples", "9"]);
    assert_eq!(page.matches("</script").count(), 1);
    assert!(!page.contains("<img") && !page.contains(['\u{202e}', '\u{1b}', '\0']));
    assert!(page.contains("default-src 'none'"));
}

#[test]
fn the_matrix_counts_each_pair_from_both_sides() {
    let page = page(&records("x")[..1], &[]);
    let has = |kind, a, b| page.contains(&format!("#kind={kind}&amp;a={a}&amp;b={b}\""));
    assert!(has("different", 1, 2) && has("different", 2, 1) && !has("different", 0, 1));
    assert!(has("only", 1, 0) && has("only", 2, 0) && !has("only", 0, 1));
}

#[test]
fn the_truth_table_needs_expected_values() {
    assert!(!page(&records("x"), &[]).contains("wrongly accepted"));
    assert!(page(&records("x"), &["--truth", "/truth"]).contains("34.2%–100.0%"));
}

#[test]
fn a_list_that_is_cut_short_says_so() {
    let [disputed, ..] = records("x");
    assert!(page(&vec![disputed; 1001], &[]).contains("Only 1,000 of 1,001"));
    assert!(!page(&records("x"), &[]).contains("are listed"));
}

#[test]
fn an_empty_archive_has_a_page() {
    assert!(page(&[], &[]).contains("There are none."));
}

/// The page's elements after its scripts have run.
fn load(page: &str, fragment: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("page.html");
    fs::write(&path, page).unwrap();
    let mut chromium = Command::new("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .arg(format!("--user-data-dir={}", directory.path().join("profile").display()));
    // Chromium's sandbox refuses to start as root. Whoever runs this owns the new file.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("file://{}#{fragment}", path.display()));
    let output = chromium.output().expect("chromium should be on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn browser_filters_the_list_and_runs_nothing_from_a_reply() {
    let page = page(&records_with_markup(), &["--examples", "9"]);
    for (fragment, expected) in [
        ("", [true, true]),
        ("kind=different&a=1&b=2", [true, false]),
        ("kind=only&a=0&b=1", [false, false]),
        ("q=CUT-short", [false, true]),
    ] {
        let dom = load(&page, fragment);
        let tags = dom.split("<li ").skip(1).map(|row| row.split_once('>').unwrap().0);
        let shown: Vec<_> = tags.map(|tag| !tag.contains("hidden")).collect();
        assert_eq!(shown, expected, "#{fragment}");
        let count = shown.iter().filter(|&&is_shown| is_shown).count();
        assert!(dom.contains(&format!(">{count} of 2 listed match.<")), "#{fragment}");
        assert!(dom.contains("<title>jsift compare</title>") && !dom.contains("injected"));
        assert!(dom.contains("&lt;/script&gt;") && !dom.contains("<img"));
        assert_eq!(dom.matches("<script").count(), 1);
    }
}
