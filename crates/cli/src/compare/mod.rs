//! `jsift compare`

mod commands;
mod html;
mod table;

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::ArgPredicate;
use jsift::archive::compare::Comparison;
use jsift::archive::{Format, Match, Output};
use jsift::tree::Pointer;

use crate::archive_args::{ArchiveArgs, match_parser, with_progress};
use crate::policy_args::Refinements;
use crate::{SUCCESS, note, outputs};

#[derive(clap::Args)]
pub struct Args {
    /// A preset or a policy file, with `+repair` after it to repair; may be repeated
    #[arg(long = "policy", value_name = "NAME|FILE", default_values = ["unique", "unique+repair", "raw-decode", "brace-slice", "first-fence", "last"])]
    #[arg(default_values_if("tools", ArgPredicate::IsPresent, ["tool-call", "tool-call+repair"]))]
    policies: Vec<String>,
    /// Another parser's verdicts: JSON Lines of id, status and value, in the archive's order; may be repeated
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    /// The field with the expected value, or null where the reply must be rejected
    #[arg(long, value_name = "POINTER")]
    truth: Option<Pointer>,
    /// Compare with the expected value exactly, by the one number in each side, or as text in any letter case
    #[arg(long = "match", value_name = "HOW", default_value_t, value_parser = match_parser(), requires = "truth")]
    matching: Match,
    /// Split the counts by this field [default: the model]
    #[arg(long, value_name = "POINTER")]
    by: Option<Pointer>,
    /// The field that holds each record's id [default: by the record's format]
    #[arg(long, value_name = "POINTER")]
    id: Option<Pointer>,
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
    /// Print every group and pair, however many there are
    #[arg(long)]
    full: bool,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Put the replies of this many disagreements in the page, redacted; at most 10,000
    #[arg(long, value_name = "N", default_value_t = 0, requires = "html")]
    examples: usize,
    /// Also write every disagreement, with each answer, as JSON Lines
    #[arg(long, value_name = "FILE")]
    disagreements: Option<PathBuf>,
    #[command(flatten)]
    archive: ArchiveArgs,
    #[command(flatten)]
    refinements: Refinements,
}

pub fn run(args: &Args, command_line: &[OsString]) -> Result<u8> {
    let mut other_inputs = args.against.clone();
    let policies = args
        .policies
        .iter()
        .map(|name| args.refinements.apply_to_one_of_several(name, &mut other_inputs))
        .collect::<Result<Vec<_>>>()?;
    args.archive
        .records
        .check_references(policies.iter().any(|policy| policy.needs_references()))?;
    let archive = args.archive.open(args.id.clone(), args.truth.iter().chain(&args.by))?;
    let against_names = column_names(&args.against);

    let mut comparison = Comparison::new(args.policies.iter().map(String::as_str).zip(&policies));
    comparison.against = against_names
        .iter()
        .map(|name| &**name)
        .zip(args.against.iter().map(PathBuf::as_path))
        .collect();
    comparison.by = args.by.as_ref();
    comparison.truth = args.truth.as_ref();
    comparison.matching = args.matching;
    comparison.references = args.archive.records.references.as_ref();
    comparison.lists_disagreements = args.html.is_some();
    comparison.examples = args.examples;

    let both = args.html.as_deref().zip(args.disagreements.as_deref());
    let is_one_file = both.is_some_and(|(page, lines)| outputs::is_same(page, lines));
    ensure!(!is_one_file, "--html and --disagreements name the same file");
    for (flag, path, kind) in
        [("--html", &args.html, "a page"), ("--disagreements", &args.disagreements, "JSON Lines")]
    {
        let Some(path) = path else { continue };
        let is_plain = Format::of(path).is_ok_and(|format| format == Format::JsonLines);
        ensure!(is_plain, "{flag} writes {kind}, but {} names another format", path.display());
    }
    let create = |path: &PathBuf| outputs::create(path, &archive, &other_inputs);
    let page = args.html.as_ref().map(create).transpose()?;
    let mut lines = args.disagreements.as_ref().map(create).transpose()?;
    let mut report = with_progress(&archive, false, || {
        comparison.run(&archive, lines.as_mut().map(|lines| lines as _))
    })?;
    lines.map(Output::finish).transpose()?;
    if let Some(mut page) = page {
        let origin = html::Origin {
            command: commands::CommandLine::new(command_line),
            archives: &args.archive.paths,
            policies: &policies,
            examples: args.examples,
        };
        html::write(&report, &origin, &mut page)?;
        page.finish()?;
    }
    // Only the page may hold a reply's text.
    report.listed.clear();
    let text = if args.json {
        serde_json::to_string(&report)? + "\n"
    } else {
        table::render(&report, args.full)
    };
    io::stdout().write_all(text.as_bytes())?;
    table::hints(&report).for_each(|hint| note(format_args!("{hint}")));
    Ok(SUCCESS)
}

/// Each file's stem, or its whole path where the stem would not tell it from another.
fn column_names(files: &[PathBuf]) -> Vec<Cow<'_, str>> {
    let is_unique = |stem| files.iter().filter(|file| file.file_stem() == Some(stem)).count() == 1;
    let stems = files.iter().map(|file| (file, file.file_stem().filter(|stem| is_unique(*stem))));
    stems.map(|(file, stem)| stem.unwrap_or(file.as_os_str()).to_string_lossy()).collect()
}
