//! The samples that lm-eval logs. `resps` has the model's words; `filtered_resps` is cut from them.

use jsift_tree::{Node, Type};

use crate::fields::Field;
use crate::names::Name;
use crate::record::{Found, Record};
use crate::response::Labels;

pub(super) fn read<'a>(object: Node<'a>, record: &Record<'a>) -> Option<Found<'a>> {
    let requests = record.resps.of_type(Type::Array)?;
    // A task that is scored by likelihood has pairs of numbers in place of text.
    let is_text = requests.elements().flat_map(Node::elements).all(|it| it.kind() == Type::String);
    let labels = Labels { id: object.member(Name::DocId), model: None };
    Some(if is_text { Found::Choices(requests, labels) } else { Found::Nothing })
}
