//! A rejected reply on its way from a worker to the quarantine.

use jsift_policy::Verdict;
use jsift_quarantine::{Error, Origin, Quarantine};
use jsift_tree::{Node, write_string};

use crate::Entry;
use crate::entry::write_field;
use crate::write::kept::KeptField;

pub(crate) struct Quarantined {
    origin: Origin,
    members: String,
    reply: String,
}

impl Quarantined {
    pub fn new(entry: &Entry, verdict: &Verdict, kept: &[KeptField]) -> Self {
        let mut members = String::new();
        entry.write_verdict(verdict, &mut members);
        let mut origin = Origin::default();
        (origin.id, origin.model) = (entry.id.map(json), entry.model.map(json));
        for field in kept {
            let object = origin.kept.get_or_insert_default();
            object.push(if object.is_empty() { '{' } else { ',' });
            write_string(&field.path, object);
            object.push(':');
            object.push_str(field.of(entry).map(json).as_deref().unwrap_or("null"));
        }
        origin.kept.iter_mut().for_each(|object| object.push('}'));
        Self { origin, members, reply: entry.text.to_owned() }
    }

    pub fn write(&self, quarantine: &Quarantine) -> Result<(), Error> {
        quarantine.keep_from(&self.origin, &self.members, &self.reply)
    }
}

fn json(node: Node) -> String {
    let mut json = String::new();
    write_field(node, &mut json);
    json
}
