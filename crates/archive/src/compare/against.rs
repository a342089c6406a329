//! Reads the verdicts that another parser wrote.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jsift_policy::Reason;
use jsift_tree::{Index, Pointer};

use super::row::Outcome;
use crate::error::unsupported;
use crate::read::inputs::{Input, Inputs};
use crate::read::open::{Opened, Text, open};
use crate::{Error, Options};

pub(super) struct Against {
    input: Input,
    lines: BufReader<Text>,
    line: String,
    number: u64,
    index: Index,
    limit: usize,
}

impl Against {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut inputs, options) = (Inputs::default(), Options::default());
        inputs.add(path)?;
        let Some(input) = inputs.files.pop().filter(|_| !inputs.has_folder) else {
            return Err(Error::Settings(format!(
                "{} is a folder, and not a file of verdicts",
                path.display()
            )));
        };
        let opened =
            open(&input, &options, &Default::default()).map_err(|error| input.error(error))?;
        let Opened::Text(text, _) = opened else {
            return Err(
                input.error(unsupported("this is a table; give the verdicts as JSON Lines"))
            );
        };
        Ok(Self {
            input,
            lines: BufReader::new(text),
            line: String::new(),
            number: 0,
            index: Index::default(),
            limit: options.max_record_bytes,
        })
    }

    /// Reads the next line that is not blank. False at the end.
    fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.line.clear();
            self.number += 1;
            let len = self
                .lines
                .by_ref()
                .take(self.limit as u64)
                .read_line(&mut self.line)
                .map_err(|error| self.input.error(error))?;
            if len == 0 || !self.line.trim().is_empty() {
                return Ok(len > 0);
            }
        }
    }

    /// The verdict on the archive's next reply, which has `id`.
    pub fn next(
        &mut self,
        id: Option<&str>,
        select: Option<&Pointer>,
    ) -> Result<Outcome<'static>, Error> {
        let has_line = self.advance()?;
        let wrong =
            |cause: &str| self.input.error(unsupported(&format!("line {}: {cause}", self.number)));
        if !has_line {
            return Err(wrong("the file ends, but the archive has more replies"));
        }
        let verdict = self.index.parse_python(&self.line).map_err(|_| wrong("not JSON"))?;
        if let Some(theirs) = verdict.get("id").filter(|id| id.json() != "null")
            && id != Some(&theirs.text())
        {
            return Err(match id {
                Some(_) => wrong(
                    "its id is not that of the archive's next reply; the verdicts must be in the archive's order",
                ),
                None => Error::UnmatchedId { name: self.input.name.clone(), line: self.number },
            });
        }
        let answer = match verdict.get("status").map(|status| status.text()).as_deref() {
            Some("accept" | "accepted") => {
                let value = verdict
                    .get("value")
                    .ok_or_else(|| wrong("an accepted reply needs a `value`"))?;
                Ok(select
                    .and_then(|pointer| pointer.find(value))
                    .unwrap_or(value)
                    .json()
                    .to_owned()
                    .into())
            }
            Some("reject" | "rejected") => {
                Err(verdict.get("reason").and_then(|code| Reason::from_code(&code.text())))
            }
            _ => return Err(wrong(r#"`status` must be "accept" or "reject""#)),
        };
        Ok(Outcome { answer, time: None })
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        if self.advance()? {
            return Err(self.input.error(unsupported(&format!(
                "line {}: the archive has no more replies",
                self.number
            ))));
        }
        Ok(())
    }
}
