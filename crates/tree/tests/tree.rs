//! The tree against serde_json, and its own rules.

use jsift_tree::{Decimal, Index, Node, Pointer, Type, string, write_one_line, write_string};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

fn any_value() -> impl Strategy<Value = Value> {
    let text = || r#"[a-c"\\/\n\t\x01 ,:\]é風🪁]{0,90}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn rebuild(node: Node) -> Value {
    match node.kind() {
        Type::Object => node.members().map(|(k, v)| (k.as_str().unwrap(), rebuild(v))).collect(),
        Type::Array => node.elements().map(rebuild).collect(),
        Type::String => node.as_str().unwrap().into(),
        _ => node.json().parse().unwrap(),
    }
}

fn equal(left: &str, right: &str) -> bool {
    Index::default().parse(left).unwrap() == Index::default().parse(right).unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_walk_finds_what_serde_json_wrote(value in any_value()) {
        let (compact, pretty) = (value.to_string(), format!(" {value:#}\r\n"));
        prop_assert_eq!(&rebuild(Index::default().parse(&compact).unwrap()), &value);
        prop_assert_eq!(&rebuild(Index::default().parse(&pretty).unwrap()), &value);
        prop_assert!(equal(&compact, &pretty));

        let mut line = String::new();
        write_one_line(&pretty, &mut line);
        prop_assert!(!line.contains(['\n', '\r']));
        prop_assert_eq!(line.parse::<Value>().unwrap(), value);
    }

    #[test]
    fn strings_survive_writing_and_reading(text in r"(?s).{0,150}") {
        let mut written = String::new();
        write_string(&text, &mut written);
        prop_assert_eq!(&serde_json::from_str::<String>(&written).unwrap(), &text);

        let units: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        for escaped in [&written[1..written.len() - 1], &units] {
            prop_assert_eq!(string::unescape(escaped), &*text);
            let closed = format!("{escaped}\"");
            prop_assert!(string::spells(closed.as_bytes(), &text));
            prop_assert!(!string::spells(closed.as_bytes(), &(text.clone() + "\"")));
        }
    }
}

#[test]
fn equality_ignores_only_spelling() {
    assert!(equal(r#"{"a": 1, "b": "\u0041"}"#, r#"{"b":"A","\u0061":1}"#));
    assert!(!equal("[1.0]", "[1]"));
    assert!(!equal("[1, 2]", "[2, 1]"));
    assert!(!equal("[1]", "[1, 1]"));
    assert!(!equal(r#"{"a": 1}"#, r#"{"a": 1, "b": 1}"#));
    assert!(!equal(r#"{"a": 1, "a": 2}"#, r#"{"a": 2, "a": 1}"#));
    assert!(!equal(r#"["\ud800"]"#, r#"["\ud801"]"#));
}

#[test]
fn pointers_follow_rfc_6901() {
    let mut index = Index::default();
    let root = index.parse(r#"{"a/b": [{"~": 1}, {"~": 2}], "0": 3}"#).unwrap();
    let pointer = |text: &str| text.parse::<Pointer>().unwrap();
    let find = |text: &str| pointer(text).find(root).map(Node::json);
    assert_eq!(find("/a~1b/1/~0"), Some("2"));
    assert_eq!(find("/a~1b/01"), None);
    assert_eq!(find("0"), Some("3"));
    assert_eq!(find(""), Some(root.json()));
    assert!("/a~b".parse::<Pointer>().is_err());
}

#[test]
fn only_one_whole_value_is_indexed() {
    let mut index = Index::default();
    for text in ["", "{} x", "1 2", "tru", "\"a", "[NaN]", "1,"] {
        assert!(index.parse(text).is_err(), "{text}");
    }
    assert_eq!(index.parse_python("[NaN]").unwrap().at(0).unwrap().kind(), Type::Number);
}

#[test]
fn meaning_compares_numbers_exactly() {
    let means = |left: &str, right: &str| {
        Index::default().parse(left).unwrap().means(Index::default().parse(right).unwrap())
    };
    assert!(means("[1.50, 100, -0.0, 0.01]", "[15e-1, 1E+2, 0, 1e-2]"));
    // The same values in the same order, but in other containers.
    assert!(!means("[[1], 2]", "[[1, 2]]") && !means("[[], []]", "[[[]]]") && !means("[]", "{}"));
    assert!(!means("[1]", "[1, 2]") && !means("[1, 2]", "[1]"));
    assert!(!means("0.1", "0.10000000000000001") && !means("1", "-1") && !means("10", "1"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn decimals_agree_with_integers(left in -3000_i64..3000, right in -40_i64..40, places in 0..4_i32) {
        // Both are divided by the same power of ten, one with a point and one with an exponent.
        let with_point = format!("{:.*}", places as usize, left as f64 / 10_f64.powi(places));
        let with_exponent = format!("{right}e-{places}");
        let [a, b] = [&with_point, &with_exponent].map(|text| Decimal::new(text).unwrap());
        prop_assert_eq!(a.cmp(&b), left.cmp(&right));
        prop_assert_eq!(a.is_multiple_of(&b), left.checked_rem(right).map(|rest| rest == 0));
        prop_assert_eq!(a.is_integer(), left % 10_i64.pow(places as u32) == 0);
    }
}

#[test]
fn an_object_is_written_with_its_punctuation_and_escapes() {
    use jsift_tree::{Name, ObjectWriter, name};

    let json = ObjectWriter::build(|object| {
        object.string(&Name::new("a\"\n"), "\\\t\r\x1f");
        object.pair(name!("span"), [0, u64::MAX]);
        object.array(name!("none"), [(); 0], |(), _| {});
        object.array(name!("some"), [(); 2], |(), out| ObjectWriter::append(out, |_| {}));
    });
    let expected =
        r#"{"a\"\n":"\\\t\r\u001f","span":[0,18446744073709551615],"none":[],"some":[{},{}]}"#;
    assert_eq!(json, expected);
}
