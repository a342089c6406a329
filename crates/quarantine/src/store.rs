//! The directory and the file. System errors end here: only the step that failed goes further.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::Step;

const PREFIX: &str = "jsift-";
const SUFFIX: &str = ".jsonl";
const GITIGNORE: &str = ".gitignore";

#[derive(Debug)]
pub(crate) struct Store {
    file: File,
    path: PathBuf,
    /// Where the last whole record ends.
    len: u64,
    /// Whether part of a failed record may still follow it.
    torn: bool,
}

impl Store {
    pub(crate) fn create(dir: &Path) -> Result<Self, Step> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(dir).map_err(|_| Step::CreateDir)?;
        write_gitignore(dir).map_err(|_| Step::WriteGitignore)?;
        let (file, path) = create_file(dir).map_err(|_| Step::CreateFile)?;
        Ok(Self { file, path, len: 0, torn: false })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn append(&mut self, record: &str) -> Result<(), Step> {
        // A record glued to a torn one would be lost with it.
        if self.torn && self.roll_back().is_err() {
            return Err(Step::WriteRecord);
        }
        self.torn = false;
        if self.file.write_all(record.as_bytes()).is_err() {
            self.torn = self.roll_back().is_err();
            return Err(Step::WriteRecord);
        }
        self.len += record.len() as u64;
        Ok(())
    }

    fn roll_back(&mut self) -> io::Result<()> {
        self.file.set_len(self.len)?;
        self.file.seek(SeekFrom::Start(self.len)).map(drop)
    }
}

fn write_gitignore(dir: &Path) -> io::Result<()> {
    let path = dir.join(GITIGNORE);
    let mut file = match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
        other => other?,
    };
    // In a directory with other content, `*` would hide the user's own work from git.
    let rule = if holds_only_ours(dir) { "*\n".into() } else { format!("{PREFIX}*{SUFFIX}\n") };
    file.write_all(rule.as_bytes()).inspect_err(|_| {
        // The next attempt would take an empty file for the user's own.
        let _ = fs::remove_file(&path);
    })
}

fn holds_only_ours(dir: &Path) -> bool {
    let is_ours =
        |name: &str| name == GITIGNORE || name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    fs::read_dir(dir).is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|entry| is_ours(&entry.file_name().to_string_lossy())))
    })
}

fn create_file(dir: &Path) -> io::Result<(File, PathBuf)> {
    let now = humantime::format_rfc3339_seconds(SystemTime::now().max(UNIX_EPOCH));
    // Windows allows no colon in a name.
    let prefix = format!("{PREFIX}{}-", now.to_string().replace(['-', ':'], ""));
    // `tempfile` creates exclusively, with mode 0600, and draws again if the name is taken.
    let (file, path) = tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(8)
        .suffix(SUFFIX)
        .tempfile_in(dir)?
        .keep()?;
    // Spell the directory as the caller did; `tempfile` makes it absolute.
    Ok((file, dir.join(path.file_name().unwrap_or_default())))
}
