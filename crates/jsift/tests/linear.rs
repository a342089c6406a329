//! Deciding, streaming and repairing take work in proportion to the reply's length.

use jsift::Policy;
use jsift_lexer::work::assert_linear;

/// A reply's start, what is repeated behind it, and its end.
type Case = (&'static str, &'static str, &'static str);

const PLAIN: [Case; 10] = [
    (r#"{"ideas": ["#, r#"{"a": 1}, "#, "1]}"),
    (r#"{"ideas": [""#, r"a\n", r#""]}"#),
    ("", "{\"ideas\": []}\n", "</think>"),
    ("", "See [1]. ", r#"{"ideas": []}"#),
    ("", r#"{"a"} "#, "</think>"),
    ("", "{\"ideas\": []}\n</think>\n", ""),
    ("<think>", "a <b> {} ", r#"</think>{"ideas": []}"#),
    ("\"", "a{}b", ""),
    (r#""{\""#, "a", ""),
    ("{", " ", ""),
];

const REPAIRABLE: [Case; 7] = [
    ("{'ideas': [", "'a', True, ", "]}"),
    ("{ideas: [", "{a: 1,}, ", "]}"),
    ("{\"ideas\": [1, ", "/* a */ ", "2]}"),
    ("{\"ideas\": [", "{\"a\": 1} // b\n", "]}"),
    ("{\"ideas\": [\"", "a\n", "\"]}"),
    ("{\"ideas\": [], \"a\": \"", "say \"b\" now ", "end\"}"),
    ("{“ideas”: [“", "a – b ", "”]}"),
];

/// Each of many containers makes repair look far ahead, and then fail.
const BEYOND_REPAIR: [Case; 5] = [
    ("", "{a: /* } ", "</think>"),
    ("", "{a: 1, /* } ", "</think>"),
    ("", "{a: // } ", "</think>"),
    ("", "{a: “ } ", "</think>"),
    ("", "{\"a\": \"b \"c\" d\" e} ", "</think>"),
];

fn check(cases: &[Case], read: impl Fn(&str)) {
    for &(head, unit, tail) in cases {
        let text_of = |len: usize| [head, &unit.repeat(len.div_ceil(unit.len())), tail].concat();
        assert_linear(&[head, unit, tail].concat(), text_of, &read);
    }
}

fn policy(repair: bool) -> Policy {
    Policy::from_toml(&format!("keys = ['ideas:array']\nrepair = {repair}")).unwrap()
}

fn stream(policy: &Policy, reply: &str) {
    let mut stream = policy.stream().with_partial_events();
    for chunk in reply.as_bytes().chunks(4) {
        stream.push(chunk);
    }
    assert_eq!(stream.finish().is_ok(), policy.decide(reply).is_ok());
}

#[test]
fn whole_replies() {
    let policy = policy(false);
    check(&PLAIN, |reply| drop(policy.decide(reply)));
}

#[test]
fn streams() {
    let policy = policy(false);
    check(&PLAIN, |reply| stream(&policy, reply));
}

#[test]
fn repairs() {
    let policy = policy(true);
    check(&REPAIRABLE, |reply| drop(policy.decide(reply).unwrap()));
}

#[test]
fn failed_repairs() {
    let policy = policy(true);
    check(&BEYOND_REPAIR, |reply| assert!(policy.decide(reply).is_err()));
}

#[test]
fn streams_with_repair() {
    let policy = policy(true);
    for cases in [&PLAIN[..], &REPAIRABLE, &BEYOND_REPAIR] {
        check(cases, |reply| stream(&policy, reply));
    }
}
