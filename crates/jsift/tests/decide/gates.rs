//! Schemas, allowlists and references.

use jsift::{Builder, Policy};
use serde_json::{Value, json};

fn failure(policy: &Policy, reply: &str, references: &[&str]) -> Option<String> {
    let rejection = policy.decide_with(reply, references).err()?;
    let gate = rejection.gate().unwrap();
    Some(format!("{} {} {}", rejection.reason(), gate.path, gate.rule))
}

#[test]
fn the_idea_intake_example() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/ideas/policy.toml");
    let policy = Builder::from_file(file).unwrap().build().unwrap();
    let check = |title: &str, score: u8, source: &str| {
        let idea = format!(r#"{{"title": "{title}", "score": {score}, "source": "{source}"}}"#);
        failure(&policy, &format!(r#"Here: {{"ideas": [{idea}]}}"#), &["a.md", "b.md"])
    };
    assert_eq!(check("Kite", 7, "b.md"), None);
    assert_eq!(check("Kite", 6, "b.md").unwrap(), "invalid /ideas/0/score minimum: 7");
    assert_eq!(check(" ", 7, "b.md").unwrap(), r#"invalid /ideas/0/title pattern: "\\S""#);
    assert_eq!(check("Kite", 7, "c.md").unwrap(), "not_allowed /ideas/0/source references");
    assert_eq!(
        failure(&policy, r#"{"ideas": [{"title": "a", "score": 9}]}"#, &[]).unwrap(),
        "invalid /ideas/0/source required"
    );

    let copy = Policy::from_toml(&policy.to_toml().unwrap()).unwrap();
    assert_eq!(failure(&copy, r#"{"ideas": []}"#, &[]).unwrap(), "invalid /ideas minItems: 1");
}

#[test]
fn a_schema_from_schemars() {
    #[derive(schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Tree {
        height: u8,
        graft: Option<Box<Tree>>,
    }
    let schema = serde_json::to_string(&schemars::schema_for!(Tree)).unwrap();
    let policy = Policy::builder().schema(&schema).build().unwrap();
    assert_eq!(failure(&policy, r#"{"height": 3, "graft": {"height": 1}}"#, &[]), None);
    assert_eq!(failure(&policy, r#"{"height": -1}"#, &[]).unwrap(), "invalid /height minimum: 0");
    let deep = format!("{}null{}", r#"{"height": 1, "graft": "#.repeat(200), "}".repeat(200));
    assert_eq!(failure(&policy, &deep, &[]), None);
}

#[test]
fn a_schema_reaches_for_no_other_document() {
    let error = Policy::builder().schema(r#"{"$ref": "other.json"}"#).build().unwrap_err();
    assert!(error.to_string().starts_with("the schema cannot be used"), "{error}");
}

#[test]
fn an_allowlist_checks_every_value_and_fails_closed() {
    let policy = Policy::builder().allow("/steps/*/do", ["go", "7"]).build().unwrap();
    let path = |reply| {
        failure(&policy, reply, &[]).map(|failure| failure.split(' ').nth(1).unwrap().to_owned())
    };
    assert_eq!(path(r#"{"steps": [{"do": "\u0067o"}, {"do": 7}]}"#), None);
    assert_eq!(path(r#"{"steps": []}"#), None);
    assert_eq!(
        path(r#"{"steps": [{"do": "go"}, {"do": "go", "do": "rm"}]}"#).unwrap(),
        "/steps/1/do"
    );
    assert_eq!(path(r#"{"steps": {"a": {"do": "rm"}}}"#).unwrap(), "/steps/*/do");
    assert_eq!(path(r#"{"step": []}"#).unwrap(), "/steps/*/do");
}

fn with_schema(schema: &str) -> Policy {
    Policy::builder().schema(schema).max_depth(4096).build().unwrap()
}

fn nest(before: &str, core: &str, after: &str, levels: usize) -> String {
    [&before.repeat(levels), core, &after.repeat(levels)].concat()
}

/// An And/Or tree as Pydantic writes it, with `union` as the keyword.
fn and_or_tree(union: &str) -> Value {
    let any = json!({union: (["And", "Or", "Leaf"].map(|name| json!({"$ref": format!("#/$defs/{name}")})))});
    let branch = |op| {
        json!({"type": "object", "required": ["op", "args"],
            "properties": {"args": {"type": "array", "items": any}, "op": {"const": op}}})
    };
    let leaf = json!({"type": "object", "required": ["n"], "properties": {"n": {"minimum": 1}}});
    json!({"$defs": {"And": branch("and"), "Or": branch("or"), "Leaf": leaf}, "items": any})
}

/// Exponential time would show as a test that does not end.
#[test]
fn a_recursive_union_names_the_fault_deep_inside() {
    for union in ["anyOf", "oneOf"] {
        let policy = with_schema(&and_or_tree(union).to_string());
        let check = |leaf| {
            let tree = nest(r#"{"args": [{"n": 1}, "#, leaf, r#"], "op": "or"}"#, 200);
            failure(&policy, &format!("[{tree}]"), &[])
        };
        let path = format!("/0{}", "/args/1".repeat(200));
        assert_eq!(check(r#"{"n": 1}"#), None);
        assert_eq!(check(r#"{"n": 0}"#).unwrap(), format!("invalid {path}/n minimum: 1"));
        assert_eq!(check(r#"{"op": "or"}"#).unwrap(), format!("invalid {path}/args required"));
        assert!(check(r#"{"op": "xor"}"#).unwrap().starts_with(&format!("invalid {path} {union}")));
    }
}

#[test]
fn unions_whose_branches_look_alike_are_cheap_in_every_draft() {
    let list = |least| json!({"type": "array", "minItems": least, "items": {"$ref": "#"}});
    for draft in ["draft-04", "draft-06", "draft-07", "draft/2019-09", "draft/2020-12"] {
        let scheme = if draft.contains('/') { "https" } else { "http" };
        let schema = json!({"$schema": format!("{scheme}://json-schema.org/{draft}/schema"),
            "anyOf": [{"allOf": [list(0), {"minItems": 2}]}, list(0), list(1), {"type": "null"}]});
        let policy = with_schema(&schema.to_string());
        assert_eq!(failure(&policy, &nest("[", "null", "]", 100), &[]), None);
        assert_eq!(failure(&policy, &nest("[", "1", "]", 100), &[]).unwrap(), "invalid  anyOf");
    }
}

#[test]
fn a_pattern_that_gives_up_inside_a_union_just_fails() {
    let mut schema = and_or_tree("anyOf");
    schema["$defs"]["Leaf"] = json!({"type": "string", "pattern": r"^(a*)*\1b$"});
    let tree = nest(r#"{"op": "or", "args": ["#, &format!("{:?}", "a".repeat(40)), "]}", 30);
    let failure = failure(&with_schema(&schema.to_string()), &format!("[{tree}]"), &[]).unwrap();
    assert!(failure.ends_with(r#"/args/0 pattern: "^(a*)*\\1b$""#), "{failure}");
}

#[test]
fn unions_of_unions_are_cheap() {
    let link = |level: usize| json!({"$ref": format!("#/$defs/{level}")});
    let mut schema = json!({"items": link(0), "$defs": {"40": {"type": "null"}}});
    for level in 0..40 {
        schema["$defs"][level.to_string()] = json!({"anyOf": [link(level + 1), link(level + 1)]});
    }
    let policy = with_schema(&schema.to_string());
    assert_eq!(failure(&policy, "[null]", &[]), None);
    for reply in ["[1]", "[{}]"] {
        assert!(failure(&policy, reply, &[]).unwrap().starts_with("invalid /0 anyOf"));
    }
}

#[test]
fn a_union_may_have_any_name_and_lie_in_another_resource() {
    let union = json!({"oneOf": [{"type": "null"}, {"type": "string", "maxLength": 1}]});
    let schema = json!({"additionalProperties": {"$ref": "#/properties/const/oneOf/1"}, "properties": {
        "a/b é%~": union, "const": union, "inner": {"$id": "urn:inner", "items": union}}});
    let policy = with_schema(&schema.to_string());
    let check = |reply| failure(&policy, reply, &[]).unwrap();
    assert_eq!(check(r#"{"a/b é%~": "ab"}"#), "invalid /a~1b é%~0 maxLength: 1");
    assert_eq!(check(r#"{"const": "ab"}"#), "invalid /const maxLength: 1");
    assert_eq!(check(r#"{"MARKER": "ab"}"#), "invalid /* maxLength: 1");
    assert!(check(r#"{"inner": [null, "ab"]}"#).starts_with("invalid /inner/1 maxLength"));
}

#[test]
fn comparing_deep_values_needs_no_large_stack() {
    let policy = with_schema(r#"{"uniqueItems": true}"#);
    let is_unique = |levels, other| {
        let [left, right] = ["1", other].map(|leaf| nest(r#"{"a": "#, leaf, "}", levels));
        failure(&policy, &format!("[{left}, {right}]"), &[]).is_none()
    };
    std::thread::scope(|scope| {
        let checks = || {
            for levels in [23, 127, 128, 2047] {
                assert!(is_unique(levels, "2") && !is_unique(levels, "1.0"));
            }
        };
        std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, checks).unwrap();
    });
}

#[test]
fn the_deepest_answer_needs_no_large_stack() {
    let policy = with_schema(&and_or_tree("anyOf").to_string());
    let check = |levels, leaf| {
        let reply = format!("[{}]", nest(r#"{"op": "or", "args": ["#, leaf, "]}", levels));
        failure(&policy, &reply, &[]).is_none()
    };
    std::thread::scope(|scope| {
        let checks = || {
            for levels in [1, 11, 12, 2047] {
                assert!(check(levels, r#"{"n": 1}"#) && !check(levels, r#"{"n": 0}"#));
            }
        };
        std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, checks).unwrap();
    });
}

#[test]
fn numbers_are_compared_exactly() {
    // `§` stands for the first twenty digits of 10^20.
    let spell = |text: &str| text.replace('§', "10000000000000000000");
    for (rule, passes, fails) in [
        (r#""const": §1"#, "§1.0", "§0"),
        (r#""const": §0"#, "1e20", "§1"),
        (
            r#""const": {"a": [§1], "b": "x"}"#,
            r#"{"b": "\u0078", "a": [§1]}"#,
            r#"{"a": [§0], "b": "x"}"#,
        ),
        (r#""enum": ["a", 0, §1]"#, "-0.0", "§0"),
        (r#""enum": ["1", true, 1]"#, "10e-1", "1.§1"),
        (r#""minimum": §1"#, "§1", "§0"),
        (r#""minimum": -§0"#, r#""text""#, "-§1"),
        (r#""maximum": §0"#, "§0", "§1"),
        (r#""maximum": 0"#, "-1e-400", "1e-400"),
        (r#""exclusiveMinimum": §0"#, "§1", "§0"),
        (r#""exclusiveMaximum": §1"#, "§0", "§1"),
        (r#""multipleOf": 2"#, "§0", "§1"),
        (r#""multipleOf": §1"#, "§100", "§0"),
        (r#""multipleOf": 0.01"#, "19.99", "19.991"),
        (r#""multipleOf": 1024"#, "1e300", "1e9"),
        (r#""uniqueItems": true"#, "[§0, §1]", r#"[{"a": §0, "b": 1}, {"b": 1, "a": 1e20}]"#),
        (r#""type": "integer""#, "§1.0", "§0.5"),
    ] {
        let policy = with_schema(&spell(&format!(r#"{{"items": {{{rule}}}}}"#)));
        let check = |value| failure(&policy, &spell(&format!("[{value}]")), &[]);
        let shown = spell(&rule.replace(' ', "")[1..].replacen("\":", ": ", 1));
        assert_eq!(check(passes), None, "{rule}");
        assert_eq!(check(fails).unwrap(), format!("invalid /0 {shown}"));
    }
}

#[test]
fn draft_4_makes_a_bound_exclusive_with_a_flag() {
    let policy = with_schema(
        r#"{"$schema": "http://json-schema.org/draft-04/schema#", "items":
            {"minimum": 1, "exclusiveMinimum": true, "maximum": 2, "exclusiveMaximum": false}}"#,
    );
    assert_eq!(failure(&policy, "[1.00000000000000000001, 2]", &[]), None);
    assert_eq!(failure(&policy, "[1]", &[]).unwrap(), "invalid /0 exclusiveMinimum: 1");
}

#[test]
fn a_mistaken_bound_is_an_error() {
    for schema in [r#"{"minimum": "1"}"#, r#"{"multipleOf": 0}"#, r#"{"enum": 1}"#] {
        assert!(Policy::builder().schema(schema).build().is_err(), "{schema}");
    }
}
