//! A small agent loop: ask, parse the action, check the allowlist, run the tool, and send the
//! result or the error back as an observation.
//!
//! `cargo run -p jsift --features chat --example agent -- BASE_URL MODEL "What is 19 + 23?"`

use std::error::Error;

use jsift::Builder;
use jsift::chat::{Client, Endpoint, Message};
use serde_json::Value;

const MAX_STEPS: usize = 8;

const INSTRUCTIONS: &str = r#"Reply with exactly one tool call as JSON, and wait for its result:
{"tool": "add", "args": {"a": 1, "b": 2}} adds two integers.
{"tool": "finish", "args": {"answer": "..."}} gives your final answer."#;

fn solve(client: &Client, task: &str) -> Result<String, Box<dyn Error>> {
    let policy = Builder::preset("tool-call")?.allow("/tool", ["add", "finish"]).build()?;
    let mut messages = vec![Message::system(INSTRUCTIONS), Message::user(task)];
    for _ in 0..MAX_STEPS {
        let reply = client.complete(&messages)?;
        let action = policy.parse_action(&reply);
        // JSON that serde cannot hold, such as 1e999, counts as no arguments.
        let args: Value = serde_json::from_str(&action.args).unwrap_or_default();
        let observation = match (action.error, action.tool.as_deref(), args["answer"].as_str()) {
            (Some(error), ..) => format!("error: {error}. {}", error.rejection().feedback()),
            (None, Some("add"), _) => match add(&args) {
                Some(sum) => format!("result: {sum}"),
                None => "error: `a`, `b` and their sum must be 64-bit integers".to_owned(),
            },
            (None, _, Some(answer)) => return Ok(answer.to_owned()),
            (None, _, None) => "error: `answer` must be a string".to_owned(),
        };
        messages.extend([Message::assistant(&reply), Message::user(&observation)]);
    }
    Err(format!("no answer in {MAX_STEPS} steps").into())
}

fn add(args: &Value) -> Option<i64> {
    args["a"].as_i64()?.checked_add(args["b"].as_i64()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [base_url, model, task] = &args[..] else {
        return Err("give a base URL, a model and a task".into());
    };
    let client = Client::new(Endpoint::new(base_url)?.with_default_key()?, model);
    println!("{}", solve(&client, task)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use jsift::chat::{Failure, Request, Response, Transport};

    use super::*;

    /// A model that expects how each message starts, and has a reply to it.
    struct Script(&'static [(&'static str, &'static str)]);

    impl Transport for Script {
        fn post(&self, request: &Request) -> Result<Response, Failure> {
            let request: Value = request.body.parse().unwrap();
            let messages = request["messages"].as_array().unwrap();
            let (expected, reply) = self.0[(messages.len() / 2 - 1).min(self.0.len() - 1)];
            let last = messages.last().unwrap()["content"].as_str().unwrap();
            assert!(last.starts_with(expected), "{last}");
            let body = serde_json::json!({"choices": [{"message": {"content": reply}}]});
            let body = Box::new(std::io::Cursor::new(body.to_string()));
            Ok(Response { status: 200, headers: Vec::new(), body })
        }
    }

    fn run(script: Script) -> Result<String, Box<dyn Error>> {
        let client = Client::new(Endpoint::new("http://127.0.0.1")?, "m").transport(script);
        solve(&client, "What is 19 + 23?")
    }

    #[test]
    fn errors_go_back_as_observations() {
        let answer = run(Script(&[
            ("What is", "Let me think."),
            ("error: bad_json", r#"{"tool": "shell", "args": {"line": "expr 19 + 23"}}"#),
            ("error: unknown_tool", r#"{"tool": "add", "args": {"a": "19"}}"#),
            ("error: `a`", r#"Sorry. {"name": "add", "arguments": {"a": 19, "b": 23}}"#),
            ("result: 42", r#"{"tool": "finish", "args": {"answer": "42"}}"#),
        ]));
        assert_eq!(answer.unwrap(), "42");
    }

    #[test]
    fn a_model_that_never_finishes_is_stopped() {
        assert_eq!(run(Script(&[("", "Hm.")])).unwrap_err().to_string(), "no answer in 8 steps");
    }
}
