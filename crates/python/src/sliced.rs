//! `jsift batch` on the slices of an archive, for Spark. Slices travel between processes as JSON.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;

use arrow_array::RecordBatch;
use jsift::archive::{Archive, Batch, Error, Only, Options, Slice};
use jsift::{Answer, Reason, Rejection};
use jsift_tree::Pointer;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::archive::{Fields, PATIENCE, accepted_or_rejected, ascii_sign, pointer, raise};
use crate::columns::Verdicts;
use crate::model::Model;
use crate::policy::Policy;

/// The chunks' verdicts are joined up to this size, since each batch has a fixed cost in Spark.
const BATCH_BYTES: usize = 2 << 20;

/// A policy and the flags of `jsift batch`.
#[pyclass(frozen, module = "jsift._jsift")]
#[derive(Clone)]
pub struct SlicedBatch {
    policy: Arc<jsift::Policy>,
    model: Option<Arc<Model>>,
    all: bool,
    only: Option<Only>,
    keep: Vec<Pointer>,
    references: Option<Pointer>,
    options: Options,
}

#[pymethods]
impl SlicedBatch {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    #[pyo3(signature = (policy, *, all, only, keep, field, id, references, records, csv_escape, max_record_bytes))]
    fn new(
        policy: &Policy,
        all: bool,
        only: Option<&str>,
        keep: Fields,
        field: Option<&str>,
        id: Option<&str>,
        references: Option<&str>,
        records: Option<&str>,
        csv_escape: Option<&str>,
        max_record_bytes: Option<usize>,
    ) -> PyResult<Self> {
        let only = only.map(accepted_or_rejected).transpose()?;
        if policy.inner.needs_references() != references.is_some() {
            return Err(PyValueError::new_err(
                "`references` and a policy with a references gate need each other",
            ));
        }
        let keep = keep.pointers()?;
        let (references, usual) = (references.map(pointer).transpose()?, Options::default());
        let options = Options {
            field: field.map(pointer).transpose()?,
            id: id.map(pointer).transpose()?,
            records: records.map(pointer).transpose()?,
            csv_escape: csv_escape.map(ascii_sign).transpose()?,
            other_fields: keep.iter().chain(&references).cloned().collect(),
            max_record_bytes: max_record_bytes.unwrap_or(usual.max_record_bytes),
            // Spark already runs a task on each core.
            threads: 1,
            ..usual
        };
        let (model, policy) = (policy.model.clone(), Arc::clone(&policy.inner));
        Ok(Self { policy, model, all, only, keep, references, options })
    }

    /// A table with the verdicts' columns and no rows.
    fn columns(&self) -> PyResult<Verdicts> {
        Ok(Verdicts { schema: self.batch().arrow_schema().map_err(raise)?, batches: Vec::new() })
    }

    /// The slices, each with its size and whether its lines need counting; and the skipped files.
    ///
    /// `size_for` is given the archive's bytes, and returns those of a slice.
    #[expect(clippy::type_complexity, reason = "they are Python's tuples")]
    fn slices(
        &self,
        paths: Vec<PathBuf>,
        size_for: &Bound<'_, PyAny>,
    ) -> PyResult<(Vec<(String, u64, bool)>, Vec<PathBuf>)> {
        let py = size_for.py();
        let archive = py.detach(|| Archive::open(paths, self.options.clone())).map_err(raise)?;
        let bytes: NonZeroU64 = size_for.call1((archive.size().unwrap_or(0),))?.extract()?;
        let slices = py.detach(|| archive.slices(bytes.get())).map_err(raise)?;
        let described = slices.iter().map(|it| Ok((to_json(it)?, it.bytes, it.needs_counting())));
        Ok((described.collect::<PyResult<_>>()?, archive.skipped().to_vec()))
    }

    /// How many lines a slice has.
    #[staticmethod]
    fn count_lines(py: Python<'_>, slice: &str) -> PyResult<u64> {
        let slice = from_json(slice)?;
        py.detach(|| slice.count_lines()).map_err(raise)
    }

    /// The slices, ready to be read, given each one's count of lines.
    #[staticmethod]
    fn number_lines(slices: Vec<String>, counts: Vec<u64>) -> PyResult<Vec<String>> {
        let mut slices: Vec<_> = slices.iter().map(|it| from_json(it)).collect::<PyResult<_>>()?;
        Slice::number_lines(&mut slices, counts);
        slices.iter().map(to_json).collect()
    }

    /// The verdicts on some slices, a table at a time.
    fn verdicts(&self, slices: Vec<String>) -> PyResult<Tables> {
        let slices: Vec<_> = slices.iter().map(|it| from_json(it)).collect::<PyResult<_>>()?;
        let archive = Archive::of_slices(&slices, self.options.clone()).map_err(raise)?;
        let (job, (sender, tables)) = (self.clone(), sync_channel(1));
        // Sending fails once the iterator is gone, which ends the run.
        let run = move || job.run(&archive, |table| sender.send(table).is_ok());
        let engine = std::thread::Builder::new().stack_size(8 << 20).spawn(run)?;
        Ok(Tables { tables: Mutex::new(tables), engine: Some(engine) })
    }
}

impl SlicedBatch {
    fn batch(&self) -> Batch<'_> {
        Batch {
            all: self.all,
            only: self.only,
            keep: &self.keep,
            references: self.references.as_ref(),
            counts_repairable: false,
            ..Batch::new(&self.policy)
        }
    }

    fn run(&self, archive: &Archive, send: impl Fn(RecordBatch) -> bool + Sync) -> PyResult<()> {
        // An exception from one of the model's validators ends the run before its row is sent.
        let raised = OnceLock::new();
        let admit = |answer: &Answer| {
            let Some(model) = &self.model else { return Ok(()) };
            Python::attach(|py| model.judge(py, answer).map(|it| it.map(drop))).unwrap_or_else(
                |error| {
                    _ = raised.set(error);
                    Err(Rejection::new(Reason::Invalid))
                },
            )
        };
        let send_all = |held: &mut Vec<RecordBatch>| {
            let Some(schema) = held.first().map(RecordBatch::schema) else { return Ok(()) };
            let table = arrow_select::concat::concat_batches(&schema, &std::mem::take(held));
            let table = table.map_err(std::io::Error::other)?;
            (raised.get().is_none() && send(table))
                .then_some(())
                .ok_or(std::io::Error::other(Error::Stopped))
        };
        let (mut held, mut bytes) = (Vec::new(), 0);
        let outcome = self.batch().run_as_arrow(archive, admit, |rows| {
            bytes += rows.get_array_memory_size();
            held.push(rows);
            if bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            send_all(&mut held)
        });
        let outcome = outcome.and_then(|_| Ok(send_all(&mut held)?));
        raised.into_inner().map_or_else(|| outcome.map_err(raise), Err)
    }
}

/// An iterator of verdicts. The engine runs on its own thread, a little ahead of the reader.
#[pyclass(module = "jsift._jsift")]
pub struct Tables {
    tables: Mutex<Receiver<RecordBatch>>,
    engine: Option<JoinHandle<PyResult<()>>>,
}

#[pymethods]
impl Tables {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Verdicts>> {
        loop {
            let tables = self.tables.get_mut().unwrap_or_else(PoisonError::into_inner);
            match py.detach(move || tables.recv_timeout(PATIENCE)) {
                Ok(rows) => {
                    return Ok(Some(Verdicts { schema: rows.schema(), batches: vec![rows] }));
                }
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        // A panic must not pass for the end of the records.
        let Some(engine) = self.engine.take() else { return Ok(None) };
        let outcome = py.detach(|| engine.join());
        outcome.map_err(|_| PyRuntimeError::new_err("the reader panicked"))?.map(|()| None)
    }
}

fn to_json(slice: &Slice) -> PyResult<String> {
    serde_json::to_string(slice)
        .map_err(|error| PyValueError::new_err(format!("{}: {error}", slice.path.display())))
}

fn from_json(slice: &str) -> PyResult<Slice> {
    serde_json::from_str(slice).map_err(|error| PyValueError::new_err(error.to_string()))
}
