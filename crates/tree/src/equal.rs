//! Equality of values but for white space, escapes and member order.

use std::cmp::Ordering;

use crate::string::code_points;
use crate::{Node, Type};

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(*other, |left, right| left == right)
    }
}

impl Eq for Node<'_> {}

impl Node<'_> {
    /// Like `==`, but numbers compare by their exact value: `1.50` means `15e-1`.
    pub fn means(self, other: Node) -> bool {
        self.is_like(other, |left, right| {
            left == right || decimal(left).is_some_and(|left| Some(left) == decimal(right))
        })
    }

    fn is_like(self, other: Node, same_number: fn(&str, &str) -> bool) -> bool {
        if self.json() == other.json() {
            return true;
        }
        let mut pending = vec![(self, other)];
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
                    Type::Number => same_number(left.json(), right.json()),
                    Type::Boolean | Type::Null => left.json() == right.json(),
                };
            if !alike {
                return false;
            }
        }
        true
    }
}

/// Whether a number is negative, its significant digits, and their power of ten.
fn decimal(number: &str) -> Option<(bool, String, i64)> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa
        .trim_start_matches('-')
        .split_once('.')
        .unwrap_or((mantissa.trim_start_matches('-'), ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    let power =
        exponent.parse::<i64>().ok()?.checked_add(whole.len() as i64 - significant.len() as i64)?;
    Some(match significant.trim_start_matches('0') {
        "" => (false, String::new(), 0),
        digits => (number.starts_with('-'), digits.to_owned(), power),
    })
}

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
