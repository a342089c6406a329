//! The flags that say what archive to read and how, and the progress bar while it is read.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use jsift::archive::{Archive, Match, Options};
use jsift::tree::Pointer;

use crate::note;

#[derive(clap::Args)]
pub struct ArchiveArgs {
    /// Files or folders: JSON Lines, JSON, CSV, Parquet, .txt or .md, also gzip or zstd; `-` is standard input
    #[arg(value_name = "ARCHIVE", default_value = "-")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub records: RecordArgs,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Records")]
    threads: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Records")]
pub struct RecordArgs {
    /// The field that holds the reply, as a name or a JSON pointer [default: by the record's format]
    #[arg(long, value_name = "POINTER")]
    field: Option<Pointer>,
    /// Where the records are in a JSON file, such as /results/*; `*` is every element or member
    #[arg(long, value_name = "POINTER")]
    records: Option<Pointer>,
    /// The character before a quote inside a CSV cell, such as Spark's backslash [default: a second quote]
    #[arg(long, value_name = "CHAR", value_parser = ascii_sign)]
    csv_escape: Option<u8>,
    /// The field that lists the values allowed at the policy's `references` paths
    #[arg(long, value_name = "POINTER")]
    pub references: Option<Pointer>,
    /// The largest record that is read [default: 256 MiB]
    #[arg(long, value_name = "BYTES")]
    max_record_bytes: Option<usize>,
}

/// Reads the value of `--match`.
pub fn match_parser() -> impl TypedValueParser<Value = Match> {
    PossibleValuesParser::new(Match::ALL.map(Match::name)).try_map(|name| name.parse::<Match>())
}

fn ascii_sign(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        &[sign] if sign.is_ascii_punctuation() => Ok(sign),
        _ => Err("expected one ASCII sign, such as \\"),
    }
}

impl RecordArgs {
    pub fn is_given(&self) -> bool {
        self.field.is_some()
            || self.records.is_some()
            || self.csv_escape.is_some()
            || self.references.is_some()
            || self.max_record_bytes.is_some()
    }

    pub fn options<'a>(
        &'a self,
        id: Option<Pointer>,
        other_fields: impl IntoIterator<Item = &'a Pointer>,
    ) -> Options {
        let usual = Options::default();
        Options {
            field: self.field.clone(),
            id,
            records: self.records.clone(),
            csv_escape: self.csv_escape,
            other_fields: other_fields.into_iter().chain(&self.references).cloned().collect(),
            max_record_bytes: self.max_record_bytes.unwrap_or(usual.max_record_bytes),
            ..usual
        }
    }

    /// A gate without its list would reject everything, and a list without its gate check nothing.
    pub fn check_references(&self, has_gate: bool) -> Result<()> {
        match (has_gate, self.references.is_some()) {
            (true, false) => anyhow::bail!(
                "the policy has a references gate; name the field that lists them with --references"
            ),
            (false, true) => anyhow::bail!(
                "--references needs a policy file with `references`, the paths to check"
            ),
            _ => Ok(()),
        }
    }
}

impl ArchiveArgs {
    pub fn open<'a>(
        &'a self,
        id: Option<Pointer>,
        other_fields: impl IntoIterator<Item = &'a Pointer>,
    ) -> Result<Archive> {
        let mut options = self.records.options(id, other_fields);
        options.threads = self.threads.map_or(options.threads, |threads| threads.get().min(1024));
        let archive = Archive::open(&self.paths, options)?;
        if let [first, ..] = archive.skipped() {
            note(format_args!(
                "skipping {} files of no known format, such as {first:?}",
                archive.skipped().len()
            ));
        }
        Ok(archive)
    }
}

/// Does `work`, with a progress bar if there is a terminal for it that the results do not use.
pub fn with_progress<R>(archive: &Archive, streams_to_stdout: bool, work: impl FnOnce() -> R) -> R {
    if !io::stderr().is_terminal() || (streams_to_stdout && io::stdout().is_terminal()) {
        return work();
    }
    let (bar, template) = match archive.size() {
        Some(size) => (
            ProgressBar::new(size),
            "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}"),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    let (working, watching) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while watching.recv_timeout(Duration::from_millis(100))
                == Err(RecvTimeoutError::Timeout)
            {
                bar.set_position(archive.bytes_read());
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work()
    })
}
