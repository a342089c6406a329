//! Iteration over an archive. The engine runs on its own threads, a little ahead of the reader.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jsift::archive::{Archive, Error, Only, Options};
use jsift_tree::{Name, Pointer, PointerError};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::archive_lines::{EXPECTS_REJECTION, Job};
use crate::model::Model;
use crate::policy::Policy;
use crate::quarantine::Quarantine;
use crate::{archive_model, values};

/// How long a wait for records lasts before Python may handle a signal.
pub const PATIENCE: Duration = Duration::from_millis(100);

#[pyclass(module = "jsift._jsift")]
pub struct Records {
    parts: Mutex<Receiver<Result<String, Error>>>,
    /// The process that has the engine's threads. A fork copies none of them.
    process: u32,
    model: Option<Arc<Model>>,
    /// Records as lines of JSON, and where the next starts.
    lines: String,
    next: usize,
    /// With `all`, the latest `reply`. It is sent once, and its later values share it.
    reply: Option<Py<PyAny>>,
    has_all: bool,
    has_truth: bool,
    /// These three wait for the model's word on a verdict.
    only: Option<Only>,
    values: bool,
    quarantine: Option<Py<Quarantine>>,
    /// The name of each kept field in a record, and in the quarantine.
    kept: Vec<(String, Name)>,
}

pub fn raise(error: Error) -> PyErr {
    let hint = error.hint(|setting| format!("{setting}="));
    match &error {
        Error::Input { source, .. } => {
            std::io::Error::new(source.kind(), format!("{error}: {source}{hint}")).into()
        }
        _ => PyValueError::new_err(format!("{error}{hint}")),
    }
}

pub fn pointer(text: &str) -> PyResult<Pointer> {
    text.parse().map_err(|error: PointerError| PyValueError::new_err(error.to_string()))
}

pub fn ascii_sign(csv_escape: &str) -> PyResult<u8> {
    match csv_escape.as_bytes() {
        &[sign] if sign.is_ascii_punctuation() => Ok(sign),
        _ => Err(PyValueError::new_err("csv_escape must be one ASCII sign")),
    }
}

pub fn accepted_or_rejected(only: &str) -> PyResult<Only> {
    match only {
        "accepted" => Ok(Only::Accepted),
        "rejected" => Ok(Only::Rejected),
        _ => Err(PyValueError::new_err("only must be 'accepted' or 'rejected'")),
    }
}

/// One field or several.
#[derive(FromPyObject)]
pub enum Fields {
    One(String),
    Several(Vec<String>),
}

impl Fields {
    pub fn pointers(self) -> PyResult<Vec<Pointer>> {
        match self {
            Self::One(name) => Ok(vec![pointer(&name)?]),
            Self::Several(names) => names.iter().map(|name| pointer(name)).collect(),
        }
    }
}

/// Each reply in files or folders as a dict: its place, `reply`, and with a policy its verdict.
///
/// The keywords are the flags of `jsift batch`. With `all`, a reply gives a dict for each of its
/// values, with its `index`, or one rejection.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyo3(signature = (
    *paths, policy = None, all = false, field = None, id = None, keep = None, references = None,
    records = None, csv_escape = None, only = None, values = false, truth = None, r#match = "exact",
    quarantine = None, threads = None, max_record_bytes = None,
))]
pub fn read_archive(
    paths: Vec<PathBuf>,
    policy: Option<&Policy>,
    all: bool,
    field: Option<&str>,
    id: Option<&str>,
    keep: Option<Fields>,
    references: Option<&str>,
    records: Option<&str>,
    csv_escape: Option<&str>,
    only: Option<&str>,
    values: bool,
    truth: Option<&str>,
    r#match: &str,
    quarantine: Option<Py<Quarantine>>,
    threads: Option<NonZeroUsize>,
    max_record_bytes: Option<usize>,
) -> PyResult<Records> {
    let about_verdicts = [
        ("all", all),
        ("only", only.is_some()),
        ("values", values),
        ("truth", truth.is_some()),
        ("quarantine", quarantine.is_some()),
    ];
    if let Some((name, _)) = about_verdicts.iter().find(|it| it.1 && policy.is_none()) {
        return Err(PyTypeError::new_err(format!("`{name}` needs a `policy`")));
    }
    if all && truth.is_some() {
        return Err(PyTypeError::new_err("`truth` is one value, and so cannot be used with `all`"));
    }
    let csv_escape = csv_escape.map(ascii_sign).transpose()?;
    let only = only.map(accepted_or_rejected).transpose()?;
    let keep = keep.map_or(Ok(Vec::new()), Fields::pointers)?;
    let optional = |text: Option<&str>| text.map(pointer).transpose();
    let job = Job {
        policy: policy.map(|policy| Arc::clone(&policy.inner)),
        all,
        keep,
        references: optional(references)?,
        truth: optional(truth)?,
        matching: r#match
            .parse()
            .map_err(|_| PyValueError::new_err("match must be 'exact', 'number' or 'text'"))?,
    };
    let usual = Options::default();
    let options = Options {
        field: optional(field)?,
        id: optional(id)?,
        records: optional(records)?,
        csv_escape,
        other_fields: job.keep.iter().chain(&job.references).chain(&job.truth).cloned().collect(),
        max_record_bytes: max_record_bytes.unwrap_or(usual.max_record_bytes),
        threads: threads.map_or(usual.threads, |threads| threads.get().min(1024)),
        ..usual
    };
    let kept = job.kept().map_err(raise)?;
    let kept =
        kept.names().map(|(name, it)| (name.to_owned(), Name::new(&it.to_string()))).collect();
    let has_truth = job.truth.is_some();
    Ok(Records {
        parts: Mutex::new(start(Archive::open(paths, options).map_err(raise)?, job)),
        process: std::process::id(),
        model: policy.and_then(|policy| policy.model.clone()),
        lines: String::new(),
        next: 0,
        reply: None,
        has_all: all,
        has_truth,
        only,
        values,
        quarantine,
        kept,
    })
}

fn start(archive: Archive, job: Job) -> Receiver<Result<String, Error>> {
    let (sender, parts) = sync_channel(2);
    std::thread::spawn(move || {
        // Sending fails once the iterator is gone, which ends the run.
        let send =
            |lines: &mut String| sender.send(Ok(std::mem::take(lines))).map_err(|_| Error::Stopped);
        let run = |kept| archive.process(|entry, lines| job.write(entry, &kept, lines), send);
        if let Err(error) = job.kept().and_then(run) {
            _ = sender.send(Err(error));
        }
    });
    parts
}

impl Drop for Records {
    fn drop(&mut self) {
        // Closing the channel takes a lock, which a thread of the parent may have held at the fork.
        if self.process != std::process::id() {
            std::mem::forget(std::mem::replace(&mut self.parts, Mutex::new(sync_channel(0).1)));
        }
    }
}

#[pymethods]
impl Records {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        while let Some(record) = self.next_record(py)? {
            let value = || record.get_item(intern!(py, "value"));
            match self.only {
                Some(only) if (only == Only::Accepted) != value()?.is_some() => {
                    py.check_signals()?
                }
                _ if self.values => return Ok(Some(value()?.unwrap_or(py.None().into_bound(py)))),
                _ => return Ok(Some(record.into_any())),
            }
        }
        Ok(None)
    }
}

impl Records {
    fn next_record<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        if self.process != std::process::id() {
            return Err(PyRuntimeError::new_err(
                "these records cannot be read after a fork; call read_archive in this process",
            ));
        }
        while self.next == self.lines.len() {
            let parts = self.parts.get_mut().unwrap_or_else(PoisonError::into_inner);
            match py.detach(move || parts.recv_timeout(PATIENCE)) {
                Ok(lines) => (self.lines, self.next) = (lines.map_err(raise)?, 0),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
        let rest = &self.lines[self.next..];
        let mut line = Cow::Borrowed(rest.split_inclusive('\n').next().unwrap_or_default());
        let mut taken = line.len();
        if let Some(model) = &self.model
            && let Some((rejected, length)) =
                archive_model::rejection(py, model, rest, self.has_truth)?
        {
            (line, taken) = (rejected.into(), length);
        }
        self.next += taken;
        let unreadable = |rejection: jsift::Rejection| {
            PyValueError::new_err(format!(
                "a record cannot be a dict: {}",
                rejection.reason().meaning()
            ))
        };
        if let Some(quarantine) = &self.quarantine {
            quarantine.get().keep_line(&line, &self.kept)?;
        }
        let record = values::from_json(py, &line)?.map_err(unreadable)?.cast_into::<PyDict>()?;
        if self.has_truth && record.contains(EXPECTS_REJECTION)? {
            record.del_item(EXPECTS_REJECTION)?;
        }
        if self.has_all {
            let key = intern!(py, "reply");
            match record.get_item(key)? {
                Some(reply) => self.reply = Some(reply.unbind()),
                None => record.set_item(key, &self.reply)?,
            }
        }
        Ok(Some(record))
    }
}
