//! A Python `str` or `bytes` as a reply.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

/// The reply's text, or the offset of its first byte that is not UTF-8. A lone surrogate becomes
/// U+FFFD, one character for one, so that offsets still index the Python string.
#[inline]
pub fn text<'a>(reply: &'a Bound<'_, PyAny>) -> PyResult<Result<Cow<'a, str>, usize>> {
    if let Ok(string) = reply.cast::<PyString>() {
        return string
            .to_str()
            .map(Cow::Borrowed)
            .or_else(|_| without_surrogates(string).map(Cow::Owned))
            .map(Ok);
    }
    let bytes = reply.cast::<PyBytes>().map_err(|_| not_a_reply(reply))?.as_bytes();
    Ok(simdutf8::compat::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| error.valid_up_to()))
}

pub fn not_a_reply(object: &Bound<'_, PyAny>) -> PyErr {
    let name = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("a reply must be str or bytes, not {name}"))
}

#[cold]
fn without_surrogates(string: &Bound<'_, PyString>) -> PyResult<String> {
    let units = string.call_method1("encode", ("utf-32-le", "surrogatepass"))?;
    let units = units.cast::<PyBytes>()?.as_bytes().as_chunks().0.iter();
    Ok(units
        .map(|&unit| {
            char::from_u32(u32::from_le_bytes(unit)).unwrap_or(char::REPLACEMENT_CHARACTER)
        })
        .collect())
}

/// The index into `reply` of a byte offset into its `text`.
pub fn index(reply: &Bound<'_, PyAny>, text: &str, offset: usize) -> usize {
    if reply.is_instance_of::<PyBytes>() || reply.len().is_ok_and(|len| len == text.len()) {
        return offset;
    }
    text[..text.floor_char_boundary(offset)].chars().count()
}
