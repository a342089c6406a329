//! The Rust side of `wide` and `slow`, whose Python scripts send it one job on each line.

use std::collections::HashMap;
use std::hint::black_box;
use std::io::{BufRead, stdin};

use anyhow::Result;
use jsift::Policy;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::ways::Way;

/// Replies, and how to read them.
#[derive(Deserialize)]
struct Request {
    /// If missing, they are those of the request before.
    replies: Option<Vec<String>>,
    policy: String,
    way: Way,
}

/// A request that is ready to run.
pub struct Job<'a> {
    /// The policy that reads.
    pub policy: &'a Policy,
    /// How it reads.
    pub way: Way,
    /// What it reads.
    pub replies: &'a [String],
}

impl Job<'_> {
    /// How many of `replies` are accepted, and the processor time that it takes to read them.
    pub fn time(&self, replies: &[String]) -> (usize, f64) {
        let start = processor_seconds();
        let is_accepted = |reply: &&String| self.way.read(self.policy, black_box(reply), None);
        (replies.iter().filter(is_accepted).count(), processor_seconds() - start)
    }
}

/// Prints what `run` makes of each job on standard input.
///
/// # Errors
/// If a request or its policy is invalid, or `run` fails.
pub fn serve<T: Serialize>(run: impl Fn(&Job) -> Result<T>) -> Result<()> {
    let (mut policies, mut replies) = (HashMap::new(), Vec::new());
    for line in stdin().lock().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        replies = request.replies.unwrap_or(replies);
        if !policies.contains_key(&request.policy) {
            policies.insert(request.policy.clone(), Policy::from_toml(&request.policy)?);
        }
        let job = Job { policy: &policies[&request.policy], way: request.way, replies: &replies };
        println!("{}", serde_json::to_string(&run(&job)?)?);
    }
    Ok(())
}

fn processor_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
