//! A policy, and what can be asked of it.

use jsift_lexer::{Input, Lexer, Options, Span};
use jsift_tree::Pointer;

use crate::calls::Calls;
use crate::chooser::SharedChooser;
use crate::gates::Gates;
use crate::inspector::Inspector;
use crate::judge::{Finding, Judge, Task};
use crate::pass::Pass;
use crate::reader::Role;
use crate::repair::Mended;
use crate::settings::Settings;
use crate::shape::Shape;
use crate::tally::Candidate;
use crate::{
    Answer, Builder, Look, OnBroken, Pick, PolicyError, Preset, Reason, Reasoning, Rejection,
    Repairs, Verdict, repair,
};

/// The rules by which a reply's answer is chosen. Build it once, and share it between threads.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) settings: Settings,
    pub(crate) shape: Shape,
    pub(crate) lexing: Options,
    pub(crate) gates: Gates,
    pub(crate) select: Option<Pointer>,
    /// Whether the chosen value must be walked: for aliases, normalising, gates or `select`.
    pub(crate) walks_answer: bool,
    /// Whether the lexer's values are read anywhere, in their context, for a type and required keys alone.
    pub(crate) is_plain: bool,
    /// Whether its answers are tool calls: it normalises them to `tool` and `args`.
    pub(crate) reads_calls: bool,
    /// Whether its own tags hide parts of a reply.
    pub(crate) hides: bool,
    pub(crate) checks_turns: bool,
    pub(crate) checks_code: bool,
    pub(crate) checks_afterword: bool,
    pub(crate) chooser: Option<SharedChooser>,
    has_own_chooser: bool,
}

impl Policy {
    pub(crate) fn new(
        settings: Settings,
        chooser: Option<SharedChooser>,
    ) -> Result<Self, PolicyError> {
        let lexing = Options {
            max_depth: settings.max_depth,
            reasoning: settings.reasoning != Reasoning::None,
            fences: settings.look == Look::Fences,
            ..Options::default()
        };
        let (shape, gates) = (Shape::new(&settings)?, Gates::new(&settings)?);
        let select = settings.select.as_deref().map(str::parse).transpose()?;
        let walks_answer = settings.normalize
            || !settings.aliases.is_empty()
            || !gates.is_empty()
            || select.is_some();
        let (has_own_chooser, chooser) =
            (chooser.is_some(), chooser.or_else(|| settings.scanner.chooser()));
        let hides = settings.within.is_some() || !settings.reasoning_tags.is_empty();
        let reads_prose = chooser.is_none() && !lexing.fences && settings.context;
        let members = shape.members.iter().map(|member| &shape.keys[member.names.start].name);
        let reads_calls = settings.normalize && members.eq(["tool", "args"]);
        Ok(Self {
            is_plain: reads_prose && !hides && !reads_calls && shape.is_plain(),
            reads_calls,
            hides,
            checks_turns: settings.context && settings.turn_check,
            checks_code: reads_prose && settings.code_check,
            checks_afterword: reads_prose
                && settings.later_key_check
                && settings.pick != Pick::First
                && settings.broken == OnBroken::Reject,
            settings,
            shape,
            lexing,
            gates,
            select,
            walks_answer,
            chooser,
            has_own_chooser,
        })
    }

    /// Starts from the default policy, `unique`.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The policy in the text of a policy file. An empty text is the default policy.
    ///
    /// # Errors
    /// If a field is unknown or has the wrong type, or settings contradict each other.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        Builder::from_toml(text)?.build()
    }

    /// The preset of this name, such as `tool-call`. To refine one, see [`Builder::preset`].
    ///
    /// # Errors
    /// If there is none.
    pub fn preset(name: &str) -> Result<Self, PolicyError> {
        Builder::preset(name)?.build()
    }

    /// Its settings, to refine into another policy.
    pub fn to_builder(&self) -> Builder {
        let mut builder = Builder::from(self.settings.clone());
        builder.chooser = self.chooser.clone().filter(|_| self.has_own_chooser);
        builder
    }

    /// A policy file with every setting, the schema included. `None` with a chooser of your own.
    pub fn to_toml(&self) -> Option<String> {
        toml::to_string(&self.settings).ok().filter(|_| !self.has_own_chooser)
    }

    /// The preset that it was started from, if any.
    pub fn based_on(&self) -> Option<Preset> {
        self.settings.preset
    }

    /// The longest reply that is read, in bytes.
    pub fn max_bytes(&self) -> usize {
        self.settings.max_bytes
    }

    /// The part to which it narrows an answer.
    pub fn selects(&self) -> Option<&Pointer> {
        self.select.as_ref()
    }

    /// True if it has a references gate, and so needs [`Self::decide_with`].
    pub fn needs_references(&self) -> bool {
        !self.settings.references.is_empty()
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
    #[inline]
    pub fn decide_with<'a>(&self, reply: &'a str, references: &[&str]) -> Verdict<'a> {
        self.judge(reply, self.settings.repair, references)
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
            Reason::NoJson | Reason::NoMatch => reply.contains("\"{") || reply.contains("\"["),
            _ => false,
        };
        let verdict = (may_help && self.settings.repair != Repairs::ALL)
            .then(|| self.judge(reply, Repairs::ALL, references));
        Some(verdict?.ok()?.repairs().iter().map(|repair| repair.kind).collect())
    }

    /// Every top-level value with the shape, in order, for those who do want several. Each is
    /// checked as an answer is.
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
        self.task(reply, references).on_visible(|task| self.visible_candidates(task, reply))
    }

    fn visible_candidates<'a>(
        &self,
        task: &Task,
        reply: &'a str,
    ) -> Result<Vec<Answer<'a>>, Rejection> {
        let findings = self.findings(task)?;
        let values = standing_values(&findings);
        let shaped: Vec<_> =
            values.into_iter().filter(|finding| finding.role != Role::Other).collect();
        if shaped.is_empty() || self.chooser.is_some() {
            return Ok(vec![self.decide_with(reply, task.references)?]);
        }
        let doubt = if shaped.iter().all(|finding| finding.value.doubtful) {
            Reason::NoMatch
        } else {
            Reason::Ambiguous
        };
        if let Some(Finding { value, .. }) = shaped.iter().find(|finding| finding.value.doubtful) {
            return Err(self.reject(doubt).at(value.span.start));
        }
        task.check_afterwords(&shaped)?;
        if self.reads_calls {
            task.check_markup(&findings, Calls::One)?;
        }
        shaped.into_iter().map(|mut finding| task.answer(reply, &mut finding.value)).collect()
    }

    /// The lexer's spans, as this policy would see them.
    pub fn spans(&self, reply: &str) -> impl Iterator<Item = Span> {
        jsift_lexer::spans(reply, self.lexing)
    }

    /// True if `json` is valid, of this policy's type, and has its keys, whatever their types.
    pub fn has_shape(&self, json: &str) -> bool {
        Inspector::of(self, json.as_bytes())
            .is_ok_and(|seen| self.shape.is_met(json.as_bytes(), seen.keys))
    }

    pub(crate) fn task<'a>(&'a self, reply: &'a str, references: &'a [&'a str]) -> Task<'a> {
        Task { policy: self, reply, repairs: self.settings.repair, references }
    }

    fn judge<'a>(&self, reply: &'a str, repairs: Repairs, references: &[&str]) -> Verdict<'a> {
        let task = Task { policy: self, reply, repairs, references };
        if !self.is_plain || reply.len() > self.settings.max_bytes {
            self.judge_in_full(&task, reply)
        } else if self.shape.keys.is_empty() {
            self.scan::<false, true>(&task, reply)
        } else {
            self.scan::<true, true>(&task, reply)
        }
    }

    #[inline(never)]
    fn judge_in_full<'a>(&self, task: &Task, reply: &'a str) -> Verdict<'a> {
        task.on_visible(|task| match &self.chooser {
            Some(chooser) => self.judge_choice(task, reply, chooser),
            None => self.scan::<true, false>(task, reply),
        })
    }

    #[inline(always)]
    pub(crate) fn scan<'a, const KEYED: bool, const PLAIN: bool>(
        &self,
        task: &Task,
        reply: &'a str,
    ) -> Verdict<'a> {
        jsift_lexer::scan(
            task.reply.as_bytes(),
            &self.lexing,
            #[inline(always)]
            || Pass::<KEYED, PLAIN>::new(task, None),
            #[inline(always)]
            |pass| pass.verdict(reply),
        )
    }

    /// A pass that spares nothing, and keeps every finding.
    pub(crate) fn examine(&self, task: &Task) -> Judge {
        let mut pass = Pass::<true, false>::new(task, Some(Judge::keeping_findings()));
        Lexer::new(self.lexing).run(task.reply.as_bytes(), Input::Complete, &mut pass);
        pass.judge.unwrap_or_default()
    }

    /// Every finding, unless something broken or cut off stands against them all.
    pub(crate) fn findings(&self, task: &Task) -> Result<Vec<Finding>, Rejection> {
        let judge = self.examine(task);
        if judge.tally.is_doomed(self) {
            return Err(judge.tally.rejection(task));
        }
        Ok(judge.findings.unwrap_or_default())
    }

    #[cold]
    fn judge_choice<'a>(
        &self,
        task: &Task,
        reply: &'a str,
        chooser: &SharedChooser,
    ) -> Verdict<'a> {
        if crate::tally::is_blank(reply) {
            return Err(self.reject(Reason::Empty));
        }
        let span = chooser.0.choose(task.reply, self)?;
        let written = reply.get(span.clone()).ok_or_else(|| self.reject(Reason::Malformed))?;
        let (seen, notes, rewritten) = match Inspector::of(self, written.as_bytes()) {
            Ok(seen) => (seen, seen.notes.moved_by(span.start), None),
            Err(fault) => {
                match repair::container(&reply[..span.end], span.start, task.repairs, self) {
                    Ok(Mended { rewritten, seen, end }) if end == span.end => {
                        (seen, seen.notes, Some(Box::new(rewritten)))
                    }
                    _ => return Err(self.reject(fault.kind.into()).at(span.start + fault.at)),
                }
            }
        };
        let json = rewritten.as_ref().map_or(written, |rewritten| &rewritten.json);
        if !self.shape.is_met(json.as_bytes(), seen.keys) {
            return Err(self.reject(Reason::NoMatch).at(span.start));
        }
        task.answer(reply, &mut Candidate::new(span, Role::Candidate, notes, rewritten))
    }

    #[cold]
    pub(crate) fn too_large(&self) -> Rejection {
        self.reject(Reason::TooLarge).at(self.settings.max_bytes)
    }

    /// A rejection that knows what this policy wants, for [`Rejection::feedback`].
    #[inline(always)]
    pub fn reject(&self, reason: Reason) -> Rejection {
        Rejection::wanting(&self.shape.wanted, reason, None, None)
    }
}

/// The values outside reasoning.
pub(crate) fn standing_values(findings: &[Finding]) -> Vec<Finding> {
    let (mut values, mut doubted) = (Vec::new(), 0);
    for finding in findings {
        match finding.role {
            Role::Candidate | Role::Doubtful | Role::Other => values.push(finding.clone()),
            Role::VoidingCloser => (values, doubted) = (Vec::new(), 0),
            Role::StrayCloser | Role::Divider => doubted = values.len(),
            _ => {}
        }
    }
    values[..doubted].iter_mut().for_each(|finding| finding.value.doubtful = true);
    values
}

impl Default for Policy {
    fn default() -> Self {
        Self::builder().build().expect("the default settings are valid")
    }
}
