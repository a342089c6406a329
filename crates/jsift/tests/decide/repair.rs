//! What holds for every repair.

use jsift::{Policy, Reason, RepairKind};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn repairing() -> Policy {
    Policy::builder().repair(true).build().unwrap()
}

/// A container as a careless model might spell it, and the value that it means.
fn sloppy() -> impl Strategy<Value = (String, Value)> {
    let pieces = vec![
        ("x y", "x y"),
        ("\n", "\n"),
        ("\t", "\t"),
        ("eq $", "eq $"),
        (r"\(", r"\("),
        (r"\frac{1}", r"\frac{1}"),
        (r"\\", r"\"),
        (r"\u00e9", "é"),
        ("]}", "]}"),
        ("// #", "// #"),
        ("\n```\n", "\n```\n"),
        ("True, ", "True, "),
    ];
    let string = (
        select(vec![("\"", "\""), ("'", "'"), ("“", "”")]),
        prop::collection::vec(select(pieces), 0..6),
    )
        .prop_map(|((open, close), pieces)| {
            let (written, meant): (String, String) = pieces.into_iter().unzip();
            (format!("{open}{written}{close}"), Value::from(meant))
        });
    let scalars = vec![
        ("True", true.into()),
        ("None", Value::Null),
        ("false", false.into()),
        ("-1.5", (-1.5).into()),
    ];
    let leaf = prop_oneof![
        string,
        select(scalars).prop_map(|(written, meant)| (written.to_owned(), meant))
    ];
    let nested = leaf.prop_recursive(3, 20, 4, |inner| {
        let list = (prop::collection::vec(inner.clone(), 1..4), select(vec!["", ",", " /* c */"]))
            .prop_map(|(items, tail)| {
                let (written, meant): (Vec<_>, Vec<_>) = items.into_iter().unzip();
                (format!("[{}{tail}]", written.join(", ")), Value::from(meant))
            });
        prop_oneof![list, object(inner)]
    });
    object(nested.boxed())
}

fn object(values: BoxedStrategy<(String, Value)>) -> impl Strategy<Value = (String, Value)> {
    let braces = select(vec![("{", "}"), ("{{", "}}"), ("{ // c\n", ",\n}")]);
    (braces, select(vec!["\"", "'", ""]), prop::collection::vec(values, 1..4)).prop_map(
        |((open, close), quote, values)| {
            let member = |(n, (written, meant))| {
                (format!("{quote}k{n}{quote}: {written}"), (format!("k{n}"), meant))
            };
            let (written, meant): (Vec<_>, Vec<_>) =
                values.into_iter().enumerate().map(member).unzip();
            (format!("{open}{}{close}", written.join(", ")), Value::from_iter(meant))
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_repair_keeps_the_meaning_and_is_final((written, meant) in sloppy()) {
        let answer = repairing().decide(&written).unwrap();
        prop_assert_eq!(answer.span(), 0..written.len());
        prop_assert_eq!(answer.as_str().parse::<Value>().unwrap(), meant);
        let again = repairing().decide(answer.as_str()).unwrap();
        prop_assert_eq!(again.as_str(), answer.as_str());
        prop_assert!(again.repairs().is_empty());
    }

    #[test]
    fn no_prefix_is_accepted((written, _) in sloppy()) {
        let policy = repairing();
        for (end, _) in written.char_indices() {
            prop_assert!(policy.decide(&written[..end]).is_err(), "{}", &written[..end]);
        }
    }

    #[test]
    fn valid_json_comes_back_byte_for_byte(texts in prop::collection::vec(r#"[A-Z0-9 ,:'"“/*#\\\n\t\[\]{}]{0,20}"#, 0..5)) {
        let written = format!("{:#}", serde_json::json!({"a": texts}));
        let answer = repairing().decide(&written).unwrap();
        prop_assert_eq!((answer.as_str(), answer.repairs().len()), (&*written, 0));
    }

    #[test]
    fn whatever_is_accepted_is_valid((written, _) in sloppy(), at in any::<prop::sample::Index>(), junk in r#"[\\"'“”,:/#{}\[\]a1 \n]"#) {
        let mut chars: Vec<_> = written.chars().map(String::from).collect();
        *at.get_mut(&mut chars) = junk;
        if let Ok(answer) = repairing().decide(&chars.concat()) {
            prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(answer.as_str()).is_ok());
        }
    }
}

#[test]
fn each_repair_is_listed_and_needs_its_name() {
    for (kind, reply, offset) in [
        (RepairKind::ControlChars, "[\"a\nb\"]", 3),
        (RepairKind::InvalidEscapes, r#"["\d"]"#, 2),
        (RepairKind::Latex, r#"["\beta"]"#, 2),
        (RepairKind::TrailingCommas, "[1, 2,]", 5),
        (RepairKind::Comments, "[1, # one\n2]", 4),
        (RepairKind::PythonLiterals, "[1, None]", 4),
        (RepairKind::SingleQuotes, "['a']", 1),
        (RepairKind::CurlyQuotes, "[“a”]", 1),
        (RepairKind::BareKeys, "{a: 1}", 1),
        (RepairKind::DoubledBraces, r#"{{"a": 1}}"#, 0),
        (RepairKind::EncodedString, r#""[1, 2]""#, 0),
        (RepairKind::MissingCommas, "{\"a\": 1\n\"b\": 2}", 8),
    ] {
        let only = Policy::from_toml(&format!("repair = ['{}']", kind.name())).unwrap();
        assert_eq!(only.decide(reply).unwrap().repairs(), [jsift::Repair { kind, offset }]);
        let others: jsift::Repairs =
            RepairKind::ALL.into_iter().filter(|&other| other != kind).collect();
        assert!(
            Policy::builder().repair(others).build().unwrap().decide(reply).is_err(),
            "{reply}"
        );

        let strict = Policy::default();
        let reason = strict.decide(reply).unwrap_err().reason();
        assert_eq!(strict.repairs_that_would_save(reply, reason, &[]), Some([kind].into()));
    }
    assert_eq!(
        Policy::default().repairs_that_would_save("[1, oops]", Reason::Malformed, &[]),
        None
    );
}

fn repaired(reply: &str) -> Option<Value> {
    repairing().decide(reply).ok().map(|answer| answer.as_str().parse().unwrap())
}

#[test]
fn quotes_in_pairs_are_text() {
    for text in [
        r#"say "hi" now"#,
        r#""Hi," she said"#,
        r#"she said "hi""#,
        r#"f("a", "b") is `""`, and split(" ") too"#,
        r#"given {"k": "v", "n": 1} it is 1"#,
    ] {
        let reply = format!(r#"{{"a": "{text}", "b": 1}}"#);
        assert_eq!(repaired(&reply), Some(json!({"a": text, "b": 1})), "{reply}");
    }
    let only = Policy::from_toml("repair = ['inner_quotes']").unwrap();
    let quote = |offset| jsift::Repair { kind: RepairKind::InnerQuotes, offset };
    assert_eq!(only.decide(r#"["a "b" c", "d"]"#).unwrap().repairs(), [quote(4), quote(6)]);
}

#[test]
fn what_has_two_readings_is_rejected() {
    for reply in [
        r#"{"a": "3" by 4" board"}"#,
        r#"{"a": "say "hi", "b": 1}"#,
        r#"{"a": "x " + y + " z"}"#,
        r#"{"a": "x " if y else " z"}"#,
        r#"{"a": "x." "y"}"#,
        r#"{"a": ""x""}"#,
        r#"{"a": "use "x" or "}" here"}"#,
        r#"{"a": "x, "b": "y, "c": "z"}"#,
        r#"{"a": "C:\x\", "b": "D:\y\", "c": "z"}"#,
        r#"{"the "a" key": 1}"#,
        r#"["a " "b "]"#,
        r#"["say "hi", "bye" now"]"#,
        "{\"a\": \"\"\"\none\n\"\"\"}",
        "{\"a\": 1 \"b\": 2}",
        "[\"a\"\n\"b\"]",
        "{\"a\": \"x\"\n\"y\"}",
        "[“a“,“b”]",
    ] {
        assert_eq!(repaired(reply), None, "{reply}");
    }
}

#[test]
fn a_cut_off_string_is_truncated_whatever_it_holds() {
    for reply in [r#"{"a": "\(x \é"#, r#"{"a": "C:\Users\"#, r#"{"a": "5 \* \\"#] {
        assert_eq!(repairing().decide(reply).unwrap_err().reason(), Reason::Truncated, "{reply}");
    }
}

#[test]
fn a_comma_is_added_between_lines() {
    assert_eq!(
        repaired("{a: [1] // one\n b: {}\n 'c': 3}"),
        Some(json!({"a": [1], "b": {}, "c": 3}))
    );
    assert_eq!(repaired("[{\"a\": 1}\n{\"a\": 2}]"), Some(json!([{"a": 1}, {"a": 2}])));
}

#[test]
fn a_comment_that_stands_for_items_is_rejected() {
    for comment in [
        "98 more",
        "etc.",
        "and so on",
        "the Rest of them",
        "truncated",
        "3, 4, ...",
        "items 3 to 9",
        "same for Bodo",
        "其余省略",
    ] {
        for reply in [
            format!("[1, /* {comment} */ 2]"),
            format!("[1, // {comment}\n2]"),
            format!("{{\"a\": 1,\n# {comment}\n\"b\": 2}}"),
        ] {
            assert_eq!(repaired(&reply), None, "{reply}");
        }
    }
    for reply in [
        "[1,\n// towns\n]",
        "[1, /* towns */]",
        "[ // towns\n]",
        "[1, 2 /* +9 */]",
        "{\"a\": 1\n// towns\n}",
    ] {
        assert_eq!(repaired(reply), None, "{reply}");
    }
}

#[test]
fn a_comment_that_explains_is_dropped() {
    for reply in [
        "[1, // the first\n2 // the last\n]",
        "[\n// odd\n1,\n// even\n2, // a prime\n]",
        "[1, 2 /* restored */]",
    ] {
        assert_eq!(repaired(reply), Some(json!([1, 2])), "{reply}");
    }
    assert_eq!(repaired("{\"a\": 12 // 3 items of 4, all the same\n}"), Some(json!({"a": 12})));
}
