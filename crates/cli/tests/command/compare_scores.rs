use serde_json::{Value, json};

use crate::run::jsift;

/// Model `a` has two right answers and a wrong one. Model `b` has one that needs repair, and none.
const ARCHIVE: &str = r###"{"model": "a", "reply": "{\"n\": \"$1,000\"}", "gold": "# 1000"}
{"model": "a", "reply": "{\"n\": 18}", "gold": "# 18"}
{"model": "a", "reply": "{\"n\": \"3 or 4\"}", "gold": "# 3"}
{"model": "b", "reply": "{\"n\": \"7 days\",}", "gold": "# 7"}
{"model": "b", "reply": "Nine.", "gold": "# 9"}
{"model": "b", "reply": "{\"n\": 1}", "gold": null}
{"model": "c", "reply": "{\"n\": 1}"}
"###;

fn args(flags: &str) -> Vec<&str> {
    let usual = "compare --policy unique --policy unique+repair --truth gold";
    usual.split(' ').chain(flags.split_whitespace()).collect()
}

#[test]
fn a_wrong_answer_is_told_from_none_in_each_group() {
    let ran = jsift(&args("--select /n --match number --json"), ARCHIVE);
    let report = ran.rows().remove(0);
    let counts = |score: &Value| {
        ["right", "wrong_answer", "wrongly_rejected", "not_rejected", "wrongly_accepted"]
            .map(|kind| score[kind]["count"].as_u64().unwrap())
    };
    let [strict, repairing] = [0, 1].map(|column| &report["policies"][column]["truth"]);
    assert_eq!([counts(strict), counts(repairing)], [[2, 1, 2, 1, 2], [3, 1, 1, 1, 2]]);
    assert_eq!(repairing["right_of_extracted"]["share"], 0.75);
    let [a, b, c] = [0, 1, 2].map(|group| &report["groups"][group]);
    assert_eq!(counts(&a["truth"][0]), [2, 1, 0, 0, 1]);
    assert_eq!(
        [counts(&b["truth"][0]), counts(&b["truth"][1])],
        [[0, 0, 2, 1, 1], [1, 0, 1, 1, 1]]
    );
    assert_eq!((&b["labelled"], c.get("truth")), (&json!(3), None));
    assert_eq!((&report["match"], &*ran.err), (&json!("number"), ""));

    let table = jsift(&args("--select /n --match number"), ARCHIVE).out;
    let lines: Vec<_> =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines[1], "most right: unique+repair, 50.0%, against 33.3% for unique");
    for line in ["wrong answer 1 1", "no answer extracted 2 1", "b (3) 0.0% 33.3%"] {
        assert!(lines.iter().any(|it| it == line), "{line}\n{table}");
    }
}

#[test]
fn a_setting_that_would_score_far_more_is_named() {
    let hint = |flags, archive| jsift(&args(flags), archive).err;
    let exact = hint("--select /n", ARCHIVE);
    assert!(exact.contains("with --match number, unique+repair would have 50.0% right"), "{exact}");
    let whole = hint("--match number", ARCHIVE);
    assert!(whole.contains("--select") && !whole.contains("--match"), "{whole}");

    let words = r#"{"reply": "{\"n\": \"Paris \"}", "gold": "paris"}"#;
    assert!(hint("--select /n --match number", words).contains("--match text"));
    let one_in_many =
        format!("{}{words}", format!("{}\n", words.replace("Paris ", "paris")).repeat(30));
    assert_eq!(hint("--select /n", &one_in_many), "");
    jsift(&["compare", "--match", "text"], words).assert_fails_with("--truth");
}

#[test]
fn long_tables_keep_their_ends_and_say_how_to_see_the_rest() {
    let archive: String = (0..60)
        .map(|n| json!({"model": format!("m{n:02}"), "reply": if n == 30 { "no" } else { "{}" }}))
        .map(|record| format!("{record}\n"))
        .collect();
    let [cut, full] = [&["compare"][..], &["compare", "--full"]].map(|it| jsift(it, &*archive).out);
    let sizes = |table: &str| [" (1) ", " / "].map(|mark| table.matches(mark).count());
    assert_eq!([sizes(&cut), sizes(&full)], [[10, 1 + 5], [60, 1 + 15]]);
    assert!(cut.contains("… 50 more with --full") && cut.contains("… 10 more with --full"));
    assert!(cut.lines().last().unwrap().starts_with("m30") && !full.contains("--full"));
}
