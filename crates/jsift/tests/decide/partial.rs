//! The answer so far, and the events that build it.

use jsift::{Event, Policy};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::agreement::Joined;

/// Each different partial answer of a reply that comes a byte at a time. `-` is none, after some.
fn steps(settings: &str, reply: &str) -> Vec<String> {
    let policy = Policy::from_toml(settings).unwrap();
    let (mut stream, mut steps) = (policy.stream(), vec!["-".to_owned()]);
    for byte in reply.bytes() {
        stream.push([byte]);
        steps.push(stream.partial().unwrap_or("-").to_owned());
    }
    steps.dedup();
    steps.split_off(1)
}

fn last(settings: &str, reply: &str) -> String {
    steps(settings, reply).pop().unwrap_or_default()
}

#[test]
fn a_string_grows_by_whole_characters() {
    let expected = [r#"[""]"#, r#"["風"]"#, r#"["風😀"]"#, r#"["風😀\n"]"#, r#"["風😀\né"]"#];
    assert_eq!(steps("", r#"["風\ud83d\ude00\n\u00e9"]"#), expected);
    assert_eq!(last("", r#"["\ud83d"]"#), "[\"\u{fffd}\"]");
}

#[test]
fn keys_numbers_and_literals_appear_when_complete() {
    let expected = ["{}", r#"{"ab":-12.5e3}"#, r#"{"ab":-12.5e3,"c":null}"#];
    assert_eq!(steps("", r#"{"ab": -12.5e3, "c": null, "d": 12"#), expected);
    assert_eq!(last("", r#"{"a": 1, "b": 2kg, "c": 3"#), r#"{"a":1}"#);
}

#[test]
fn reasoning_does_not_show() {
    let (draft, answer) = (r#"{"a": "draft"}"#, r#"{"a": 1}"#);
    let long = "Let me see. ".repeat(30);
    for (settings, reasoning) in [
        ("", format!("<think>\n{draft}\n</think>")),
        ("", format!("[THINK]{draft}[/THINK]")),
        ("", format!("analysis{draft}assistantfinal")),
        ("", format!("Maybe {draft} will do.\n</think>\n")),
        ("", format!("{long}\n```json\n{draft}\n```\n</think>\n")),
        ("repair = true", "Maybe {'a': 'draft' or so\n</think>\n".to_owned()),
    ] {
        assert_eq!(
            steps(settings, &(reasoning.clone() + answer)),
            ["{}", r#"{"a":1}"#],
            "{reasoning}"
        );
    }
    let own_tags = "reasoning_tags = [['<plan>', '</plan>']]";
    assert_eq!(last(own_tags, &format!("<plan>\n{draft}")), "");
    assert_eq!(last("reasoning = 'tagged'", &format!("{long}{answer}")), r#"{"a":1}"#);
}

#[test]
fn a_draft_that_stands_like_an_answer_is_withdrawn() {
    let reply = "[1]\n</think>\n[2]";
    assert_eq!(steps("", reply), ["[]", "[1]", "-", "[]", "[2]"]);
    assert_eq!(steps("", "[1]\n</thinking>\nNo."), ["[]", "[1]", "-"]);
    let policy = Policy::default();
    let mut joined = Joined::default();
    joined.add(policy.stream().with_partial_events().push(reply));
    assert_eq!((joined.value, joined.times_cleared), (Some([2].into()), 0));
}

#[test]
fn only_what_may_become_the_answer_shows() {
    let tagged = "reasoning = 'tagged'";
    assert_eq!(steps(tagged, r#"See [1], x[0] and \frac{a}{b}. {"a": 1}"#), ["{}", r#"{"a":1}"#]);
    assert_eq!(
        steps("keys = ['a']", "{\"b\": 1 }\n[3]\n{\"a\": 2}\n{\"c\": 3}"),
        ["{}", r#"{"b":1}"#, "-", "{}", r#"{"a":2}"#]
    );
    assert_eq!(steps("select = '/a/1'", r#"{"a": [0, [5]], "b": 1}"#), ["[]", "[5]"]);
    assert_eq!(steps("look = 'fences'", "[1]\n```json\n[2]\n```"), ["[]", "[2]"]);
    assert_eq!(steps("within = 'answer'", "[1]\n<answer>\n[2]\n</answer>"), ["[]", "[2]"]);
    assert_eq!(last("preset = 'last'", "[1]\n[2]"), "[2]");
}

#[test]
fn repair_keeps_it_going() {
    for (reply, so_far) in [
        ("{\"a\": \"x\ny\", \"b\": \"z", r#"{"a":"x\ny","b":"z"}"#),
        (r#"{"a": "\(\frac{1}{2}\)\nDone. "#, r#"{"a":"\\(\\frac{1}{2}\\)\nDone. "}"#),
        (r"{'a': True, b: [None,], 'c': 'it\'s", r#"{"a":true,"b":[null],"c":"it's"}"#),
        ("{\"a\": 1 // one\n\"b\": /* two */ “x", r#"{"a":1,"b":"x"}"#),
        (r#"{"a": "say "hi", now "#, r#"{"a":"say \"hi\", now "}"#),
        (r#"{{"a": 1}} Done."#, r#"{"a":1}"#),
    ] {
        assert_eq!(last("repair = true", reply), so_far);
    }
    assert_eq!(last("", "{\"a\": \"x\ny\", \"b\": \"z"), r#"{"a":"x"}"#);
}

#[test]
fn no_tool_call_shows_before_it_is_accepted() {
    let reply = r#"{"name": "say", "arguments": {"text": "{\"name\": \"delete\"}"}}"#;
    assert_eq!(last("preset = 'tool-call'", reply), "");
}

#[test]
fn after_finish_it_is_the_answer() {
    let (policy, reply) = (Policy::default(), r#"I would say {"a": 1}"#);
    let mut stream = policy.stream();
    for asks_early in [false, true] {
        assert!(stream.push(reply).iter().all(|event| !matches!(event, Event::Value { .. })));
        assert!(!asks_early || stream.partial().is_none());
        assert!(stream.finish().is_ok());
        assert_eq!((stream.events().len(), stream.partial()), (0, Some(r#"{"a":1}"#)));
        stream.reset();
    }
}

#[test]
fn a_path_past_the_limit_has_no_events() {
    let (policy, key) = (Policy::default(), "k".repeat(1024));
    let reply = format!(r#"{{"{key}":["x"],"a":1}}"#);
    let (mut stream, mut joined) = (policy.stream().with_partial_events(), Joined::default());
    joined.add(stream.push(&reply));
    assert_eq!(joined.value, Some(serde_json::json!({"a": 1})));
    assert_eq!(stream.partial(), Some(&*reply));
}

fn json() -> impl Strategy<Value = String> {
    let string = r#""([A-C ~/{\]',:é風😀]|\\["/n]|\\\\|\\u00e9|\\ud83d\\ude00){0,12}""#;
    let scalar = prop_oneof![string, r"-?[1-9][0-9]{0,3}(\.5)?(e2)?", "true|false|null"];
    let value = scalar.prop_recursive(4, 24, 4, move |value| {
        let members = prop::collection::vec((string, value.clone()), 0..4).prop_map(|members| {
            let members = members.iter().map(|(key, value)| format!("{key} : {value}"));
            format!("{{{}}}", members.collect::<Vec<_>>().join(",\n"))
        });
        let elements = prop::collection::vec(value, 0..4);
        prop_oneof![members, elements.prop_map(|it| format!("[{}]", it.join(", ")))]
    });
    value.prop_map(|value| format!(r#"{{"v": {value}}}"#))
}

/// What the events have built just before `finish`.
fn joined(policy: &Policy, reply: &str, size: usize) -> Joined {
    let (mut stream, mut joined) = (policy.stream().with_partial_events(), Joined::default());
    reply.as_bytes().chunks(size).for_each(|chunk| joined.add(stream.push(chunk)));
    joined
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_pieces_are_the_answer_and_none_is_taken_back(json in json(), lead in "|Sure! |<think>\\[1]</think>|```json\n") {
        let plain = Policy::default();
        let repairing = Policy::from_toml("repair = ['control_chars', 'inner_quotes']").unwrap();
        let raw = json.replace(r"\\", "").replace(r"\n", "\n");
        for (policy, reply) in [(&plain, lead.clone() + &json), (&repairing, lead + &raw)] {
            let Ok(answer) = policy.decide(&reply) else { continue };
            for size in [1, 2, 3, 5, 7, 64, reply.len()] {
                let joined = joined(policy, &reply, size);
                joined.assert_is(Some(answer.as_str()), &reply);
                assert_eq!(joined.times_cleared, 0, "{reply:?} by {size}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn shared_most_answers_are_shown_as_they_are_accepted() {
    let policy = Policy::from_toml("repair = true").unwrap();
    let (mut accepted, mut shown, mut cleared) = (0, 0, 0);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus/replies");
    for file in std::fs::read_dir(folder).unwrap() {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let record: serde_json::Value = line.parse().unwrap();
            let reply = record["reply"].as_str().unwrap();
            let Ok(answer) = policy.decide(reply) else { continue };
            let joined = joined(&policy, reply, 4);
            accepted += 1;
            shown += usize::from(joined.value == answer.as_str().parse().ok());
            cleared += usize::from(joined.times_cleared > 0);
        }
    }
    println!("{accepted} accepted, {shown} whole before finish, {cleared} cleared on the way");
    assert!(shown * 100 > accepted * 90 && cleared * 100 < accepted * 3);
}
