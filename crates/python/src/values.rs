//! Valid JSON as Python objects, as `json.loads` would give them, unless that would lose a value.

use std::cell::RefCell;

use jsift::{Answer, Reason, Rejection};
use jsift_tree::{Index, Node, TextBuffer, Type};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

/// Past this, a thread's room is given back after use.
const KEPT_ROOM: usize = 1 << 20;
/// Deeper containers are filled later, so that a thread with a small stack does not overflow it.
const DEEPEST_CALL: usize = 32;
const KEY_SLOTS: usize = 256;
const LONGEST_KEPT_KEY: usize = 40;

#[derive(Default)]
struct Room {
    index: Index,
    text: TextBuffer,
    /// Replies repeat their keys, and a string that is used again has its hash already.
    keys: Vec<Option<(Box<str>, Py<PyString>)>>,
}

thread_local!(static ROOM: RefCell<Room> = RefCell::default());

/// The objects, or why they would not hold all of the JSON. The rejection's offset is into the JSON.
pub type Converted<'py> = Result<Bound<'py, PyAny>, Rejection>;

/// Checks JSON that another parser will turn into objects, as [`from_json`] would.
pub fn check(json: &str) -> Result<(), Rejection> {
    check_keys(parse(&mut Index::default(), json)?)
}

fn parse<'a>(index: &'a mut Index, json: &'a str) -> Result<Node<'a>, Rejection> {
    index.parse(json).map_err(|fault| Rejection::new(fault.kind.into()).at(fault.at))
}

/// A `dict` keeps one value for a key.
fn check_keys(root: Node) -> Result<(), Rejection> {
    let key = root.repeated_key(|earlier, later| !earlier.means(later));
    key.map_or(Ok(()), |key| Err(Rejection::new(Reason::DuplicateKey).at(key.start())))
}

pub fn is_rewritten(answer: &Answer) -> bool {
    !std::ptr::eq(answer.as_str(), answer.as_written())
}

/// Moves the offset of a rejection of an answer's JSON into the reply. In JSON that was rewritten
/// offsets mean nothing, so it points at the answer's start.
pub fn in_reply(rejection: Rejection, start: usize, is_rewritten: bool) -> Rejection {
    let inside = rejection.offset().filter(|_| !is_rewritten).unwrap_or(0);
    rejection.at(start + inside)
}

pub fn from_json<'py>(py: Python<'py>, json: &str) -> PyResult<Converted<'py>> {
    if json.len() > KEPT_ROOM {
        return without_collector(py, || Room::default().convert(py, json));
    }
    // A finaliser that runs while objects are made may call this again.
    ROOM.with(|kept| match kept.try_borrow_mut() {
        Ok(mut room) => room.convert(py, json),
        Err(_) => Room::default().convert(py, json),
    })
}

/// The cycle collector would walk a large, growing answer again and again, and find no cycle.
fn without_collector<R>(py: Python<'_>, work: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    let collector = py.import("gc")?;
    if !collector.call_method0("isenabled")?.is_truthy()? {
        return work();
    }
    collector.call_method0("disable")?;
    let result = work();
    collector.call_method0("enable")?;
    result
}

impl Room {
    fn convert<'py>(&mut self, py: Python<'py>, json: &str) -> PyResult<Converted<'py>> {
        let root = match parse(&mut self.index, json) {
            Ok(root) => root,
            Err(rejection) => return Ok(Err(rejection)),
        };
        self.keys.resize_with(KEY_SLOTS, || None);
        let (text, keys) = (&mut self.text, &mut self.keys);
        let mut converter = Converter { py, text, keys, unfilled: Vec::new(), has_repeats: false };
        let value = converter.value(root, 0)?;
        while let Some((container, node)) = converter.unfilled.pop() {
            converter.fill(&container, node, 0)?;
        }
        Ok(if converter.has_repeats { check_keys(root).map(|()| value) } else { Ok(value) })
    }
}

struct Converter<'a, 'py> {
    py: Python<'py>,
    text: &'a mut TextBuffer,
    keys: &'a mut [Option<(Box<str>, Py<PyString>)>],
    unfilled: Vec<(Bound<'py, PyAny>, Node<'a>)>,
    /// Whether some `dict` has fewer items than its object has members.
    has_repeats: bool,
}

impl<'a, 'py> Converter<'a, 'py> {
    #[inline]
    fn value(&mut self, node: Node<'a>, depth: usize) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        let container = match node.kind() {
            Type::String => return Ok(self.string(node.escaped().unwrap_or_default()).into_any()),
            Type::Number => return number(py, node.json()),
            Type::Boolean => {
                return Ok(PyBool::new(py, node.json() == "true").to_owned().into_any());
            }
            Type::Null => return Ok(py.None().into_bound(py)),
            Type::Object => PyDict::new(py).into_any(),
            Type::Array => PyList::empty(py).into_any(),
        };
        if depth < DEEPEST_CALL {
            self.fill(&container, node, depth + 1)?;
        } else {
            self.unfilled.push((container.clone(), node));
        }
        Ok(container)
    }

    fn fill(
        &mut self,
        container: &Bound<'py, PyAny>,
        node: Node<'a>,
        depth: usize,
    ) -> PyResult<()> {
        if let Ok(list) = container.cast_exact::<PyList>() {
            return node
                .elements()
                .try_for_each(|element| list.append(self.value(element, depth)?));
        }
        let dict = container.cast_exact::<PyDict>()?;
        let mut members = 0;
        for (key, value) in node.members() {
            dict.set_item(self.key(key.escaped().unwrap_or_default()), self.value(value, depth)?)?;
            members += 1;
        }
        self.has_repeats |= dict.len() < members;
        Ok(())
    }

    #[inline]
    fn string(&mut self, escaped: &str) -> Bound<'py, PyString> {
        if memchr::memchr(b'\\', escaped.as_bytes()).is_none() {
            return PyString::new(self.py, escaped);
        }
        self.text.clear();
        self.text.push_escaped(escaped);
        PyString::new(self.py, self.text.as_str())
    }

    #[inline]
    fn key(&mut self, escaped: &str) -> Bound<'py, PyString> {
        let bytes = escaped.as_bytes();
        if !(1..=LONGEST_KEPT_KEY).contains(&bytes.len()) {
            return self.string(escaped);
        }
        let sample = [bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], bytes.len() as u8];
        let slot = (u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b9) >> 24) as usize;
        if let Some((_, string)) = self.keys[slot].as_ref().filter(|(kept, _)| **kept == *escaped) {
            return string.bind(self.py).clone();
        }
        let string = self.string(escaped);
        self.keys[slot] = Some((escaped.into(), string.clone().unbind()));
        string
    }
}

fn number<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    if let Ok(small) = json.parse::<i64>() {
        return Ok(PyInt::new(py, small).into_any());
    }
    if json.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        return Ok(PyFloat::new(py, json.parse()?).into_any());
    }
    match json.strip_prefix('-') {
        Some(digits) => big_integer(py, digits)?.neg(),
        None => big_integer(py, json),
    }
}

/// Python refuses to parse many digits at once, which takes quadratic time. Halves are quicker.
fn big_integer<'py>(py: Python<'py>, digits: &str) -> PyResult<Bound<'py, PyAny>> {
    if digits.len() <= 600 {
        return py.get_type::<PyInt>().call1((digits,));
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    big_integer(py, high)?
        .mul(PyInt::new(py, 10).pow(low.len(), py.None())?)?
        .add(big_integer(py, low)?)
}
