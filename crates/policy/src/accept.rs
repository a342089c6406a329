//! The checks on a chosen value, and the changes to it. None of them changes which one is chosen.

use std::ops::Range;

use jsift_tree::{Index, Node, Pointer, Type, write_string};

use crate::judge::Task;
use crate::repair::{self, Mended, Rewritten};
use crate::shape::{Member, Wanted};
use crate::tally::Candidate;
use crate::{Answer, Key, Reason, Rejection, Repair, RepairKind, Repairs, Verdict, latex};

impl Task<'_> {
    /// `reply` is the task's own, with the lifetime that the answer should have.
    #[inline(always)]
    pub fn accept<'r>(&self, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
        if chosen.notes.is_empty() && chosen.rewritten.is_none() && !self.policy.walks_answer {
            return Ok(Answer::new(reply, chosen.span.clone(), chosen.is_fallback));
        }
        self.accept_closely(reply, chosen)
    }

    #[cold]
    fn accept_closely<'r>(&self, reply: &'r str, chosen: &mut Candidate) -> Verdict<'r> {
        let mut answer = Answer::new(reply, chosen.span.clone(), chosen.is_fallback);
        answer.rewritten = chosen.rewritten.take();
        // Offsets in rewritten JSON mean nothing in the reply.
        let (start, is_written) = (chosen.span.start, answer.rewritten.is_none());
        let place = |at: usize| if is_written { at } else { start };

        let flaw = chosen.notes.flaw.filter(|_| !chosen.is_fallback);
        if let Some(flaw) =
            flaw.filter(|flaw| flaw.reason == Reason::DuplicateKey || !self.decodes_members())
        {
            let key = self.policy.shape.main_key(flaw.key.into());
            return Err(about_key(key, flaw.reason, start).at(place(flaw.at)));
        }
        if let Some(escapes) = chosen.notes.word_escapes() {
            let (text, span) = if is_written {
                (reply, answer.span())
            } else {
                (answer.as_str(), 0..answer.as_str().len())
            };
            if let Some(at) = latex::first_command(text.as_bytes(), span.clone(), escapes) {
                answer.rewritten = self.keep_latex(text, span, &answer, place(at))?;
            }
        }
        if self.policy.walks_answer { self.walk(answer) } else { Ok(answer) }
    }

    /// The answer's rewritten form, given that it has a LaTeX command in disguise at `at`.
    fn keep_latex(
        &self,
        text: &str,
        span: Range<usize>,
        answer: &Answer,
        at: usize,
    ) -> Result<Option<Box<Rewritten>>, Rejection> {
        let only_latex = Repairs::from([RepairKind::Latex]);
        let mended = self
            .repairs
            .contains(RepairKind::Latex)
            .then(|| repair::container(text, span.start, only_latex, self.policy).ok());
        match (mended.flatten().map(|mended| mended.rewritten), &answer.rewritten) {
            (Some(mended), None) => Ok(Some(Box::new(mended))),
            (Some(Rewritten { json, .. }), Some(earlier)) => {
                let repairs =
                    [&earlier.repairs[..], &[Repair { kind: RepairKind::Latex, offset: at }]]
                        .concat();
                Ok(Some(Box::new(Rewritten { json, repairs })))
            }
            (None, unchanged) if !self.policy.settings.latex_check => Ok(unchanged.clone()),
            (None, _) => Err(Rejection::wanting(
                &self.policy.shape.wanted,
                Reason::LatexEscape,
                Some(at),
                Some(answer.span().start),
            )),
        }
    }

    /// Whether a member that was encoded once more, as `"arguments": "{…}"` often is, gets decoded.
    fn decodes_members(&self) -> bool {
        self.policy.settings.normalize && self.repairs.contains(RepairKind::EncodedString)
    }

    fn walk<'r>(&self, mut answer: Answer<'r>) -> Verdict<'r> {
        let (policy, start) = (self.policy, answer.span().start);
        let unreadable = |_| policy.reject(Reason::TooLarge);
        let mut index = Index::default();
        if !answer.is_fallback()
            && (policy.settings.normalize || !policy.settings.aliases.is_empty())
        {
            let normal =
                self.normalize(index.parse(answer.as_str()).map_err(unreadable)?, start)?;
            if policy.settings.normalize {
                let rewritten = answer.rewritten.get_or_insert_default();
                rewritten.json = normal.json;
                rewritten.repairs.extend(normal.repairs);
            }
        }
        if policy.gates.is_empty() && policy.select.is_none() {
            return Ok(answer);
        }
        let root = index.parse(answer.as_str()).map_err(unreadable)?;
        policy
            .gates
            .check(root, self.references)
            .map_err(|failure| failure.into_rejection(start))?;
        if let Some(pointer) = &policy.select {
            let part = select(root, pointer)
                .map_err(|reason| about_key(&Key::named(&pointer.to_string()), reason, start))?;
            answer.narrow(part.range());
        }
        Ok(answer)
    }

    /// The shape's members alone, by their main names.
    fn normalize(&self, object: Node, start: usize) -> Result<Rewritten, Rejection> {
        let (shape, settings) = (&self.policy.shape, &self.policy.settings);
        let mut normal = Rewritten::default();
        normal.json.reserve(object.json().len() + 16);
        for Member { names, is_optional } in &shape.members {
            let (names, key) = (&shape.keys[names.clone()], &shape.keys[names.start]);
            let mut values = names.iter().filter_map(|name| object.get(&name.name));
            let value = values.next();
            if values.any(|other| Some(other) != value) {
                return Err(about_key(key, Reason::DuplicateKey, start));
            }
            let is_lost = |(name, _): (Node, Node)| {
                !shape.keys.iter().any(|key| name.is(&key.name))
                    && !settings.droppable.iter().any(|key| name.is(key))
            };
            // Members that would be dropped may be what the missing one was meant to hold.
            if value.is_none()
                && settings.normalize
                && (!is_optional || object.members().any(is_lost))
            {
                return Err(about_key(key, Reason::NoMatch, start));
            }
            normal.json.push(if normal.json.is_empty() { '{' } else { ',' });
            write_string(&key.name, &mut normal.json);
            normal.json.push(':');
            match value {
                None => normal.json.push_str(empty(key.kind)),
                Some(value) if key.kind.is_none_or(|kind| kind == value.kind()) => {
                    normal.json.push_str(value.json())
                }
                Some(value) => {
                    let decoded = self
                        .decode_member(value, key, start)
                        .ok_or_else(|| about_key(key, Reason::WrongType, start))?;
                    normal.json.push_str(&decoded.json);
                    normal.repairs.extend(decoded.repairs);
                }
            }
        }
        normal.json.push('}');
        Ok(normal)
    }

    /// The container of the key's type that a string holds, unless decoding it would lose LaTeX.
    fn decode_member(&self, value: Node, key: &Key, start: usize) -> Option<Rewritten> {
        let Mended { rewritten: decoded, seen, .. } =
            value.escaped().and_then(|_| repair::encoded(value.json(), start, self.policy))?;
        let (json, escapes) = (decoded.json.as_bytes(), seen.notes.word_escapes());
        let has_latex = escapes
            .and_then(|escapes| latex::first_command(json, 0..json.len(), escapes))
            .is_some();
        (key.kind == Some(Type::of(json[0])) && !has_latex).then_some(decoded)
    }
}

fn empty(kind: Option<Type>) -> &'static str {
    match kind {
        Some(Type::Object) => "{}",
        Some(Type::Array) => "[]",
        _ => "null",
    }
}

/// The part at `pointer`, unless it is missing or a key on the way stands twice.
fn select<'a>(root: Node<'a>, pointer: &Pointer) -> Result<Node<'a>, Reason> {
    pointer.steps().iter().try_fold(root, |node, step| {
        match node.members().filter(|(key, _)| key.is(step)).count() {
            0 | 1 => node.child(step).ok_or(Reason::NoMatch),
            _ => Err(Reason::DuplicateKey),
        }
    })
}

fn about_key(key: &Key, reason: Reason, start: usize) -> Rejection {
    Rejection::wanting(&Wanted::Key(key.name.clone(), key.kind), reason, Some(start), Some(start))
}
