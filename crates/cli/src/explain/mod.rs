//! `jsift explain`

mod source;

use std::io::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use jsift::archive::{Archive, Entry, Error, Missing};
use jsift::tree::Pointer;
use jsift::{Explanation, Part, Policy, Reason, Role};

use crate::archive_args::RecordArgs;
use crate::policy_args::{PolicyArgs, ReferenceArgs};
use crate::terminal::printable;
use crate::{REJECTED, SUCCESS, despite_closed_pipe, input};
use source::{Mark, position};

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

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
const QUIET: Style = AnsiColor::Cyan.on_default();
const BOLD: Style = Style::new().bold();

/// How many spans are marked beside those that decided.
const MOST_MARKS: usize = 12;

pub struct Account {
    pub text: String,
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
        let text = format!(
            "{BAD}{reason}{BAD:#}{BOLD}: {}{BOLD:#}\n --> {}\n  = rule: {rule}\n",
            reason.meaning(),
            printable(&name)
        );
        Account { text, is_accepted: false }
    }
}

pub fn account(name: &str, reply: &str, explanation: &Explanation) -> Account {
    let (title, focus) = match &explanation.verdict {
        Ok(answer) => (format!("{GOOD}accepted{GOOD:#}"), Some(answer.span().start)),
        Err(rejection) => {
            let about = rejection
                .key()
                .map(|key| format!(" (`{key}`)"))
                .or(rejection.gate().map(|gate| format!(" (`{}` at `{}`)", gate.rule, gate.path)));
            let (reason, about) = (rejection.reason(), printable(&about.unwrap_or_default()));
            (
                format!("{BAD}{reason}{BAD:#}{BOLD}: {}{about}{BOLD:#}", reason.meaning()),
                rejection.offset(),
            )
        }
    };
    let place = focus
        .map(|at| position(reply, at))
        .map(|(line, column)| format!(": line {line}, column {column}"));
    let (marks, unmarked) = marks(reply, explanation);
    let mut text = format!(
        "{title}\n --> {}{}\n{}",
        printable(name),
        place.unwrap_or_default(),
        source::render(reply, marks)
    );
    let mut footer = |kind: &str, note: &str| {
        text += &format!("  = {BOLD}{kind}{BOLD:#}: {}\n", printable(note))
    };
    if unmarked > 0 {
        footer("note", &format!("{unmarked} more spans are not marked"));
    }
    footer("rule", explanation.rule());
    explanation.hints.iter().for_each(|hint| footer("help", &hint.to_string()));
    Account { text, is_accepted: explanation.verdict.is_ok() }
}

/// The marks to show, and the number of spans left without one.
fn marks(reply: &str, Explanation { verdict, parts, .. }: &Explanation) -> (Vec<Mark>, usize) {
    let (answer, rejection) =
        (verdict.as_ref().ok().map(|answer| answer.span()), verdict.as_ref().err());
    let holds_answer =
        |part: &Part| answer.as_ref().is_some_and(|answer| part.span.contains(&answer.start));
    let decided = |part: &Part| {
        holds_answer(part)
            || rejection.is_some_and(|rejection| {
                [rejection.start(), rejection.offset()].contains(&Some(part.span.start))
            })
    };
    let mut ranked: Vec<_> = parts.iter().collect();
    ranked.sort_by_key(|part| (!decided(part), matches!(part.role, Role::Prose | Role::Fence)));

    let mut marks = Vec::new();
    for part in ranked.iter().take(MOST_MARKS) {
        let (label, style) = match (holds_answer(part), decided(part)) {
            (true, _) => (format!("the answer: {part}"), GOOD),
            (_, true) => (part.to_string(), NOTABLE),
            _ => (part.to_string(), QUIET),
        };
        marks.push(Mark { span: part.span.clone(), label, style });
    }
    if let Some(span) = answer.filter(|_| parts.is_empty()) {
        marks.push(Mark { span, label: "the answer".to_owned(), style: GOOD });
    }
    if let Some((at, label)) = rejection.and_then(|rejection| {
        Some((rejection.offset()?, fault_label(rejection.reason(), reply, rejection.offset()?)?))
    }) && parts.iter().all(|part| part.span.start != at)
    {
        let at = reply.floor_char_boundary(at);
        marks.push(Mark {
            span: at..reply.ceil_char_boundary(at + 1),
            label: label.to_owned(),
            style: BAD,
        });
    }
    (marks, parts.len().saturating_sub(MOST_MARKS))
}

fn fault_label(reason: Reason, reply: &str, at: usize) -> Option<&'static str> {
    let (before, rest) = reply.as_bytes().split_at_checked(at)?;
    Some(match (reason, before.last(), rest.first()) {
        (Reason::Malformed, _, Some(b'\n' | b'\r' | b'\t')) => {
            "a raw line break or tab cannot stand here"
        }
        (Reason::Malformed, Some(b'\\'), _) => "JSON has no such escape",
        (Reason::Malformed, Some(b'"'), _) => {
            "the string has ended, perhaps at a quote that is not escaped"
        }
        (Reason::Malformed, ..) => "JSON cannot go on like this",
        (Reason::Ambiguous, ..) => "a second value with the shape",
        (Reason::Truncated, ..) => "the reply ends here",
        (Reason::TooDeep, ..) => "one level too deep",
        (Reason::DuplicateKey, ..) => "the key again",
        (Reason::WrongType, ..) => "another type",
        (Reason::LatexEscape, ..) => "this would decode to a control character",
        _ => return None,
    })
}
