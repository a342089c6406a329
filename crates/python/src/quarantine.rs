//! `jsift.Quarantine`.

use std::path::PathBuf;

use jsift::quarantine::Origin;
use jsift::write_verdict;
use jsift_tree::{ObjectWriter, name};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::reply;
use crate::verdict::Verdict;

/// Keeps rejected replies, redacted, in one new private file in a folder.
#[pyclass(frozen, module = "jsift")]
pub struct Quarantine(jsift::quarantine::Quarantine);

#[pymethods]
impl Quarantine {
    #[new]
    fn new(folder: PathBuf) -> Self {
        Self(jsift::quarantine::Quarantine::new(folder))
    }

    /// Keeps the verdict's reply if it was rejected. Raises `OSError` if the write fails.
    fn keep(&self, py: Python<'_>, verdict: &Verdict) -> PyResult<()> {
        let Some(rejection) = verdict.rejection() else { return Ok(()) };
        let reply = verdict.reply.bind(py);
        let text = reply::text(reply)?
            .or_else(|_| reply.extract::<&[u8]>().map(String::from_utf8_lossy))?;
        let line = ObjectWriter::build(|object| {
            write_verdict(&Err(rejection.clone()), object);
            // Its text alone might be accepted when the quarantine is read again.
            if verdict.is_by_provider {
                object.word(name!("by"), "provider");
            }
        });
        py.detach(|| self.0.keep_record(&Origin::default(), &line, &text))
            .map_err(|error| PyOSError::new_err(error.to_string()))
    }

    /// The file, or None until a reply has been kept.
    #[getter]
    fn path(&self) -> Option<PathBuf> {
        self.0.path()
    }
}
