//! Keeps rejected replies, each with its verdict, so that they can be judged again later.
//!
//! A reply may hold anything that its prompt held. So secrets are [redacted](redact) first, the
//! file is private and ignored by git, and no error or `Debug` output holds a reply.
//!
//! ```
//! # let temp = tempfile::tempdir()?;
//! # let dir = temp.path().join("rejected");
//! let quarantine = jsift_quarantine::Quarantine::new(dir);
//! quarantine.keep(r#""reason":"no_json""#, "Try password=hunter2")?;
//!
//! assert_eq!(
//!     std::fs::read_to_string(quarantine.path().unwrap())?.trim_end(),
//!     r#"{"format":1,"verdict":{"reason":"no_json"},"redacted":true,"reply":"Try password=REDACTED"}"#,
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod redact;
mod store;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use jsift_tree::{write_one_line, write_string};

pub use redact::redact;
use store::Store;

/// One file of rejected replies, made when the first is kept. Threads can share it.
#[derive(Debug)]
pub struct Quarantine {
    dir: PathBuf,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    store: Option<Store>,
    losses: Option<Losses>,
}

/// The replies that a quarantine failed to keep.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Losses {
    /// How many there were.
    pub count: u64,
    /// Why the first was not kept.
    pub first: Error,
}

/// What is kept of the record that a reply came from. Each part is JSON.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Origin {
    /// The record's id.
    pub id: Option<String>,
    /// The model that it names.
    pub model: Option<String>,
    /// An object with other fields, each under its pointer: `{"/meta/task":"sums"}`.
    pub kept: Option<String>,
}

impl Quarantine {
    /// A quarantine in `dir`. Nothing is touched until a reply is kept.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), state: Mutex::default() }
    }

    /// Appends a line with `reply` and its verdict, both redacted. `members` is the verdict's JSON
    /// object without its braces: `"status":"reject","reason":"ambiguous"`.
    ///
    /// # Errors
    ///
    /// When the directory or file cannot be made or written. A later call tries again.
    pub fn keep(&self, members: &str, reply: &str) -> Result<(), Error> {
        self.keep_from(&Origin::default(), members, reply)
    }

    /// Like [`keep`](Self::keep), with a top-level `id`. `id_json` is any JSON value, and is
    /// redacted like the rest.
    pub fn keep_with_id(&self, id_json: &str, members: &str, reply: &str) -> Result<(), Error> {
        self.keep_from(
            &Origin { id: Some(id_json.to_owned()), ..Origin::default() },
            members,
            reply,
        )
    }

    /// Like [`keep`](Self::keep), with parts of the reply's record, which are redacted like the rest.
    pub fn keep_from(&self, origin: &Origin, members: &str, reply: &str) -> Result<(), Error> {
        self.append(&record(origin, members, reply))
    }

    /// The file, once it exists.
    pub fn path(&self) -> Option<PathBuf> {
        self.lock().store.as_ref().map(|store| store.path().to_owned())
    }

    /// The replies that could not be kept so far, if there are any.
    pub fn losses(&self) -> Option<Losses> {
        self.lock().losses.clone()
    }

    fn append(&self, record: &str) -> Result<(), Error> {
        let State { store, losses } = &mut *self.lock();
        let appended = match store {
            Some(store) => store.append(record),
            None => Store::create(&self.dir).and_then(|new| store.insert(new).append(record)),
        };
        appended.map_err(|step| {
            let error = Error { dir: self.dir.clone(), step };
            losses.get_or_insert_with(|| Losses { count: 0, first: error.clone() }).count += 1;
            error
        })
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn record(origin: &Origin, members: &str, reply: &str) -> String {
    let (members, reply) = (redact(members), redact(reply));
    let mut redacted = [&members, &reply].iter().any(|text| matches!(text, Cow::Owned(_)));

    let mut line = String::with_capacity(members.len() + reply.len() + 128);
    line.push_str(r#"{"format":1,"#);
    for (name, json) in [("id", &origin.id), ("model", &origin.model), ("kept", &origin.kept)] {
        let Some(json) = json.as_deref().map(redact) else { continue };
        redacted |= matches!(json, Cow::Owned(_));
        line.extend(["\"", name, "\":"]);
        write_one_line(&json, &mut line);
        line.push(',');
    }
    line.push_str(r#""verdict":{"#);
    write_one_line(&members, &mut line);
    line.push_str(r#"},"redacted":"#);
    line.push_str(if redacted { "true" } else { "false" });
    line.push_str(r#","reply":"#);
    write_string(&reply, &mut line);
    line.push_str("}\n");
    line
}

/// A reply was not kept. This holds neither the reply nor the system's error, so it is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot quarantine in {}: {} failed", dir.display(), step.words())]
pub struct Error {
    dir: PathBuf,
    step: Step,
}

impl Error {
    /// The quarantine's directory.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// What failed.
    pub fn step(&self) -> Step {
        self.step
    }
}

/// A step in keeping a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Making the directory.
    CreateDir,
    /// Writing its `.gitignore`.
    WriteGitignore,
    /// Making the file.
    CreateFile,
    /// Appending the record.
    WriteRecord,
}

impl Step {
    fn words(self) -> &'static str {
        match self {
            Self::CreateDir => "creating the directory",
            Self::WriteGitignore => "writing its .gitignore",
            Self::CreateFile => "creating the file",
            Self::WriteRecord => "writing the record",
        }
    }
}
