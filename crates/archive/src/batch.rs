//! The job that writes a verdict for each reply.

use std::collections::BTreeSet;
use std::io::{self, Write};

use jsift_policy::{Answer, Policy, Rejection, Verdict};
use jsift_quarantine::Quarantine;
use jsift_tree::{ObjectWriter, Pointer, write_one_line};
#[cfg(feature = "parquet")]
use jsift_typed::{Answers, ValueType};

use crate::causes::find_causes;
use crate::write::columns::Columns;
use crate::write::csv::CsvRows;
use crate::write::kept::{Kept, KeptField};
#[cfg(feature = "parquet")]
use crate::write::parquet::{ParquetFile, ParquetRows, arrow_schema};
use crate::write::quarantined::Quarantined;
use crate::{Archive, Entry, Error, Format, Match, Missing, Summary};

/// Which verdicts are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Only {
    /// Those that accept.
    Accepted,
    /// Those that reject.
    Rejected,
}

/// Decides every reply of an archive, and writes the verdicts in input order.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The policy that decides.
    pub policy: &'a Policy,
    /// Whether a reply gives a verdict for each of its values, as [`Entry::decide_all`] does.
    pub all: bool,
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
    /// Whether the summary says how many rejections repair would recover, which takes time.
    pub counts_repairable: bool,
    /// The field with the expected value, by which each verdict is marked `correct` or not.
    pub truth: Option<&'a Pointer>,
    /// How an answer is compared with that.
    pub matching: Match,
    /// Whether the summary counts the causes behind the rejections and repairs.
    pub why: bool,
    /// The field to split those counts by.
    pub by: Option<&'a Pointer>,
}

#[derive(Default)]
struct Part<Rows> {
    rows: Rows,
    summary: Summary,
    to_quarantine: Vec<Quarantined>,
}

impl<'a> Batch<'a> {
    /// A batch that writes every verdict.
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            all: false,
            only: None,
            values: false,
            keep: &[],
            references: None,
            quarantine: None,
            counts_repairable: true,
            truth: None,
            matching: Match::default(),
            why: false,
            by: None,
        }
    }

    /// The members that its verdicts have beyond those of every batch.
    fn optional_members(&self) -> Vec<&'static str> {
        self.all.then_some("index").into_iter().chain(self.truth.map(|_| "correct")).collect()
    }

    /// Runs it, and writes JSON Lines. The output is the same for any number of threads.
    ///
    /// # Errors
    /// If the archive cannot be read to its end, or `out` fails.
    pub fn run(&self, archive: &Archive, out: &mut (impl Write + Send)) -> Result<Summary, Error> {
        let kept = Kept::new(self.keep, &self.optional_members())?;
        self.process(
            archive,
            admit_all,
            |entry, verdict, lines| self.write_line(entry, verdict, &kept, lines),
            |lines: &mut String| out.write_all(lines.as_bytes()).map(|()| lines.clear()),
        )
    }

    /// Like [`Self::run`], in any format. With [`Self::values`] a table has only `value`.
    ///
    /// In Parquet, `value` has the type that the policy's schema gives it, and an answer that does
    /// not fit that type is rejected.
    ///
    /// # Errors
    /// If the archive cannot be read to its end, or `out` fails.
    pub fn run_as(
        &self,
        format: Format,
        archive: &Archive,
        out: &mut (impl Write + Send),
    ) -> Result<Summary, Error> {
        let is_text = matches!(format, Format::JsonLines | Format::Csv | Format::Tsv);
        let is_typed = !is_text && self.policy.type_schema().is_some();
        let columns = self.columns(is_typed.then_some("extra"))?;
        match format {
            Format::JsonLines => self.run(archive, out),
            Format::Csv | Format::Tsv => {
                let delimiter = if format == Format::Tsv { b'\t' } else { b',' };
                CsvRows::header(&columns, delimiter).drain_into(out)?;
                self.process(
                    archive,
                    admit_all,
                    |entry, verdict, rows: &mut CsvRows| {
                        rows.push(columns.row(entry, verdict), delimiter)
                    },
                    |rows| rows.drain_into(out),
                )
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => self.run_as_parquet(&columns, archive, out),
        }
    }

    /// A typed `value` may `also` need a column.
    fn columns(&self, also: Option<&'static str>) -> Result<Columns<'a>, Error> {
        if self.values {
            return Ok(Columns::of_values());
        }
        Columns::of_verdicts(self.keep, &self.optional_members(), also)
    }

    #[cfg(feature = "parquet")]
    fn run_as_parquet(
        &self,
        columns: &Columns,
        archive: &Archive,
        out: &mut (impl Write + Send),
    ) -> Result<Summary, Error> {
        let kind = ValueType::of_policy(self.policy);
        let mut file = ParquetFile::new(columns, kind.as_ref(), out)?;
        let summary = self.process(
            archive,
            |answer, trial: &mut Option<Answers>| match &kind {
                Some(kind) => trial.get_or_insert_with(|| Answers::new(kind)).check(answer),
                None => Ok(()),
            },
            |entry, verdict, rows: &mut Option<ParquetRows>| {
                let rows = rows.get_or_insert_with(|| ParquetRows::new(columns, kind.as_ref()));
                rows.push(columns.row(entry, verdict), verdict)
            },
            |rows| rows.take().map_or(Ok(()), |rows| file.append(rows)),
        )?;
        file.finish()?;
        Ok(summary)
    }

    /// The columns that [`Self::run_as_arrow`] gives: those of CSV, with their types.
    ///
    /// # Errors
    /// If a field to keep has no name.
    #[cfg(feature = "parquet")]
    pub fn arrow_schema(&self) -> Result<arrow_schema::SchemaRef, Error> {
        Ok(arrow_schema(&self.columns(None)?, None))
    }

    /// Like [`Self::run`], but hands the verdicts to `deliver` as Arrow, with `value` as JSON text.
    /// `admit` has the last word on each answer.
    ///
    /// # Errors
    /// If the archive cannot be read to its end, or `deliver` fails.
    #[cfg(feature = "parquet")]
    pub fn run_as_arrow(
        &self,
        archive: &Archive,
        admit: impl Fn(&Answer) -> Result<(), Rejection> + Sync,
        mut deliver: impl FnMut(arrow_array::RecordBatch) -> io::Result<()> + Send,
    ) -> Result<Summary, Error> {
        let (columns, schema) = (self.columns(None)?, self.arrow_schema()?);
        self.process(
            archive,
            |answer, (): &mut ()| admit(answer),
            |entry, verdict, rows: &mut Option<ParquetRows>| {
                let rows = rows.get_or_insert_with(|| ParquetRows::new(&columns, None));
                rows.push(columns.row(entry, verdict), verdict)
            },
            |rows| rows.take().map_or(Ok(()), |rows| deliver(rows.finish(&schema))),
        )
    }

    /// The workers `admit` each answer that the output can hold, and `render` each verdict that is
    /// wanted. `write` takes the rows in input order, and leaves them empty.
    fn process<Room: Default + Send, Rows: Default + Send>(
        &self,
        archive: &Archive,
        admit: impl Fn(&Answer, &mut Room) -> Result<(), Rejection> + Sync,
        render: impl Fn(&Entry, &Verdict, &mut Rows) + Sync,
        mut write: impl FnMut(&mut Rows) -> io::Result<()> + Send,
    ) -> Result<Summary, Error> {
        let kept = KeptField::all(self.keep, &[])?;
        let record = |entry: &Entry, verdict: &Verdict, part: &mut Part<Rows>| {
            let scored;
            let entry = match self.truth {
                None => entry,
                Some(truth) => {
                    scored = entry.scored(self.policy, verdict, truth, self.matching);
                    scored.correct.inspect(|&it| part.summary.scores.count(it, verdict));
                    &scored
                }
            };
            if self.quarantine.is_some()
                && verdict.is_err()
                && !matches!(entry.missing, Some(Missing::BadRecord(_)))
            {
                part.to_quarantine.push(Quarantined::new(entry, verdict, &kept));
            }
            if self.only.is_none_or(|only| (only == Only::Accepted) == verdict.is_ok()) {
                render(entry, verdict, &mut part.rows);
            }
        };
        let repairing = (self.all && self.counts_repairable)
            .then(|| self.policy.to_builder().repair(true).build().ok())
            .flatten();
        let decide_all =
            |entry: &Entry, references: &[&str], room: &mut Room, part: &mut Part<Rows>| {
                let (mut is_repaired, mut causes) = (false, None);
                entry.decide_all(
                    |text| {
                        let answers = self.policy.candidates_with(text, references)?;
                        answers.iter().try_for_each(|answer| admit(answer, room)).map(|()| answers)
                    },
                    |entry, verdict| {
                        part.summary.count_one_of_all(entry, verdict, &mut is_repaired, |_| {
                            let saves =
                                |it: &Policy| it.candidates_with(entry.text, references).is_ok();
                            repairing.as_ref().is_some_and(saves)
                        });
                        if self.why {
                            let causes = causes.get_or_insert_default();
                            find_causes(self.policy, entry, verdict, references, causes);
                        }
                        record(entry, verdict, part);
                    },
                );
                causes.inspect(|causes| part.summary.why.count(entry, self.by, causes));
            };
        let decide = |entry: &Entry,
                      references: &[&str],
                      room: &mut Room,
                      part: &mut Part<Rows>| {
            let mut verdict = entry.decide(self.policy, references);
            if let Ok(Err(rejection)) = verdict.as_ref().map(|answer| admit(answer, room)) {
                verdict = Err(rejection);
            }
            part.summary.count(entry, &verdict, |reason| {
                self.counts_repairable
                    && self.policy.repairs_that_would_save(entry.text, reason, references).is_some()
            });
            if self.why {
                let mut causes = BTreeSet::new();
                find_causes(self.policy, entry, &verdict, references, &mut causes);
                part.summary.why.count(entry, self.by, &causes);
            }
            record(entry, &verdict, part);
        };
        let mut summary = Summary::default();
        archive.process(
            |entry, (room, part)| {
                entry.with_references(self.references, |references| match self.all {
                    true => decide_all(entry, references, room, part),
                    false => decide(entry, references, room, part),
                })
            },
            |(_, part): &mut (Room, Part<Rows>)| {
                write(&mut part.rows)?;
                summary.add(std::mem::take(&mut part.summary));
                for reply in part.to_quarantine.drain(..) {
                    let failure =
                        self.quarantine.and_then(|quarantine| reply.write(quarantine).err());
                    summary.quarantine_error = summary.quarantine_error.take().or(failure);
                }
                Ok(())
            },
        )?;
        self.check_fields(&summary).map(|()| summary)
    }

    /// A field that no record has is more likely misspelt than meant.
    fn check_fields(&self, summary: &Summary) -> Result<(), Error> {
        let fields = [
            ("truth", self.truth, summary.scores.total() > 0),
            ("by", self.by.filter(|_| self.why), !summary.why.groups.is_empty()),
        ];
        fields.into_iter().try_for_each(|(setting, pointer, is_found)| match pointer {
            Some(pointer) if !is_found && summary.tally.total() > 0 => {
                Err(Error::NoSuchField { pointer: pointer.clone(), setting })
            }
            _ => Ok(()),
        })
    }

    #[inline]
    fn write_line(&self, entry: &Entry, verdict: &Verdict, kept: &Kept, out: &mut String) {
        if self.values {
            write_one_line(verdict.as_ref().map_or("null", |answer| answer.as_str()), out);
            return out.push('\n');
        }
        ObjectWriter::append(out, |object| {
            entry.write_verdict(verdict, object);
            kept.write(entry, object);
        });
        out.push('\n');
    }
}

/// Text holds any answer.
fn admit_all(_: &Answer, (): &mut ()) -> Result<(), Rejection> {
    Ok(())
}
