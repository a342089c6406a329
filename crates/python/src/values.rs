//! Valid JSON as Python objects, as `json.loads` would give them, unless that would lose a value.

use std::cell::Cell;

use jsift::{Answer, Policy, Reason, Rejection};
use jsift_tree::{Index, Node, Step};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList};

use crate::strings::Strings;

/// Past this, a thread's room is given back after use.
const KEPT_ROOM: usize = 1 << 20;
const USUALLY_WAITING: usize = 64;

struct Room {
    index: Index,
    maker: Maker,
}

struct Maker {
    strings: Strings,
    /// Where the objects of each open container start among those that wait.
    starts: Vec<usize>,
}

thread_local!(static ROOM: Cell<Option<Box<Room>>> = const { Cell::new(None) });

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

pub fn in_answer(rejection: Rejection, answer: &Answer) -> Rejection {
    in_reply(rejection, answer.span().start, is_rewritten(answer))
}

pub fn from_json<'py>(py: Python<'py>, json: &str) -> PyResult<Converted<'py>> {
    if json.len() > KEPT_ROOM {
        return without_collector(py, || Room::new(py).convert(py, json));
    }
    with_room(py, |room| room.convert(py, json))
}

/// The objects of a reply's answer, most often from one pass over its text. The reply should be
/// short, as the thread keeps the room. A rejection's offset is into the reply.
#[inline]
pub fn from_reply<'py>(
    py: Python<'py>,
    policy: &Policy,
    reply: &str,
    references: &[&str],
) -> PyResult<Converted<'py>> {
    with_room(py, |room| match policy.decide_indexed(reply, references, &mut room.index) {
        Ok((_, Some(root))) => room.maker.objects(py, reply, root),
        Ok((answer, None)) => {
            Ok(room.convert(py, answer.as_str())?.map_err(|it| in_answer(it, &answer)))
        }
        Err(rejection) => Ok(Err(rejection)),
    })
}

#[inline]
fn with_room<R>(py: Python<'_>, work: impl FnOnce(&mut Room) -> R) -> R {
    // The room is taken out, since a finaliser that runs while objects are made may come here again.
    let mut room = ROOM.take().unwrap_or_else(|| Box::new(Room::new(py)));
    let result = work(&mut room);
    ROOM.set(Some(room));
    result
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
    fn new(py: Python<'_>) -> Self {
        Self {
            index: Index::default(),
            maker: Maker { strings: Strings::new(py), starts: Vec::new() },
        }
    }

    fn convert<'py>(&mut self, py: Python<'py>, json: &str) -> PyResult<Converted<'py>> {
        match parse(&mut self.index, json) {
            Ok(root) => self.maker.objects(py, json, root),
            Err(rejection) => Ok(Err(rejection)),
        }
    }
}

impl Maker {
    /// The objects of `root`, a node of `text`. They wait in a list until their container closes,
    /// so no depth can overflow a thread's stack.
    fn objects<'py>(
        &mut self,
        py: Python<'py>,
        text: &str,
        root: Node,
    ) -> PyResult<Converted<'py>> {
        let Self { strings, starts } = self;
        let (mut waiting, mut has_repeats) =
            (Vec::<Bound<PyAny>>::with_capacity(USUALLY_WAITING), false);
        starts.clear();
        for step in root.steps() {
            let object = match step {
                Step::String(range) => strings.get(py, text, range).into_any(),
                Step::Word(json) => word(py, json)?,
                Step::Open => {
                    starts.push(waiting.len());
                    continue;
                }
                Step::CloseArray => {
                    PyList::new(py, waiting.drain(starts.pop().unwrap_or(0)..))?.into_any()
                }
                Step::CloseObject => {
                    let (dict, start) = (PyDict::new(py), starts.pop().unwrap_or(0));
                    let mut members = waiting.drain(start..);
                    let count = members.len() / 2;
                    while let (Some(key), Some(value)) = (members.next(), members.next()) {
                        dict.set_item(key, value)?;
                    }
                    has_repeats |= dict.len() < count;
                    dict.into_any()
                }
            };
            waiting.push(object);
        }
        let value = waiting.swap_remove(0);
        Ok(if has_repeats { check_keys(root).map(|()| value) } else { Ok(value) })
    }
}

#[inline]
fn word<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    match json {
        "null" => Ok(py.None().into_bound(py)),
        "true" | "false" => Ok(PyBool::new(py, json == "true").to_owned().into_any()),
        _ => number(py, json),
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
