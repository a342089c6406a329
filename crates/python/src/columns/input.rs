//! A column of replies, cut into tasks.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, BinaryViewArray, StringViewArray, new_null_array};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use arrow_select::take::take;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyString};

use super::capsules;
use crate::reply;

/// Fewer replies than this are not worth a thread.
const LEAST_ROWS: usize = 256;
/// Ctrl-C is noticed between tasks, so each must be short.
const MOST_ROWS: usize = 8192;
const MOST_BYTES: usize = 4 << 20;

/// Some replies. `None` is a row that has no text.
pub enum Replies<'a> {
    Arrow(ArrayRef),
    Listed(&'a [Option<Cow<'a, str>>]),
}

impl Replies<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Arrow(column) => column.len(),
            Self::Listed(texts) => texts.len(),
        }
    }

    /// The memory that an answer may share with its reply.
    pub fn buffers(&self) -> Vec<Buffer> {
        match self {
            Self::Arrow(column) => column.to_data().buffers().to_vec(),
            Self::Listed(_) => Vec::new(),
        }
    }

    #[inline]
    pub fn for_each<'t>(&'t self, visit: impl FnMut(Option<&'t str>)) {
        match self {
            Self::Listed(texts) => texts.iter().map(Option::as_deref).for_each(visit),
            Self::Arrow(column) => match column.data_type() {
                DataType::Utf8 => column.as_string::<i32>().iter().for_each(visit),
                DataType::LargeUtf8 => column.as_string::<i64>().iter().for_each(visit),
                _ => column.as_string_view().iter().for_each(visit),
            },
        }
    }

    fn slice(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Arrow(column) => Self::Arrow(column.slice(rows.start, rows.len())),
            Self::Listed(texts) => Self::Listed(&texts[rows]),
        }
    }

    fn cut(&self, most_rows: usize, tasks: &mut Vec<Self>) {
        let (mut rows, mut bytes) = (0..0, 0);
        self.for_each(|text| {
            rows.end += 1;
            bytes += text.map_or(0, str::len);
            if rows.len() == most_rows || bytes >= MOST_BYTES {
                tasks.push(self.slice(rows.clone()));
                (rows.start, bytes) = (rows.end, 0);
            }
        });
        tasks.extend((!rows.is_empty()).then(|| self.slice(rows)));
    }
}

/// Calls `work` with the column's replies, in enough tasks to keep the threads busy.
pub fn with_tasks<R>(
    replies: &Bound<'_, PyAny>,
    threads: usize,
    work: impl FnOnce(&[Replies]) -> PyResult<R>,
) -> PyResult<R> {
    let py = replies.py();
    let cut = |chunks: &[Replies]| {
        let rows: usize = chunks.iter().map(Replies::len).sum();
        let most_rows = rows.div_ceil(threads.saturating_mul(8)).clamp(LEAST_ROWS, MOST_ROWS);
        let mut tasks = Vec::new();
        chunks.iter().for_each(|chunk| chunk.cut(most_rows, &mut tasks));
        work(&tasks)
    };

    let replies = &listed(replies)?.unwrap_or_else(|| replies.clone());
    if let Some(chunks) = capsules::import(replies)? {
        let chunks = chunks.into_iter().map(|chunk| {
            py.check_signals()?;
            as_strings(chunk).map(Replies::Arrow)
        });
        return cut(&chunks.collect::<PyResult<Vec<_>>>()?);
    }
    if replies.is_instance_of::<PyString>() || replies.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err("expected many replies; for one, use decide or extract"));
    }
    let heed_signals =
        |row: usize| if row.is_multiple_of(LEAST_ROWS) { py.check_signals() } else { Ok(()) };
    let objects = (0..).zip(replies.try_iter()?).map(|(row, object)| heed_signals(row).and(object));
    let objects = objects.collect::<PyResult<Vec<_>>>()?;
    let texts =
        (0..).zip(&objects).map(|(row, object)| heed_signals(row).and_then(|()| text(object)));
    cut(&[Replies::Listed(&texts.collect::<PyResult<Vec<_>>>()?)])
}

#[inline]
fn text<'a>(object: &'a Bound<'_, PyAny>) -> PyResult<Option<Cow<'a, str>>> {
    if object.is_none() {
        return Ok(None);
    }
    reply::text(object).map(Result::ok).or_else(|error| {
        // What pandas and NumPy have in the place of a missing value.
        let is_missing = object.extract().is_ok_and(f64::is_nan)
            || matches!(object.get_type().name()?.to_str()?, "NAType" | "NaTType");
        if is_missing { Ok(None) } else { Err(error) }
    })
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
    if column.logical_null_count() == column.len() || is_all_nan(&column) {
        return Ok(new_null_array(&DataType::Utf8View, column.len()));
    }
    let wrong = || PyTypeError::new_err(format!("expected one column of strings, not {kind}"));
    Ok(Arc::new(string_views(&column).ok_or_else(wrong)?))
}

/// Views of a column's strings or bytes, which are copied only if some are not UTF-8.
fn string_views(column: &dyn Array) -> Option<StringViewArray> {
    let bytes: BinaryViewArray = match column.data_type() {
        DataType::Utf8 => return Some(column.as_string::<i32>().into()),
        DataType::LargeUtf8 => return Some(column.as_string::<i64>().into()),
        DataType::Utf8View => return Some(column.as_string_view().clone()),
        DataType::Dictionary(..) => {
            let column = column.as_any_dictionary();
            let rows = take(&string_views(column.values())?, column.keys(), None).ok()?;
            return Some(rows.as_string_view().clone());
        }
        DataType::Binary => column.as_binary::<i32>().into(),
        DataType::LargeBinary => column.as_binary::<i64>().into(),
        DataType::BinaryView => column.as_binary_view().clone(),
        DataType::FixedSizeBinary(_) => column.as_fixed_size_binary().iter().collect(),
        _ => return None,
    };
    let valid_rows = |_| bytes.iter().map(|row| simdutf8::basic::from_utf8(row?).ok()).collect();
    Some(bytes.clone().to_string_view().unwrap_or_else(valid_rows))
}

fn is_all_nan(column: &ArrayRef) -> bool {
    fn is_nan<T: ArrowPrimitiveType<Native: Into<f64>>>(column: &ArrayRef) -> bool {
        let floats = column.as_primitive_opt::<T>();
        floats.is_some_and(|floats| floats.iter().flatten().all(|float| float.into().is_nan()))
    }
    is_nan::<Float64Type>(column) || is_nan::<Float32Type>(column) || is_nan::<Float16Type>(column)
}
