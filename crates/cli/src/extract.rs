//! `jsift extract`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::policy_args::PolicyArgs;
use crate::{REJECTED, SUCCESS, input, note};

#[derive(clap::Args)]
pub struct Args {
    /// The reply; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print the verdict as JSON, in place of the answer
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args) -> Result<u8> {
    let policy = args.policy.build()?;
    let reply = input::read_reply(&args.file, policy.max_bytes())?;
    let verdict = policy.decide(&reply);
    match &verdict {
        _ if args.report => {
            let mut members = String::new();
            jsift::write_verdict(&verdict, &mut members);
            writeln!(io::stdout(), "{{{members}}}")?;
        }
        Ok(answer) => writeln!(io::stdout(), "{answer}")?,
        Err(rejection) => note(rejection),
    }
    Ok(if verdict.is_ok() { SUCCESS } else { REJECTED })
}
