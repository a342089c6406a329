//! The ways in which a Rust program reads a reply.

use std::hint::black_box;

use jsift::{ActionError, Event, Policy, Stream, Turn, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const CHUNK: usize = 16;

/// A method of [`Policy`] or of its [`Stream`].
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// `decide`.
    Decide,
    /// `candidates`.
    Candidates,
    /// `explain`.
    Explain,
    /// `parse_turn`.
    Turn,
    /// A stream, and `finish`.
    Stream,
    /// A stream, and `finish_turn`.
    StreamTurn,
    /// A stream with partial events.
    PartialEvents,
    /// A stream, with `partial` after each chunk.
    Partial,
    /// `extract`, of a call whose argument is a string.
    ExtractText,
    /// The same, with a list of numbers.
    ExtractNumbers,
    /// The same, with a list of structs.
    ExtractRows,
    /// The same, with any JSON.
    ExtractAny,
}

#[derive(Deserialize, Serialize)]
struct Call<T> {
    tool: String,
    args: Args<T>,
}

#[derive(Deserialize, Serialize)]
struct Args<T> {
    x: T,
}

#[derive(Deserialize, Serialize)]
struct Row {
    name: String,
    qty: u32,
    paid: bool,
    note: Option<String>,
}

impl Way {
    /// True if the reply is accepted. The result is then also put in `json`, if that is given.
    pub fn read(self, policy: &Policy, reply: &str, json: Option<&mut String>) -> bool {
        match self {
            Self::Decide => answer(policy.decide(reply), json),
            Self::Explain => answer(policy.explain(reply).verdict, json),
            Self::Candidates => show(policy.candidates(reply), json, |answers| {
                format!("[{}]", answers.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(","))
            }),
            Self::Turn => turn(policy.parse_turn(reply), json),
            Self::Stream => answer(feed(policy.stream(), reply, |_| ()).finish(), json),
            Self::StreamTurn => turn(feed(policy.stream(), reply, |_| ()).finish_turn(), json),
            Self::PartialEvents => {
                let watch = |stream: &mut Stream<_>| _ = black_box::<&[Event]>(stream.events());
                answer(feed(policy.stream().with_partial_events(), reply, watch).finish(), json)
            }
            Self::Partial => answer(
                feed(policy.stream(), reply, |it| _ = black_box(it.partial())).finish(),
                json,
            ),
            Self::ExtractText => extract::<String>(policy, reply, json),
            Self::ExtractNumbers => extract::<Vec<f64>>(policy, reply, json),
            Self::ExtractRows => extract::<Vec<Row>>(policy, reply, json),
            Self::ExtractAny => extract::<Value>(policy, reply, json),
        }
    }
}

fn feed<'a>(
    mut stream: Stream<&'a Policy>,
    reply: &str,
    watch: impl Fn(&mut Stream<&'a Policy>),
) -> Stream<&'a Policy> {
    for chunk in reply.as_bytes().chunks(CHUNK) {
        stream.push(chunk);
        watch(&mut stream);
    }
    stream
}

fn show<T, E>(result: Result<T, E>, json: Option<&mut String>, spell: fn(&T) -> String) -> bool {
    if let (Ok(result), Some(json)) = (&result, json) {
        *json = spell(result);
    }
    black_box(&result).is_ok()
}

fn answer(verdict: Verdict, json: Option<&mut String>) -> bool {
    show(verdict, json, |answer| answer.as_str().to_owned())
}

/// A turn is shown as the list of its calls, or as its text if it has none.
fn turn(turn: Result<Turn, ActionError>, json: Option<&mut String>) -> bool {
    show(turn, json, |Turn { calls, text, .. }| {
        let call =
            |it: &jsift::Call| format!(r#"{{"tool":{},"args":{}}}"#, json!(it.tool), it.args);
        match calls.is_empty() {
            true => json!(text).to_string(),
            false => format!("[{}]", calls.iter().map(call).collect::<Vec<_>>().join(",")),
        }
    })
}

fn extract<T: DeserializeOwned + Serialize>(
    policy: &Policy,
    reply: &str,
    json: Option<&mut String>,
) -> bool {
    show(policy.extract::<Call<T>>(reply), json, |call| json!(call).to_string())
}
