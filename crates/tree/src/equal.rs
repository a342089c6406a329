//! Equality of values but for white space, escapes and member order.

use std::cmp::Ordering;

use crate::string::code_points;
use crate::{Decimal, Node, Type};

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(*other, |left, right| left == right)
    }
}

impl Eq for Node<'_> {}

impl<'a> Node<'a> {
    /// Like `==`, but numbers compare by their exact value: `1.50` means `15e-1`.
    pub fn means(self, other: Node) -> bool {
        self.is_like(other, |left, right| {
            left == right
                || Decimal::new(left).is_some_and(|left| Some(left) == Decimal::new(right))
        })
    }

    /// A key, at any depth, that repeats an earlier one of its object, and whose value `clashes`
    /// with that one's. Keys are compared as they decode, so all lone surrogates are alike.
    #[inline]
    pub fn repeated_key(self, clashes: impl Fn(Node, Node) -> bool) -> Option<Node<'a>> {
        self.objects().filter(|&object| may_repeat_a_key(object)).find_map(|object| {
            let mut members =
                Vec::from_iter(object.members().map(|(key, value)| (key.text(), key, value)));
            // Most keys differ in length, which is quicker to compare.
            members
                .sort_by(|(left, ..), (right, ..)| (left.len(), left).cmp(&(right.len(), right)));
            let mut pairs = members.iter().zip(members.iter().skip(1));
            let clash = pairs.find(|(left, right)| left.0 == right.0 && clashes(left.2, right.2));
            clash.map(|(_, later)| later.1)
        })
    }

    fn is_like(self, other: Node, same_number: fn(&str, &str) -> bool) -> bool {
        if self.json() == other.json() || self.is_like_in_order(other, same_number) {
            return true;
        }
        let mut pending = vec![(self, other)];
        while let Some((left, right)) = pending.pop() {
            let alike = starts_alike(left, right, same_number)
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
                    _ => true,
                };
            if !alike {
                return false;
            }
        }
        true
    }

    /// Most equal values have their members in the same order, and then need no sorting.
    fn is_like_in_order(self, other: Node, same_number: fn(&str, &str) -> bool) -> bool {
        let mut others = other.values();
        let is_next = |(depth, left)| {
            others.next().is_some_and(|it| it.0 == depth && starts_alike(left, it.1, same_number))
        };
        self.values().all(is_next) && others.next().is_none()
    }
}

/// True for equal scalars, and for containers of one type.
#[inline]
fn starts_alike(left: Node, right: Node, same_number: fn(&str, &str) -> bool) -> bool {
    left.kind() == right.kind()
        && match left.kind() {
            Type::Object | Type::Array => true,
            Type::String => {
                left.escaped() == right.escaped() || compare_strings(left, right).is_eq()
            }
            Type::Number => same_number(left.json(), right.json()),
            Type::Boolean | Type::Null => left.json() == right.json(),
        }
}

/// False if the object's keys plainly differ. Each sets the bit of its hash, and an escape ends the attempt.
#[inline]
fn may_repeat_a_key(object: Node) -> bool {
    let mut seen = [0_u64; 4];
    object.members().any(|(key, _)| {
        let key = key.escaped().unwrap_or_default();
        let hash = key.bytes().try_fold(0_u32, |hash, byte| {
            (byte != b'\\').then_some(hash.wrapping_mul(31).wrapping_add(byte.into()))
        });
        let Some(hash) = hash else { return true };
        let (word, bit) = (&mut seen[hash as usize / 64 % 4], 1 << (hash % 64));
        std::mem::replace(word, *word | bit) & bit != 0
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
