//! A stream gives the verdict of `decide`, however the reply is split.

use jsift::{Event, Policy, Reason};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::agreement::{POLICIES, check};
use crate::cases;

#[test]
fn every_case_in_every_small_size() {
    for case in cases::all() {
        let policy = case.policy();
        for size in [1, 2, 3, 5, 64] {
            check(&policy, &case.reply, &[size]);
            check(
                &policy,
                &format!("<think></think>{}\n\n{}", case.reply, "More. ".repeat(60)),
                &[size],
            );
        }
    }
}

pub fn soup() -> impl Strategy<Value = String> {
    let long = "Some words. ".repeat(24);
    let pieces = [
        r#"{"a": [1, {"b": "風"}]}"#,
        r#"{"a": []}"#,
        "{'a': 1}",
        r#"{"tool": "t"}"#,
        r#"{"a": "$\neq$ \frac"}"#,
        r#"{"a": ""#,
        r#""{\"a\": 1}""#,
        r#""}"#,
        "[1]",
        "['x",
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"",
        "'",
        "\\",
        "// ",
        "\n",
        "\n\n",
        " ",
        "x",
        "<think>",
        "</think>",
        "</thinking>",
        "◁/think▷",
        "<|x|>",
        "<|im_end|>",
        "<tool_call>",
        "<answer>",
        "</answer>",
        "<plan>",
        "</plan>",
        "\nUser:",
        "```python\nx = ",
        r#"{"a": "..."}"#,
        "\n```\n",
        "```json",
        &long,
    ];
    prop::collection::vec(prop::sample::select(pieces.map(str::to_owned).to_vec()), 0..14)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_under_any_policy_split_anywhere(reply in soup(), sizes in prop::collection::vec(1..40usize, 1..5)) {
        POLICIES.iter().for_each(|policy| check(policy, &reply, &sizes));
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn shared_the_whole_corpus() {
    let policies =
        ["", "keys = ['answer']\nrepair = true"].map(|toml| Policy::from_toml(toml).unwrap());
    let mut replies = 0;
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus/replies"))
            .unwrap()
    {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let record: serde_json::Value = line.parse().unwrap();
            for (policy, size) in
                policies.iter().flat_map(|policy| [(policy, 1), (policy, 4), (policy, 64)])
            {
                check(policy, record["reply"].as_str().unwrap(), &[size]);
            }
            replies += 1;
        }
    }
    assert_eq!(replies, 28_570);
}

/// The events of a reply that comes a byte at a time, with each span as its text.
fn events(settings: &str, reply: &str) -> Vec<String> {
    let policy = Policy::from_toml(settings).unwrap();
    let mut stream = policy.stream();
    let events: Vec<_> = reply.bytes().flat_map(|byte| stream.push([byte]).to_vec()).collect();
    let show = |event| match event {
        Event::Element { index, span } => format!("{index}: {}", &reply[span]),
        Event::Closed { span } => format!("closed at {}", span.end),
        other => format!("{other:?}"),
    };
    events.into_iter().map(show).collect()
}

#[test]
fn elements_of_the_awaited_array_come_as_they_complete() {
    let reply = r#"{"x": [0]} {"tags": [9], "ideas": [{"a": [1]}, "b,]" , 3], "z": [8]}"#;
    let expected = [
        "Opened { start: 0 }",
        "Dropped { start: 0 }",
        "Opened { start: 11 }",
        r#"0: {"a": [1]}"#,
        r#"1: "b,]""#,
        "2: 3",
        "closed at 68",
    ];
    assert_eq!(events("keys = ['ideas:array']", reply), expected);
    assert_eq!(events("type = 'array'", "[[1], 2]")[1..], ["0: [1]", "1: 2", "closed at 8"]);
}

#[test]
fn a_reply_is_lost_only_once_reasoning_is_past() {
    let lost = |settings, reply: &str| {
        events(settings, reply).into_iter().find(|event| event.starts_with("Lost"))
    };
    let twice = r#"{"a": 1} {"a": 2}"#;
    assert_eq!(lost("", twice), None);
    assert_eq!(lost("", &format!("{twice}\n</think>\n{{}}")), None);
    assert_eq!(lost("reasoning = 'tagged'", twice).unwrap(), "Lost(Ambiguous)");
    assert_eq!(lost("", &format!("<think></think>{twice}")).unwrap(), "Lost(Ambiguous)");
    assert_eq!(lost("", "x\n</think>\n{\"a\": \"b\nc").unwrap(), "Lost(Malformed)");
    assert_eq!(lost("repair = true", "x\n</think>\n{\"a\": \"b\nc"), None);
    assert_eq!(
        lost("keys = ['a:array']", &format!("<think></think>{{\"a\": 1}}{}", "\n".repeat(300)))
            .unwrap(),
        "Lost(WrongType)"
    );
    assert_eq!(lost("max_bytes = 3", "    ").unwrap(), "Lost(TooLarge)");
}

#[test]
fn bytes_that_are_not_text_are_never_accepted() {
    let policy = Policy::default();
    for (bytes, reason) in
        [(&b"{} \xff"[..], Reason::Malformed), (b"{} \xe9\xa2", Reason::Truncated)]
    {
        let mut stream = policy.stream();
        stream.push(bytes);
        assert_eq!(stream.finish().unwrap_err().reason(), reason);
    }
}

#[test]
fn a_fence_ends_where_a_span_on_its_line_starts() {
    let parts = Policy::default().explain("```:{").parts;
    assert_eq!(parts.iter().map(|part| part.span.clone()).collect::<Vec<_>>(), [0..4, 4..5]);
}
