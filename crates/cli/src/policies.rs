//! `jsift policies`

use std::io::{self, Write};

use anyhow::Result;
use jsift::Preset;

use crate::SUCCESS;

#[derive(clap::Args)]
pub struct Args {
    /// Print this preset as a policy file to start from
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<u8> {
    let mut out = io::stdout().lock();
    if let Some(name) = &args.name {
        let preset = Preset::named(name)?;
        let warning =
            if preset.is_baseline() { "# Unsafe: a baseline that guesses.\n" } else { "" };
        write!(out, "{warning}{}", preset.toml())?;
        return Ok(SUCCESS);
    }
    for preset in Preset::ALL {
        let mark = if preset.is_baseline() { "(unsafe) " } else { "" };
        writeln!(out, "{:12} {mark}{}", preset.name(), preset.summary())?;
    }
    Ok(SUCCESS)
}
