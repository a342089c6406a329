//! Reads the JSON behind a marker, and indexes it in the same pass.

use jsift_lexer::{Fault, FaultKind, Options, value_end};
use jsift_tree::{Index, Node};

use super::cursor::{Awaited, Miss};
use super::found::Found;
use super::members::JsonCalls;
use crate::check::chosen::check_backslashes;
use crate::config::mode::Keyless;
use crate::decide::candidate::Candidate;
use crate::decide::notes::{Flaws, NoteTaker};
use crate::decide::role::Role;
use crate::repair::apply::repair_container;
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::answer::Answer;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// A value whose tokens are in the index.
pub(super) struct Json<'a> {
    value: Answer<'a>,
    /// Set if decoding it would lose a backslash.
    objection: Option<Box<Rejection>>,
}

impl<'a> Json<'a> {
    /// The value that starts at `start`, repaired if need be.
    #[inline]
    pub fn at(task: &Task<'a>, start: usize, index: &mut Index) -> Result<Self, Miss> {
        let value = match index_value(task, start, &task.config.lexing, index) {
            Ok((end, flaws)) if flaws.is_empty() => {
                let value = Answer::new(task.reply, start..end, false);
                return Ok(Self { value, objection: None });
            }
            Ok((end, flaws)) => Candidate::new(start..end, Role::Candidate, flaws, None),
            Err(fault) => repaired(task, start, fault)?,
        };
        Ok(Self::of(task, value, index))
    }

    /// A value that has been indexed as it is written.
    pub fn of(task: &Task<'a>, found: Candidate, index: &mut Index) -> Self {
        let mut value = Answer::new(task.reply, found.span, false);
        value.rewritten = found.rewritten;
        let mut objection = check_backslashes(task, task.reply, &mut value, &found.flaws).err();
        if value.rewritten.is_some() && index.parse(value.as_str()).is_err() {
            objection = Some(task.config.reject(Reason::TooLarge));
        }
        Self { value, objection: objection.map(Box::new) }
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.value.span().end
    }

    /// The value, and a reader of the calls in it.
    #[inline]
    pub fn open<'s>(&'s self, task: &'s Task, index: &'s Index) -> (Node<'s>, JsonCalls<'s>) {
        let (span, is_rewritten) = (self.value.span(), self.value.rewritten.is_some());
        let text = if is_rewritten { self.value.as_str() } else { &task.reply[..span.end] };
        (index.root(text), JsonCalls { task, text, span, is_rewritten })
    }

    /// Tells a call that was read from it what had to be repaired, or could not be.
    #[inline]
    pub fn mark(&self, call: &mut Found) {
        if !self.value.repairs().is_empty() {
            call.repairs.splice(0..0, self.value.repairs().iter().copied());
        }
        if let Some(objection) = &self.objection {
            call.objection = Some(objection.clone());
        }
    }
}

/// Validates and indexes the value at `start`. Returns its end, and its suspect backslashes.
pub(super) fn index_value(
    task: &Task,
    start: usize,
    options: &Options,
    index: &mut Index,
) -> Result<(usize, Flaws), Fault> {
    let mut observers = (index.observer(), NoteTaker::<Keyless>::new(&task.config.shape));
    let end = value_end(task.reply.as_bytes(), start, options, &mut observers)?;
    Ok((end, observers.1.notes.flaws))
}

#[cold]
fn repaired(task: &Task, start: usize, mut fault: Fault) -> Result<Candidate, Miss> {
    if task.repairs != Repairs::NONE && task.reply[start..].starts_with(['{', '[']) {
        match repair_container(task.reply, start, task.repairs, task.config) {
            Ok(it) => {
                let rewritten = Some(Box::new(it.rewritten));
                return Ok(Candidate::new(
                    start..it.end,
                    Role::Candidate,
                    it.notes.flaws,
                    rewritten,
                ));
            }
            Err(failure) => fault = failure.fault.unwrap_or(fault),
        }
    }
    // A saved file ends in a line break, which a string that is cut off runs into.
    let is_cut_off = task.reply.as_bytes()[fault.at..].trim_ascii_start().is_empty();
    Err(match fault.kind {
        FaultKind::Truncated => Miss::Unfinished(Awaited::Json(start)),
        _ if is_cut_off => Miss::Unfinished(Awaited::Json(start)),
        kind => Miss::Broken(kind.into(), fault.at),
    })
}
