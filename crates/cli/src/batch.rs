//! `jsift batch`

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use jsift::tree::{Index, Pointer, write_one_line};
use jsift::{Reason, Rejection, write_verdict};

use crate::policy_args::PolicyArgs;
use crate::{SUCCESS, input};

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines; `-` is standard input
    #[arg(default_value = "-")]
    archive: PathBuf,
    /// The field that holds the reply, as a name or a JSON pointer
    #[arg(long, value_name = "POINTER", default_value = "reply")]
    field: Pointer,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args) -> Result<u8> {
    let policy = args.policy.build()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut index, mut row) = (Index::default(), String::new());
    for (number, line) in (1..).zip(BufReader::new(input::open(&args.archive)?).split(b'\n')) {
        let line = line.with_context(|| input::name(&args.archive))?;
        let line = line.strip_prefix(jsift::lexer::line::BOM).unwrap_or(&line);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let record =
            simdutf8::basic::from_utf8(line).ok().and_then(|text| index.parse_python(text).ok());
        let reply = record.and_then(|record| args.field.find(record)?.as_str());
        row.clear();
        write!(row, r#"{{"line":{number},"#)?;
        if let Some(id) = record.and_then(|record| record.get("id")) {
            row.push_str(r#""id":"#);
            write_one_line(id.json(), &mut row);
            row.push(',');
        }
        match &reply {
            Some(reply) => write_verdict(&policy.decide(reply), &mut row),
            None => write_verdict(&Err(Rejection::new(Reason::BadRecord)), &mut row),
        }
        writeln!(out, "{row}}}")?;
    }
    out.flush()?;
    Ok(SUCCESS)
}
