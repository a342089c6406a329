//! The page of `jsift compare --html`. The test that needs Chromium runs with `-- --ignored`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const MARKUP: &str = r#""'></script></pre><script>document.title='in'+'jected'</script><img src=x onerror="document.title='in'+'jected'">"#;

fn page(records: &[Value], flags: &[&str]) -> String {
    page_of_files(&[("replies.jsonl", records)], flags)
}

fn page_of_files(files: &[(&str, &[Value])], flags: &[&str]) -> String {
    let directory = tempfile::tempdir().unwrap();
    for (name, records) in files {
        let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
        fs::write(directory.path().join(name), lines).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_jsift"))
        .current_dir(&directory)
        .arg("compare")
        .args(files.iter().map(|(name, _)| name))
        .args(["--key", "answer", "--html", "page.html"])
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
    // Twice in the reply, once in an answer, and once in the difference.
    assert_eq!(page.matches("MARKER REDACTED").count(), 4);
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
    assert!(!page(&records("x"), &[]).contains("wrong answer"));
    assert!(page(&records("x"), &["--truth", "/truth"]).contains("34.2%–100.0%"));
}

#[test]
fn accuracy_by_group_tells_a_wrong_answer_from_none() {
    let records = [("m", r#"{"answer": 1}"#), ("m", r#"{"answer": 2}"#), ("n", "none")]
        .map(|(model, reply)| json!({"model": model, "reply": reply, "truth": "# 1"}));
    let flags = ["--truth", "/truth", "--select", "/answer", "--match", "number"];
    let scored = page(&records, &flags);
    assert!(scored.contains("50.0%</b> <small>1 / 0<"));
    assert!(scored.contains(">0.0%</b> <small>0 / 1<"));
    assert!(!scored.contains("class=\"hint\""));
    assert!(page(&records, &flags[..4]).contains("--match number"));
}

#[test]
fn a_list_that_is_cut_short_says_so() {
    let [disputed, ..] = records("x");
    assert!(page(&vec![disputed; 1001], &[]).contains("Only 1,000 of 1,001"));
    assert!(!page(&records("x"), &[]).contains("are listed"));
}

/// A record in which `first` and `last` find these answers.
fn two_answers(first: Value, last: Value) -> Value {
    json!({"id": "two", "reply": format!("{first}\n{last}")})
}

/// The words of the page's differences, with brackets around what is marked.
fn differences(first: Value, last: Value, flags: &[&str]) -> String {
    let page = page(&[two_answers(first, last)], flags);
    let part = &page[page.find("<div class=\"differences\"").unwrap()..];
    let part = &part[..part.find("<details").or(part.find("</li>")).unwrap()];
    let part = part.replace("<mark>", "[").replace("</mark>", "]").replace("&#x2f;", "/");
    let text: String = part.split(['<', '>']).step_by(2).collect();
    text.replace("&quot;", "\"").split_whitespace().collect::<Vec<_>>().join(" ")
}

const EXAMPLE: &[&str] = &["--examples", "1"];

#[test]
fn a_difference_names_its_path_and_marks_decoded_characters() {
    let answer = |text| json!({"answer": 1, "steps": ["same", text]});
    assert_eq!(
        differences(answer("so \u{c}rac"), answer(r"so \frac"), EXAMPLE),
        r"A and B differ at /steps/1. A first so [form feed]rac B last so [\f]rac"
    );
    let shown = differences(json!({"answer": "7"}), json!({"answer": 7, "a/b": 1}), EXAMPLE);
    assert!(shown.contains("/a~1b. A first nothing at this path B last [1]"), "{shown}");
    assert!(shown.contains(r#"/answer. A first ["]7["] B last []7[]"#), "{shown}");
}

#[test]
fn without_examples_a_path_holds_only_the_policys_keys() {
    let answer = |n: u8| json!({"answer": [0, {"MARKER": n}], "MARKER": n});
    assert_eq!(
        differences(answer(1), answer(2), &[]),
        "A and B differ at /*. A and B differ at /answer/1/*."
    );
    assert!(!page(&[two_answers(answer(1), answer(2))], &[]).contains("MARKER"));
}

#[test]
fn a_difference_in_a_secret_stays_redacted() {
    let key = |end| format!("sk-proj-Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fg5Js0Y{end}");
    let pairs = [
        ([1, 2].map(|n| json!({"answer": {"password": format!("hunter{n}")}})), "/answer/password"),
        ([1, 2].map(|n| json!({"answer": key(n)})), "/answer"),
        ([1, 2].map(|n| json!({"answer": {key(0): n}})), "/answer/*"),
    ];
    for ([first, last], path) in pairs {
        let page = page(&[two_answers(first.clone(), last.clone())], EXAMPLE);
        assert!(!page.contains("hunter") && !page.contains("Zq7Lm2"));
        let expected = format!("A and B differ at {path}, in a part that is redacted.");
        assert_eq!(differences(first, last, EXAMPLE), expected);
    }
    let [first, last] = [1, 2].map(|n| json!({"answer": {"password": format!("hunter{n}")}}));
    let flags = ["--examples", "1", "--select", "/answer/password"];
    assert!(!page(&[two_answers(first, last)], &flags).contains("hunter"));
}

#[test]
fn a_difference_past_the_cut_is_still_shown() {
    let [first, last] = [1, 2].map(|n| json!({"answer": format!("{} {n}", "x".repeat(30_000))}));
    let shown = differences(first, last, EXAMPLE);
    assert!(shown.contains("past where the answers below are cut") && shown.ends_with("x [2]"));
}

#[test]
fn the_sample_covers_files_models_and_kinds_whatever_the_threads() {
    let [changed, cut_short, _] = records("x");
    let record = |id: &str, model: &str, like: &Value| json!({"id": id, "model": model, "reply": like["reply"]});
    let mut large = vec![record("common", "m", &cut_short); 3000];
    large.extend([record("rare-model", "n", &cut_short), record("rare-kind", "m", &changed)]);
    let files = [("a.jsonl", &*large), ("b.jsonl", &[record("rare-file", "m", &cut_short)])];
    let [one, four] = ["1", "4"].map(|threads| {
        let page = page_of_files(&files, &["--examples", "4", "--threads", threads]);
        page[page.find("<ol").unwrap()..page.find("</ol").unwrap()].to_owned()
    });
    assert!(one == four);
    let examples: String = one.split("<li ").filter(|row| row.contains("<details")).collect();
    assert!(
        ["common", "rare-model", "rare-kind", "rare-file"].iter().all(|id| examples.contains(id))
    );
}

#[test]
fn examples_stop_when_the_page_is_full() {
    let [first, last] = [1, 2].map(|n| json!({"answer": n, "pad": "x ".repeat(10_000)}));
    let page = page(&vec![two_answers(first, last); 230], &["--examples", "100000"]);
    assert!(page.contains("all that a page has room for") && page.len() < 14 << 20);
    assert_eq!(page.matches("<li ").count(), 230);
}

#[test]
fn the_page_explains_itself() {
    let page = page(&records("x"), &["--policy", "unique+repair", "--id=id", "--key", "a b"]);
    assert!(
        page.contains("jsift compare replies.jsonl --key answer --html page.html --policy unique")
    );
    assert!(page.contains("--policy last --key answer --id-field id --key &#x27;a b&#x27;\""));
    assert!(page.contains("The last value with the shape") && page.contains("It also repairs"));
}

#[test]
fn the_stated_command_is_redacted() {
    let allow = "/answer=sk-proj-Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fg5Js0Ya";
    let page = page(&records("x"), &["--allow", allow]);
    assert!(page.contains("answer=REDACTED") && !page.contains("Zq7Lm2"));
    assert!(page.contains("the answer holds a value that is not allowed"));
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

#[test]
#[ignore = "needs Chromium"]
fn browser_sums_up_a_pair_and_says_why_an_id_is_missing() {
    let page = page(&records("x"), &[]);
    let explain = "jsift explain replies.jsonl --id";
    for (fragment, expected) in [
        ("a=0&b=1", "From unique to first: 2 gain an answer, 0 lose one, 0 change.".into()),
        ("a=1&b=2", "1 changes.Of the 1 listed that change, what differs: /answer (1).".into()),
        ("q=agreed", format!("To see its verdict:{explain} agreed --policy unique --key answer")),
        ("q=it's", format!(r"{explain} 'it'\''s' --policy")),
        ("q=cut-short&kind=different", "listed, but a filter hides it".into()),
    ] {
        let dom = load(&page, fragment);
        let text: String =
            dom[..dom.find("<script").unwrap()].split(['<', '>']).step_by(2).collect();
        assert!(text.contains::<&String>(&expected), "#{fragment}");
    }
}
