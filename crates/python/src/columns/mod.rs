//! `Policy.decide_many`: a column of replies in, and columns of verdicts out.

mod rows;

use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, RecordBatch, new_null_array};
use arrow_schema::DataType;
use jsift::{Policy, Reason};
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyCapsule, PyList, PyString};
use pyo3_arrow::PyTable;
use pyo3_arrow::input::AnyArray;

use crate::reply;
use rows::{Rows, schema};

/// Fewer replies than this are not worth a thread.
const LEAST_ROWS: usize = 256;
const MOST_ROWS: usize = 16_384;

#[pyclass(frozen, module = "jsift")]
pub struct Verdicts(Vec<RecordBatch>);

pub fn decide_many(
    policy: &Policy,
    replies: &Bound<'_, PyAny>,
    references: &[&str],
    threads: Option<usize>,
) -> PyResult<Verdicts> {
    let py = replies.py();
    let threads = threads
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
        .max(1);
    let rows_each = |rows: usize| rows.div_ceil(threads * 8).clamp(LEAST_ROWS, MOST_ROWS);
    let decide = |text: Option<&str>, rows: &mut Rows| match text {
        Some(text) => rows.push(policy.decide_with(text, references)),
        None => rows.push(Err(policy.reject(Reason::BadRecord))),
    };

    let replies = &listed(replies)?.unwrap_or_else(|| replies.clone());
    if replies.hasattr("__arrow_c_stream__")? || replies.hasattr("__arrow_c_array__")? {
        let chunks = replies.extract::<AnyArray>()?.into_chunked_array()?.into_inner().0;
        let chunks = chunks.into_iter().map(as_strings).collect::<PyResult<Vec<_>>>()?;
        let each = rows_each(chunks.iter().map(|chunk| chunk.len()).sum());
        let slices = |chunk: &ArrayRef| {
            Vec::from_iter(
                (0..chunk.len())
                    .step_by(each)
                    .map(|at| chunk.slice(at, each.min(chunk.len() - at))),
            )
        };
        let tasks: Vec<_> = chunks.iter().flat_map(slices).collect();
        return Ok(py.detach(|| {
            in_parallel(&tasks, threads, |column| {
                let mut rows = Rows::new(column.len(), column.to_data().buffers());
                match column.data_type() {
                    DataType::Utf8 => {
                        column.as_string::<i32>().iter().for_each(|text| decide(text, &mut rows))
                    }
                    DataType::LargeUtf8 => {
                        column.as_string::<i64>().iter().for_each(|text| decide(text, &mut rows))
                    }
                    _ => column.as_string_view().iter().for_each(|text| decide(text, &mut rows)),
                }
                rows.finish()
            })
        }));
    }

    if replies.is_instance_of::<PyString>() || replies.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err("decide_many takes many replies; for one, use decide"));
    }
    let objects = replies.try_iter()?.collect::<PyResult<Vec<_>>>()?;
    let texts = objects.iter().map(|object| {
        if object.is_none() { Ok(None) } else { reply::text(object).map(Result::ok) }
    });
    let texts = texts.collect::<PyResult<Vec<_>>>()?;
    let tasks: Vec<_> = texts.chunks(rows_each(texts.len())).collect();
    Ok(py.detach(|| {
        in_parallel(&tasks, threads, |texts| {
            let mut rows = Rows::new(texts.len(), &[]);
            texts.iter().for_each(|text| decide(text.as_deref(), &mut rows));
            rows.finish()
        })
    }))
}

/// A column that is better read item by item than exported. pandas would copy a column of objects,
/// and fail on a lone surrogate; arrow-rs cannot import a Polars column of the type `Null`.
fn listed<'py>(replies: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = replies.py();
    let kind = replies.getattr_opt("dtype")?.map(|dtype| dtype.to_string());
    match kind.as_deref() {
        Some("object") if replies.hasattr("to_numpy")? => {
            let nulls = [("na_value", py.None())].into_py_dict(py)?;
            replies.call_method("to_numpy", (), Some(&nulls)).map(Some)
        }
        Some("Null") => replies.call_method0("to_list").map(Some),
        _ => Ok(None),
    }
}

/// The column in one of Arrow's three string types. Bytes that are not UTF-8 become null.
fn as_strings(column: ArrayRef) -> PyResult<ArrayRef> {
    let kind = match column.data_type() {
        kind if kind.is_string() => return Ok(column),
        DataType::Dictionary(_, values) => values,
        kind => kind,
    };
    // A dataframe gives a column with no values any type.
    if column.logical_null_count() == column.len() {
        return Ok(new_null_array(&DataType::Utf8View, column.len()));
    }
    let wrong = || PyTypeError::new_err(format!("expected one column of strings, not {kind}"));
    if !kind.is_string() && !kind.is_binary() {
        return Err(wrong());
    }
    arrow_cast::cast(&column, &DataType::Utf8View).map_err(|_| wrong())
}

/// Threads live only for the call, so a process that forks afterwards inherits no dead pool.
fn in_parallel<T: Sync>(
    tasks: &[T],
    threads: usize,
    work: impl Fn(&T) -> RecordBatch + Sync,
) -> Verdicts {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<_> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(tasks.get(index)?)))).collect()
    };
    let mut done = std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads.min(tasks.len())).map(|_| scope.spawn(take_turns)).collect();
        let mut done = take_turns();
        done.extend(others.into_iter().flat_map(|other| {
            other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        }));
        done
    });
    done.sort_by_key(|(index, _)| *index);
    Verdicts(done.into_iter().map(|(_, batch)| batch).collect())
}

#[pymethods]
impl Verdicts {
    fn __len__(&self) -> usize {
        self.0.iter().map(RecordBatch::num_rows).sum()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyList>> {
        let index = schema()
            .index_of(name)
            .map_err(|_| PyKeyError::new_err("the columns are status, reason, span and value"))?;
        let list = PyList::empty(py);
        for column in self.0.iter().map(|batch| batch.column(index)) {
            match column.data_type() {
                DataType::Utf8 => {
                    column.as_string::<i32>().iter().try_for_each(|text| list.append(text))?
                }
                DataType::Utf8View => {
                    column.as_string_view().iter().try_for_each(|text| list.append(text))?
                }
                _ => {
                    let ends = |span: ArrayRef| {
                        (
                            span.as_primitive::<Int64Type>().value(0),
                            span.as_primitive::<Int64Type>().value(1),
                        )
                    };
                    column
                        .as_list::<i32>()
                        .iter()
                        .try_for_each(|span| list.append(span.map(ends)))?;
                }
            }
        }
        Ok(list)
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyCapsule>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let table = Bound::new(py, PyTable::try_new(self.0.clone(), schema())?)?;
        Ok(table.call_method1("__arrow_c_stream__", (requested_schema,))?.cast_into()?)
    }
}
