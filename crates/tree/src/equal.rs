//! Equality of values but for white space, escapes and member order.

use std::cmp::Ordering;

use crate::string::code_points;
use crate::{Node, Type};

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        if self.json() == other.json() {
            return true;
        }
        let mut pending = vec![(*self, *other)];
        while let Some((left, right)) = pending.pop() {
            let alike = left.kind() == right.kind()
                && match left.kind() {
                    Type::Object => {
                        let (left, right) = (sorted_members(left), sorted_members(right));
                        pending.extend(
                            left.iter().zip(&right).flat_map(|(l, r)| [(l.0, r.0), (l.1, r.1)]),
                        );
                        left.len() == right.len()
                    }
                    Type::Array => {
                        pending.extend(left.elements().zip(right.elements()));
                        left.elements().count() == right.elements().count()
                    }
                    Type::String => compare_strings(left, right).is_eq(),
                    Type::Number | Type::Boolean | Type::Null => left.json() == right.json(),
                };
            if !alike {
                return false;
            }
        }
        true
    }
}

impl Eq for Node<'_> {}

/// The sort is stable, since the order of two members with one key decides what parsers read.
fn sorted_members(object: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let mut members: Vec<_> = object.members().collect();
    members.sort_by(|left, right| compare_strings(left.0, right.0));
    members
}

fn compare_strings(left: Node, right: Node) -> Ordering {
    code_points(left.escaped().unwrap_or_default())
        .cmp(code_points(right.escaped().unwrap_or_default()))
}
