//! A policy, and what can be asked of it.

use std::convert::identity;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use jsift_lexer::{Observer, Span};
use jsift_tree::{Index, Node, Pointer};

use crate::calls::plain::Plain;
use crate::calls::reading::{all_calls, answer, one_call};
use crate::check::bare::Bare;
use crate::config::compiled::Config;
use crate::config::mode::{General, Keyed, Keyless};
use crate::config::presets::Preset;
use crate::decide::baselines::{baseline, check_span};
use crate::decide::hidden::on_visible;
use crate::decide::lexed::Lexed;
use crate::decide::notes::{Notes, has_shape};
use crate::decide::rules::{all_answers, all_findings, decide, decide_lexed};
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::answer::{Answer, Verdict};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{Rejection, Wanted};

/// The rules by which a reply's answer is chosen. Build it once, and share it between threads.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) config: Config,
    pub(crate) chooser: Option<SharedChooser>,
}

impl Policy {
    /// A policy file with every setting, the schema included. `None` with a chooser of your own.
    pub fn to_toml(&self) -> Option<String> {
        toml::to_string(&self.config.settings).ok().filter(|_| self.chooser.is_none())
    }

    /// The preset that it was started from, if any.
    pub fn based_on(&self) -> Option<Preset> {
        self.config.settings.preset
    }

    /// The longest reply that is read, in bytes.
    pub fn max_bytes(&self) -> usize {
        self.config.settings.max_bytes
    }

    /// The part to which it narrows an answer.
    pub fn selects(&self) -> Option<&Pointer> {
        self.config.select.as_ref()
    }

    /// True if its shape has a key of this name, which is then the user's word and not only a reply's.
    pub fn names_key(&self, name: &str) -> bool {
        self.config.shape.keys.iter().any(|key| key.name == name)
    }

    /// The JSON Schema that gives an answer's parts their types: `types`, or else `schema`.
    pub fn type_schema(&self) -> Option<&str> {
        self.config.settings.types.as_deref().or(self.config.settings.schema.as_deref())
    }

    /// True if it has a references gate, and so needs [`Self::decide_with`].
    pub fn needs_references(&self) -> bool {
        !self.config.settings.references.is_empty()
    }

    /// The one answer in a reply.
    ///
    /// # Errors
    /// Why there is none.
    #[inline]
    pub fn decide<'a>(&self, reply: &'a str) -> Result<Answer<'a>, Rejection> {
        self.decide_with(reply, &[])
    }

    /// The one answer in a reply, where the references gate allows `references`.
    ///
    /// # Errors
    /// Why there is none.
    // Not `inline`: each crate that calls it would compile its own copy of the lexer.
    pub fn decide_with<'a>(&self, reply: &'a str, references: &[&str]) -> Verdict<'a> {
        self.verdict(reply, self.config.settings.repair, references, ())
    }

    /// [`Self::decide_with`], for a caller that goes on to walk the answer. Where the one pass over
    /// the reply could index it too, its node comes with it. That node's offsets are into the reply.
    ///
    /// # Errors
    /// Why there is no answer.
    pub fn decide_indexed<'a, 'i>(
        &self,
        reply: &'a str,
        references: &[&str],
        index: &'i mut Index,
    ) -> Result<(Answer<'a>, Option<Node<'i>>), Rejection>
    where
        'a: 'i,
    {
        index.clear();
        let answer =
            self.verdict(reply, self.config.settings.repair, references, index.observer())?;
        let span = answer.span();
        let is_indexed = answer.rewritten.is_none() && index.span() == Some(span.clone());
        Ok((answer, is_indexed.then(|| index.root(&reply[..span.end]))))
    }

    /// The repairs with which a reply would have been accepted, where it was rejected for `reason`.
    pub fn repairs_that_would_save(
        &self,
        reply: &str,
        reason: Reason,
        references: &[&str],
    ) -> Option<Repairs> {
        let may_help = match reason {
            Reason::Malformed
            | Reason::LatexEscape
            | Reason::LostBackslash
            | Reason::WrongType
            | Reason::Truncated => true,
            Reason::NoMatch if self.config.reads_calls => true,
            Reason::NoJson | Reason::NoMatch => reply.contains("\"{") || reply.contains("\"["),
            _ => false,
        };
        let verdict = (may_help && self.config.settings.repair != Repairs::ALL)
            .then(|| self.verdict(reply, Repairs::ALL, references, ()));
        Some(verdict?.ok()?.repairs().iter().map(|repair| repair.kind).collect())
    }

    /// Every top-level value with the shape, in order, for those who do want several; or every
    /// tool call. Each is checked as an answer is.
    ///
    /// # Errors
    /// If there is none, if one fails a check, or if one may be missing from the list because it
    /// is broken, cut off or doubtful.
    pub fn candidates<'a>(&self, reply: &'a str) -> Result<Vec<Answer<'a>>, Rejection> {
        self.candidates_with(reply, &[])
    }

    /// [`Self::candidates`], where the references gate allows `references`.
    ///
    /// # Errors
    /// As [`Self::candidates`].
    pub fn candidates_with<'a>(
        &self,
        reply: &'a str,
        references: &[&str],
    ) -> Result<Vec<Answer<'a>>, Rejection> {
        let task = Task::new(&self.config, reply, references);
        let answers = on_visible(&task, |task| {
            if self.config.has_own_scanner {
                all_findings(task).map(|_| Vec::new())
            } else if self.config.reads_calls {
                let calls = all_calls(task, reply, None)?;
                calls.into_iter().map(|call| answer(task, reply, call)).collect()
            } else {
                all_answers(task, reply)
            }
        });
        let answers = answers.and_then(|answers| match answers.is_empty() {
            true => Ok(vec![self.decide_with(reply, references)?]),
            false => Ok(answers),
        });
        answers.map_err(|mut rejection| {
            rejection.allows_several = !self.config.reads_calls;
            rejection
        })
    }

    /// An accepted answer's JSON, for a type that knows nothing of `wrappers` and `aliases`.
    ///
    /// # Errors
    /// `ambiguous` if different objects in it have the keys, and `duplicate_key` if aliases disagree.
    pub fn bare<'a>(&'a self, json: &'a str) -> Result<Bare<'a>, Rejection> {
        self.config.bare(json)
    }

    /// The lexer's spans, as this policy would see them.
    pub fn spans(&self, reply: &str) -> impl Iterator<Item = Span> {
        jsift_lexer::spans(reply, self.config.lexing)
    }

    /// True if `json` is valid, of this policy's type, and has its keys, whatever their types.
    pub fn has_shape(&self, json: &str) -> bool {
        let json = json.as_bytes();
        Notes::of(&self.config, json)
            .is_ok_and(|notes| has_shape::<General>(&self.config.shape, json, notes.keys))
    }

    /// The required keys that a reply's closest object lacks, where that is why it was rejected.
    pub fn missing_keys(&self, rejection: &Rejection) -> impl Iterator<Item = &str> + use<'_> {
        let shape = &self.config.shape;
        let missing = if let Wanted::Keys(_, missing) = rejection.wanted { missing } else { 0 };
        let members = (0..u32::BITS).zip(&shape.members).filter(move |it| missing >> it.0 & 1 == 1);
        members.map(|(_, member)| &*shape.keys[member.names.start].name)
    }

    /// A rejection that knows what this policy wants, for [`Rejection::feedback`].
    pub fn reject(&self, reason: Reason) -> Rejection {
        self.config.reject(reason)
    }

    /// [`Self::decide_with`], given what the lexer finds in the reply. Not for a policy that has a
    /// chooser, hides text or reads calls.
    pub(crate) fn decide_lexed<'a>(
        &self,
        reply: &'a str,
        references: &[&str],
        lexed: Lexed,
    ) -> Verdict<'a> {
        let config = &self.config;
        let task = Task::new(config, reply, references);
        let verdict = match baseline(config.settings.scanner) {
            _ if reply.len() > self.max_bytes() || task.is_empty() => None,
            Some(scanner) => Some(check_span(&task, reply, scanner(reply, config, lexed)?, lexed)),
            None if config.is_simple => decide_lexed::<Keyed>(&task, reply, lexed),
            None => decide_lexed::<General>(&task, reply, lexed),
        };
        verdict.unwrap_or_else(|| self.decide_with(reply, references))
    }

    /// Picks the scan that is compiled for this policy. Only a simple one shows `observer` anything.
    fn verdict<'a>(
        &self,
        reply: &'a str,
        repairs: Repairs,
        references: &[&str],
        observer: impl Observer,
    ) -> Verdict<'a> {
        let task = Task { config: &self.config, reply, repairs, references };
        if !self.config.is_simple || reply.len() > self.max_bytes() {
            self.general_verdict(&task, reply)
        } else if self.config.shape.keys.is_empty() {
            decide::<Keyless>(&task, reply, observer)
        } else {
            decide::<Keyed>(&task, reply, observer)
        }
    }

    #[inline(never)]
    fn general_verdict<'a>(&self, task: &Task, reply: &'a str) -> Verdict<'a> {
        if let Some(call) = Plain::sole(task) {
            return Ok(call.into_answer(reply));
        }
        on_visible(task, |task| {
            let span = match (&self.chooser, baseline(self.config.settings.scanner)) {
                (None, None) if self.config.reads_calls => {
                    return one_call(task, reply)
                        .map_or_else(identity, |it| answer(task, reply, it));
                }
                (None, None) => return decide::<General>(task, reply, ()),
                _ if task.is_empty() => return Err(self.reject(Reason::Empty)),
                (Some(chooser), _) => chooser.0.choose(task.reply, self)?,
                (None, Some(scanner)) => scanner(task.reply, &self.config, Lexed::default())?,
            };
            check_span(task, reply, span, Lexed::default())
        })
    }
}

/// A way to find the answer in a reply, in place of the policy's own.
///
/// The policy then checks that the chosen bytes are valid JSON of its shape, and applies its
/// repairs and gates. A function with the signature of [`Self::choose`] is a chooser.
///
/// ```
/// use std::ops::Range;
/// use jsift_lexer::Kind;
/// use jsift_policy::{Policy, Reason, Rejection};
///
/// fn after_verdict(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
///     let mut values = policy.spans(reply).filter(|span| span.kind == Kind::Value);
///     let chosen = values.find(|span| reply[..span.start].ends_with("VERDICT: "));
///     chosen.map(|span| span.range()).ok_or(Rejection::new(Reason::NoMatch))
/// }
///
/// let policy = Policy::builder().chooser(after_verdict).build()?;
/// assert_eq!(policy.decide("[1, 2] VERDICT: [3, 4]")?.as_str(), "[3, 4]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Chooser: Send + Sync {
    /// The bytes of the answer. [`Policy::spans`] and [`Policy::has_shape`] help to find them.
    ///
    /// # Errors
    /// Why there is none.
    fn choose(&self, reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection>;
}

impl<F: Fn(&str, &Policy) -> Result<Range<usize>, Rejection> + Send + Sync> Chooser for F {
    fn choose(&self, reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
        self(reply, policy)
    }
}

#[derive(Clone)]
pub(crate) struct SharedChooser(pub Arc<dyn Chooser>);

impl fmt::Debug for SharedChooser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Chooser")
    }
}
