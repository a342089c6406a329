//! `Policy::candidates`.

use jsift::{Policy, Reason};

fn candidates(settings: &str, reply: &str) -> Result<Vec<String>, Reason> {
    let found = Policy::from_toml(settings).unwrap().candidates(reply);
    Ok(found.map_err(|rejection| rejection.reason())?.iter().map(ToString::to_string).collect())
}

#[test]
fn every_value_with_the_shape_comes_in_order() {
    let reply = "{\"a\": 0}\n</think>\n{\"a\": 1} {\"b\": 2} {'a': 3}";
    assert_eq!(
        candidates("keys = ['a']\nrepair = true\nselect = '/a'", reply).unwrap(),
        ["1", "3"]
    );
}

#[test]
fn a_list_that_may_lack_one_is_refused() {
    for (reply, reason) in [
        (r#"{"a": 1} {"a": 2"#, Reason::Truncated),
        (r#"{"a": 1} {'a': 2}"#, Reason::Malformed),
        (r#"{"a": 1} {"a": "2"}"#, Reason::WrongType),
        ("{\"a\": 1}\n<think>", Reason::Truncated),
        (r#"{"a": 1} so </thinking> {"a": 2}"#, Reason::Ambiguous),
        (r#"{"b": 1}"#, Reason::NoMatch),
        ("none", Reason::NoJson),
    ] {
        assert_eq!(candidates("keys = ['a:number']", reply), Err(reason), "{reply}");
    }
}
