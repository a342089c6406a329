//! Tool calls in each model's own format: the model-labelled cases in `snapshots/calls.jsonl`.

use std::fs;
use std::sync::LazyLock;

use jsift::{Builder, Call, Event, Policy, Turn};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cases::SNAPSHOTS;

#[derive(Deserialize)]
struct Case {
    name: String,
    /// Whether the policy has `snapshots/tools.json`.
    tools: bool,
    #[serde(default)]
    repair: bool,
    reply: String,
    /// `None` if the reply is to be rejected.
    calls: Option<Vec<Value>>,
    text: Option<String>,
}

impl Case {
    fn policy(&self) -> &'static Policy {
        static POLICIES: LazyLock<[[Policy; 2]; 2]> = LazyLock::new(|| {
            let plain = Builder::preset("tool-call").unwrap();
            [plain.clone(), plain.tools_file(format!("{SNAPSHOTS}/tools.json"))]
                .map(|it| [false, true].map(|repair| it.clone().repair(repair).build().unwrap()))
        });
        &POLICIES[usize::from(self.tools)][usize::from(self.repair)]
    }
}

fn cases() -> Vec<Case> {
    let text = fs::read_to_string(format!("{SNAPSHOTS}/calls.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Those that have calls, with the calls.
fn with_calls() -> impl Iterator<Item = (Case, Vec<Value>)> {
    cases().into_iter().filter_map(|mut case| {
        case.calls.take().filter(|calls| !calls.is_empty()).map(|calls| (case, calls))
    })
}

fn values(calls: &[Call]) -> Vec<Value> {
    let args = |call: &Call| serde_json::from_str::<Value>(&call.args).unwrap();
    calls.iter().map(|call| json!({"tool": call.tool, "args": args(call)})).collect()
}

#[test]
fn every_case_gives_its_calls_and_its_text() {
    let mut wrong = Vec::new();
    for case in cases() {
        let turn = case.policy().parse_turn(&case.reply);
        let calls = turn.as_ref().ok().map(|turn| values(&turn.calls));
        let text = turn.as_ref().ok().map(|turn| turn.text.clone());
        if calls != case.calls || (case.text.is_some() && text != case.text) {
            let error = turn.err().map(|error| error.rejection().to_string());
            wrong.push(format!("{}: {} {text:?} {error:?}", case.name, json!(calls)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_way_to_ask_gives_the_same_calls() {
    for case in cases() {
        let (policy, reply, name) = (case.policy(), &case.reply, &case.name);
        let expected = case.calls.clone().filter(|calls| !calls.is_empty());
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        let actions = policy.parse_actions(reply).ok();
        let actions = actions.map(|all| all.iter().map(|it| parse(&it.to_json())).collect());
        let answers = policy.candidates(reply).ok();
        let answers = answers.map(|all| all.iter().map(|it| parse(it.as_str())).collect());
        assert_eq!((&actions, &answers), (&expected, &expected), "{name}");

        let (answer, action) = (policy.decide(reply), policy.parse_action(reply));
        assert_eq!(answer.is_ok(), action.error.is_none(), "{name}");
        match (answer, expected.as_deref()) {
            (Ok(answer), Some([only])) => assert_eq!(&parse(answer.as_str()), only, "{name}"),
            // A list without a marker is never taken for one call.
            (Err(_), Some([_])) => assert_eq!(action.error.unwrap().code(), "not_object", "{name}"),
            (answer, _) => assert!(answer.is_err(), "{name}"),
        }
    }
}

#[test]
fn special_tokens_at_the_end_may_be_stripped() {
    for (case, calls) in with_calls() {
        let mut reply = case.reply.trim_end();
        while reply.ends_with("|>") || reply.ends_with("｜>") {
            reply = reply[..reply.rfind('<').unwrap()].trim_end();
            let turn = case.policy().parse_turn(reply).map(|turn| values(&turn.calls));
            assert_eq!(turn.as_ref(), Ok(&calls), "{reply}");
        }
    }
}

#[test]
fn a_prefix_gives_only_whole_calls_and_never_markup_as_text() {
    for (case, calls) in with_calls() {
        let whole = case.policy().parse_turn(&case.reply).unwrap();
        for (end, _) in case.reply.char_indices() {
            let prefix = &case.reply[..end];
            let Ok(Turn { calls: found, text, .. }) = case.policy().parse_turn(prefix) else {
                continue;
            };
            assert!(calls.starts_with(&values(&found)), "{prefix:?}");
            // A call that has begun is never taken for a final answer, or left out.
            let begun =
                whole.calls.get(found.len()).map(|next| &prefix[next.span.start.min(end)..]);
            let has_begun = begun.is_some_and(|it| it.contains(['{', '<', '(']));
            assert!(!has_begun || !text.contains(['{', '<', '(']), "{prefix:?}");
        }
    }
}

#[test]
fn a_stream_reports_each_call_as_it_completes() {
    for (case, calls) in with_calls() {
        for size in [1, 3, 16] {
            let (mut stream, mut reported) = (case.policy().stream(), Vec::new());
            for chunk in case.reply.as_bytes().chunks(size).chain([&b"\n"[..]]) {
                for event in stream.push(chunk) {
                    match event {
                        Event::Call { call, .. } => reported.push(call.clone()),
                        Event::Voided => reported.clear(),
                        _ => {}
                    }
                }
            }
            assert_eq!(values(&reported), calls, "{} by {size}", case.name);
            assert!(!stream.is_lost(), "{}", case.name);
            let whole = case.policy().parse_turn(stream.text());
            assert_eq!(stream.finish_turn(), whole);
        }
    }
}
