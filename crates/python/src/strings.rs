//! JSON strings as Python strings. Replies repeat their keys and their short values, and a string
//! that is used again needs neither memory nor a new hash.

use std::iter::repeat_with;
use std::ops::Range;

use jsift_tree::TextBuffer;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{ffi, intern};

const LONGEST_KEPT: usize = 32;
const SLOTS: usize = 1024;

/// A short string as it is written, padded with zeros. No JSON string holds a raw zero.
type Spelling = [u64; LONGEST_KEPT / 8];

pub struct Strings {
    kept: Box<[(Spelling, Py<PyString>)]>,
    text: TextBuffer,
}

impl Strings {
    pub fn new(py: Python<'_>) -> Self {
        let empty = || (Spelling::default(), intern!(py, "").clone().unbind());
        Self { kept: repeat_with(empty).take(SLOTS).collect(), text: TextBuffer::default() }
    }

    /// The string whose text between the quotes is at `range` in `json`.
    #[inline(always)]
    pub fn get<'py>(
        &mut self,
        py: Python<'py>,
        json: &str,
        range: Range<usize>,
    ) -> Bound<'py, PyString> {
        if range.len() > LONGEST_KEPT {
            return decode(py, &json[range], &mut self.text);
        }
        let spelling = spelling(&json.as_bytes()[range.start..], range.len());
        let kept = &mut self.kept[slot(spelling)];
        if !is_same(kept.0, spelling) {
            let string = decode(py, &json[range], &mut self.text).unbind();
            std::mem::replace(kept, (spelling, string)).1.drop_ref(py);
        }
        kept.1.bind(py).clone()
    }
}

/// The first `len` of `bytes`. A whole window is read and masked, so the length costs no branch.
#[inline(always)]
fn spelling(bytes: &[u8], len: usize) -> Spelling {
    const MASKS: [[u8; LONGEST_KEPT]; 2] = [[u8::MAX; LONGEST_KEPT], [0; LONGEST_KEPT]];
    let Some(window) = bytes.first_chunk::<LONGEST_KEPT>() else { return padded(&bytes[..len]) };
    let mask = &MASKS.as_flattened()[LONGEST_KEPT - len..][..LONGEST_KEPT];
    std::array::from_fn(|at| word(window, at) & word(mask, at))
}

#[cold]
fn padded(bytes: &[u8]) -> Spelling {
    let mut padded = [0; LONGEST_KEPT];
    padded[..bytes.len()].copy_from_slice(bytes);
    std::array::from_fn(|at| word(&padded, at))
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_ne_bytes(bytes.as_chunks().0[at])
}

#[inline(always)]
fn slot([a, b, c, d]: Spelling) -> usize {
    let folded = a ^ b.rotate_left(13) ^ c.rotate_left(29) ^ d.rotate_left(43);
    ((folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

/// `==` would go through memory.
#[inline(always)]
fn is_same(left: Spelling, right: Spelling) -> bool {
    left.iter().zip(right).fold(0, |differing, (left, right)| differing | left ^ right) == 0
}

#[inline(never)]
fn decode<'py>(py: Python<'py>, escaped: &str, text: &mut TextBuffer) -> Bound<'py, PyString> {
    if memchr::memchr(b'\\', escaped.as_bytes()).is_none() {
        return new_string(py, escaped);
    }
    text.clear();
    text.push_escaped(escaped);
    new_string(py, text.as_str())
}

#[inline(always)]
#[expect(unsafe_code, reason = "dense JSON is 4% faster without Python's decoder of UTF-8")]
fn new_string<'py>(py: Python<'py>, text: &str) -> Bound<'py, PyString> {
    // Python shares its strings of one character or none.
    if text.len() < 2 || !text.is_ascii() {
        return PyString::new(py, text);
    }
    // SAFETY: the new string has room for `len` characters of one byte below 128, and they are all
    // written before anyone else sees it. A null, for want of memory, panics before that.
    unsafe {
        let string = Bound::from_owned_ptr(py, ffi::PyUnicode_New(text.len() as isize, 127));
        ffi::PyUnicode_1BYTE_DATA(string.as_ptr())
            .copy_from_nonoverlapping(text.as_ptr(), text.len());
        string.cast_into_unchecked()
    }
}
