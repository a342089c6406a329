//! Arrow's PyCapsule interface, by which columns pass to and from pyarrow, Polars and pandas.

#![expect(unsafe_code, reason = "doing without pyo3-arrow spares the module about 8 MB")]

use std::ffi::CStr;

use arrow_array::ffi::{FFI_ArrowArray, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator, make_array};
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

const STREAM: &CStr = c"arrow_array_stream";

/// The chunks of a column, unless it does not offer them to Arrow.
pub fn import(column: &Bound<'_, PyAny>) -> PyResult<Option<Vec<ArrayRef>>> {
    let chunks = if let Some(export) = column.getattr_opt("__arrow_c_array__")? {
        let capsules: (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
        let schema = capsules.0.pointer_checked(Some(c"arrow_schema"))?.cast();
        let array = capsules.1.pointer_checked(Some(c"arrow_array"))?.cast();
        // SAFETY: by the interface, capsules of these names hold an `ArrowSchema` and an
        // `ArrowArray` that it describes. The schema is borrowed only while its capsule lives.
        let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) };
        data.map(|data| vec![make_array(data)])
    } else if let Some(export) = column.getattr_opt("__arrow_c_stream__")? {
        let capsule = export.call0()?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(STREAM))?.cast();
        // SAFETY: by the interface, a capsule of this name holds an `ArrowArrayStream`.
        unsafe { ArrayStreamReader::from_raw(stream.as_ptr()) }.and_then(Iterator::collect)
    } else {
        return Ok(None);
    };
    chunks.map(Some).map_err(|error: ArrowError| PyTypeError::new_err(error.to_string()))
}

/// A table as a stream.
pub fn export(
    py: Python<'_>,
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
) -> PyResult<Bound<'_, PyCapsule>> {
    let batches = RecordBatchIterator::new(batches.into_iter().map(Ok), schema);
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)
}
