//! Races `Policy::decide` against its peers on every corpus file, and prints a table.
//! Arguments, if any, keep only the files whose names hold one of them. `JSIFT_VECTORS=avx2` holds
//! jsift to AVX2.

use std::hint::black_box;
use std::time::Instant;

use jsift::Policy;

use jsift_benches::timing::{Runner, megabytes_per_second, quantile, race};
use jsift_benches::{corpus, peers};
use jsift_lexer::Vectors;

const ROUNDS: usize = 31;

fn main() -> anyhow::Result<()> {
    let filters: Vec<_> = std::env::args().skip(1).collect();
    let mut files = corpus::load()?;
    files.retain(|file| filters.is_empty() || filters.iter().any(|part| file.name.contains(part)));

    println!("MB/s with {}, and in brackets the replies accepted.\n", Vectors::best().name());
    println!(
        "| file | replies | memchr | sonic-rs | jiter | serde_json | jsift | ratio | median ns | p99 ns |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut log_ratios = 0.0;
    for file in &files {
        let (policy, key) = (file.settings().build()?, file.key.as_str());
        check(&policy, &file.replies)?;
        let runners: [Runner; 5] = [
            Box::new(|reply| memchr::memchr(0, reply.as_bytes()).is_some()),
            Box::new(|reply| peers::unique(reply, peers::by_sonic).is_some()),
            Box::new(|reply| peers::unique(reply, |text| peers::by_jiter(text, key)).is_some()),
            Box::new(|reply| peers::unique(reply, |text| peers::by_serde(text, key)).is_some()),
            Box::new(|reply| policy.decide(reply).is_ok()),
        ];
        let laps = race(&runners, &file.replies, ROUNDS);
        let rate = |index: usize| megabytes_per_second(&file.replies, laps[index].seconds);
        let ratio = rate(4) / rate(1).max(rate(2)).max(rate(3));
        log_ratios += ratio.ln();

        print!("| {} | {} | {:.0} ", file.name, file.replies.len(), rate(0));
        for (index, lap) in laps.iter().enumerate().skip(1) {
            print!("| {:.0} ({}) ", rate(index), lap.accepted);
        }
        let mut times = nanoseconds_each(&policy, &file.replies);
        println!(
            "| {ratio:.2} | {:.0} | {:.0} |",
            quantile(&mut times, 0.5),
            quantile(&mut times, 0.99)
        );
    }
    println!(
        "\nGeometric mean against the best peer of each file: {:.2}",
        (log_ratios / files.len() as f64).exp()
    );
    long_reasoning()
}

/// Behind long reasoning the limit is a bare pass over the text.
fn long_reasoning() -> anyhow::Result<()> {
    let thought = "So f(x) = {x + 1} for x in [0, 9]. Wait, “three” crates hold 36, and 36 < 40.\n";
    let reply = |n| {
        format!("<think>\n{}</think>\n\n{{\"n\": {n}}}", thought.repeat(100_000 / thought.len()))
    };
    let (policy, replies): (_, Vec<_>) =
        (Policy::builder().key("n").build()?, (0..8).map(reply).collect());
    let runners: [Runner; 2] = [
        Box::new(|reply| memchr::memchr(0, reply.as_bytes()).is_some()),
        Box::new(|reply| policy.decide(reply).is_ok()),
    ];
    let laps = race(&runners, &replies, 301);
    anyhow::ensure!(
        laps[1].accepted == replies.len(),
        "the answer behind the reasoning was missed"
    );
    let share = laps[0].seconds / laps[1].seconds;
    println!("Behind 100 KB of reasoning: {share:.2} times the speed of memchr");
    Ok(())
}

/// A timing counts only if the answers are right: an independent parser must read each one.
fn check(policy: &Policy, replies: &[String]) -> anyhow::Result<()> {
    for answer in replies.iter().filter_map(|reply| policy.decide(reply).ok()) {
        serde_json::from_str::<serde::de::IgnoredAny>(answer.as_str())?;
    }
    Ok(())
}

/// The best of five passes for each reply, less the cost of reading the clock.
fn nanoseconds_each(policy: &Policy, replies: &[String]) -> Vec<f64> {
    let time = |work: &dyn Fn()| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e9
    };
    let clock = (0..1000).map(|_| time(&|| ())).fold(f64::INFINITY, f64::min);
    let mut best = vec![f64::INFINITY; replies.len()];
    for _ in 0..5 {
        for (best, reply) in best.iter_mut().zip(replies) {
            *best = best.min(time(&|| drop(black_box(policy.decide(black_box(reply))))) - clock);
        }
    }
    best
}
