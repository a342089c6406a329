//! `jsift.Verdicts`: columns for Arrow, or as lists.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, SchemaRef};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyList};

use super::capsules;

/// The verdicts on a column of replies. Index it for one column as a list, or pass it to
/// `pyarrow.table` or `polars.DataFrame`.
#[pyclass(frozen, module = "jsift")]
pub struct Verdicts {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

#[pymethods]
impl Verdicts {
    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyList>> {
        let index = self.schema.index_of(name).map_err(|_| {
            let names = Vec::from_iter(self.schema.fields().iter().map(|field| &**field.name()));
            PyKeyError::new_err(format!("the columns are {}", names.join(", ")))
        })?;
        let list = PyList::empty(py);
        for column in self.batches.iter().map(|batch| batch.column(index)) {
            py.check_signals()?;
            for row in 0..column.len() {
                match cell(py, column, row)?.cast_into::<PyList>() {
                    Ok(span) if name == "span" => list.append(span.to_tuple()),
                    Ok(other) => list.append(other),
                    Err(other) => list.append(other.into_inner()),
                }?;
            }
        }
        Ok(list)
    }

    /// The columns as an Arrow stream. They keep their own types, and the reader may cast them.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyCapsule>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        _ = requested_schema;
        capsules::export(py, self.schema.clone(), self.batches.clone())
    }
}

fn cell<'py>(py: Python<'py>, column: &dyn Array, row: usize) -> PyResult<Bound<'py, PyAny>> {
    match column.data_type() {
        _ if column.is_null(row) => Ok(py.None().into_bound(py)),
        DataType::Boolean => column.as_boolean().value(row).into_bound_py_any(py),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).into_bound_py_any(py),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into_bound_py_any(py),
        DataType::Utf8 => column.as_string::<i32>().value(row).into_bound_py_any(py),
        DataType::List(_) => {
            let lists = column.as_list::<i32>();
            let items = lists.offsets()[row] as usize..lists.offsets()[row + 1] as usize;
            let items = items.map(|item| cell(py, lists.values(), item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        DataType::Struct(fields) => {
            let dict = PyDict::new(py);
            for (field, values) in fields.iter().zip(column.as_struct().columns()) {
                dict.set_item(field.name(), cell(py, values, row)?)?;
            }
            Ok(dict.into_any())
        }
        _ => column.as_string_view().value(row).into_bound_py_any(py),
    }
}
