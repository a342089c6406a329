use jsift_chat::classify;

#[track_caller]
fn check(status: u16, body: &str, code: &str, is_retryable: bool) {
    let failure = classify(status, body.as_bytes()).unwrap_err();
    assert_eq!((&*failure.code(), failure.is_retryable()), (code, is_retryable), "{body}");
}

fn choice(message: &str, stop: &str) -> String {
    format!(r#"{{"choices": [{{"message": {message}, "finish_reason": "{stop}"}}]}}"#)
}

#[test]
fn the_statuses_that_the_official_sdks_retry_are_retryable() {
    for status in 201..600 {
        let is_retryable = [408, 409, 429].contains(&status) || status >= 500;
        check(status, "", &format!("http_{status}"), is_retryable);
    }
}

#[test]
fn no_content_and_no_call_is_empty() {
    let thought = choice(r#"{"content": null, "reasoning": "{}"}"#, "stop");
    for body in ["", " \n ", r#"{"choices": []}"#, &choice(r#"{"content": " "}"#, "stop"), &thought]
    {
        check(200, body, "empty_response", true);
    }
    let call = r#"{"content": "", "tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}"#;
    assert_eq!(classify(200, format!("\n \n{}", choice(call, "tool_calls")).as_bytes()), Ok(()));
}

#[test]
fn an_unfinished_reply_is_not_retried() {
    check(200, &choice(r#"{"content": ""}"#, "length"), "truncated", false);
    check(200, &choice(r#"{"content": ""}"#, "content_filter"), "refused", false);
    check(200, &choice(r#"{"refusal": "No."}"#, "stop"), "refused", false);
    check(200, &choice(r#"{"content": "{}"}"#, "error"), "provider_error", false);
}

#[test]
fn an_error_inside_a_200_goes_by_its_own_code() {
    check(200, r#"{"error": {"code": 429}}"#, "http_429", true);
    check(200, r#"{"error": {"code": "400"}}"#, "http_400", false);
    check(200, r#"{"error": {"code": "server_error"}}"#, "http_500", true);
    check(200, r#"{"error": "no model"}"#, "provider_error", false);
    let beside = r#"{"choices": [{"message": {"content": "{}"}, "error": {"code": 502}}]}"#;
    check(200, beside, "http_502", true);
    let advised = r#"{"error": {"code": 503, "availability": {"retryable": false}}}"#;
    check(200, advised, "http_503", false);
}

#[test]
fn a_spent_quota_is_not_retried() {
    for status in [200, 429] {
        check(status, r#"{"error": {"type": "insufficient_quota"}}"#, "quota_spent", false);
        let capped = r#"{"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}"#;
        check(status, capped, "quota_spent", false);
    }
}

#[test]
fn a_cut_body_differs_from_a_wrong_one() {
    check(200, r#"{"choices": [{"mess"#, "broken_off", true);
    check(200, "<html>", "bad_response", false);
    check(200, r#"{"ideas": []}"#, "bad_response", false);
}
