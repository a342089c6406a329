//! Each rule by example: a reply, and its spans one to a line.

use jsift_lexer::{Broken, Kind, Options, spans};

use crate::check::{agrees, with_fences};

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Value => "value".into(),
        Kind::Broken(Broken { fault, plainly, closed }) => {
            let certainty = if plainly { "plainly" } else { "nearly" };
            let ending = if closed { "" } else { ", open" };
            format!("{certainty}, {:?} at {}{ending}", fault.kind, fault.at)
        }
        Kind::Quoted => "quoted".into(),
        Kind::Reasoning { closed: true } => "reasoning".into(),
        Kind::Reasoning { closed: false } => "open reasoning".into(),
        Kind::Closer { ends_prompted: true } => "closer".into(),
        Kind::Closer { ends_prompted: false } => "stray closer".into(),
        Kind::TurnEnd => "turn ends".into(),
        Kind::Divider => "divider".into(),
        Kind::Fence { opens: true } => "fence opens".into(),
        Kind::Fence { opens: false } => "fence ends".into(),
    }
}

#[track_caller]
fn check_with(options: Options, reply: &str, expected: &[&str]) {
    let dump: Vec<_> = spans(reply, options)
        .map(|span| format!("{}: {}", describe(span.kind), &reply[span.range()]))
        .collect();
    assert_eq!(dump, expected, "{reply}");
    // This holds the oracle to the examples too.
    agrees(reply, options);
}

#[track_caller]
fn check(reply: &str, expected: &[&str]) {
    check_with(Options::default(), reply, expected);
}

#[track_caller]
fn check_fences(reply: &str, expected: &[&str]) {
    check_with(with_fences(), reply, expected);
}

#[test]
fn values_are_top_level_objects_and_arrays() {
    check(r#"Use {"a": [1]} or [2], not 3 or "x"."#, &[r#"value: {"a": [1]}"#, "value: [2]"]);
    check(r#"["</think>", "{}"]"#, &[r#"value: ["</think>", "{}"]"#]);
}

#[test]
fn a_broken_container_has_its_first_fault_and_is_sealed() {
    check(r#"{"a": x, "b": [1],}"#, &[r#"plainly, Malformed at 6: {"a": x, "b": [1],}"#]);
    check(r#"{"a": [1], "b"#, &[r#"plainly, Truncated at 13, open: {"a": [1], "b"#]);
    let shallow = Options { max_depth: 2, ..Options::default() };
    check_with(shallow, "[[[1]]] [[2]]", &["nearly, TooDeep at 2: [[[1]]]", "value: [[2]]"]);
}

#[test]
fn a_final_line_break_does_not_make_a_cut_string_malformed() {
    check("{\"a\": \"cut\n", &["plainly, Truncated at 11, open: {\"a\": \"cut\n"]);
}

#[test]
fn a_quoted_opener_and_the_first_brace_of_boxed_are_prose() {
    check(r#"Start with "[" or '{' or `{`: [1]"#, &["value: [1]"]);
    check(r#"\boxed{{"a": 1}}"#, &[r#"value: {"a": 1}"#]);
}

#[test]
fn a_brace_before_a_quote_or_the_end_is_plainly_broken() {
    check(r#"[[ {"a"} ]]"#, &[r#"plainly, Malformed at 7: [[ {"a"} ]]"#]);
    check("Here: {", &["plainly, Truncated at 7, open: {"]);
}

#[test]
fn display_maths_and_intervals_are_prose() {
    check(r"\[1, x\] on [0, 1) is [2]", &["value: [2]"]);
}

#[test]
fn nearly_json_is_broken() {
    check("[1, 2", &["nearly, Truncated at 5, open: [1, 2"]);
    let objects = ["{a: 1}", "{'a': 1}", "{“a”: 1}", r#"{\"a\": 1}"#, "{{\"a\": 1}}", "{...}"];
    for reply in objects.into_iter().chain(["{// c\n}", "[/* c */]", "['a']", "[None, 1]"]) {
        check(reply, &[&format!("nearly, Malformed at 1: {reply}")]);
    }
    check("[{a}]", &["nearly, Malformed at 2: [{a}]"]);
    check("[1, two]", &["nearly, Malformed at 5: [1, two]"]);
}

#[test]
fn a_decorated_container_is_broken() {
    let objects = ["{\n> \"a\": [1]\n> }", r#"{\n  "a": [1]}"#, "{&quot;a&quot;: [1]}"];
    for reply in objects.into_iter().chain(["[<br>[1]<br>]", "[\u{a0}{}]", "[\n| [1]\n| ]"]) {
        let kinds: Vec<_> =
            agrees(reply, Options::default()).iter().map(|span| span.range()).collect();
        assert_eq!(kinds, std::slice::from_ref(&(0..reply.len())), "{reply}");
    }
}

#[test]
fn other_brackets_are_prose() {
    check(r"{name} {1, 2} {'a', 'b'} [the guide](url) [x] [CONTENT] \frac{1}{2}", &[]);
    check("{see [1]}", &["value: [1]"]);
}

#[test]
fn a_broken_container_ends_where_brackets_outside_strings_balance() {
    check(r#"{a: "}"} [1]"#, &[r#"nearly, Malformed at 1: {a: "}"}"#, "value: [1]"]);
    check("{a: [1] and [2]", &["nearly, Malformed at 1, open: {a: [1] and [2]"]);
}

#[test]
fn a_fence_or_a_closer_at_a_lines_edge_ends_it_sooner() {
    check("{a: 1\n```\n[1]", &["nearly, Malformed at 1, open: {a: 1\n", "value: [1]"]);
    check(
        "{a: 1</think>\n[1]",
        &["nearly, Malformed at 1, open: {a: 1", "closer: </think>", "value: [1]"],
    );
    check("{a: </think> ```}", &["nearly, Malformed at 1: {a: </think> ```}"]);
    check("{\"a\": \"</think>\n\"}", &["plainly, Malformed at 15: {\"a\": \"</think>\n\"}"]);
}

#[test]
fn a_string_is_skipped_when_alone_on_its_line_or_escaped_json() {
    check("\"see [1]\"\n[2]", &["value: [2]"]);
    check(r#""[1]""#, &[r#"quoted: "[1]""#]);
    check(r#"It sent "{\"a\": [1]}" back."#, &[r#"quoted: "{\"a\": [1]}""#]);
    check(r#"A 13" screen [1] and a 15" one, "see [2]"."#, &["value: [1]", "value: [2]"]);
}

#[test]
fn reasoning_runs_to_its_first_closer() {
    check(
        "<think>[1]</thought></think>[2]</think>",
        &["reasoning: <think>[1]</thought></think>", "value: [2]", "closer: </think>"],
    );
    check("[THINK][1][/THINK]", &["reasoning: [THINK][1][/THINK]"]);
    check("◁think▷ [1]", &["open reasoning: ◁think▷ [1]"]);
}

#[test]
fn an_opener_counts_where_a_sentence_starts_or_as_a_special_token() {
    check("Okay. <think>[1]", &["open reasoning: <think>[1]"]);
    check("The <think> tag: [1]", &["value: [1]"]);
    check("Well.\n  <think>[1]", &["open reasoning: <think>[1]"]);
    check("\u{feff}<think>[1]", &["open reasoning: <think>[1]"]);
    check("</think> <think>[1]", &["closer: </think>", "open reasoning: <think>[1]"]);
    check(
        "assistant<|channel|>analysis<|message|>[1]<|end|>[2]<|end|>",
        &["reasoning: <|channel|>analysis<|message|>[1]<|end|>", "value: [2]", "divider: <|end|>"],
    );
}

#[test]
fn a_lone_closer_says_whether_it_can_end_prompted_reasoning() {
    check("so.</think>\nYes", &["closer: </think>"]);
    check("so.</think><|eot|>", &["closer: </think>", "turn ends: <|eot|>"]);
    check("The </think> tag", &["stray closer: </think>"]);
    check("</thinking>", &["stray closer: </thinking>"]);
}

#[test]
fn markers_are_prose_when_reasoning_is_off() {
    let options = Options { reasoning: false, ..Options::default() };
    check_with(options, "<think>[1]</think>", &["value: [1]"]);
}

#[test]
fn fences_are_found_only_on_request() {
    let reply = "```json\n[\"```\"]\n```";
    check(reply, &["value: [\"```\"]"]);
    check_fences(reply, &["fence opens: ```json", "value: [\"```\"]", "fence ends: ```"]);
}

#[test]
fn fences_follow_commonmark() {
    check_fences("~~~ any tag\n```\n~~~~", &["fence opens: ~~~ any tag", "fence ends: ~~~~"]);
    check_fences("````\n```\n    ````\n```` no\n", &["fence opens: ````"]);
    check_fences("```code``` and ``two``", &[]);
}

#[test]
fn a_fence_may_follow_prose_and_be_glued_to_its_json() {
    check_fences("So: ```json[1]```", &["fence opens: ```json", "value: [1]", "fence ends: ```"]);
    check_fences("```{r}\n", &["fence opens: ```{r}"]);
}

#[test]
fn a_skipped_string_is_reported_only_if_it_may_be_encoded() {
    for reply in [r#""{}""#, r#""{'a': 1}""#, r#""[-1]""#, r#""[\"a\"]""#] {
        check(reply, &[&format!("quoted: {reply}")]);
    }
    for reply in [r#""{name} [1]""#, r#""[see] {}""#, r#""[""#, r#""[]""#] {
        check(reply, &[]);
    }
}

#[test]
fn a_line_long_string_may_be_indented_by_any_amount() {
    let indent = " ".repeat(1000);
    check(&format!("a\n{indent}\"see [1]\""), &[]);
    check(&format!("a{indent}\"see [1]\""), &["value: [1]"]);
}

#[test]
fn a_run_of_brackets_stops_before_a_marker() {
    check("[\n[THINK][1][/THINK]", &["reasoning: [THINK][1][/THINK]"]);
    check("[[[/THINK]", &["closer: [/THINK]"]);
}

#[test]
fn a_closer_ends_a_broken_container_where_its_bracket_was_valid() {
    check(
        "{\"a\": [/THINK]\n[1]",
        &["plainly, Malformed at 7, open: {\"a\": ", "closer: [/THINK]", "value: [1]"],
    );
    check("{\"a\": [/THINK] }", &["plainly, Malformed at 7: {\"a\": [/THINK] }"]);
}
