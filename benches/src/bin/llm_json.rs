//! The `llm_json` crate as a filter: a reply in as a JSON string, its verdict out, one to a line.

use std::io::{self, BufRead, Write};
use std::panic;

use serde_json::json;

fn main() -> anyhow::Result<()> {
    // A panic is counted in the verdict, so its message is only noise.
    panic::set_hook(Box::new(|_| {}));
    // Flushed by the line, so that after a stack overflow the caller can tell which reply did it.
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let reply: String = serde_json::from_str(&line?)?;
        let options = llm_json::RepairOptions::default();
        let verdict = match panic::catch_unwind(|| llm_json::loads(&reply, &options)) {
            Ok(Ok(value)) => json!({"status": "accept", "value": value}),
            Ok(Err(_)) => json!({"status": "reject"}),
            Err(_) => json!({"status": "reject", "panicked": true}),
        };
        writeln!(out, "{verdict}")?;
    }
    Ok(())
}
