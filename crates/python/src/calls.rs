//! Tool calls and turns as Python objects.

use jsift::{Action, ActionError, Policy, Turn};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyTuple, PyType};

use crate::values;

type Dict<'py> = Bound<'py, PyDict>;

/// The objects, or why they would not hold all of a call's arguments.
pub type Converted<T> = PyResult<Result<T, ActionError>>;

/// Another policy would take a final answer for a broken call.
pub fn check_reads_turns(policy: &Policy) -> PyResult<()> {
    let advice = "a turn needs the preset `tool-call`: `Policy(\"tool-call\", …)`";
    if policy.reads_calls() { Ok(()) } else { Err(PyTypeError::new_err(advice)) }
}

/// `tool` and `args`, and `id` if there is one.
pub fn call<'py>(
    py: Python<'py>,
    tool: &str,
    args: &str,
    id: Option<&str>,
) -> Converted<Dict<'py>> {
    let args = match values::from_json(py, args)? {
        Ok(args) => args,
        // The arguments' JSON may have been put together anew, so its offsets mean nothing.
        Err(rejection) => {
            return Ok(Err(ActionError::new(jsift::Rejection::new(rejection.reason()), "")));
        }
    };
    let call = PyDict::new(py);
    call.set_item(intern!(py, "tool"), tool)?;
    call.set_item(intern!(py, "args"), args)?;
    if let Some(id) = id {
        call.set_item(intern!(py, "id"), id)?;
    }
    Ok(Ok(call))
}

fn action<'py>(py: Python<'py>, action: &Action) -> Converted<Dict<'py>> {
    match &action.error {
        None => call(py, action.tool.as_deref().unwrap_or_default(), &action.args, None),
        Some(error) => Ok(Err(error.clone())),
    }
}

/// The call, or a `dict` of the same keys that says what was wrong.
pub fn action_or_failure<'py>(py: Python<'py>, parsed: &Action) -> PyResult<Dict<'py>> {
    action(py, parsed)?.or_else(|error| failure(py, &error))
}

pub fn failure<'py>(py: Python<'py>, error: &ActionError) -> PyResult<Dict<'py>> {
    let failure = PyDict::new(py);
    failure.set_item(intern!(py, "tool"), py.None())?;
    failure.set_item(intern!(py, "args"), PyDict::new(py))?;
    failure.set_item(intern!(py, "error"), error.code())?;
    failure.set_item(intern!(py, "feedback"), error.rejection().feedback())?;
    Ok(failure)
}

pub fn actions<'py>(py: Python<'py>, actions: &[Action]) -> Converted<Bound<'py, PyList>> {
    list(py, actions.iter().map(|parsed| action(py, parsed)))
}

/// A `jsift.Turn`.
pub fn turn<'py>(py: Python<'py>, turn: &Turn) -> Converted<Bound<'py, PyAny>> {
    static TURN: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let calls = turn.calls.iter().map(|it| call(py, &it.tool, &it.args, it.id.as_deref()));
    let calls = match list(py, calls)? {
        Ok(calls) => calls,
        Err(error) => return Ok(Err(error)),
    };
    // This is all that the named tuple's own constructor does, in Python and more slowly.
    let arguments = (TURN.import(py, "jsift._turn", "Turn")?, (calls, &*turn.text));
    py.get_type::<PyTuple>().call_method1(intern!(py, "__new__"), arguments).map(Ok)
}

fn list<'py>(
    py: Python<'py>,
    calls: impl Iterator<Item = Converted<Dict<'py>>>,
) -> Converted<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for call in calls {
        match call? {
            Ok(call) => list.append(call)?,
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(list))
}
