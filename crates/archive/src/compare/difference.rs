//! Finds the paths at which two answers differ.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jsift_quarantine::redact;
use jsift_tree::{Index, Node, Pointer, Type};
use serde::Serialize;

use super::marks::{Piece, common_prefix, mark};

const MOST_PATHS: usize = 8;
/// Containers below this depth are compared as a whole.
const DEEPEST_PATH: usize = 16;
const LONGEST_KEY: usize = 200;

/// Where two of a reply's answers differ.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct AnswerPair {
    /// Which two, as in [`ColumnVerdict::answer`](super::ColumnVerdict::answer).
    pub answers: [usize; 2],
    /// The first eight paths.
    pub differences: Vec<Difference>,
    /// True if they differ at more paths.
    pub has_more: bool,
}

/// One path at which two answers differ.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// A JSON pointer, with `*` for a key that may not be shown.
    pub path: String,
    /// In an example, what each answer has there, redacted. It is empty where one has nothing.
    pub sides: Option<[Vec<Piece>; 2]>,
    /// True if something there was redacted, so that `sides` may not show all that differs.
    pub is_redacted: bool,
    /// True if it lies past the point at which the example's answer is cut.
    pub is_cut: bool,
}

/// An answer of an example.
pub(super) struct Answer<'a> {
    pub written: &'a str,
    pub redacted: String,
    pub shown_bytes: usize,
}

pub(super) fn between_each_pair<T>(
    answers: &[T],
    compare: impl Fn(&T, &T) -> Vec<Difference>,
) -> Vec<AnswerPair> {
    let pairs = (0..answers.len()).flat_map(|a| (a + 1..answers.len()).map(move |b| [a, b]));
    let pair = |[a, b]: [usize; 2]| {
        let mut differences = compare(&answers[a], &answers[b]);
        let has_more = differences.len() > MOST_PATHS;
        differences.truncate(MOST_PATHS);
        // Hidden keys make paths look alike.
        differences.dedup_by(|x, y| x.path == y.path && x.sides.is_none() && y.sides.is_none());
        AnswerPair { answers: [a, b], differences, has_more }
    };
    pairs.map(pair).collect()
}

impl Difference {
    fn at(path: &[Step], may_show: impl Fn(usize, &str) -> bool) -> Self {
        let steps = path.iter().enumerate().map(|(depth, step)| match step {
            Step::Key(key) if key.len() <= LONGEST_KEY && may_show(depth, key) => key.clone(),
            Step::Key(_) => "*".to_owned(),
            Step::Index(index) => index.to_string(),
        });
        let path = Pointer::from_iter(steps).to_string();
        Self { path, sides: None, is_redacted: false, is_cut: false }
    }

    /// The paths alone.
    pub(super) fn locate(left: &str, right: &str, may_show: impl Fn(&str) -> bool) -> Vec<Self> {
        let [left_index, right_index] = &mut <[Index; 2]>::default();
        let found = search([parse(left_index, left), parse(right_index, right)]);
        found.iter().map(|(path, _)| Self::at(path, |_, key| may_show(key))).collect()
    }

    /// The paths, and the values there. Every key and value comes from the redacted answers.
    pub(super) fn show(left: &Answer, right: &Answer) -> Vec<Self> {
        let [a, b, c, d] = &mut <[Index; 4]>::default();
        let roots = [parse(a, &left.redacted), parse(b, &right.redacted)];
        let show = |(path, written): &(Vec<Step>, Sides)| {
            let reach = |depth: usize| {
                roots.map(|root| path[..depth].iter().try_fold(root?, |node, step| step.take(node)))
            };
            let shown = reach(path.len());
            let [was, is] = [written, &shown].map(|sides| sides.map(|side| side.map(Node::json)));
            let [left_json, right_json] = is.map(Option::unwrap_or_default);
            let alike = common_prefix(left_json, right_json);
            let is_comparable =
                is[0] != is[1] && was.map(|it| it.is_some()) == is.map(|it| it.is_some());
            let texts = is_comparable.then(|| texts(shown));
            // Decoding an escape can bring a secret to light.
            let redacted = texts.as_ref().map(|texts| texts.each_ref().map(|text| redact(text)));
            Self {
                sides: redacted.as_ref().map(|[left, right]| mark(left, right)),
                is_redacted: was != is || redacted.iter().flatten().ne(texts.iter().flatten()),
                is_cut: shown.iter().flatten().any(|node| node.start() + alike >= left.shown_bytes),
                ..Self::at(path, |depth, key| {
                    reach(depth + 1).iter().any(Option::is_some) && redact(key) == key
                })
            }
        };
        search([parse(c, left.written), parse(d, right.written)]).iter().map(show).collect()
    }

    pub(super) fn size(&self) -> usize {
        let pieces = self.sides.iter().flatten().flatten();
        size_of::<Self>() + self.path.len() + pieces.map(Piece::size).sum::<usize>()
    }
}

fn parse<'a>(index: &'a mut Index, json: &'a str) -> Option<Node<'a>> {
    index.parse_python(json).ok()
}

/// Two strings decoded, if that tells them apart; any other two as JSON.
fn texts(sides: Sides<'_>) -> [Cow<'_, str>; 2] {
    match sides.map(|side| side?.as_str()) {
        [Some(left), Some(right)] if left != right && !left.is_empty() && !right.is_empty() => {
            [left, right]
        }
        _ => sides.map(|side| side.map_or("", Node::json).into()),
    }
}

/// What each answer has at one path.
type Sides<'a> = [Option<Node<'a>>; 2];

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    fn take<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        match self {
            Self::Key(key) => node.get(key),
            Self::Index(index) => node.at(*index),
        }
    }
}

/// The deepest paths at which the values differ, up to one more than are shown.
fn search(roots: Sides<'_>) -> Vec<(Vec<Step>, Sides<'_>)> {
    let mut found = Vec::new();
    descend(roots, &mut Vec::new(), &mut found);
    found
}

fn descend<'a>(sides: Sides<'a>, path: &mut Vec<Step>, found: &mut Vec<(Vec<Step>, Sides<'a>)>) {
    if found.len() > MOST_PATHS || matches!(sides, [Some(left), Some(right)] if left.means(right)) {
        return;
    }
    match children(sides).filter(|_| path.len() < DEEPEST_PATH) {
        None => found.push((path.clone(), sides)),
        Some(children) => {
            for (step, sides) in children {
                path.push(step);
                descend(sides, path, found);
                path.pop();
            }
        }
    }
}

/// `None` unless both are arrays, or objects in which no key repeats.
fn children(sides: Sides<'_>) -> Option<Vec<(Step, Sides<'_>)>> {
    let (left, right) = (sides[0]?, sides[1]?);
    match (left.kind(), right.kind()) {
        (Type::Array, Type::Array) => {
            let (mut left, mut right) = (left.elements(), right.elements());
            let pairs = (0..).map(|index| (Step::Index(index), [left.next(), right.next()]));
            Some(pairs.take_while(|(_, sides)| sides.iter().any(Option::is_some)).collect())
        }
        (Type::Object, Type::Object) => {
            let mut members = BTreeMap::<_, Sides>::new();
            for (side, object) in [left, right].into_iter().enumerate() {
                for (key, value) in object.members() {
                    if members.entry(key.text()).or_default()[side].replace(value).is_some() {
                        return None;
                    }
                }
            }
            Some(members.into_iter().map(|(key, sides)| (Step::Key(key.into()), sides)).collect())
        }
        _ => None,
    }
}
