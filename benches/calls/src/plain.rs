//! What it costs to read one JSON object as a call, and not just as an answer.

use std::hint::black_box;

use anyhow::{Result, ensure};
use jsift::Policy;
use serde_json::{Value, json};

use crate::ROUNDS;
use crate::timing::{Runner, race};

/// A timed pass reads about this many bytes, so that the clock's own cost does not count.
const PASS_BYTES: usize = 100_000;

fn calls() -> [(&'static str, Value); 3] {
    let file = |size: usize| {
        let line = "    if days < limit:\n        print(\"Rain is expected in\", city)\n";
        ("write_file", json!({"path": "a.py", "content": line.repeat(size / line.len())}))
    };
    [("get_weather", json!({"city": "Bergen"})), file(900), file(94_000)]
}

pub fn print_times() -> Result<()> {
    let (unique, tool_call) = (Policy::preset("unique")?, Policy::preset("tool-call")?);
    let runners: [Runner; 3] = [
        Box::new(|reply| black_box(unique.decide(reply)).is_ok()),
        Box::new(|reply| black_box(tool_call.decide(reply)).is_ok()),
        Box::new(|reply| black_box(tool_call.parse_action(reply)).error.is_none()),
    ];
    println!("| a plain JSON call | bytes | `unique`, ns | `decide`, ns | `parse_action`, ns |");
    println!("|---|--:|--:|--:|--:|");
    for (tool, args) in calls() {
        let call = format!(r#"{{"name": "{tool}", "arguments": {args}}}"#);
        for (place, before) in [("bare", ""), ("behind a sentence", "I will do that now.\n")] {
            let reply = format!("{before}{call}");
            ensure!(unique.decide(&reply)?.as_str() == call, "`unique` is wrong");
            let expected = json!({"tool": tool, "args": args});
            for json in
                [tool_call.decide(&reply)?.as_str(), &tool_call.parse_action(&reply).to_json()]
            {
                ensure!(serde_json::from_str::<Value>(json)? == expected, "`tool-call` is wrong");
            }

            let replies = vec![reply.as_str(); PASS_BYTES.div_ceil(reply.len())];
            let laps = race(&runners, &replies, ROUNDS);
            let [base, decide, action] =
                [0, 1, 2].map(|at| laps[at].nanoseconds_each(replies.len()));
            println!(
                "| {place} | {} | {base:.0} | {decide:.0} ({:.1}×) | {action:.0} ({:.1}×) |",
                reply.len(),
                decide / base,
                action / base
            );
        }
    }
    Ok(())
}
