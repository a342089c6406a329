use crate::check;

#[test]
fn every_format_spells_a_call_alike() {
    for record in [
        r#"{"choices": [{"message": {"content": "Sure.", "tool_calls": [{"function": {"name": "f", "arguments": "{\"a\":1}"}}]}}]}"#,
        r#"{"choices": [{"message": {"function_call": {"name": "f", "arguments": " {\"a\":1}\n"}}}]}"#,
        r#"{"object": "response", "output": [{"type": "function_call", "name": "f", "arguments": "{\"a\":1}"}]}"#,
        r#"{"type": "message", "content": [{"type": "tool_use", "name": "f", "input": {"a":1}}, {"type": "text", "text": "Done."}]}"#,
        r#"{"candidates": [{"finishReason": "STOP", "content": {"parts": [{"functionCall": {"name": "f", "args": {"a":1}}}]}}]}"#,
        r#"{"status": "requires_action", "steps": [{"type": "function_call", "name": "f", "arguments": {"a":1}}]}"#,
        r#"{"stopReason": "tool_use", "output": {"message": {"content": [{"toolUse": {"name": "f", "input": {"a":1}}}]}}}"#,
        r#"{"done": true, "message": {"tool_calls": [{"function": {"name": "f", "arguments": {"a":1}}}]}}"#,
    ] {
        check(record, &[r#"call: {"name":"f","arguments":{"a":1}}"#]);
    }
}

#[test]
fn arguments_are_spliced_only_if_they_are_one_value() {
    check(
        r#"{"role": "assistant", "content": "Sure.", "tool_calls": [
            {"function": {"name": "blank", "arguments": " "}},
            {"function": {"name": "cut", "arguments": "[1,"}},
            {"function": {"name": "two", "arguments": "{},\"name\":\"x\""}},
            {"function": {"arguments": "{}"}},
            {"type": "custom", "custom": {"name": "free", "input": "[1]"}}]}"#,
        &[
            r#"call 0: {"name":"blank","arguments":{}}"#,
            r#"call 1 Truncated: {"name":"cut","arguments":"[1,"}"#,
            r#"call 2 MalformedCall: {"name":"two","arguments":"{},\"name\":\"x\""}"#,
            r#"call 3 MalformedCall: {"name":null,"arguments":{}}"#,
            r#"call 4: {"name":"free","arguments":"[1]"}"#,
        ],
    );
}

#[test]
fn a_stop_reason_holds_for_the_calls_of_its_choice() {
    check(
        r#"{"choices": [
            {"finish_reason": "length", "message": {"tool_calls": [{"function": {"name": "f"}}]}},
            {"finish_reason": "stop", "message": {"content": "a", "tool_calls": []}}]}"#,
        &[r#"choice 0 call Truncated: {"name":"f","arguments":{}}"#, "choice 1: a"],
    );
}

#[test]
fn a_placeholder_is_no_call() {
    check(
        r#"{"choices": [{"message": {"content": "a", "function_call": {"name": "", "arguments": ""}}}]}"#,
        &["a"],
    );
}
