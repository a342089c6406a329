//! The job that writes one verdict a line for each reply.

use std::io::Write;

use jsift_policy::{Policy, Verdict};
use jsift_quarantine::Quarantine;
use jsift_tree::{Pointer, quote, write_one_line};

use crate::entry::write_field;
use crate::{Archive, Entry, Error, Missing, Tally};

/// Repairing costs several times as much as deciding. So to say what it would recover, every
/// rejection in a file's first records is tried, and then ever fewer: about so many records each
/// time that the file's length doubles.
const SAMPLE: u64 = 2048;

/// The members that a verdict may have.
const RESERVED: [&str; 18] = [
    "line", "file", "choice", "call", "status", "span", "value", "repairs", "fallback", "reason",
    "offset", "key", "path", "rule", "by", "cause", "id", "model",
];

/// Which verdicts are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Only {
    /// Those that accept.
    Accepted,
    /// Those that reject.
    Rejected,
}

/// Decides every reply of an archive, and writes the verdicts as JSON Lines in input order.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The policy that decides.
    pub policy: &'a Policy,
    /// Which verdicts are written; all by default.
    pub only: Option<Only>,
    /// Whether to write bare answers, with `null` for a rejection, in place of verdicts.
    pub values: bool,
    /// Fields of each record to copy into its verdict, each under its last name.
    pub keep: &'a [Pointer],
    /// Where each record lists what the references gate allows.
    pub references: Option<&'a Pointer>,
    /// Where rejected replies are kept.
    pub quarantine: Option<&'a Quarantine>,
}

/// What a batch found.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The verdicts.
    pub tally: Tally,
    /// How many answers were repaired.
    pub repaired: u64,
    /// How many answers were fallbacks.
    pub fallbacks: u64,
    /// How many rejected replies every repair would have saved.
    pub repairable: u64,
    /// True if that was estimated from a sample.
    pub repairable_is_estimate: bool,
    /// The first failure to quarantine a reply. The verdicts stand all the same, and
    /// [`Quarantine::losses`] has the count.
    pub quarantine_error: Option<jsift_quarantine::Error>,
}

#[derive(Default)]
struct Part {
    rows: String,
    summary: Summary,
    to_quarantine: Vec<Kept>,
}

struct Kept {
    id: Option<String>,
    members: String,
    reply: String,
}

impl<'a> Batch<'a> {
    /// A batch that writes every verdict.
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, only: None, values: false, keep: &[], references: None, quarantine: None }
    }

    /// Runs it. The output is the same for any number of threads.
    ///
    /// # Errors
    /// If the archive cannot be read to its end, or `out` fails.
    pub fn run(&self, archive: &Archive, out: &mut (impl Write + Send)) -> Result<Summary, Error> {
        let kept = self.kept_members()?;
        let mut summary = Summary::default();
        archive.process(
            |entry, part| {
                entry.with_references(self.references, |references| {
                    self.decide(entry, references, &kept, part)
                })
            },
            |part: &mut Part| {
                out.write_all(part.rows.as_bytes())?;
                part.rows.clear();
                summary.add(std::mem::take(&mut part.summary));
                for kept in part.to_quarantine.drain(..) {
                    let failure =
                        self.quarantine.and_then(|quarantine| kept.write(quarantine).err());
                    summary.quarantine_error = summary.quarantine_error.take().or(failure);
                }
                Ok(())
            },
        )?;
        Ok(summary)
    }

    /// For each kept field, the text before its value.
    fn kept_members(&self) -> Result<Vec<(String, &Pointer)>, Error> {
        let mut members: Vec<(String, &Pointer)> = Vec::new();
        for pointer in self.keep {
            let last = pointer.steps().last().map_or("", String::as_str);
            let member = |name: &str| format!(",{}:", quote(name));
            // A verdict has `id` and `model` already. Any other clash is settled by the whole path.
            let clashes =
                RESERVED.contains(&last) || members.iter().any(|other| other.0 == member(last));
            match pointer.steps() {
                [] => return Err(Error::Settings("--keep needs a field".to_owned())),
                [name] if name == "id" || name == "model" => {}
                _ => members.push((
                    if clashes { member(&pointer.to_string()) } else { member(last) },
                    pointer,
                )),
            }
        }
        Ok(members)
    }

    #[inline]
    fn decide(
        &self,
        entry: &Entry,
        references: &[&str],
        kept: &[(String, &Pointer)],
        part: &mut Part,
    ) {
        let verdict = entry.decide(self.policy, references);
        self.count(entry, references, &verdict, &mut part.summary);
        if self.quarantine.is_some()
            && verdict.is_err()
            && !matches!(entry.missing, Some(Missing::BadRecord(_)))
        {
            part.to_quarantine.push(Kept::new(entry, &verdict));
        }
        if self.only.is_some_and(|only| (only == Only::Accepted) != verdict.is_ok()) {
            return;
        }
        let rows = &mut part.rows;
        if self.values {
            write_one_line(verdict.as_ref().map_or("null", |answer| answer.as_str()), rows);
            return rows.push('\n');
        }
        rows.push('{');
        entry.write_verdict(&verdict, rows);
        for (member, pointer) in kept {
            rows.push_str(member);
            match entry.field(pointer) {
                Some(value) => write_field(value, rows),
                None => rows.push_str("null"),
            }
        }
        rows.push_str("}\n");
    }

    #[inline]
    fn count(&self, entry: &Entry, references: &[&str], verdict: &Verdict, summary: &mut Summary) {
        summary.tally.count(verdict.as_ref().err().map(|rejection| rejection.reason()));
        match verdict {
            Ok(answer) => {
                summary.repaired += u64::from(!answer.repairs().is_empty());
                summary.fallbacks += u64::from(answer.is_fallback());
            }
            Err(rejection) if entry.missing.is_none() => {
                let weight = (entry.line / SAMPLE) | 1;
                summary.repairable_is_estimate |= weight > 1;
                if entry.line.is_multiple_of(weight)
                    && self
                        .policy
                        .repairs_that_would_save(entry.text, rejection.reason(), references)
                        .is_some()
                {
                    summary.repairable += weight;
                }
            }
            Err(_) => {}
        }
    }
}

impl Kept {
    fn new(entry: &Entry, verdict: &Verdict) -> Self {
        let id = entry.id.map(|id| {
            let mut json = String::new();
            write_field(id, &mut json);
            json
        });
        let mut members = String::new();
        entry.write_verdict(verdict, &mut members);
        Self { id, members, reply: entry.text.to_owned() }
    }

    fn write(&self, quarantine: &Quarantine) -> Result<(), jsift_quarantine::Error> {
        match &self.id {
            Some(id) => quarantine.keep_with_id(id, &self.members, &self.reply),
            None => quarantine.keep(&self.members, &self.reply),
        }
    }
}

impl Summary {
    fn add(&mut self, other: Self) {
        self.tally += other.tally;
        self.repaired += other.repaired;
        self.fallbacks += other.fallbacks;
        self.repairable += other.repairable;
        self.repairable_is_estimate |= other.repairable_is_estimate;
    }
}
