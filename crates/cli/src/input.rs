//! Reads one reply from a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// Only a byte-order mark changes anything: UTF-16 is decoded, and UTF-8 passes as it is.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let bytes: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).with_context(|| name(path))?),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes))
}

/// The text of a reply. Of one over `limit` bytes only enough is read to show that it is.
pub fn read_reply(path: &Path, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let enough = (limit as u64).saturating_add(1);
    open(path)?.take(enough).read_to_end(&mut bytes).with_context(|| name(path))?;
    if bytes.len() > limit {
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        anyhow!("{}: not UTF-8 text, at byte {}", name(path), error.utf8_error().valid_up_to())
    })
}
