use jsift_provider::REPLY_FIELDS;

use crate::{check, check_field, check_labels};

#[test]
fn any_one_field_holds_the_reply() {
    for field in &REPLY_FIELDS[..7] {
        let record = format!(r#"{{"id": 7, "model": "m", "{field}": "caf\u00e9"}}"#);
        check(&record, &["café"]);
        check_labels(&record, "7", "m");
    }
    check(r#""a""#, &["a"]);
    for record in [r#"{"answer": "a"}"#, r#"{"reply": null}"#, r#"{"output": 1}"#, r#"["a"]"#] {
        check(record, &["Missing"]);
    }
}

#[test]
fn several_fields_must_agree_unless_one_is_reply() {
    check(r#"{"text": "q", "reply": "a"}"#, &["a"]);
    check(r#"{"text": "q", "output": "a"}"#, &["Unclear"]);
    check(r#"{"text": "a", "output": "\u0061"}"#, &["a"]);
    check(r#"{"response": "a", "output": null, "text": ""}"#, &["a"]);
    check(r#"{"response": "", "output": "expected"}"#, &[""]);
    check(r#"{"response": "", "text": ""}"#, &[""]);
    check(
        r#"{"response": "a", "output": {"text": "a", "finish_reason": "length"}}"#,
        &["Truncated: a"],
    );
}

#[test]
fn a_record_may_report_its_own_failure() {
    check(r#"{"reply": "a", "finish_reason": "length"}"#, &["Truncated: a"]);
    check(r#"{"output": null, "stop_reason": "refusal"}"#, &["Refused: "]);
    check(r#"{"reply": "", "error": "timeout"}"#, &["ProviderError: "]);
    check(r#"{"output": "", "error": "timeout"}"#, &["ProviderError: "]);
    check(r#"{"output": "a", "error": "wrong answer"}"#, &["a"]);
    check(r#"{"error": ""}"#, &["Missing"]);
}

#[test]
fn a_providers_word_does_not_make_a_providers_record() {
    for other in [
        r#""choices": ["x", "y"]"#,
        r#""choices": [{"index": 0, "text": "x"}]"#,
        r#""messages": [{"role": "user", "content": "q"}]"#,
        r#""candidates": [{"content": "x"}]"#,
        r#""result": {"type": "expired"}"#,
        r#""status": "failed", "steps": [{"type": "thought"}]"#,
        r#""error": null"#,
        r#""role": "doctor""#,
        r#""type": "reasoning""#,
    ] {
        check(&format!(r#"{{{other}, "response": "a"}}"#), &["a"]);
    }
}

#[test]
fn a_field_may_hold_a_list() {
    check(r#"{"output": ["a", "b"]}"#, &["choice 0: a", "choice 1: b"]);
    check_field(r#"["a"]"#, &["a"]);
    check_field(r#"[{"type": "text", "text": "a"}, {"text": "b"}]"#, &["ab"]);
    check_field(r#"[{"message": {"content": "a"}}]"#, &["a"]);
    for value in ["[]", "null"] {
        check_field(value, &["Missing"]);
    }
    for answer in ["[1]", r#"[{"name": "a"}]"#, r#"[{"text": "a", "label": "x"}]"#] {
        check_field(answer, &[answer]);
    }
}

#[test]
fn a_reasoning_part_is_no_flat_record() {
    check(r#"{"content": {"text": "hm", "thought": true}}"#, &["Missing"]);
    check_field(r#"{"type": "reasoning.text", "text": "hm"}"#, &["Missing"]);
}
