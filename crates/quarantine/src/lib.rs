//! Keeps rejected replies, each with its verdict, so that they can be judged again later.
//!
//! A reply may hold anything that its prompt held. So secrets are [redacted](redact) first, the
//! file is private and ignored by git, and no error or `Debug` output holds a reply.
//!
//! ```
//! # let temp = tempfile::tempdir()?;
//! # let dir = temp.path().join("rejected");
//! let quarantine = jsift_quarantine::Quarantine::new(dir);
//! let reply = "Try password=hunter2";
//! if let Err(rejection) = jsift_policy::Policy::default().decide(reply) {
//!     quarantine.keep(&rejection, reply)?;
//! }
//!
//! assert_eq!(
//!     std::fs::read_to_string(quarantine.path().unwrap())?.trim_end(),
//!     r#"{"format":1,"verdict":{"status":"reject","reason":"no_json"},"redacted":true,"reply":"Try password=REDACTED"}"#,
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod redact;
mod store;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use jsift_policy::{Rejection, write_verdict};
use jsift_tree::{ObjectWriter, name};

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

    /// Appends a line with `reply` and its verdict, both redacted.
    ///
    /// # Errors
    ///
    /// When the directory or file cannot be made or written. A later call tries again.
    pub fn keep(&self, rejection: &Rejection, reply: &str) -> Result<(), Error> {
        let verdict = ObjectWriter::build(|object| write_verdict(&Err(rejection.clone()), object));
        self.keep_record(&Origin::default(), &verdict, reply)
    }

    /// Like [`keep`](Self::keep), with parts of the reply's record, which are redacted like the
    /// rest. `verdict` is a JSON object, such as a line that `jsift batch` prints.
    pub fn keep_record(&self, origin: &Origin, verdict: &str, reply: &str) -> Result<(), Error> {
        self.append(&record(origin, verdict, reply))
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

fn record(origin: &Origin, verdict: &str, reply: &str) -> String {
    let (verdict, reply) = (redact(verdict), redact(reply));
    let mut redacted = [&verdict, &reply].iter().any(|text| matches!(text, Cow::Owned(_)));
    let parts =
        [(name!("id"), &origin.id), (name!("model"), &origin.model), (name!("kept"), &origin.kept)];

    let mut line = String::with_capacity(verdict.len() + reply.len() + 128);
    ObjectWriter::append(&mut line, |object| {
        object.integer(name!("format"), 1);
        for (name, json) in parts {
            let Some(json) = json.as_deref().map(redact) else { continue };
            redacted |= matches!(json, Cow::Owned(_));
            object.json(name, &json);
        }
        object.json(name!("verdict"), &verdict);
        object.boolean(name!("redacted"), redacted);
        object.string(name!("reply"), &reply);
    });
    line + "\n"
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
