//! Answers as the user's types, and verdicts through serde.

use std::borrow::Cow;

use jsift::Policy;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Idea<'a> {
    title: &'a str,
    score: u8,
}

#[test]
fn an_answer_borrows_from_the_reply() {
    let reply = r#"Here: {"title": "Kite", "score": 9}"#;
    let idea: Idea = Policy::default().decide(reply).unwrap().deserialize().unwrap();
    assert_eq!((idea.title, idea.score), ("Kite", 9));
    assert!(reply.as_bytes().as_ptr_range().contains(&idea.title.as_ptr()));
}

#[test]
fn an_error_names_the_cause_and_never_the_text() {
    for (reply, cause) in [
        (r#"{"title": "a", "score": "SECRET, expected SECRET"}"#, "invalid type, expected u8"),
        (r#"{"SECRET": 1}"#, "unknown field"),
        (r#"{"title": "SECRET"}"#, "missing field `score`"),
    ] {
        let error = Policy::default().decide(reply).unwrap().deserialize::<Idea>().unwrap_err();
        assert!(error.to_string().ends_with(cause), "{error}");
        assert!(!format!("{error} {error:?}").contains("SECRET"));
    }
}

#[test]
fn a_string_or_a_cow_reads_every_accepted_string() {
    #[derive(Deserialize)]
    struct Owned {
        title: String,
    }
    #[derive(Deserialize)]
    struct Borrowing<'a> {
        #[serde(borrow)]
        title: Cow<'a, str>,
    }
    let policy = Policy::from_toml("repair = true").unwrap();
    for (reply, title) in [
        (r#"{"title": "Kite"}"#, "Kite"),
        (r#"{"title": "The \"Kite\""}"#, "The \"Kite\""),
        ("{'title': 'Kite',}", "Kite"),
        (r#"{"title": "\ud83e\ude81 \ud83e \ude81 \\ud83e"}"#, "🪁 \u{fffd} \u{fffd} \\ud83e"),
    ] {
        let owned: Owned = policy.decide(reply).unwrap().deserialize().unwrap();
        let borrowing: Borrowing = policy.decide(reply).unwrap().deserialize().unwrap();
        assert_eq!((&*owned.title, &*borrowing.title), (title, title));
        let is_plain = reply == r#"{"title": "Kite"}"#;
        assert_eq!(matches!(borrowing.title, Cow::Borrowed(_)), is_plain);
    }
}

#[test]
fn a_str_that_cannot_borrow_names_the_remedy() {
    let policy = Policy::from_toml("repair = true").unwrap();
    for reply in [r#"{"title": "The \"Kite\"", "score": 9}"#, "{'title': 'Kite', 'score': 9}"] {
        let error = policy.decide(reply).unwrap().deserialize::<Idea>().unwrap_err().to_string();
        assert!(
            error.ends_with("use `String` or `Cow<str>`") && !error.contains("Kite"),
            "{error}"
        );
    }
}

#[test]
fn a_verdict_serializes_as_its_report() {
    let policy = Policy::from_toml("repair = true\nkeys = ['n:number']").unwrap();
    for (reply, report) in [
        (
            "{\n  \"n\": 12345678901234567890123.50\n}",
            r#"{"status":"accept","span":[0,37],"value":{"n": 12345678901234567890123.50}}"#,
        ),
        (
            r#"{"n": 1,}"#,
            r#"{"status":"accept","span":[0,9],"value":{"n": 1},"repairs":[{"name":"trailing_commas","offset":7}]}"#,
        ),
        (r#"{"n": "1"}"#, r#"{"status":"reject","reason":"wrong_type","offset":6,"key":"n"}"#),
    ] {
        let verdict = policy.decide(reply);
        let serialized = verdict.as_ref().map_or_else(serde_json::to_string, serde_json::to_string);
        assert_eq!(serialized.unwrap(), report);
        let written = jsift::tree::ObjectWriter::build(|it| jsift::write_verdict(&verdict, it));
        assert_eq!(written, report);
    }
}
