//! Coercion to a schema's types.

use jsift::{Builder, Policy, RepairKind};

/// The value that `written` becomes under the schema `member`, or `None` if it is rejected.
fn coerced(member: &str, written: &str) -> Option<String> {
    let schema = format!(
        r##"{{"properties": {{"v": {member}}}, "$defs": {{"Count": {{"type": "integer"}}}}}}"##
    );
    let policy = Policy::builder().schema(&schema).coerce(true).select("/v").build().unwrap();
    policy.decide(&format!(r#"{{"v": {written}}}"#)).ok().map(|answer| answer.to_string())
}

#[test]
fn what_has_one_reading_is_respelled() {
    let pets = r#"{"oneOf": [
        {"properties": {"kind": {"const": "cat"}, "age": {"type": "integer"}}},
        {"properties": {"kind": {"const": "dog"}, "age": {"type": "string"}}}]}"#;
    for (member, written, expected) in [
        (r#"{"type": "integer"}"#, r#""-2""#, "-2"),
        (r#"{"type": "integer"}"#, r#""12345678901234567890123""#, "12345678901234567890123"),
        (r#"{"type": "number"}"#, r#""2.50""#, "2.50"),
        (r#"{"type": "boolean"}"#, r#""True""#, "true"),
        (r#"{"type": "string"}"#, "2.50", r#""2.50""#),
        (r#"{"enum": ["Größe", "b"]}"#, r#""GRÖßE""#, r#""Größe""#),
        (r#"{"oneOf": [{"const": "a"}, {"const": "b"}]}"#, r#""B""#, r#""b""#),
        (r##"{"anyOf": [{"$ref": "#/$defs/Count"}, {"type": "null"}]}"##, r#""2""#, "2"),
        (r#"{"type": "array", "items": {"type": "integer"}}"#, r#""[1, \"2\"]""#, "[1, 2]"),
        (
            r#"{"prefixItems": [{"type": "string"}, {"type": "integer"}]}"#,
            r#"[1,"1"]"#,
            r#"["1",1]"#,
        ),
        (r#"{"additionalProperties": {"type": "integer"}}"#, r#"{"a":"1"}"#, r#"{"a":1}"#),
        (pets, r#"{"kind":"cat","age":"2"}"#, r#"{"kind":"cat","age":2}"#),
        (r#"{"type": ["integer", "string"]}"#, r#""2""#, r#""2""#),
    ] {
        assert_eq!(coerced(member, written).as_deref(), Some(expected), "{member} {written}");
    }
}

#[test]
fn nothing_is_guessed_or_lost() {
    for (member, written) in [
        (
            r#"{"type": "integer"}"#,
            &[r#""2 kg""#, "2.5", r#""2.5""#, r#""007""#, r#"" 2""#, r#""1,000""#, r#""""#, "true"]
                [..],
        ),
        (r#"{"type": "boolean"}"#, &[r#""yes""#, "1", r#""1""#]),
        (r#"{"type": "string"}"#, &["null", "true", "[1]"]),
        (r#"{"type": "array"}"#, &[r#""a""#, r#""{}""#, r#""[1,]""#, "1"]),
        (r#"{"enum": ["ab", "AB"]}"#, &[r#""Ab""#]),
        (r#"{"anyOf": [{"type": "integer"}, {"type": "boolean"}]}"#, &[r#""2""#, r#""true""#]),
        (
            r#"{"anyOf": [{"additionalProperties": {"type": "integer"}}, {"additionalProperties": {"type": "null"}}]}"#,
            &[r#"{"a": "2"}"#],
        ),
    ] {
        for written in written {
            assert_eq!(coerced(member, written), None, "{member} {written}");
        }
    }
}

#[test]
fn the_verdict_lists_each_coercion_and_only_those_allowed_are_made() {
    let schema = r#"{"properties": {"n": {"type": "integer"}, "ok": {"type": "boolean"}}}"#;
    let builder = Policy::builder().key("n:number").schema(schema);
    let reply = r#"So: {"n": "2", "ok": "true"}"#;
    let policy =
        Policy::from_toml(&builder.clone().coerce(true).build().unwrap().to_toml().unwrap());
    let answer = policy.unwrap().decide(reply).unwrap();
    let made: Vec<_> = answer.repairs().iter().map(|it| (it.kind.name(), it.offset)).collect();
    assert_eq!(made, [("string_to_number", 10), ("string_to_boolean", 21)]);

    let reason =
        |builder: Builder| builder.build().unwrap().decide(reply).unwrap_err().reason().code();
    assert_eq!(reason(builder.clone()), "wrong_type");
    assert_eq!(reason(builder.clone().coerce([RepairKind::StringToBoolean])), "wrong_type");
    assert_eq!(reason(builder.coerce([RepairKind::StringToNumber])), "invalid");
}

#[test]
fn it_needs_a_schema_and_its_own_names() {
    for toml in ["coerce = true", "schema = '{}'\ncoerce = ['comments']", "repair = ['enum_case']"]
    {
        assert!(Policy::from_toml(toml).is_err(), "{toml}");
    }
}

#[test]
fn a_tool_s_arguments_are_coerced() {
    let tools = r#"[{"name": "f", "parameters": {"properties": {"n": {"type": "integer"}}}}]"#;
    let policy = Builder::preset("tool-call").unwrap().tools(tools).coerce(true).build().unwrap();
    for reply in [r#"{"name": "f", "arguments": {"n":"2"}}"#, "[f(n='2')]"] {
        let answer = policy.decide(reply).unwrap();
        assert_eq!(answer.as_str(), r#"{"tool":"f","args":{"n":2}}"#);
        assert_eq!(answer.repairs()[0].kind, RepairKind::StringToNumber);
    }
}
