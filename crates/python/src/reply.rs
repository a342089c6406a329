//! A Python `str` or `bytes` as a reply.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyString};

/// What a references gate allows in a reply.
pub type References = Option<Vec<PyBackedStr>>;

pub fn borrowed(references: &References) -> Vec<&str> {
    references.iter().flatten().map(|reference| &**reference).collect()
}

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

/// Turns byte offsets in a reply's text into indices into the Python object.
pub struct Indexer<'a> {
    /// `None` where the two are the same.
    text: Option<&'a str>,
    /// The latest offset and its index. Counting goes on from there, so a rising series is linear.
    latest: (usize, usize),
}

impl<'a> Indexer<'a> {
    pub fn new(reply: &Bound<'_, PyAny>, text: &'a str) -> Self {
        let counts_bytes =
            reply.is_instance_of::<PyBytes>() || reply.len().is_ok_and(|len| len == text.len());
        Self { text: (!counts_bytes).then_some(text), latest: (0, 0) }
    }

    pub fn index(&mut self, offset: usize) -> usize {
        let Some(text) = self.text else { return offset };
        let offset = text.floor_char_boundary(offset);
        let (from, index) = if offset < self.latest.0 { (0, 0) } else { self.latest };
        self.latest = (offset, index + text[from..offset].chars().count());
        self.latest.1
    }
}
