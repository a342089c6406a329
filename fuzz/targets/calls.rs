//! Every way to ask for a reply's calls gives the same ones, and no feedback echoes the reply.

#![no_main]

#[path = "../../crates/jsift/tests/decide/agreement.rs"]
#[expect(dead_code, reason = "this target has policies of its own")]
mod agreement;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use jsift::{Action, ActionError, Answer, Builder, Call, Event, Policy, Rejection, Turn};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

const TOOLS: &str = include_str!("../tools.json");
const NAMES: &str = r#"["get_weather", "write_file", "describe_tool", "purge_logs"]"#;

static POLICIES: LazyLock<Vec<Policy>> = LazyLock::new(|| {
    let preset = Builder::preset("tool-call").unwrap();
    let builders = [preset.clone().tools(TOOLS), preset.clone().tools(NAMES), preset];
    let both = builders.into_iter().flat_map(|builder| [builder.clone(), builder.repair(true)]);
    both.map(|builder| builder.build().unwrap()).collect()
});

/// The words that feedback may use: those of the tools, and of the source code that words it.
static OWN_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates");
    let source =
        ["lexer/src", "policy/src", "tree/src"].map(|folder| read_all(&crates.join(folder)));
    words(&(source.concat() + TOOLS)).map(str::to_lowercase).collect()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[policy, chunk, ref text @ ..] = input else { return };
    let number = usize::from(policy) % POLICIES.len();
    let (policy, has_tools) = (&POLICIES[number], number < POLICIES.len() - 2);
    let repairs = number % 2 == 1;
    let (reply, chunk) = (&*String::from_utf8_lossy(text), usize::from(chunk) + 1);

    let turn = policy.parse_turn(reply);
    agreement::check(policy, reply, &[chunk]);
    assert_eq!(stream(policy, reply, chunk).1, turn);
    if !repairs {
        // A marker at the very end of a stream is read only by `finish_turn`, which has no events.
        check_events(policy, &(reply.to_owned() + &"\n".repeat(2 + reply.len() / 4)), chunk);
    }

    let calls = turn.as_ref().map_or(&[][..], |turn| &turn.calls);
    check_calls(calls, reply, repairs);
    let mut calls: Vec<_> = calls.iter().map(|call| Seen::new(&call.tool, &call.args)).collect();

    let (actions, candidates) = (policy.parse_actions(reply), policy.candidates(reply));
    let required: Vec<_> = actions.iter().flatten().map(Seen::in_action).collect();
    // Without tools, a lone name is a call only where one is required.
    if !has_tools && turn.as_ref().is_err_and(|error| error.code() == "ambiguous") {
        assert!(required.is_empty() || required.iter().any(|call| call.args == "{}"));
        calls = required;
    } else {
        assert_eq!(required, calls);
    }
    assert_eq!(candidates.iter().flatten().map(Seen::in_answer).collect::<Vec<_>>(), calls);

    let (verdict, action) = (policy.decide(reply), policy.parse_action(reply));
    assert_eq!(verdict.as_ref().err(), action.error.as_ref().map(ActionError::rejection));
    if let Ok(answer) = &verdict {
        assert_eq!(calls, [Seen::in_answer(answer)]);
        assert_eq!(calls, [Seen::in_action(&action)]);
    }

    let errors = [turn.as_ref().err(), actions.as_ref().err()].into_iter().flatten();
    for rejection in
        errors.map(ActionError::rejection).chain(&candidates.err()).chain(&verdict.err())
    {
        check_feedback(rejection, reply);
    }
});

/// What an agent sees of a call, whichever way it asked.
#[derive(Debug, PartialEq)]
struct Seen {
    tool: String,
    args: String,
}

impl Seen {
    fn new(tool: &str, args: &str) -> Self {
        Self { tool: tool.to_owned(), args: args.to_owned() }
    }

    fn in_action(action: &Action) -> Self {
        Self::new(action.tool.as_ref().expect("a call has a tool"), &action.args)
    }

    fn in_answer(answer: &Answer) -> Self {
        let members: BTreeMap<String, &RawValue> =
            serde_json::from_str(answer.as_str()).expect("an answer is a JSON object");
        let tool = String::deserialize(members["tool"]).expect("a tool's name is a string");
        Self::new(&tool, members["args"].get())
    }
}

/// Each call has a name and a JSON object, and they lie in the reply in order. Those of a
/// repaired list share its span.
fn check_calls(calls: &[Call], reply: &str, repairs: bool) {
    for call in calls {
        assert!(!call.tool.trim().is_empty() && call.args.starts_with('{'));
        serde_json::from_str::<IgnoredAny>(&call.args).expect("arguments are JSON");
        assert!(reply.get(call.span.clone()).is_some());
    }
    assert!(calls.is_sorted_by(|left, right| {
        left.span.end <= right.span.start || (repairs && left.span == right.span)
    }));
}

/// The calls that a stream reports, which it must number in order, and the turn that it ends with.
fn stream(policy: &Policy, reply: &str, chunk: usize) -> (Vec<Call>, Result<Turn, ActionError>) {
    let (mut stream, mut reported) = (policy.stream(), Vec::new());
    for chunk in reply.as_bytes().chunks(chunk) {
        for event in stream.push(chunk) {
            match event {
                Event::Call { index, call } => {
                    assert_eq!(*index, reported.len());
                    reported.push(call.clone());
                }
                Event::Voided => reported.clear(),
                _ => {}
            }
        }
    }
    (reported, stream.finish_turn())
}

/// An accepted turn has every call that its stream reported. With repair it may not: a later
/// bracket can make a call part of a string.
fn check_events(policy: &Policy, reply: &str, chunk: usize) {
    let (reported, Ok(turn)) = stream(policy, reply, chunk) else { return };
    assert!(reported.len() <= turn.calls.len(), "the stream reported a call too many");
    for (early, call) in reported.iter().zip(&turn.calls) {
        // A call may be reported before the last of its markup, so its span can still grow.
        assert_eq!((&early.tool, &early.args, &early.id), (&call.tool, &call.args, &call.id));
        assert_eq!(early.span.start, call.span.start);
    }
}

fn check_feedback(rejection: &Rejection, reply: &str) {
    let feedback = rejection.feedback();
    // A short number may be a call's index, or a place in the reply.
    let is_count = |word: &str| word.parse::<u16>().is_ok();
    for word in words(&feedback).filter(|word| !is_count(word) && reply.contains(word)) {
        assert!(OWN_WORDS.contains(&word.to_lowercase()), "the reply leaks into {feedback:?}");
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The text of a file, or of all the files under a folder.
fn read_all(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| read_all(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}
