//! The causes behind a batch's rejections and repairs: what to fix in the prompt or the policy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use jsift_lexer::Kind;
use jsift_policy::{Policy, Reason, Rejection, RepairKind, SyntaxFault, Verdict};
use jsift_tree::{Index, Pointer};

use crate::{Entry, Missing};

const EXAMPLES: usize = 3;
/// Later groups are counted as one, and later causes are left out.
const MOST_GROUPS: usize = 200;
const MOST_CAUSES: usize = 500;
/// A key is common if one in so many of the replies that lack a required key have it.
const COMMON_ONE_IN: u64 = 10;

/// One thing that was wrong with a reply. A reply may have several.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// The JSON's first fault.
    Syntax(SyntaxFault),
    /// With this repair, and perhaps others, it would have been accepted.
    NeedsRepair(RepairKind),
    /// It was accepted after this repair or coercion.
    Repaired(RepairKind),
    /// The answer broke a gate's rule.
    Rule {
        /// Where, with `*` for any index.
        path: String,
        /// Which.
        rule: String,
    },
    /// No object had this required key.
    MissingKey(String),
    /// An object had a key that is nearly this missing one. Only common ones are reported.
    NearKey {
        /// The policy's key.
        wanted: String,
        /// The replies' key.
        found: String,
    },
    /// A reason, and the key or the record's fault that it is about, if any.
    Other(Reason, Option<String>),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(fault) => write!(f, "syntax: {}", fault.meaning()),
            Self::NeedsRepair(kind) => write!(f, "would need the repair {}", kind.name()),
            Self::Repaired(kind) => write!(f, "had the repair {}", kind.name()),
            Self::Rule { path, rule } => write!(f, "broke `{rule}` at `{path}`"),
            Self::MissingKey(key) => write!(f, "lacked the key `{key}`"),
            Self::NearKey { wanted, found } => {
                write!(f, "had the key `{found}`, which is nearly the required `{wanted}`")
            }
            Self::Other(reason, None) => write!(f, "{reason}: {}", reason.meaning()),
            Self::Other(reason, Some(about)) => {
                write!(f, "{reason}: {} ({about})", reason.meaning())
            }
        }
    }
}

/// How often a cause occurred.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrences {
    /// In how many replies.
    pub count: u64,
    /// The first few, each by its id or else by its line.
    pub examples: Vec<String>,
}

/// The causes in some replies.
#[derive(Debug, Clone, Default)]
pub struct Causes {
    /// How many replies there are, with or without a cause.
    pub replies: u64,
    counts: BTreeMap<Cause, Occurrences>,
}

impl Causes {
    /// Each cause that occurred, the commonest first.
    pub fn ranked(&self) -> Vec<(&Cause, &Occurrences)> {
        // A rare key is only a reply's text, and is not shown.
        let is_shown = |(cause, seen): &(&Cause, &Occurrences)| match cause {
            Cause::NearKey { wanted, .. } => (self.counts.get(&Cause::MissingKey(wanted.clone())))
                .is_some_and(|missing| {
                    seen.count > 1 && seen.count * COMMON_ONE_IN >= missing.count
                }),
            _ => true,
        };
        let mut ranked: Vec<_> = self.counts.iter().filter(is_shown).collect();
        ranked.sort_by_key(|(_, seen)| std::cmp::Reverse(seen.count));
        ranked
    }

    fn count(&mut self, entry: &Entry, causes: &BTreeSet<Cause>) {
        self.replies += 1;
        for cause in causes {
            let seen = self.counts.entry(cause.clone()).or_default();
            seen.count += 1;
            seen.examples.extend((seen.examples.len() < EXAMPLES).then(|| label(entry)));
        }
    }

    fn add(&mut self, other: Self) {
        self.replies += other.replies;
        for (cause, more) in other.counts {
            if self.counts.len() < MOST_CAUSES || self.counts.contains_key(&cause) {
                let seen = self.counts.entry(cause).or_default();
                seen.count += more.count;
                seen.examples
                    .extend(more.examples.into_iter().take(EXAMPLES - seen.examples.len()));
            }
        }
    }
}

fn label(entry: &Entry) -> String {
    match (entry.id, entry.file) {
        (Some(id), _) => id.text().into_owned(),
        (None, Some(file)) => format!("{file}:{}", entry.line),
        (None, None) => format!("line {}", entry.line),
    }
}

/// The causes in a whole batch, and in each of its groups.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Why {
    /// In all replies.
    pub all: Causes,
    /// By the value of the field that groups them. After 200 groups the rest are `(others)`.
    pub groups: BTreeMap<String, Causes>,
}

impl Why {
    /// Counts one reply, given all its causes.
    pub(crate) fn count(&mut self, entry: &Entry, by: Option<&Pointer>, causes: &BTreeSet<Cause>) {
        self.all.count(entry, causes);
        if let Some(group) = by.and_then(|pointer| entry.field(pointer)) {
            self.groups.entry(group.text().into_owned()).or_default().count(entry, causes);
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.all.add(other.all);
        for (name, causes) in other.groups {
            let has_room = self.groups.len() < MOST_GROUPS || self.groups.contains_key(&name);
            let name = if has_room { name } else { "(others)".to_owned() };
            self.groups.entry(name).or_default().add(causes);
        }
    }
}

/// Adds the causes of one verdict to `causes`.
pub(crate) fn find_causes(
    policy: &Policy,
    entry: &Entry,
    verdict: &Verdict,
    references: &[&str],
    causes: &mut BTreeSet<Cause>,
) {
    let rejection = match verdict {
        Ok(answer) => {
            return causes.extend(answer.repairs().iter().map(|it| Cause::Repaired(it.kind)));
        }
        Err(rejection) => rejection,
    };
    causes.extend(syntax(rejection, entry.text).map(Cause::Syntax));
    causes.extend(
        rejection.faults().iter().map(|fault| Cause::Rule {
            path: without_indices(&fault.path),
            rule: fault.rule.clone(),
        }),
    );
    add_key_causes(policy, rejection, entry.text, causes);
    if causes.is_empty() {
        let about = match entry.missing {
            Some(Missing::BadRecord(cause)) => Some(cause.to_owned()),
            Some(Missing::Provider(_)) => Some("by the provider".to_owned()),
            None => rejection.key().map(|key| format!("`{key}`")),
        };
        causes.insert(Cause::Other(rejection.reason(), about));
    }
    let saving = policy.repairs_that_would_save(entry.text, rejection.reason(), references);
    let saving = saving.filter(|_| entry.missing.is_none()).unwrap_or_default();
    causes.extend(
        saving.iter().filter(|kind| RepairKind::ALL.contains(kind)).map(Cause::NeedsRepair),
    );
}

/// A baseline does not say what is wrong at its fault, but the default policy may find the same one.
fn syntax(rejection: &Rejection, reply: &str) -> Option<SyntaxFault> {
    static DEFAULT: LazyLock<Policy> = LazyLock::new(Policy::default);
    rejection.syntax().or_else(|| {
        let second = (rejection.reason() == Reason::Malformed).then(|| DEFAULT.decide(reply))?;
        second.err().filter(|second| second.offset() == rejection.offset())?.syntax()
    })
}

fn without_indices(path: &str) -> String {
    let is_index = |step: &str| !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit());
    let steps: Vec<_> =
        path.split('/').map(|step| if is_index(step) { "*" } else { step }).collect();
    if path.is_empty() { "/".to_owned() } else { steps.join("/") }
}

fn add_key_causes(
    policy: &Policy,
    rejection: &Rejection,
    reply: &str,
    causes: &mut BTreeSet<Cause>,
) {
    let required = rejection.faults().iter().filter(|fault| fault.rule == "required");
    let at_top =
        required.filter_map(|fault| fault.path.strip_prefix('/').filter(|it| !it.contains('/')));
    let missing: Vec<_> = policy.missing_keys(rejection).chain(at_top).collect();
    if missing.is_empty() {
        return;
    }
    causes.extend(missing.iter().map(|&key| Cause::MissingKey(key.to_owned())));
    let mut index = Index::default();
    for span in policy.spans(reply).filter(|span| span.kind == Kind::Value) {
        for (key, _) in index.parse(&reply[span.range()]).into_iter().flat_map(|it| it.members()) {
            let found = key.text();
            causes.extend(missing.iter().filter(|wanted| is_near(wanted, &found)).map(|&wanted| {
                Cause::NearKey { wanted: wanted.to_owned(), found: found.clone().into_owned() }
            }));
        }
    }
}

/// True if the keys differ in letter case, or by a slip or two. A short key is near only itself.
fn is_near(wanted: &str, found: &str) -> bool {
    let slips = (wanted.len() / 4).min(2);
    wanted != found
        && wanted.len().abs_diff(found.len()) <= slips
        && strsim::osa_distance(&wanted.to_lowercase(), &found.to_lowercase()) <= slips
}
