//! The Rust rows of `benches/run wide`. For each job, it prints the results and the best time.

use anyhow::{Result, ensure};
use jsift_benches::jobs::{Job, serve};

const ROUNDS: usize = 3;

fn main() -> Result<()> {
    serve(|job| {
        let results: Vec<_> = job.replies.iter().map(|reply| result(job, reply)).collect();
        let mut best = f64::INFINITY;
        for _ in 0..ROUNDS {
            let (accepted, seconds) = job.time(job.replies);
            ensure!(accepted == results.iter().flatten().count(), "a timed pass differs");
            best = best.min(seconds);
        }
        Ok((results, best))
    })
}

fn result(job: &Job, reply: &str) -> Option<String> {
    let mut json = String::new();
    job.way.read(job.policy, reply, Some(&mut json)).then_some(json)
}
