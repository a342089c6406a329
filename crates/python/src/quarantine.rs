//! `jsift.Quarantine`.

use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::reply;
use crate::verdict::Verdict;

#[pyclass(frozen, module = "jsift")]
pub struct Quarantine(jsift::quarantine::Quarantine);

#[pymethods]
impl Quarantine {
    #[new]
    fn new(folder: PathBuf) -> Self {
        Self(jsift::quarantine::Quarantine::new(folder))
    }

    fn keep(&self, py: Python<'_>, verdict: &Verdict) -> PyResult<()> {
        let Some(rejection) = verdict.rejection() else { return Ok(()) };
        let reply = verdict.reply.bind(py);
        let text = reply::text(reply)?
            .or_else(|_| reply.extract::<&[u8]>().map(String::from_utf8_lossy))?;
        py.detach(|| self.0.keep(rejection, &text))
            .map_err(|error| PyOSError::new_err(error.to_string()))
    }

    #[getter]
    fn path(&self) -> Option<PathBuf> {
        self.0.path()
    }
}
