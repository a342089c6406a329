//! Races a policy of your own against the default: `cargo run --example own_policy -- ARCHIVE`.

use std::error::Error;
use std::ops::Range;

use jsift::archive::compare::{Comparison, Report};
use jsift::archive::{Archive, Options};
use jsift::lexer::Kind;
use jsift::{Policy, Reason, Rejection};

/// The longest value with the shape.
fn longest(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
    let values =
        policy.spans(reply).filter(|span| span.kind == Kind::Value).map(|span| span.range());
    let shaped = values.filter(|value| policy.has_shape(&reply[value.clone()]));
    shaped.max_by_key(Range::len).ok_or_else(|| policy.reject(Reason::NoMatch))
}

fn race(path: &str) -> Result<Report, Box<dyn Error>> {
    let (unique, own) = (Policy::default(), Policy::builder().chooser(longest).build()?);
    let archive = Archive::open([path], Options::default())?;
    Ok(Comparison::new([("unique", &unique), ("longest", &own)]).run(&archive, None)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let report = race(&std::env::args().nth(1).ok_or("give an archive")?)?;
    for column in &report.policies {
        println!("{}: {} of {} accepted", column.name, column.share.accepted, report.records);
    }
    for place in &report.pairs[0].only_second.examples {
        println!("only `longest` accepts {place}");
    }
    Ok(())
}

#[test]
fn it_accepts_the_reply_that_was_corrected() {
    let report =
        race(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/replies.jsonl")).unwrap();
    assert_eq!(report.pairs[0].only_second.examples[0].to_string(), "corrected");
}
