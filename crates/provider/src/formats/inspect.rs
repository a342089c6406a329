//! The samples of an Inspect log. The `messages` may go on after the model's `output`.

use jsift_tree::{Node, Type};

use crate::fields::{Field, has};
use crate::names::{Mark, Name};
use crate::record::{Found, Record};
use crate::response::Labels;

#[inline]
pub(super) fn read<'a>(object: Node, record: &Record<'a>) -> Option<Found<'a>> {
    let output = record.output.of_type(Type::Object)?;
    (output.member(Name::Choices).is_some() && has(object, Mark::Epoch))
        .then(|| Found::Inside(output, Labels::default()))
}
