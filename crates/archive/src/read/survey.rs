//! What the records show of whether an archive has replies at all, for the error if it has none.

use jsift_provider::REPLY_FIELDS;
use jsift_tree::{Node, Pointer, Type};

use crate::error::Fields;
use crate::read::wrapper::Search;

/// What a chunk showed.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub has_reply: bool,
    /// The number of records that are JSON and have no reply.
    pub without_reply: usize,
    /// The input and the fields of the first such record.
    pub example: Option<(String, Fields)>,
}

impl Survey {
    /// Counts a record of the input `name` that has no reply at `field`, or in the usual places.
    pub fn add_without_reply(&mut self, name: &str, record: Node, field: Option<&Pointer>) {
        self.without_reply += 1;
        self.example.get_or_insert_with(|| {
            let mut search = Search::new(field);
            search.inside(record, &mut Vec::new());
            let fields = Fields {
                names: field_names(record),
                not_text: not_text(record, field).map(Box::new),
                inner_records: search.candidates(),
            };
            (name.to_owned(), fields)
        });
    }
}

/// The place where the reply should be and the type of what is there, if anything is.
fn not_text(record: Node, field: Option<&Pointer>) -> Option<(Pointer, Type)> {
    let usual = REPLY_FIELDS.map(|name| Pointer::from_iter([name]));
    field.map_or(&usual[..], std::slice::from_ref).iter().find_map(|place| {
        let kind = place.find(record)?.kind();
        (kind != Type::String).then(|| (place.clone(), kind))
    })
}

pub(crate) fn field_names(record: Node) -> String {
    const MOST: usize = 30;
    let short = |key: Node| format!("{:?}", key.text().chars().take(40).collect::<String>());
    let mut names: Vec<_> = record.members().take(MOST).map(|(key, _)| short(key)).collect();
    names.extend(record.members().nth(MOST).map(|_| "and more".to_owned()));
    if names.is_empty() {
        return format!("no fields: it is of the type {}", record.kind().name());
    }
    format!("the fields {}", names.join(", "))
}
