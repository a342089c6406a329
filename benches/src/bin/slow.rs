//! The Rust rows of `benches/run slow`. For each reply of a job, it prints whether it is accepted,
//! the time that took, and the most bytes that were allocated at once.

use jsift_benches::jobs::{Job, serve};

fn main() -> anyhow::Result<()> {
    serve(|job| Ok(job.replies.chunks(1).map(|reply| cost(job, reply)).collect::<Vec<_>>()))
}

fn cost(job: &Job, reply: &[String]) -> (bool, f64, u64) {
    let (mut accepted, mut seconds) = (0, 0.0);
    let memory = allocation_counter::measure(|| (accepted, seconds) = job.time(reply));
    (accepted == 1, seconds, memory.bytes_max)
}
