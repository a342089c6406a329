//! The corpus of real replies, read in place from `../shared/corpus`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsift::Policy;

/// One file of the corpus.
pub struct File {
    /// Its name without the extension.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// The top-level key that a right answer has; empty if there is none.
    pub key: String,
    /// Its replies, decoded.
    pub replies: Vec<String>,
}

impl File {
    /// The settings that ask for this file's key.
    pub fn settings(&self) -> jsift::Builder {
        if self.key.is_empty() { Policy::builder() } else { Policy::builder().key(&self.key) }
    }
}

/// The files of replies that `SOURCES.tsv` lists.
pub fn load() -> Result<Vec<File>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let read = |path: &Path| fs::read_to_string(path).with_context(|| path.display().to_string());
    let mut files = Vec::new();
    for row in read(&folder.join("SOURCES.tsv"))?.lines() {
        let cells: Vec<_> = row.split('\t').collect();
        let Some(name) = cells[0].strip_prefix("replies/") else { continue };
        let path = folder.join(cells[0]);
        let replies = read(&path)?
            .lines()
            .map(|line| {
                let record: serde_json::Value = serde_json::from_str(line)?;
                Ok(record["reply"].as_str().context("a record has no reply")?.to_owned())
            })
            .collect::<Result<_>>()?;
        let (name, key) = (name.trim_end_matches(".jsonl").to_owned(), cells[6].to_owned());
        files.push(File { name, path, key, replies });
    }
    Ok(files)
}
