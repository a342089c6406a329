//! The checks and changes that need the answer's tree: normalising, gates and `select`.

use jsift_tree::{Index, Node, Pointer, Type, write_string};

use crate::calls::{check_members, has_clashing_keys};
use crate::judge::Task;
use crate::repair::{self, Mended, Rewritten};
use crate::shape::{Member, Wanted};
use crate::{Answer, Key, Reason, Rejection, RepairKind, Verdict, backslashes};

impl Task<'_> {
    /// Whether a member that was encoded once more, as `"arguments": "{…}"` often is, gets decoded.
    pub fn decodes_members(&self) -> bool {
        self.policy.settings.normalize && self.repairs.contains(RepairKind::EncodedString)
    }

    pub fn walk<'r>(&self, mut answer: Answer<'r>) -> Verdict<'r> {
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
            if self.policy.reads_calls && *is_optional {
                check_members(self.policy, object, value)
                    .map_err(|reason| about_key(key, reason, start))?;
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
                    if self.policy.reads_calls && repeats_a_key(&decoded.json) {
                        return Err(about_key(key, Reason::DuplicateKey, start));
                    }
                    normal.json.push_str(&decoded.json);
                    normal.repairs.extend(decoded.repairs);
                }
            }
        }
        normal.json.push('}');
        Ok(normal)
    }

    /// The container of the key's type that a string holds, unless decoding it would lose a backslash.
    fn decode_member(&self, value: Node, key: &Key, start: usize) -> Option<Rewritten> {
        let Mended { rewritten: decoded, seen, .. } =
            value.escaped().and_then(|_| repair::encoded(value.json(), start, self.policy))?;
        let (json, escapes) = (decoded.json.as_bytes(), seen.notes.word_escapes());
        let loses_backslash = escapes
            .and_then(|escapes| backslashes::first_lost(json, 0..json.len(), escapes))
            .is_some();
        (key.kind == Some(Type::of(json[0])) && !loses_backslash).then_some(decoded)
    }
}

fn repeats_a_key(json: &str) -> bool {
    Index::default().parse(json).is_ok_and(has_clashing_keys)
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

pub(crate) fn about_key(key: &Key, reason: Reason, start: usize) -> Rejection {
    Rejection::wanting(&Wanted::Key(key.name.clone(), key.kind), reason, Some(start), Some(start))
}
