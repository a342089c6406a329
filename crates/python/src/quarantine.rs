//! `jsift.Quarantine`.

use std::path::PathBuf;

use jsift::quarantine::Origin;
use jsift::write_verdict;
use jsift_tree::{Index, Name, Node, ObjectWriter, name};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::reply;
use crate::verdict::Verdict;

/// Keeps rejected replies, redacted, in one new private file in a folder.
#[pyclass(frozen, module = "jsift")]
pub struct Quarantine(jsift::quarantine::Quarantine);

impl Quarantine {
    /// Keeps the reply in a line of `read_archive`, if it was rejected. `kept` has each further field's
    /// name there, and its pointer.
    pub fn keep_line(&self, line: &str, kept: &[(String, Name)]) -> PyResult<()> {
        let mut index = Index::default();
        let is_rejected =
            |record: &Node| record.get("reason").is_some_and(|it| !it.is("bad_record"));
        let Some(record) = index.parse(line).ok().filter(is_rejected) else { return Ok(()) };
        let json = |name| record.get(name).map(|value| value.json().to_owned());
        let mut origin = Origin::default();
        (origin.id, origin.model) = (json("id"), json("model"));
        origin.kept = (!kept.is_empty()).then(|| {
            ObjectWriter::build(|object| {
                for (name, pointer) in kept {
                    object.json(pointer, record.get(name).map_or("null", Node::json));
                }
            })
        });
        let verdict = ObjectWriter::build(|object| {
            let is_own = |key: &Node| !key.is("reply") && !kept.iter().any(|it| key.is(&it.0));
            for (key, value) in record.members().filter(|(key, _)| is_own(key)) {
                object.json(&Name::new(&key.text()), value.json());
            }
        });
        let reply = record.get("reply").map(Node::text).unwrap_or_default();
        self.0
            .keep_record(&origin, &verdict, &reply)
            .map_err(|it| PyOSError::new_err(it.to_string()))
    }
}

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
