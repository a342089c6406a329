//! What would change a rejection.

use std::collections::VecDeque;
use std::fmt;

use jsift_tree::{Index, Node, Pointer};

use crate::config::builder::Builder;
use crate::config::settings::{Container, Look, Reasoning, Repeats};
use crate::decide::findings::Finding;
use crate::decide::role::Role;
use crate::policy::Policy;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// How many values, and keys of each, are looked into.
const MOST: usize = 8;

/// Something that would change a verdict. It is shown as a sentence, which may quote a key of the
/// reply; `Debug` does not.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// The reply would be accepted with these repairs.
    Repair(Repairs),
    /// It would be accepted with this line in the policy file.
    Setting(&'static str),
    /// It would be accepted if this key were required too.
    Key(String),
    /// An object with the shape lies at this path inside a value.
    Nested(Pointer),
    /// A value has the first key where the policy wants the second.
    Misspelt(String, String),
    /// The closest value lacks these required keys.
    Lacks(Vec<String>),
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repair(repairs) => write!(f, "repair would accept it, with: {repairs}"),
            Self::Setting(line) => write!(f, "`{line}` would accept it"),
            Self::Key(key) => {
                write!(f, "requiring the key `{key}` would accept the one value that has it")
            }
            Self::Nested(path) => match path.steps() {
                [only] if only.parse::<usize>().is_err() => {
                    write!(f, "the key is there, one level down, under `{only}`")
                }
                _ => write!(f, "the wanted shape is there, deeper down, at `{path}`"),
            },
            Self::Misspelt(found, wanted) => {
                write!(f, "a value has the key `{found}`, where `{wanted}` is wanted")
            }
            Self::Lacks(keys) => write!(f, "the closest value lacks `{}`", keys.join("`, `")),
        }
    }
}

impl fmt::Debug for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repair(_) | Self::Setting(_) | Self::Lacks(_) => write!(f, "{self}"),
            Self::Key(_) | Self::Nested(_) | Self::Misspelt(..) => {
                f.write_str("a hint that quotes the reply")
            }
        }
    }
}

type Change = (&'static str, fn(Builder) -> Builder);

fn changes(reason: Reason) -> &'static [Change] {
    const NO_REASONING: Change =
        (r#"reasoning = "none""#, |builder| builder.reasoning(Reasoning::None));
    const NO_LATER_KEY_CHECK: Change =
        ("later_key_check = false", |builder| builder.later_key_check(false));
    match reason {
        Reason::Ambiguous => &[
            NO_LATER_KEY_CHECK,
            (r#"repeats = "accept""#, |builder| builder.repeats(Repeats::Accept)),
            (r#"type = "object""#, |builder| builder.container(Container::Object)),
            (r#"type = "array""#, |builder| builder.container(Container::Array)),
        ],
        Reason::Malformed => {
            &[(r#"type = "object""#, |builder| builder.container(Container::Object))]
        }
        Reason::NoMatch => &[
            (r#"type = "any""#, |builder| builder.container(Container::Any)),
            NO_REASONING,
            ("code_check = false", |builder| builder.code_check(false)),
            ("turn_check = false", |builder| builder.turn_check(false)),
        ],
        Reason::Placeholder => {
            &[("placeholder_check = false", |builder| builder.placeholder_check(false))]
        }
        Reason::NoJson => &[NO_REASONING],
        Reason::NoFence => &[(r#"look = "anywhere""#, |builder| builder.look(Look::Anywhere))],
        Reason::TooDeep => {
            &[("max_depth = 4096", |builder| builder.max_depth(jsift_lexer::MAX_DEPTH))]
        }
        _ => &[],
    }
}

pub(crate) fn find_hints(
    policy: &Policy,
    task: &Task,
    rejection: &Rejection,
    findings: &[Finding],
) -> Vec<Hint> {
    let Task { reply, references, .. } = *task;
    let accepts = |builder: Builder| {
        builder.build().is_ok_and(|changed| changed.decide_with(reply, references).is_ok())
    };
    let values = |role: Role| {
        findings
            .iter()
            .filter(move |finding| finding.role == role)
            .take(MOST)
            .map(|finding| finding.value.json(reply))
    };

    let mut hints = Vec::from_iter(
        policy.repairs_that_would_save(reply, rejection.reason(), references).map(Hint::Repair),
    );
    let helpful = changes(rejection.reason())
        .iter()
        .filter(|(_, change)| accepts(change(policy.to_builder())));
    hints.extend(helpful.map(|(line, _)| Hint::Setting(line)));
    match rejection.reason() {
        Reason::Ambiguous => {
            let mut keys =
                values(Role::Candidate).flat_map(|json| keys_of(json).into_iter().take(MOST));
            hints.extend(
                keys.find(|key| accepts(policy.to_builder().key(&format!("{key}:any"))))
                    .map(Hint::Key),
            );
        }
        Reason::NoMatch => {
            hints.extend(
                values(Role::Other)
                    .find_map(|json| nested(policy, Index::default().parse(json).ok()?))
                    .map(Hint::Nested),
            );
            hints.extend(near_miss(task, values(Role::Other)).filter(|_| hints.is_empty()));
        }
        _ => {}
    }
    hints
}

fn keys_of(json: &str) -> Vec<String> {
    let keys = |object: Node| object.members().map(|(key, _)| key.text().into_owned()).collect();
    Index::default().parse(json).map(keys).unwrap_or_default()
}

/// The path to the shallowest part of `root` that has the shape, a few levels down at most.
fn nested(policy: &Policy, root: Node) -> Option<Pointer> {
    let mut pending = VecDeque::from([(Vec::new(), root)]);
    while let Some((path, node)) = pending.pop_front() {
        if !path.is_empty() && policy.has_shape(node.json()) {
            return Some(path.into_iter().collect());
        }
        let members = node.members().map(|(key, value)| (key.text().into_owned(), value));
        let elements = node
            .elements()
            .enumerate()
            .map(|(index, element)| (index.to_string(), element))
            .take(MOST);
        let containers = members
            .chain(elements)
            .filter(|(_, child)| path.len() < 4 && child.json().starts_with(['{', '[']));
        pending.extend(
            containers
                .take(MOST * MOST)
                .map(|(step, child)| ([&path[..], &[step]].concat(), child)),
        );
    }
    None
}

fn near_miss<'a>(task: &Task, values: impl Iterator<Item = &'a str>) -> Option<Hint> {
    let lacking = |keys: &[String]| -> Vec<_> {
        let required = task.config.settings.keys.iter().map(|key| key.name.to_string());
        required.filter(|name| !keys.contains(name)).collect()
    };
    let keys = values
        .map(keys_of)
        .filter(|keys| !keys.is_empty())
        .min_by_key(|keys| lacking(keys).len())?;
    let bare = |key: &str| {
        key.to_lowercase().replace(['_', '-', ' '], "").trim_end_matches('s').to_owned()
    };
    let lacks = lacking(&keys);
    let misspelt = lacks.iter().find_map(|wanted| {
        Some((keys.iter().find(|key| bare(key) == bare(wanted))?.clone(), wanted.clone()))
    });
    match misspelt {
        Some((found, wanted)) => Some(Hint::Misspelt(found, wanted)),
        None => (!lacks.is_empty()).then_some(Hint::Lacks(lacks)),
    }
}
