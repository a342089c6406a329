//! Tool calls.

use jsift::{Builder, parse_action, parse_actions};

#[test]
fn each_fault_has_its_short_error() {
    for (reply, error) in [
        ("no json", "bad_json"),
        ("{'tool': 'a'}", "bad_json"),
        ("", "bad_json"),
        (r#"[{"tool": "a"}]"#, "not_object"),
        (r#"{"args": {}}"#, "missing_tool"),
        (r#"{"name": 3}"#, "missing_tool"),
        (r#"{"tool": ""}"#, "missing_tool"),
        (r#"{"tool": "a", "input": []}"#, "bad_args"),
        (r#"{"tool": "a", "q": 1}"#, "bad_args"),
        (r#"{"tool": "a"} {"tool": "b"}"#, "ambiguous"),
        (r#"{"tool": "a", "name": "b"}"#, "ambiguous"),
        (r#"{"tool": "a", "args": {"#, "truncated"),
    ] {
        assert_eq!(
            parse_action(reply).to_json(),
            format!(r#"{{"tool":null,"args":{{}},"error":"{error}"}}"#),
            "{reply}"
        );
    }
}

#[test]
fn an_allowlist_refuses_other_tools() {
    let policy = Builder::preset("tool-call").unwrap().allow("/tool", ["search"]).build().unwrap();
    assert_eq!(
        policy.parse_action(r#"{"name": "search"}"#).to_json(),
        r#"{"tool":"search","args":{}}"#
    );
    assert_eq!(policy.parse_action(r#"{"name": "rm"}"#).error.unwrap().code(), "unknown_tool");
    assert_eq!(
        policy.parse_actions(r#"[{"name": "search"}, {"name": "rm"}]"#).unwrap_err().code(),
        "unknown_tool"
    );
}

#[test]
fn parallel_calls_come_whole_and_in_order() {
    let reply = r#"<think>{"tool": "x"}</think>Given {"n": 1}: [{"tool": "a"}, {"name": "b", "input": {}}] {"tool": "c"}"#;
    let tools: Vec<_> =
        parse_actions(reply).unwrap().into_iter().map(|action| action.tool.unwrap()).collect();
    assert_eq!(tools, ["a", "b", "c"]);
}

#[test]
fn parallel_calls_never_come_in_part() {
    for (reply, error) in [
        (r#"{"tool": "a"} {"tool": "b""#, "truncated"),
        (r#"{"tool": "a"} {tool: 'b'}"#, "bad_json"),
        (r#"{"tool": "a"} {"args": {"q": 1}}"#, "missing_tool"),
        (r#"{"tool": "a"} {"then": {"tool": "b"}}"#, "missing_tool"),
        (r#"[{"tool": "a"}, {"q": 1}]"#, "missing_tool"),
        (r#"[{"tool": "a"}, "b"]"#, "not_object"),
        (r#"[{"tool": "a"}, {"tool": "b", "args": 1}]"#, "bad_args"),
        (r#"{"tool": "a"} so </thinking> {"tool": "b"}"#, "ambiguous"),
        ("[]", "not_object"),
    ] {
        assert_eq!(parse_actions(reply).unwrap_err().code(), error, "{reply}");
    }
}

#[test]
fn parallel_calls_beside_unread_markup_are_refused() {
    let call = r#"{"name": "a", "arguments": {}}"#;
    for (before, after, error) in [
        ("<tool_call>", "</tool_call><tool_call>", "truncated"),
        ("<tool_call>", r#"</tool_call><tool_call>{"q": 1}</tool_call>"#, "missing_tool"),
        ("", "<use_tool name='b'><q>1</q></use_tool>", "ambiguous"),
        ("", r#"{"then": {"function": {"name": "b"}}}"#, "missing_tool"),
        ("[TOOL_CALLS]b[PARAMETERS]", "", "missing_tool"),
        ("Shall I?<|im_end|><|im_start|>user\nYes.<|im_end|>[", "]", "missing_tool"),
        (r#"I found {"name": "Ada"}. "#, "", "missing_tool"),
    ] {
        let reply = [before, call, after].concat();
        assert_eq!(parse_actions(&reply).unwrap_err().code(), error, "{reply}");
    }
}

#[test]
fn parallel_calls_in_tags_are_read() {
    let call = r#"{"name": "a", "arguments": {}}"#;
    for reply in [
        format!(
            "Both.\n<tool_call>\n{call}\n</tool_call>\n<tool_call>{call}</tool_call><|im_end|>"
        ),
        format!("<tool_calls>\n{call}\n{call}\n</tool_calls>"),
        format!("[TOOL_CALLS][{call}, {call}]"),
        format!("<|python_tag|>{call}; {call}<|eom_id|>"),
        format!("<|message_model|>a<|content_invoke_tool_json|>{call}<|end_message|>").repeat(2),
    ] {
        assert_eq!(parse_actions(&reply).map(|calls| calls.len()), Ok(2), "{reply}");
    }
}

#[test]
fn the_released_preset_as_a_file_is_as_careful() {
    let file = "keys = ['tool:string']\noptional_keys = ['args:object']\nnormalize = true\n\
        aliases = { tool = ['name'], args = ['arguments', 'parameters', 'input'] }\n\
        droppable = ['thought', 'reasoning', 'id', 'type']";
    let policy = jsift::Policy::from_toml(file).unwrap();
    let action = policy.parse_action(r#"[TOOL_CALLS]describe[ARGS]{"name": "purge"}"#);
    assert_eq!(action.to_json(), r#"{"tool":"describe","args":{"name": "purge"}}"#);
}

#[test]
fn gpt_oss_is_read_without_its_special_tokens() {
    let reply = r#"analysisMaybe {"q": 1}.assistantcommentary to=functions.search json{"q": 2}"#;
    assert_eq!(parse_action(reply).to_json(), r#"{"tool":"search","args":{"q": 2}}"#);
}
