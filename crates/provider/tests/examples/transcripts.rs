use crate::{check, check_field};

const TURNS: &str = r#"[{"role": "assistant", "content": "first"}, {"role": "user", "content": "q"},
    {"role": "assistant", "content": [{"type": "text", "text": "last"}]}]"#;

const PROMPT: &str =
    r#"[{"role": "assistant", "content": "shot"}, {"role": "user", "content": "q"}]"#;

#[test]
fn a_closing_assistant_turn_is_the_reply() {
    check(TURNS, &["last"]);
    check_field(TURNS, &["last"]);
    check(&format!(r#"{{"messages": {TURNS}}}"#), &["last"]);
    check(
        r#"{"conversations": [{"from": "gpt", "value": "a"}, {"from": "human", "value": "q"}]}"#,
        &["Missing"],
    );
    check(r#"{"messages": [{"role": "user", "content": "q"}]}"#, &["Missing"]);
}

#[test]
fn answers_in_a_prompt_are_history() {
    check(&format!(r#"{{"messages": {PROMPT}, "response": "a"}}"#), &["a"]);
    check(&format!(r#"{{"messages": {PROMPT}, "error": "timeout"}}"#), &["ProviderError: "]);
    check(&format!(r#"{{"messages": {PROMPT}, "chosen": "a", "rejected": "b"}}"#), &["Missing"]);
}

#[test]
fn a_closing_answer_must_agree_with_a_flat_field() {
    check(r#"{"messages": [{"role": "assistant", "content": "a"}], "output": "a"}"#, &["a"]);
    check(r#"{"messages": [{"role": "assistant", "content": "a"}], "output": "b"}"#, &["Unclear"]);
}

#[test]
fn a_lone_message_must_be_the_assistants() {
    check(r#"{"role": "assistant", "content": "a"}"#, &["a"]);
    check(r#"{"role": "assistant", "content": null}"#, &[""]);
    check(r#"{"role": "user", "content": "q"}"#, &["Missing"]);
    check_field(r#"{"from": "gpt", "value": "a"}"#, &["a"]);
}
