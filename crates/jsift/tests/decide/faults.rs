//! What a rejection tells the model: every fault, alike from a schema and from serde.
#![expect(dead_code, reason = "the types are only filled")]

use std::collections::BTreeMap;

use jsift::Policy;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
struct Order {
    items: Vec<Item>,
    #[serde(default)]
    stock: BTreeMap<String, u8>,
    pet: Option<Pet>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Item {
    qty: u8,
    size: Option<Size>,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Size {
    Small,
    Large,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Pet {
    Cat { lives: u8 },
    Dog { name: String },
}

fn faults(policy: &Policy, reply: &str) -> String {
    let feedback = policy.extract::<Order>(reply).unwrap_err().feedback();
    assert!(!feedback.contains("SECRET"), "{feedback}");
    feedback.split(". Reply with").next().unwrap().to_owned()
}

#[test]
fn a_schema_and_serde_word_a_fault_alike() {
    for (reply, fault) in [
        (r#"{"items": [{"qty": 1}, {"qty": "SECRET"}]}"#, "`items/1/qty` must be of type integer"),
        (r#"{"items": [{"qty": [1]}]}"#, "`items/0/qty` must be of type integer"),
        ("{\"items\": [\n{\"qty\": 256}\n]}", "`items/0/qty` must be at most 255"),
        (r#"{"items": [{"qty": -1}]}"#, "`items/0/qty` must be at least 0"),
        (r#"{"items": [{}]}"#, "`items/0/qty` is missing"),
        (
            r#"{"items": [{"qty": 1, "size": "SECRET"}]}"#,
            r#"`items/0/size` must be one of "Small", "Large""#,
        ),
        (r#"{"items": [], "stock": {"SECRET": true}}"#, "`stock/*` must be of type integer"),
        (r#"{"items": {}}"#, "`items` must be of type array"),
    ] {
        assert_eq!(faults(&Policy::for_type::<Order>().unwrap(), reply), fault);
        assert_eq!(faults(&Policy::default(), reply), fault);
    }
}

#[test]
fn every_fault_is_named_up_to_five() {
    let policy = Policy::for_type::<Order>().unwrap();
    assert_eq!(
        faults(&policy, r#"{"items": [{"qty": 300}, {}], "pet": {"kind": "Cat", "lives": "9"}}"#),
        "`items/0/qty` must be at most 255. `items/1/qty` is missing. `pet/lives` must be of type integer"
    );
    let many = format!(r#"{{"items": [{}{{}}]}}"#, "{}, ".repeat(20));
    assert_eq!(policy.decide(&many).unwrap_err().faults().len(), 5);
}

#[test]
fn the_search_for_faults_costs_no_more_than_the_answer_is_long() {
    let schema = r##"{"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}}]}"##;
    let policy = Policy::builder().schema(schema).build().unwrap();
    let faults = |element: &str, count| {
        let reply = format!("[{}1]", element.repeat(count));
        policy.decide(&reply).unwrap_err().faults().len()
    };
    assert_eq!(faults("[true], ", 100), 5);
    // The work for each of these doubles eight times, so only the first is looked for.
    assert_eq!(faults("[[[[[[[[true]]]]]]]], ", 100), 1);
}

#[test]
fn a_long_answer_with_plain_faults_has_five_named() {
    let reply =
        format!(r#"{{"items": [{}{{}}]}}"#, r#"{"qty": 300, "size": "Small"}, "#.repeat(2000));
    let policy = Policy::for_type::<Order>().unwrap();
    assert_eq!(policy.decide(&reply).unwrap_err().faults().len(), 5);
}

#[test]
fn a_union_that_nothing_picks_names_its_choices() {
    let policy = Policy::for_type::<Order>().unwrap();
    let fault = |pet| faults(&policy, &format!(r#"{{"items": [], "pet": {pet}}}"#));
    assert_eq!(fault(r#"{"kind": "SECRET"}"#), r#"`pet/kind` must be one of "Cat", "Dog""#);
    assert_eq!(fault("{}"), "`pet/kind` is missing");
}

#[test]
fn a_missing_key_is_named() {
    let policy = Policy::from_toml("keys = ['a', 'b:array', 'c']").unwrap();
    let feedback = policy.decide(r#"{"x": 1} {"a": 1, "c": 2}"#).unwrap_err().feedback();
    assert!(feedback.starts_with(r#"Your JSON lacked "b" (array). Reply"#), "{feedback}");
}

#[test]
fn a_syntax_fault_says_what_was_expected() {
    for (reply, expected) in [
        (r#"{"a": 1 "b": 2}"#, "expected `,` or `}`"),
        (r#"{"a": {"b": [1]} "c": 2}"#, "expected `,` or `}`"),
        (r#"{"a": "say "hi""}"#, "expected `,` or `}`"),
        (r#"{"a": [{"b": 1} {"b": 2}]}"#, "expected `,` or `]`"),
        (r#"{"a" 1}"#, "expected `:`"),
        (r#"{"a": 1, b: 2}"#, "expected a key in double quotes"),
        (r#"{"a": True}"#, "expected a JSON value"),
        (r#"{"a": tru}"#, "expected a JSON value"),
        (r#"{"a": [1,]}"#, "a comma stands before a closing bracket"),
        (r#"{"a": "\q"}"#, "a backslash starts no valid escape"),
        (r#"{"a": "\u12x4"}"#, "a backslash starts no valid escape"),
        ("{\"a\": \"x\ny\"}", "a string holds a raw line break or tab"),
    ] {
        let rejection = Policy::default().decide(reply).unwrap_err();
        assert_eq!(rejection.syntax().map(|it| it.meaning()), Some(expected), "{reply}");
        assert!(
            rejection.feedback().contains(expected) && rejection.to_string().contains(expected)
        );
    }
}

#[test]
fn feedback_asks_for_no_single_value_where_several_are_allowed() {
    let rejection = Policy::default().candidates(r#"{"a": 1} {"a": "#).unwrap_err();
    assert!(rejection.feedback().contains("Reply with every JSON object or array"));
}
