//! What a record says that its verdict should be.

use jsift_tree::{Index, Node, Pointer, Type};

use super::row::same;

pub(super) enum Truth {
    MustReject,
    /// The expected value's JSON, and its other reading if it is a string that holds JSON.
    Value(String, Option<String>),
}

impl Truth {
    /// `None` for an empty cell. Every CSV cell is a string, so there `7` also stands for the number.
    pub fn new(field: Node, is_cell: bool) -> Option<Self> {
        let text = field.as_str();
        if is_cell && text.as_deref()?.trim().is_empty() {
            return None;
        }
        let is_container = |held: Node| matches!(held.kind(), Type::Object | Type::Array);
        let held = text.filter(|text| {
            Index::default().parse(text).is_ok_and(|held| is_cell || is_container(held))
        });
        Some(match held.as_deref().map_or(field.json(), str::trim) {
            "null" => Self::MustReject,
            _ => Self::Value(field.json().to_owned(), held.map(String::from)),
        })
    }

    /// True if `answer` is the expected value, or the part of it that the policies select.
    pub fn is(&self, answer: &str, select: Option<&Pointer>) -> bool {
        let Self::Value(json, held) = self else { return false };
        let mut index = Index::default();
        std::iter::once(json).chain(held).any(|truth| {
            let part = select.and_then(|pointer| pointer.find(index.parse_python(truth).ok()?));
            same(answer, truth) || part.is_some_and(|part| same(answer, part.json()))
        })
    }
}
