//! The Rust rows of `benches/run wide`, for the cases on standard input.

use anyhow::{Result, ensure};
use jsift::{Builder, Policy, Preset, Reason, Verdict};
use jsift_benches::timing::{Runner, megabytes_per_second, race};
use serde::Deserialize;

const ROUNDS: usize = 5;
const CHUNK: usize = 16;

#[derive(Deserialize)]
struct Case {
    reply: String,
    sloppy: String,
    answer: String,
}

fn main() -> Result<()> {
    let cases: Vec<Case> = serde_json::from_str(&std::io::read_to_string(std::io::stdin())?)?;
    let replies: Vec<_> = cases.iter().map(|case| case.reply.clone()).collect();
    let sloppy: Vec<_> = cases.iter().map(|case| case.sloppy.clone()).collect();
    let keyed = || Policy::builder().key("tool");

    let mut rows = Vec::new();
    for preset in Preset::ALL {
        let builder = Builder::preset(preset.name())?;
        let builder = if preset.name() == "fenced-plan" { builder } else { builder.key("tool") };
        rows.push((format!("`{}`", preset.name()), builder, &replies));
    }
    let others = [
        ("repair, none needed", keyed().repair(true), &replies),
        ("repair", keyed().repair(true), &sloppy),
        ("allowlist", keyed().allow("/tool", ["a"]), &replies),
    ];
    rows.extend(others.map(|(name, builder, replies)| (name.to_owned(), builder, replies)));
    for (name, builder, replies) in rows {
        let policy = builder.build()?;
        for (reply, case) in replies.iter().zip(&cases) {
            ensure!(is_right(&policy, &policy.decide(reply), case), "{name} is wrong");
        }
        time(&name, replies, Box::new(|reply| policy.decide(reply).is_ok()));
    }

    let policy = keyed().build()?;
    let stream = std::cell::RefCell::new(policy.stream());
    let streamed = |reply: &str, check: &dyn Fn(&Verdict) -> bool| {
        let mut stream = stream.borrow_mut();
        stream.reset();
        reply.as_bytes().chunks(CHUNK).for_each(|chunk| _ = stream.push(chunk));
        check(&stream.finish())
    };
    for case in &cases {
        ensure!(is_right(&policy, &policy.explain(&case.reply).verdict, case), "explain is wrong");
        ensure!(
            streamed(&case.reply, &|verdict| is_right(&policy, verdict, case)),
            "a stream is wrong"
        );
    }
    time("`explain`", &replies, Box::new(|reply| policy.explain(reply).verdict.is_ok()));
    time("stream of 16 bytes", &replies, Box::new(|reply| streamed(reply, &|v| v.is_ok())));
    Ok(())
}

/// Only a baseline may miss the answer, or a policy that wants a fence where there is none.
fn is_right(policy: &Policy, verdict: &Verdict, case: &Case) -> bool {
    // A repair may spell a line break either way.
    let plain = |json: &str| json.replace(r"\u000a", r"\n");
    match verdict {
        Ok(answer) => plain(answer.as_str()) == case.answer,
        Err(rejection) => {
            policy.based_on().is_some_and(Preset::is_baseline)
                || (rejection.reason() == Reason::NoFence && !case.reply.contains("```"))
        }
    }
}

/// Prints the rate, in brackets if any reply was rejected.
fn time(name: &str, replies: &[String], runner: Runner) {
    let lap = race(&[runner], replies, ROUNDS)[0];
    let rate = megabytes_per_second(replies, lap.seconds);
    if lap.accepted == replies.len() {
        println!("{name}\t{rate:.0}");
    } else {
        println!("{name}\t({rate:.0})");
    }
}
