//! A rejected reply on its way from a worker to the quarantine.

use jsift_policy::Verdict;
use jsift_quarantine::{Error, Origin, Quarantine};
use jsift_tree::{Node, ObjectWriter};

use crate::Entry;
use crate::entry::write_field;
use crate::write::kept::KeptField;

pub(crate) struct Quarantined {
    origin: Origin,
    verdict: String,
    reply: String,
}

impl Quarantined {
    pub fn new(entry: &Entry, verdict: &Verdict, kept: &[KeptField]) -> Self {
        let verdict = ObjectWriter::build(|object| entry.write_verdict(verdict, object));
        let mut origin = Origin::default();
        (origin.id, origin.model) = (entry.id.map(json), entry.model.map(json));
        origin.kept = (!kept.is_empty()).then(|| {
            ObjectWriter::build(|object| {
                kept.iter().for_each(|field| field.write(entry, object.member(&field.path)));
            })
        });
        Self { origin, verdict, reply: entry.text.to_owned() }
    }

    pub fn write(&self, quarantine: &Quarantine) -> Result<(), Error> {
        quarantine.keep_record(&self.origin, &self.verdict, &self.reply)
    }
}

fn json(node: Node) -> String {
    let mut json = String::new();
    write_field(node, &mut json);
    json
}
