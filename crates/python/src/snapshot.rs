//! A copy of Python objects, by which to tell later whether others are still the same.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyDictKeys, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString};
use pyo3::types::{PyTuple, PyType};

use crate::policy::Policy;

/// Deeper than any likely schema. It also ends the copy of an object that holds itself.
const MAX_DEPTH: usize = 128;

type Object<'py> = Bound<'py, PyAny>;

pub enum Snapshot {
    /// A value that cannot change, such as a string, a class or a path.
    Fixed(Py<PyAny>),
    Dict(Vec<(Snapshot, Snapshot)>),
    List(Vec<Snapshot>),
    /// A tuple, a set or a view of keys, of this type.
    Collection(Py<PyType>, Vec<Snapshot>),
    /// An object of this type, with its [two parts](parts).
    Compound(Py<PyType>, Box<[Snapshot; 2]>),
    /// Any function of this type. A table of functions gives only their names.
    Function(Py<PyType>),
}

impl Snapshot {
    /// `None` if it holds an object in which a change might go unseen.
    pub fn of(object: &Object) -> Option<Self> {
        Self::at_depth(object, 0)
    }

    fn at_depth(object: &Object, depth: usize) -> Option<Self> {
        let copy = |inner: &Object| Self::at_depth(inner, depth + 1);
        let items = || object.try_iter().ok()?.map(|item| copy(&item.ok()?)).collect::<Option<_>>();
        let class = || object.get_type().unbind();
        Some(if depth > MAX_DEPTH {
            return None;
        } else if let Ok(dict) = object.cast::<PyDict>() {
            let entry = |(key, value)| Some((copy(&key)?, copy(&value)?));
            Self::Dict(dict.iter().map(entry).collect::<Option<_>>()?)
        } else if object.is_instance_of::<PyList>() {
            Self::List(items()?)
        } else if is_fixed(object).ok()? {
            Self::Fixed(object.clone().unbind())
        } else if is_collection(object) {
            Self::Collection(class(), items()?)
        } else if let Some([first, second]) = parts(object) {
            Self::Compound(class(), Box::new([copy(&first)?, copy(&second)?]))
        } else {
            is_function(object).ok()?.then(|| Self::Function(class()))?
        })
    }

    #[inline]
    pub fn matches(&self, object: &Object) -> bool {
        matches!(self, Self::Fixed(kept) if kept.is(object)) || self.equals(object)
    }

    fn equals(&self, object: &Object) -> bool {
        let py = object.py();
        match self {
            // To Python `True` equals `1`. To a schema it does not.
            Self::Fixed(kept) => {
                object.get_type().is(kept.bind(py).get_type()) && object.eq(kept).unwrap_or(false)
            }
            Self::Dict(entries) => object.cast::<PyDict>().is_ok_and(|dict| {
                dict.len() == entries.len()
                    && (entries.iter().zip(dict))
                        .all(|(kept, (key, value))| kept.0.matches(&key) && kept.1.matches(&value))
            }),
            Self::List(items) => object.cast::<PyList>().is_ok_and(|list| {
                list.len() == items.len()
                    && items.iter().zip(list).all(|(kept, item)| kept.matches(&item))
            }),
            Self::Collection(class, items) => {
                let is_same = |(kept, item): (&Self, PyResult<Object>)| {
                    item.is_ok_and(|item| kept.matches(&item))
                };
                object.get_type().is(class)
                    && object.len().is_ok_and(|len| len == items.len())
                    && object.try_iter().is_ok_and(|given| items.iter().zip(given).all(is_same))
            }
            Self::Compound(class, kept) => {
                object.get_type().is(class)
                    && parts(object).is_some_and(|given| {
                        kept[0].matches(&given[0]) && kept[1].matches(&given[1])
                    })
            }
            Self::Function(class) => object.get_type().is(class),
        }
    }
}

fn is_fixed(object: &Object) -> PyResult<bool> {
    Ok(object.is_none()
        || object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyInt>()
        || object.is_instance_of::<PyFloat>()
        || object.is_instance_of::<PyType>()
        || object.is_instance_of::<Policy>()
        || object.is_instance(&object.py().import("pathlib")?.getattr("PurePath")?)?)
}

fn is_collection(object: &Object) -> bool {
    object.is_instance_of::<PyTuple>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyFrozenSet>()
        || object.is_instance_of::<PyDictKeys>()
}

fn is_function(object: &Object) -> PyResult<bool> {
    object.py().import("inspect")?.call_method1("isroutine", (object,))?.is_truthy()
}

/// The origin and the arguments of a type such as `list[Idea]`, or the fields and the extra fields
/// of a Pydantic object. To `==`, a union's branches would have no order.
fn parts<'py>(object: &Object<'py>) -> Option<[Object<'py>; 2]> {
    let py = object.py();
    if let Ok(extra) = object.getattr(intern!(py, "__pydantic_extra__")) {
        return Some([object.getattr(intern!(py, "__dict__")).ok()?, extra]);
    }
    let typing = py.import(intern!(py, "typing")).ok()?;
    let origin = typing.call_method1("get_origin", (object,)).ok().filter(|it| !it.is_none())?;
    Some([origin, typing.call_method1("get_args", (object,)).ok()?])
}
