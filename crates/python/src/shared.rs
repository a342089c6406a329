//! The functions that take a policy's settings with each reply. A few policies are kept, so that a
//! loop does not build one each time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::policy::Policy;
use crate::reply::References;
use crate::snapshot::Snapshot;

const KEPT_POLICIES: usize = 16;
const LARGEST_KEPT_FILE: u64 = 4 << 20;

type Object<'py> = Bound<'py, PyAny>;
type Settings<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

/// A policy, and all that it was built from.
struct Kept {
    base: Snapshot,
    settings: Snapshot,
    files: Vec<(PathBuf, Vec<u8>)>,
    policy: Py<Policy>,
}

impl Kept {
    fn is_built_from(&self, base: &Object, settings: &Object) -> bool {
        self.base.matches(base)
            && self.settings.matches(settings)
            && self.files.iter().all(|(path, kept)| contents(path).as_ref() == Some(kept))
    }
}

/// `None` for what cannot be read again cheaply, or at all, such as a pipe.
fn contents(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= LARGEST_KEPT_FILE)?;
    fs::read(path).ok()
}

/// The policy for these arguments.
#[pyfunction]
#[pyo3(signature = (policy = None, **settings))]
pub fn shared_policy<'py>(
    py: Python<'py>,
    policy: Option<&Object<'py>>,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, Policy>> {
    static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

    if let (Some(Ok(ready)), None) = (policy.map(Bound::cast::<Policy>), settings) {
        return Ok(ready.clone());
    }
    let none = py.None().into_bound(py);
    let (base, fields) = (policy.unwrap_or(&none), settings.map_or(&none, Bound::as_any));
    // A comparison may let another thread in, which must not wait for this lock with the GIL held.
    if let Ok(mut kept) = KEPT.try_lock()
        && let Some(index) = kept.iter().position(|kept| kept.is_built_from(base, fields))
    {
        kept[..=index].rotate_right(1);
        return Ok(kept[0].policy.bind(py).clone());
    }
    // Each copy is made before the build reads the original, so that a change meanwhile shows.
    let (snapshots, mut files) = (Snapshot::of(base).zip(Snapshot::of(fields)), Vec::new());
    let note = |path: &Path| files.push(contents(path).map(|bytes| (path.to_owned(), bytes)));
    let built = Bound::new(py, Policy::build(py, policy, settings, note)?)?;
    if let (Some((base, settings)), Some(files)) = (snapshots, files.into_iter().collect())
        && let Ok(mut kept) = KEPT.try_lock()
    {
        kept.truncate(KEPT_POLICIES - 1);
        kept.insert(0, Kept { base, settings, files, policy: built.clone().unbind() });
    }
    Ok(built)
}

fn for_calls<'py>(py: Python<'py>, settings: Settings<'_, 'py>) -> PyResult<Bound<'py, Policy>> {
    shared_policy(py, Some(intern!(py, "tool-call")), settings)
}

/// The one answer in a reply or a provider's response, as Python values or an instance of `model`,
/// or raises `Rejected`. The settings are those of `Policy`.
#[pyfunction]
#[pyo3(signature = (reply, policy = None, *, references = None, **settings))]
pub fn extract<'py>(
    reply: &Object<'py>,
    policy: Option<&Object<'py>>,
    references: References,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let policy = shared_policy(reply.py(), policy, settings)?;
    if references.is_some() && !policy.get().inner.needs_references() {
        return Err(PyTypeError::new_err(
            "`references` needs `reference_paths`, the paths to check",
        ));
    }
    policy.get().extract(reply, references)
}

/// The one tool call as `tool` and `args`. On failure, `error` and `feedback` say why.
#[pyfunction]
#[pyo3(signature = (reply, **settings))]
pub fn parse_action<'py>(
    reply: &Object<'py>,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyDict>> {
    for_calls(reply.py(), settings)?.get().parse_action(reply)
}

/// All the tool calls, never only some, or raises `Rejected`.
#[pyfunction]
#[pyo3(signature = (reply, **settings))]
pub fn parse_actions<'py>(
    reply: &Object<'py>,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyList>> {
    for_calls(reply.py(), settings)?.get().parse_actions(reply)
}

/// The tool calls, possibly none, and the text for the user, or raises `Rejected`.
#[pyfunction]
#[pyo3(signature = (reply, **settings))]
pub fn parse_turn<'py>(
    reply: &Object<'py>,
    settings: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    for_calls(reply.py(), settings)?.get().parse_turn(reply)
}
