//! `jsift explain`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jsift::archive::{Archive, Entry, Error, Missing};
use jsift::tree::Pointer;
use jsift::{Explanation, Policy, Reason};

use crate::archive_args::RecordArgs;
use crate::policy_args::{PolicyArgs, ReferenceArgs};
use crate::{REJECTED, SUCCESS, despite_closed_pipe, input};

#[derive(clap::Args)]
pub struct Args {
    /// The reply, or with --line or --id an archive; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Explain the archive's record whose verdict has this `line`
    #[arg(long, value_name = "N", conflicts_with_all = ["id", "reference"])]
    line: Option<u64>,
    /// Explain the archive's first record with this id
    #[arg(long, conflicts_with = "reference")]
    id: Option<String>,
    /// The field that holds each record's id [default: by the record's format]
    #[arg(long, value_name = "POINTER")]
    id_field: Option<Pointer>,
    #[command(flatten)]
    given: ReferenceArgs,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

struct Account {
    text: String,
    is_accepted: bool,
}

pub fn run(args: &Args) -> Result<u8> {
    let policy = args.policy.build()?;
    let accounts = if args.line.is_some() || args.id.is_some() {
        args.explain_record(&policy)?
    } else {
        ensure!(
            args.id_field.is_none() && !args.records.is_given(),
            "the flags for an archive's records need --line or --id to pick one"
        );
        let reply = input::read_reply(&args.file, policy.max_bytes())?;
        let references = args.given.for_gate_of(&policy)?;
        vec![account(&input::name(&args.file), &reply, &policy.explain_with(&reply, &references))]
    };
    let texts: Vec<_> = accounts.iter().map(|account| &*account.text).collect();
    despite_closed_pipe(write!(anstream::stdout(), "{}", texts.join("\n")))?;
    Ok(if accounts.iter().all(|account| account.is_accepted) { SUCCESS } else { REJECTED })
}

impl Args {
    fn explain_record(&self, policy: &Policy) -> Result<Vec<Account>> {
        self.records.check_references(policy.needs_references())?;
        let archive = Archive::open([&self.file], self.records.options(self.id_field.clone(), []))?;
        let is_wanted = |entry: &Entry| match &self.id {
            Some(wanted) => entry.id.is_some_and(|id| id.text() == *wanted),
            None => Some(entry.line) == self.line,
        };
        let mut found = Vec::new();
        let searched = archive.process(
            |entry, part: &mut Vec<_>| {
                part.extend(
                    is_wanted(entry).then(|| (entry.line, self.explain_entry(entry, policy))),
                )
            },
            |part| {
                found.append(part);
                if found.is_empty() { Ok(()) } else { Err(Error::Stopped) }
            },
        );
        if found.is_empty() {
            searched?;
        }
        ensure!(
            !found.is_empty(),
            "{}: no record has that {}",
            input::name(&self.file),
            if self.id.is_some() { "id" } else { "line" }
        );
        let first = found[0].0;
        Ok(found
            .into_iter()
            .filter(|(line, _)| *line == first)
            .map(|(_, account)| account)
            .collect())
    }

    fn explain_entry(&self, entry: &Entry, policy: &Policy) -> Account {
        let mut name = format!(
            "{}, record {}",
            entry.file.map_or_else(|| input::name(&self.file), str::to_owned),
            entry.line
        );
        for (kind, index) in [("choice", entry.choice), ("call", entry.call)] {
            name.extend(index.map(|index| format!(", {kind} {index}")));
        }
        let rule = match entry.missing {
            None => {
                let explain = |references: &[&str]| {
                    account(&name, entry.text, &policy.explain_with(entry.text, references))
                };
                return entry.with_references(self.records.references.as_ref(), explain);
            }
            Some(Missing::Provider(_)) => {
                "the provider says so, and whatever text there is may be a draft"
            }
            Some(Missing::BadRecord(cause)) => cause,
        };
        let reason = entry.missing.map_or(Reason::BadRecord, Missing::reason);
        Account { text: jsift_render::without_reply(&name, reason, rule), is_accepted: false }
    }
}

fn account(name: &str, reply: &str, explanation: &Explanation) -> Account {
    let text = jsift_render::styled(name, reply, explanation);
    Account { text, is_accepted: explanation.verdict.is_ok() }
}
