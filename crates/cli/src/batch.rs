//! `jsift batch`

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use jsift::archive::{Archive, Batch, Causes, Format, Match, Only, Scores, Summary, Why};
use jsift::quarantine::Losses;
use jsift::tree::Pointer;

use crate::archive_args::{ArchiveArgs, match_parser, with_progress};
use crate::keep::{QuarantineArgs, note_path};
use crate::policy_args::PolicyArgs;
use crate::terminal::{note, note_error, note_lines};
use crate::{REJECTED, SUCCESS, is_closed_pipe};

#[derive(clap::Args)]
pub struct Args {
    /// Write to this file, whole or not at all; .csv, .tsv and .parquet are tables, and .gz and .zst are compressed
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write a verdict for every value with the wanted type and keys, or one rejection if one may be missing
    #[arg(long)]
    all: bool,
    /// Write only these verdicts
    #[arg(long, value_parser = ["accepted", "rejected"])]
    only: Option<String>,
    /// Write bare answers, with null for each rejection
    #[arg(long, conflicts_with = "keep")]
    values: bool,
    /// The field that holds each record's id [default: by the record's format]
    #[arg(long, value_name = "POINTER")]
    id: Option<Pointer>,
    /// Copy this field into each verdict; may be repeated
    #[arg(long, value_name = "POINTER")]
    keep: Vec<Pointer>,
    /// The field with the expected value; each verdict is then marked `correct` or not
    #[arg(long, value_name = "POINTER", conflicts_with = "all")]
    truth: Option<Pointer>,
    /// Compare with the expected value exactly, by the one number in each side, or as text in any letter case
    #[arg(long = "match", value_name = "HOW", default_value_t, value_parser = match_parser(), requires = "truth")]
    matching: Match,
    /// Count the causes behind the rejections and repairs, with example ids
    #[arg(long)]
    why: bool,
    /// Split those counts by this field, such as model
    #[arg(long, value_name = "POINTER", requires = "why")]
    by: Option<Pointer>,
    /// Exit with status 1 if a smaller share of the replies is accepted
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_accepted: Option<f64>,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    quarantine: QuarantineArgs,
    #[command(flatten)]
    archive: ArchiveArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

pub fn run(args: &Args) -> Result<u8> {
    let format = Format::of(&args.output)?;
    let mut policy_files = Vec::new();
    let policy = args.policy.build_noting(&mut policy_files)?;
    args.archive.records.check_references(policy.needs_references())?;
    let archive =
        args.archive.open(args.id.clone(), args.keep.iter().chain(&args.truth).chain(&args.by))?;
    let quarantine = args.quarantine.open();
    let batch = Batch {
        all: args.all,
        only: args
            .only
            .as_ref()
            .map(|only| if only == "accepted" { Only::Accepted } else { Only::Rejected }),
        values: args.values,
        keep: &args.keep,
        references: args.archive.records.references.as_ref(),
        quarantine: quarantine.as_ref(),
        truth: args.truth.as_ref(),
        matching: args.matching,
        why: args.why,
        by: args.by.as_ref(),
        ..Batch::new(&policy)
    };

    let start = Instant::now();
    let mut output = crate::outputs::create(&args.output, &archive, &policy_files)?;
    let summary = with_progress(&archive, args.output == Path::new("-"), || {
        batch.run_as(format, &archive, &mut output)
    });
    quarantine.iter().for_each(note_path);
    let written =
        summary.and_then(|summary| output.finish().map(|()| summary)).map_err(anyhow::Error::from);
    let status = match written {
        Ok(summary) => Ok(conclude(args, &summary, &archive, start)),
        Err(error) if args.min_accepted.is_some() && is_closed_pipe(&error) => {
            Err(anyhow!("the output was closed early, so --min-accepted could not be checked"))
        }
        Err(error) => Err(error),
    };
    let Some(Losses { count, first }) = quarantine.and_then(|quarantine| quarantine.losses())
    else {
        return status;
    };
    // Not even a closed pipe may turn this into success.
    if let Some(error) = status.err().filter(|error| !is_closed_pipe(error)) {
        note_error(&error);
    }
    bail!(
        "{first}; {count} rejected {} not kept",
        if count == 1 { "reply was" } else { "replies were" }
    )
}

/// Prints the summary, and gives the status that the verdicts call for.
fn conclude(args: &Args, summary: &Summary, archive: &Archive, start: Instant) -> u8 {
    if !args.quiet {
        let megabytes = archive.bytes_read() as f64 / 1e6;
        note_lines(describe(summary, megabytes, start.elapsed().as_secs_f64()).lines());
        if summary.scores.correct == 0 && summary.scores.wrong > 0 && args.matching == Match::Exact
        {
            note(
                "none is correct; --select scores a part of each answer, and --match is less strict",
            );
        }
    }
    if args.why {
        note_lines(describe_causes(&summary.why));
    }
    let accepted = summary.tally.percent(summary.tally.accepted);
    if let Some(least) = args.min_accepted.filter(|&least| accepted < least) {
        note(format_args!("{accepted:.2}% accepted is below --min-accepted {least}"));
        return REJECTED;
    }
    SUCCESS
}

fn describe(summary: &Summary, megabytes: f64, seconds: f64) -> String {
    let tally = summary.tally;
    let mut text = format!(
        "{} records, {megabytes:.1} MB in {seconds:.2} s ({:.0} MB/s)",
        tally.total(),
        megabytes / seconds
    );
    let width = tally.total().to_string().len();
    let mut row = |name: &str, count: u64| {
        _ = write!(text, "\n  {name:15} {count:width$} {:5.1}%", tally.percent(count))
    };
    row("accepted", tally.accepted);
    for (name, count) in [("  repaired", summary.repaired), ("  by fallback", summary.fallbacks)] {
        if count > 0 {
            row(name, count);
        }
    }
    tally.reasons().into_iter().for_each(|(reason, count)| row(reason.code(), count));
    if let scored @ 1.. = summary.scores.total() {
        let Scores { correct, wrong, unanswered, .. } = summary.scores;
        let accuracy = 100.0 * correct as f64 / scored as f64;
        _ = write!(
            text,
            "\n  correct: {correct} of {scored} ({accuracy:.1}%); \
             wrongly accepted: {wrong}; no answer extracted: {unanswered}"
        );
    }
    if summary.values > 0 {
        _ = write!(text, "\n  values in the accepted records: {}", summary.values);
    }
    if summary.repairable > 0 {
        let about = if summary.repairable_is_estimate { "about " } else { "" };
        _ = write!(text, "\n  --repair would recover {about}{}", summary.repairable);
    }
    text
}

fn describe_causes(why: &Why) -> Vec<String> {
    let width = why.all.replies.to_string().len();
    let section = |title: String, causes: &Causes| {
        let rows = causes.ranked().into_iter().map(|(cause, seen)| {
            let share = 100.0 * seen.count as f64 / causes.replies as f64;
            format!("  {:width$} {share:5.1}%  {cause}  [{}]", seen.count, seen.examples.join(", "))
        });
        let rows: Vec<_> = rows.collect();
        let outcome = if rows.is_empty() { ": none was rejected or repaired" } else { "" };
        std::iter::once(format!("{title}, of {} replies{outcome}", causes.replies)).chain(rows)
    };
    let groups = why.groups.iter().flat_map(|(name, causes)| section(format!("in {name}"), causes));
    section("causes".to_owned(), &why.all).chain(groups).collect()
}
