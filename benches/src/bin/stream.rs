//! Streaming in 4-byte chunks, beside parsing the growing buffer again with jiter's partial mode.

use jiter::{JsonValue, PartialMode};
use jsift::{Event, Policy};
use jsift_benches::corpus;
use jsift_benches::timing::{Runner, race};

const CHUNK: usize = 4;

fn streaming(policy: &Policy) -> Runner<'_> {
    let stream = std::cell::RefCell::new(policy.stream());
    Box::new(move |reply| {
        let mut stream = stream.borrow_mut();
        stream.reset();
        reply.as_bytes().chunks(CHUNK).for_each(|chunk| _ = stream.push(chunk));
        stream.finish().is_ok()
    })
}

/// Accepts only if the pieces of text add up to `text_len` bytes.
fn with_partial_events(policy: &Policy, text_len: usize) -> Runner<'_> {
    let stream = std::cell::RefCell::new(policy.stream().with_partial_events());
    Box::new(move |reply| {
        let (mut stream, mut len) = (stream.borrow_mut(), 0);
        stream.reset();
        for chunk in reply.as_bytes().chunks(CHUNK) {
            for event in stream.push(chunk) {
                if let Event::Text { text, .. } = event {
                    len += text.len();
                }
            }
        }
        stream.finish().is_ok() && stream.events().is_empty() && len == text_len
    })
}

fn reparsing(reply: &str) -> bool {
    let parses = |end: usize| {
        JsonValue::parse_with_config(
            &reply.as_bytes()[..end.min(reply.len())],
            false,
            PartialMode::TrailingStrings,
        )
        .is_ok()
    };
    (1..=reply.len().div_ceil(CHUNK)).fold(false, |_, pushes| parses(pushes * CHUNK))
}

fn nanoseconds_a_push(replies: &[String], seconds: f64) -> f64 {
    seconds * 1e9 / replies.iter().map(|reply| reply.len().div_ceil(CHUNK)).sum::<usize>() as f64
}

fn main() -> anyhow::Result<()> {
    println!("| reply | ns a push | with partial events | jiter | jiter ÷ each |");
    println!("|---|--:|--:|--:|--:|");
    let policy = Policy::builder().key("ideas:array").build()?;
    let (title, why) = ("Post by kite", "The valley has wind on most days.");
    let idea = format!(r#"{{"title": "{title}", "why": "{why}", "score": 8}}"#);
    for size in [1_000, 10_000, 1_000_000] {
        let ideas = size / (idea.len() + 2);
        let replies = [format!(r#"{{"ideas": [{}]}}"#, vec![&*idea; ideas].join(", "))];
        let mut runners = vec![
            streaming(&policy),
            with_partial_events(&policy, ideas * (title.len() + why.len())),
        ];
        runners.extend((size <= 10_000).then(|| Box::new(reparsing) as Runner));
        let laps = race(&runners, &replies, 21);
        anyhow::ensure!(laps.iter().all(|lap| lap.accepted == 1), "the reply was not accepted");
        let each = |index: usize| nanoseconds_a_push(&replies, laps[index].seconds);
        let peer = laps.get(2).map_or(" | ".to_owned(), |_| {
            format!("{:.0} | {:.0}, {:.0}", each(2), each(2) / each(0), each(2) / each(1))
        });
        println!("| {} KB of ideas | {:.1} | {:.1} | {peer} |", size / 1000, each(0), each(1));
    }
    for file in corpus::load()? {
        let policy = file.settings().build()?;
        let laps = race(
            &[streaming(&policy), Box::new(|reply| policy.decide(reply).is_ok())],
            &file.replies,
            5,
        );
        anyhow::ensure!(laps[0].accepted == laps[1].accepted, "streaming changed a verdict");
        println!(
            "| {} | {:.1} | | | |",
            file.name,
            nanoseconds_a_push(&file.replies, laps[0].seconds)
        );
    }
    Ok(())
}
