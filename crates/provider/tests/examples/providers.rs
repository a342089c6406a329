use crate::{check, check_labels};

#[test]
fn openai_chat() {
    let record = r#"{"id": "c1", "model": "m", "choices": [
        {"message": {"content": "a\nb", "reasoning": "hm", "refusal": null}, "finish_reason": "stop"},
        {"message": {"content": "[1,", "reasoning_content": "hm"}, "finish_reason": "length"},
        {"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"},
        {"message": {"content": "par"}, "error": {"code": 502}},
        {"message": {"content": "new"}, "finish_reason": "eos", "stop_reason": "length"}]}"#;
    check_labels(record, "c1", "m");
    check(
        record,
        &[
            "choice 0: a\nb",
            "choice 1 Truncated: [1,",
            "choice 2 Refused: No.",
            "choice 3 ProviderError: par",
            "choice 4: new",
        ],
    );
}

#[test]
fn no_text_is_one_empty_reply() {
    check(r#"{"choices": [{"message": {"content": null, "reasoning": "hm"}}]}"#, &[""]);
    check(r#"{"object": "chat.completion", "choices": []}"#, &[""]);
    check(r#"{"type": "message", "content": [], "stop_reason": "end_turn"}"#, &[""]);
}

#[test]
fn openai_legacy() {
    check(r#"{"object": "text_completion", "choices": [{"text": "a"}]}"#, &["a"]);
    check(r#"{"choices": [{"text": "a", "finish_reason": "length"}]}"#, &["Truncated: a"]);
}

#[test]
fn openai_responses() {
    check(
        r#"{"object": "response", "status": "completed", "text": {"format": {}}, "output": [
            {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "hm"}]},
            {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Wait."}]},
            {"type": "message", "phase": "final_answer", "content": [{"type": "output_text", "text": "a"}]},
            {"type": "message", "phase": null, "content": [{"type": "output_text", "text": "b"}]}]}"#,
        &["ab"],
    );
    for (rest, expected) in [
        (r#""incomplete", "incomplete_details": {"reason": "steered"}"#, "Truncated: "),
        (r#""incomplete", "incomplete_details": {"reason": "content_filter"}"#, "Refused: "),
        (r#""queued""#, "ProviderError: "),
    ] {
        check(&format!(r#"{{"object": "response", "output": [], "status": {rest}}}"#), &[expected]);
    }
    check(
        r#"{"object": "response", "output": [
            {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}"#,
        &["Refused: No."],
    );
}

#[test]
fn mistral() {
    check(
        r#"{"choices": [{"finish_reason": "model_length", "message": {"content": [
            {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
            {"type": "text", "text": "a"}]}}]}"#,
        &["Truncated: a"],
    );
    check(r#"{"choices": [{"messages": [{"role": "assistant", "content": "a"}]}]}"#, &["a"]);
}

#[test]
fn anthropic() {
    check(
        r#"{"type": "message", "role": "assistant", "stop_reason": "max_tokens", "content": [
            {"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "a"},
            {"type": "server_tool_use", "name": "search", "input": {}}, {"type": "text", "text": "b"}]}"#,
        &["Truncated: b"],
    );
    check(r#"{"type": "message", "content": [], "stop_reason": "refusal"}"#, &["Refused: "]);
}

#[test]
fn gemini() {
    let wire = r#"{"responseId": "r", "modelVersion": "m", "candidates": [{"finishReason": "STOP",
        "content": {"parts": [{"text": "hm", "thought": true}, {"text": "a", "thoughtSignature": "x"}]}}]}"#;
    let dump = r#"{"response_id": "r", "model_version": "m", "prompt_feedback": null, "candidates": [
        {"finish_reason": "stop", "content": {"parts": [{"text": "a", "thought": null, "function_call": null}]}}]}"#;
    for record in [wire, dump] {
        check(record, &["a"]);
        check_labels(record, "r", "m");
    }
    check(r#"{"candidates": [{"finishReason": "SAFETY"}]}"#, &["Refused: "]);
    check(r#"{"promptFeedback": {"blockReason": "OTHER"}}"#, &["Refused: "]);
    check(r#"{"candidates": [{"content": {"parts": [{"text": "a"}]}}]}"#, &["ProviderError: a"]);
}

#[test]
fn gemini_interactions() {
    check(
        r#"{"status": "completed", "steps": [
            {"type": "model_output", "content": [{"type": "text", "text": "earlier"}]},
            {"type": "user_input", "content": [{"type": "text", "text": "q"}]},
            {"type": "thought", "summary": [{"type": "text", "text": "hm"}]},
            {"type": "model_output", "content": [{"type": "text", "text": "a"}]}]}"#,
        &["a"],
    );
}

#[test]
fn bedrock_converse() {
    check(
        r#"{"stopReason": "guardrail_intervened", "output": {"message": {"content": [
            {"reasoningContent": {"reasoningText": {"text": "hm"}}},
            {"text": "a"}, {"citationsContent": {"content": [{"text": "b"}]}}]}}}"#,
        &["Refused: ab"],
    );
}

#[test]
fn bedrock_native() {
    for record in [
        r#"{"results": [{"outputText": "a", "completionReason": "LENGTH"}]}"#,
        r#"{"generation": "a", "stop_reason": "length"}"#,
        r#"{"outputs": [{"text": "a", "stop_reason": "length"}]}"#,
        r#"{"generations": [{"text": "a", "finish_reason": "MAX_TOKENS"}]}"#,
        r#"{"completions": [{"data": {"text": "a"}, "finishReason": {"reason": "length"}}]}"#,
        r#"{"completion": "a", "stop_reason": "max_tokens"}"#,
    ] {
        check(record, &["Truncated: a"]);
    }
}

#[test]
fn ollama() {
    check(r#"{"message": {"content": "a", "thinking": "hm"}, "done": true}"#, &["a"]);
    check(r#"{"response": "a", "done": true, "done_reason": "length"}"#, &["Truncated: a"]);
    check(r#"{"model": "m", "response": "a", "done": false}"#, &["ProviderError: a"]);
}

#[test]
fn error_bodies() {
    for record in [
        r#"{"error": {"message": "Slow down", "code": 429}}"#,
        r#"{"type": "error", "error": {"type": "overloaded_error"}}"#,
        r#"{"error": "model not found"}"#,
        r#"{"message": "The model identifier is invalid."}"#,
    ] {
        check(record, &["ProviderError: "]);
    }
}
