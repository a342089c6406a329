//! What repair recovers, what it costs replies that need none, and its race against llm_json.

use jsift::Reason;
use jsift_benches::corpus;
use jsift_benches::timing::{Runner, megabytes_per_second, race};

fn main() -> anyhow::Result<()> {
    // llm_json panics on some replies, which counts as a rejection.
    std::panic::set_hook(Box::new(|_| {}));
    println!(
        "| file | whole, with `{{` | accepted | cost to clean replies | malformed | jsift MB/s | llm_json MB/s | ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut seconds = [0.0; 2];
    for file in corpus::load()?.iter().filter(|file| file.name.starts_with("zeroeval")) {
        let (strict, repairing) = (file.settings().build()?, file.settings().repair(true).build()?);
        let reason = |policy: &jsift::Policy, reply: &str| {
            policy.decide(reply).err().map(|rejection| rejection.reason())
        };
        let replies = |wanted: &dyn Fn(&str) -> bool| -> Vec<_> {
            file.replies.iter().filter(|reply| wanted(reply)).cloned().collect()
        };
        let whole = replies(&|reply| {
            reply.contains('{') && reason(&repairing, reply) != Some(Reason::Truncated)
        });
        let clean = replies(&|reply| reason(&strict, reply).is_none());
        let malformed = replies(&|reply| reason(&strict, reply) == Some(Reason::Malformed));

        let mut accepted = 0;
        for answer in whole.iter().filter_map(|reply| repairing.decide(reply).ok()) {
            serde_json::from_str::<serde::de::IgnoredAny>(answer.as_str())?;
            accepted += 1;
        }
        let runners: [Runner; 3] = [
            Box::new(|reply| strict.decide(reply).is_ok()),
            Box::new(|reply| repairing.decide(reply).is_ok()),
            Box::new(|reply| {
                std::panic::catch_unwind(|| {
                    llm_json::repair_json(reply, &Default::default()).is_ok()
                })
                .unwrap_or(false)
            }),
        ];
        let (on_clean, on_malformed) =
            (race(&runners[..2], &clean, 101), race(&runners[1..], &malformed, 15));
        seconds = [0, 1].map(|index| seconds[index] + on_malformed[index].seconds);
        let [ours, theirs] =
            [0, 1].map(|index| megabytes_per_second(&malformed, on_malformed[index].seconds));
        println!(
            "| {} | {} | {accepted} ({:.1}%) | {:+.1}% | {} | {ours:.0} | {theirs:.0} | {:.1} |",
            file.name,
            whole.len(),
            100.0 * f64::from(accepted) / whole.len() as f64,
            100.0 * (on_clean[1].seconds / on_clean[0].seconds - 1.0),
            malformed.len(),
            ours / theirs,
        );
    }
    println!("\nOver all malformed replies: {:.1} times llm_json", seconds[1] / seconds[0]);
    Ok(())
}
