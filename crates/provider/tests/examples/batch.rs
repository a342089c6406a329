use crate::{check, check_labels};

#[test]
fn a_line_gives_its_body_and_the_callers_id() {
    let chat = r#"{"id": "x", "model": "m", "choices": [{"message": {"content": "a"}}]}"#;
    let claude = r#"{"id": "x", "model": "m", "type": "message", "content": [{"type": "text", "text": "a"}]}"#;
    let gemini = r#"{"responseId": "x", "modelVersion": "m",
        "candidates": [{"content": {"parts": [{"text": "a"}]}, "finishReason": "STOP"}]}"#;
    for (line, body) in [
        (
            r#"{"id": "x", "custom_id": "7", "response": {"status_code": 200, "body": @}, "error": null}"#,
            chat,
        ),
        (r#"{"custom_id": "7", "result": {"type": "succeeded", "message": @}}"#, claude),
        (r#"{"key": "7", "response": @}"#, gemini),
        (r#"{"metadata": "7", "response": @}"#, gemini),
        (r#"{"id": 7, "status": "", "request": {}, "response": @}"#, gemini),
        (r#"{"recordId": "7", "modelInput": {}, "modelOutput": @}"#, claude),
        (r#"{"id": 7, "metadata": {}, "response": @}"#, chat),
    ] {
        let line = line.replace('@', body);
        check(&line, &["a"]);
        check_labels(&line, "7", "m");
    }
}

#[test]
fn a_failed_line_keeps_its_id() {
    for line in [
        r#"{"id": "x", "custom_id": "7", "response": null, "error": {"code": "batch_expired"}}"#,
        r#"{"id": "x", "custom_id": "7", "response": {"status_code": 500, "body": {}}}"#,
        r#"{"id": "x", "custom_id": "7", "response": {"status_code": 502, "body": "Bad gateway"}}"#,
        r#"{"custom_id": "7", "result": {"type": "errored", "error": {"error": {}}}}"#,
        r#"{"custom_id": "7", "result": {"type": "expired"}}"#,
        r#"{"key": "7", "error": {"code": 3}}"#,
        r#"{"id": 7, "status": "Bad request", "request": {}, "response": {}}"#,
        r#"{"recordId": "7", "error": {"errorCode": 400}}"#,
    ] {
        check(line, &["ProviderError: "]);
        check_labels(line, "7", "");
    }
}

#[test]
fn an_input_line_has_no_reply() {
    check(
        r#"{"custom_id": "7", "body": {"messages": [{"role": "assistant", "content": "shot"}]}}"#,
        &["Missing"],
    );
}
