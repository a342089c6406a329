//! Answers as the user's types.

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
