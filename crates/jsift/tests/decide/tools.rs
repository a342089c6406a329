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

#[test]
fn a_stream_reports_an_unmarked_python_call_only_once_its_line_has_ended() {
    let policy = weather();
    for (call, talk) in [("stop()", " is not needed."), ("[stop()]", "(https://example.com)")] {
        let mut stream = policy.stream();
        assert_eq!(stream.push(call), []);
        assert_eq!(stream.push(talk), []);

        let mut stream = policy.stream();
        assert_eq!(stream.push(call), []);
        assert!(matches!(stream.push("\n"), [Event::Call { index: 0, .. }]), "{call}");
    }
}

#[test]
fn a_reply_that_ends_inside_any_special_token_is_cut_off() {
    for reply in ["<|se", "Done.<|new_tok", "</think><｜begin▁of", "stop()\n<|x|", "<tool_ca"] {
        for ending in ["", "\n", "\r\n"] {
            let error = weather().parse_turn(&format!("{reply}{ending}")).unwrap_err();
            assert_eq!(error.rejection().reason(), Reason::Truncated, "{reply}");
        }
    }
    for reply in ["Write f <| x", "用<|表示反向管道。"] {
        assert_eq!(weather().parse_turn(reply).unwrap().text, reply);
    }
}

#[test]
fn a_lone_name_is_no_turn_unless_tools_or_a_marker_make_it_a_call() {
    let lone = r#"{"name": "stop"}"#;
    for reply in ["§", "```json\n§\n```", "<think>Done.</think>§<|im_end|>", "[§, §]", "§\n§"]
    {
        let reply = reply.replace('§', lone);
        assert_eq!(jsift::parse_turn(&reply).unwrap_err().code(), "ambiguous", "{reply}");
        assert_eq!(weather().parse_turn(&reply).unwrap().calls[0].tool, "stop");
        assert_eq!(jsift::parse_actions(&reply).unwrap()[0].tool.as_deref(), Some("stop"));
    }
    for reply in [
        "<tool_call>§</tool_call>",
        "[TOOL_CALLS][§]",
        r#"{"function": §}"#,
        r#"{"tool": "stop"}"#,
        r#"{"name": "stop", "arguments": {}}"#,
    ] {
        let turn = jsift::parse_turn(&reply.replace('§', lone));
        assert_eq!(turn.expect(reply).calls[0].tool, "stop");
    }
}

#[test]
fn feedback_on_an_unclear_type_says_how_to_show_it() {
    let (plain, remedy) = (
        Policy::preset("tool-call").unwrap(),
        r#"this one call as a JSON object with "name" and "arguments"."#,
    );
    for (policy, text, start) in [
        (&plain, "2024", "Call 1: an argument could be read as text or number. Write"),
        (&plain, "True", "Call 1: an argument could be read as text or boolean. Write"),
        (&plain, "[1]", "Call 1: an argument could be read as text or array. Write"),
        (
            &plain,
            "\"a\"",
            "Call 1: an argument could be read as text with or without its quotes. Write",
        ),
        (
            &weather(),
            "null",
            "Call 1 (get_weather): `note` could be read as text or null. Leave it out if it has no value, or write",
        ),
    ] {
        let reply = format!("<function=get_weather><parameter=note>{text}</parameter></function>");
        let error = policy.parse_turn(&reply).unwrap_err();
        assert_eq!(error.code(), "ambiguous");
        assert_eq!(error.rejection().feedback(), format!("{start} {remedy}"));
    }
}

const GEMINI: &str = r##"{"name": "w", "response": {"type": "STRING"}, "parameters": {
    "type": "OBJECT", "required": ["type"], "propertyOrdering": ["type"], "description": null,
    "defs": {"Day": {"type": "INTEGER", "maximum": 9007199254740993}},
    "properties": {
        "type": {"type": "STRING", "enum": ["STRING", "2024"], "nullable": true},
        "room": {"type": "INTEGER", "format": "enum", "enum": ["101", "201"]},
        "tags": {"type": "ARRAY", "items": {"type": "STRING", "min_length": 2}, "maxItems": "1"},
        "either": {"any_of": [{"type": "BOOLEAN"}, {"type": "NUMBER"}], "nullable": true},
        "day": {"ref": "#/defs/Day"}, "any": {"type": "TYPE_UNSPECIFIED"}}}}"##;

#[test]
fn gemini_s_definitions_gate_and_type_the_arguments() {
    for list in [
        "[§]",
        r#"{"functionDeclarations": [§]}"#,
        r#"{"tools": [{"function_declarations": [{"name": "v"}, §]}]}"#,
    ] {
        let policy = with_tools(&list.replace('§', GEMINI)).unwrap();
        let fault = |args: &str| {
            let error = policy.parse_action(&format!("w({args})")).error;
            error.map(|error| error.rejection().gate().unwrap().path.clone())
        };
        assert_eq!(fault("type='STRING', room=101, tags=['ab'], either=1.5, any=[]"), None);
        assert_eq!(fault("type=None, either=None, day=9007199254740993"), None);
        for (args, path) in [
            ("room=101", "type"),
            ("type='string'", "type"),
            ("type=None, room=102", "room"),
            ("type=None, room=None", "room"),
            ("type=None, tags=['ab', 'cd']", "tags"),
            ("type=None, tags=['a']", "tags/0"),
            ("type=None, either='a'", "either"),
            ("type=None, day=9007199254740994", "day"),
        ] {
            assert_eq!(fault(args), Some(format!("/args/{path}")), "{args}");
        }
        let raw =
            "<function=w><parameter=type>2024</parameter><parameter=day>3</parameter></function>";
        assert_eq!(policy.parse_action(raw).args, r#"{"type":"2024","day":3}"#);
    }
    assert!(with_tools(r#"[{"name": "w", "parameters": {"type": "TEXT"}}]"#).is_err());
    let echoed = r#"{"name": "w", "parameters": {"type": "OBJECT", "properties": {}}}"#;
    assert_eq!(jsift::parse_action(echoed).error.unwrap().code(), "bad_args");
}

/// A call with its name first is read by a shorter way than one with its name last.
#[test]
fn the_order_of_a_call_s_members_changes_no_verdict() {
    let tools = format!(r#"[{{"name": "w", "parameters": {DAYS}}}]"#);
    for (coerce, args, expected) in [
        (false, r#"{"city": "a", "days": 3}"#, Ok(r#"{"city": "a", "days": 3}"#)),
        (false, r#"{"city": "a", "days": "3"}"#, Err(Reason::Invalid)),
        (false, r#"{"city": "a", "city": "b"}"#, Err(Reason::DuplicateKey)),
        (true, r#"{"city": "a", "days": "3"}"#, Ok(r#"{"city": "a", "days": 3}"#)),
        (true, r#"{"city": "a", "days": "9"}"#, Err(Reason::Invalid)),
        (true, r#"{"city": "a", "days": 9}"#, Err(Reason::Invalid)),
    ] {
        let policy =
            Builder::preset("tool-call").unwrap().tools(&tools).coerce(coerce).build().unwrap();
        for place in ["§", "On it. §", "<tool_call>§</tool_call>"] {
            let [first, last] = [r#"{"name": "w", "args": §}"#, r#"{"args": §, "name": "w"}"#]
                .map(|call| policy.parse_action(&place.replace('§', &call.replace('§', args))));
            let found =
                first.error.as_ref().map_or(Ok(&*first.args), |it| Err(it.rejection().reason()));
            assert_eq!((found, &first), (expected, &last), "{place} {args}");
        }
    }
}

#[test]
fn a_tool_s_name_keeps_its_escapes() {
    let policy = Policy::preset("tool-call").unwrap();
    let answer = policy.decide(r#"{"name": "a\"\\\n\u00e9", "args": {"k": 1}}"#).unwrap();
    assert_eq!(answer.as_str(), r#"{"tool":"a\"\\\né","args":{"k": 1}}"#);
}
