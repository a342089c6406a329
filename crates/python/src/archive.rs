//! Iteration over an archive. The engine runs on its own threads, a little ahead of the reader.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jsift::archive::{Archive, Entry, Error, Options};
use jsift::{Answer, Verdict};
use jsift_tree::{ObjectWriter, Pointer, name};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::policy::Policy;
use crate::{archive_model, values};

/// How long a wait for records lasts before Python may handle a signal.
const PATIENCE: Duration = Duration::from_millis(100);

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
}

fn raise(error: Error) -> PyErr {
    let hint = error.hint(|setting| format!("{setting}="));
    match &error {
        Error::Input { source, .. } => {
            std::io::Error::new(source.kind(), format!("{error}: {source}{hint}")).into()
        }
        _ => PyValueError::new_err(format!("{error}{hint}")),
    }
}

fn convertible(answer: Answer) -> Verdict {
    values::check(answer.as_str()).map_err(|rejection| {
        values::in_reply(rejection, answer.span().start, values::is_rewritten(&answer))
    })?;
    Ok(answer)
}

fn write_record(
    entry: &Entry,
    policy: Option<&jsift::Policy>,
    references: Option<&Pointer>,
    record: &mut ObjectWriter,
) {
    match (policy, entry.missing) {
        (Some(policy), _) => {
            let verdict = entry.with_references(references, |given| entry.decide(policy, given));
            entry.write_verdict(&verdict.and_then(convertible), record)
        }
        (None, Some(missing)) => {
            entry.write_verdict(&Err(jsift::Rejection::new(missing.reason())), record)
        }
        (None, None) => entry.write_place(record),
    }
    record.string(name!("reply"), entry.text);
}

fn write_all(entry: &Entry, policy: &jsift::Policy, references: &[&str], lines: &mut String) {
    entry.decide_all(
        |text| policy.candidates_with(text, references)?.into_iter().map(convertible).collect(),
        |entry, verdict| {
            ObjectWriter::append(lines, |record| {
                entry.write_verdict(verdict, record);
                if entry.index.unwrap_or(0) == 0 || entry.call.is_some() {
                    record.string(name!("reply"), entry.text);
                }
            });
            lines.push('\n');
        },
    );
}

/// Each reply in files or folders as a dict: its place, `reply`, and with a policy its verdict.
///
/// With `all`, a reply gives a dict for each of its values, with its `index`, or one rejection.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pyo3(signature = (*paths, policy = None, all = false, field = None, id = None, references = None, records = None, csv_escape = None))]
pub fn read_archive(
    paths: Vec<PathBuf>,
    policy: Option<&Policy>,
    all: bool,
    field: Option<&str>,
    id: Option<&str>,
    references: Option<&str>,
    records: Option<&str>,
    csv_escape: Option<&str>,
) -> PyResult<Records> {
    if all && policy.is_none() {
        return Err(PyTypeError::new_err("`all` needs a `policy`, which finds the values"));
    }
    let csv_escape = match csv_escape.map(str::as_bytes) {
        None => None,
        Some(&[sign]) if sign.is_ascii_punctuation() => Some(sign),
        Some(_) => return Err(PyValueError::new_err("csv_escape must be one ASCII sign")),
    };
    let pointer = |text: Option<&str>| {
        text.map(str::parse::<Pointer>)
            .transpose()
            .map_err(|error| PyValueError::new_err(error.to_string()))
    };
    let model = policy.and_then(|policy| policy.model.clone());
    let (policy, references) =
        (policy.map(|policy| Arc::clone(&policy.inner)), pointer(references)?);
    let options = Options {
        field: pointer(field)?,
        id: pointer(id)?,
        records: pointer(records)?,
        csv_escape,
        other_fields: Vec::from_iter(references.clone()),
        ..Options::default()
    };
    let archive = Archive::open(paths, options).map_err(raise)?;
    let (sender, parts) = sync_channel(2);
    std::thread::spawn(move || {
        let work = |entry: &Entry, lines: &mut String| {
            if let Some(policy) = policy.as_deref().filter(|_| all) {
                return entry.with_references(references.as_ref(), |given| {
                    write_all(entry, policy, given, lines);
                });
            }
            ObjectWriter::append(lines, |record| {
                write_record(entry, policy.as_deref(), references.as_ref(), record);
            });
            lines.push('\n');
        };
        // Sending fails once the iterator is gone, which ends the run.
        if let Err(error) = archive.process(work, |lines| {
            sender.send(Ok(std::mem::take(lines))).map_err(|_| Error::Stopped)
        }) {
            _ = sender.send(Err(error));
        }
    });
    Ok(Records {
        parts: Mutex::new(parts),
        process: std::process::id(),
        model,
        lines: String::new(),
        next: 0,
        reply: None,
        has_all: all,
    })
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
            && let Some((rejected, length)) = archive_model::rejection(py, model, rest)?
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
        let record = values::from_json(py, &line)?.map_err(unreadable)?;
        if self.has_all {
            let key = intern!(py, "reply");
            match record.cast::<PyDict>()?.get_item(key)? {
                Some(reply) => self.reply = Some(reply.unbind()),
                None => record.set_item(key, &self.reply)?,
            }
        }
        Ok(Some(record))
    }
}
