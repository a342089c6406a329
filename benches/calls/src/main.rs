//! Races jsift against `tool-parser` on calls in each model's own format. With `--scores` it prints
//! only how many each reads right, which does not depend on the hardware.

mod cases;
mod peer;
mod plain;
#[path = "../../src/timing.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use std::hint::black_box;

use anyhow::{Result, ensure};
use jsift::{Action, Builder, Policy};
use openai_protocol::common::Tool;

use cases::{Call, Case, Outcome, Way};
use peer::Parser;
use timing::{Runner, race};

const ROUNDS: usize = 501;

/// A case, the peer's parser for its model, and how each side did.
struct Trial<'a> {
    case: &'a Case,
    way: Way,
    parser: &'a Parser<'a>,
    ours: Outcome,
    theirs: Outcome,
}

/// A row of the tables: its title and its trials.
type Row<'a> = (&'static str, Vec<&'a Trial<'a>>);

fn judge(policy: &Policy, case: &Case) -> Outcome {
    let call = |action: Action| Call::new(action.tool.unwrap_or_default(), &action.args);
    let actions = policy.parse_actions(&case.reply).unwrap_or_default();
    case.judge(&actions.into_iter().map(call).collect::<Vec<_>>())
}

fn try_all<'a>(policy: &Policy, parsers: &'a [Parser], cases: &'a [Case]) -> Vec<Trial<'a>> {
    let mut trials = Vec::new();
    for of_model in cases.chunk_by(|left, right| left.model == right.model) {
        let (way, parser) = (Way::of(of_model), Parser::best(parsers, of_model));
        for case in of_model {
            let (ours, theirs) = (judge(policy, case), parser.judge(case));
            trials.push(Trial { case, way, parser, ours, theirs });
        }
    }
    trials
}

fn print_scores(rows: &[Row]) {
    println!(
        "| arguments are | replies | jsift right | wrong | missed | tool-parser right | wrong | missed |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (title, trials) in rows {
        let counts = |side: fn(&Trial) -> Outcome| {
            let count = |outcome| trials.iter().filter(|trial| side(trial) == outcome).count();
            let outcomes = [Outcome::Right, Outcome::Wrong, Outcome::Missed];
            outcomes.map(|outcome| count(outcome).to_string()).join(" | ")
        };
        let (ours, theirs) = (counts(|trial| trial.ours), counts(|trial| trial.theirs));
        println!("| {title} | {} | {ours} | {theirs} |", trials.len());
    }
}

fn print_times(policy: &Policy, rows: &[Row]) {
    let runners: [Runner<Trial>; 2] = [
        Box::new(|trial| black_box(policy.parse_actions(&trial.case.reply)).is_ok()),
        Box::new(|trial| !black_box(trial.parser.parse(&trial.case.reply)).is_empty()),
    ];
    println!(
        "| arguments are | replies that both read | jsift, ns | tool-parser, ns | times as fast |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (title, trials) in rows {
        let mut trials = trials.clone();
        trials.retain(|trial| trial.ours == Outcome::Right && trial.theirs == Outcome::Right);
        if trials.is_empty() {
            println!("| {title} | 0 | | | |");
            continue;
        }
        let laps = race(&runners, &trials, ROUNDS);
        let [ours, theirs] = [0, 1].map(|side| laps[side].nanoseconds_each(trials.len()));
        println!("| {title} | {} | {ours:.0} | {theirs:.0} | {:.1} |", trials.len(), theirs / ours);
    }
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let only_scores = arguments == ["--scores"];
    ensure!(only_scores || arguments.is_empty(), "usage: benches/run calls [--scores]");

    let definitions = cases::tools()?;
    let policy = Builder::preset("tool-call")?.tools(&definitions).build()?;
    let tools: Vec<Tool> = serde_json::from_str(&definitions)?;
    let parsers = Parser::all(&tools);

    let (whole, mut stripped) = (cases::load()?, cases::load()?);
    stripped.iter_mut().for_each(Case::strip_end_token);
    let [whole, stripped] = [&whole, &stripped].map(|cases| try_all(&policy, &parsers, cases));
    let of_way = |way: Way| (way.title(), whole.iter().filter(|trial| trial.way == way).collect());
    let mut rows: Vec<Row> = Way::ALL.map(of_way).into();
    rows.push(("**all**", whole.iter().collect()));
    rows.push(("all, with the end token stripped", stripped.iter().collect()));

    print_scores(&rows);
    if only_scores {
        return Ok(());
    }
    for Trial { case, ours, .. } in whole.iter().chain(&stripped) {
        ensure!(*ours != Outcome::Wrong, "jsift misreads `{}` of {}", case.scene, case.model);
    }
    println!();
    print_times(&policy, &rows);
    println!();
    plain::print_times()
}
