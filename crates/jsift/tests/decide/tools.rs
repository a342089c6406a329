//! Tool definitions as allowlist, gate and source of types, and the feedback on calls.

use jsift::{Builder, Event, Policy, Reason};

const DAYS: &str = r##"{"type": "object", "required": ["city"], "additionalProperties": false,
    "properties": {"city": {"type": "string"}, "days": {"type": "integer", "maximum": 7},
        "unit": {"enum": ["C", "F"]}, "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "place": {"$ref": "#/$defs/Place"}},
    "$defs": {"Place": {"type": "object"}}}"##;

fn with_tools(tools: &str) -> Result<Policy, String> {
    Builder::preset("tool-call").unwrap().tools(tools).build().map_err(|error| error.to_string())
}

fn weather() -> Policy {
    with_tools(&format!(r#"[{{"name": "get_weather", "parameters": {DAYS}}}, "stop"]"#)).unwrap()
}

#[test]
fn each_provider_s_definitions_gate_the_arguments() {
    for tools in [
        format!(r#"[{{"type": "function", "function": {{"name": "w", "parameters": {DAYS}}}}}]"#),
        format!(r#"[{{"type": "function", "name": "w", "parameters": {DAYS}}}]"#),
        format!(r#"[{{"name": "w", "input_schema": {DAYS}, "cache_control": {{}}}}]"#),
        format!(r#"{{"result": {{"tools": [{{"name": "w", "inputSchema": {DAYS}}}]}}}}"#),
    ] {
        let policy = with_tools(&tools).unwrap();
        let code = |reply| policy.parse_action(reply).error.map(|error| error.code());
        assert_eq!(code(r#"w(city="Oslo", days=7)"#), None);
        assert_eq!(code(r#"w(city="Oslo", days=8)"#), Some("bad_args"));
        assert_eq!(code(r#"{"name": "v", "arguments": {}}"#), Some("unknown_tool"));
    }
}

#[test]
fn definitions_that_would_not_be_checked_are_refused() {
    for (tools, cause) in [
        (r#"{"name": "w"}"#, "expected a list"),
        (r#"["w", {"description": "x"}]"#, "tool 2: it has no `name`"),
        (r#"[{"name": "w", "args_schema": {}}]"#, "`w` has `args_schema`"),
        (r#"[{"name": "w", "parameters": {"type": "text"}}]"#, "the schema cannot be used"),
        (r#"["w", "w"]"#, "`w` is defined twice"),
        ("[", "not valid JSON"),
    ] {
        let error = with_tools(tools).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Policy::builder().tools(r#"["w"]"#).build().is_err());
}

#[test]
fn the_schema_gives_raw_text_its_type() {
    let args = |key: &str, text: &str| {
        let reply = format!(
            "<function=get_weather><parameter=city>2024</parameter>\
             <parameter={key}>{text}</parameter></function>"
        );
        let action = weather().parse_action(&reply);
        action.error.map_or(action.args, |error| error.code().to_owned())
    };
    assert_eq!(args("days", "3"), r#"{"city":"2024","days":3}"#);
    assert_eq!(args("place", "{'x': (1, None)}"), r#"{"city":"2024","place":{"x":[1,null]}}"#);
    assert_eq!(args("note", "3"), r#"{"city":"2024","note":"3"}"#);
    assert_eq!(args("note", "null"), "ambiguous");
    assert_eq!(args("days", "three"), "bad_args");
}

#[test]
fn feedback_names_the_call_the_argument_and_the_limit() {
    let feedback = |call: &str| {
        let error = weather().parse_turn(&format!("[stop(), {call}]")).unwrap_err();
        error.rejection().feedback()
    };
    for (call, expected) in [
        ("get_weather(city='a', days=9)", "Call 2 (get_weather): `days` must be at most 7."),
        ("get_weather(days=1)", "Call 2 (get_weather): `city` is missing."),
        ("get_weather(city=1)", "Call 2 (get_weather): `city` must be of type string."),
        (
            "get_weather(city='a', unit='K')",
            r#"Call 2 (get_weather): `unit` must be one of "C", "F"."#,
        ),
        (
            "get_weather(city='a', secret=1)",
            "Call 2 (get_weather): the arguments must have no keys but those in the schema.",
        ),
        ("secret()", "Call 2: there is no such tool. The tools are: get_weather, stop."),
    ] {
        assert_eq!(feedback(call), expected);
    }
    let error = weather().parse_action("[stop(), stop()]").error.unwrap();
    assert!(error.rejection().feedback().starts_with("Make one tool call at a time"));
}

#[test]
fn a_call_keeps_the_id_that_the_model_wrote() {
    for (reply, id) in [
        ("[TOOL_CALLS]stop[CALL_ID]a1b2[ARGS]{}", Some("a1b2")),
        (
            "<|tool_call_begin|>functions.stop:0<|tool_call_argument_begin|>{}",
            Some("functions.stop:0"),
        ),
        (
            r#"{"id": "c1", "type": "function", "function": {"name": "stop", "arguments": "{}"}}"#,
            Some("c1"),
        ),
        ("<tool_call>stop</tool_call>", None),
    ] {
        assert_eq!(weather().parse_turn(reply).unwrap().calls[0].id.as_deref(), id);
    }
}

#[test]
fn a_stream_is_lost_at_a_bad_call_once_reasoning_is_over() {
    let (policy, call) = (weather(), "<tool_call>get_weather</tool_call>");
    assert_eq!(policy.stream().push(call), []);
    let reply = format!("<think>No city.</think>{call}");
    assert_eq!(policy.stream().push(reply), [Event::Lost(Reason::Invalid)]);
}

#[test]
fn a_stream_reports_a_listed_call_before_the_list_ends() {
    let policy = weather();
    let mut stream = policy.stream();
    let events = stream.push(r#"[TOOL_CALLS][{"name": "stop", "arguments": {}}, {"na"#);
    assert!(matches!(events, [.., Event::Call { index: 0, .. }]));
}
