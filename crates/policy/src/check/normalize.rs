//! Aliases and `normalize`: the answer's members under their main names.

use jsift_tree::{Index, Node, Type, write_string};

use crate::calls::members::{JsonCalls, Members};
use crate::config::shape::Member;
use crate::repair::apply::decode_lossless;
use crate::repair::names::Rewritten;
use crate::task::Task;
use crate::verdict::answer::Answer;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// Rejects aliases that disagree, and rebuilds the answer if the policy normalises.
pub(super) fn normalize(
    task: &Task,
    answer: &mut Answer,
    index: &mut Index,
) -> Result<(), Rejection> {
    let settings = &task.config.settings;
    if answer.is_fallback() || (!settings.normalize && settings.aliases.is_empty()) {
        return Ok(());
    }
    let object = index.parse(answer.as_str()).map_err(|_| task.config.reject(Reason::TooLarge))?;
    let normal = match task.config.reads_calls {
        true => call(task, answer, object)?,
        false => main_members(task, object, answer.span().start)?,
    };
    if settings.normalize {
        let rewritten = answer.rewritten.get_or_insert_default();
        rewritten.json = normal.json;
        rewritten.repairs.extend(normal.repairs);
    }
    Ok(())
}

/// A call that a chooser or a baseline has found, as any other call is checked and written.
fn call(task: &Task, answer: &Answer, object: Node) -> Result<Rewritten, Rejection> {
    let (text, span) = (answer.as_str(), answer.span());
    let calls = JsonCalls { task, text, span: span.clone(), is_rewritten: true };
    let mut call = calls.call(Members::of(task, text, object), span);
    call.objection.take().map_or_else(|| Ok(call.into_json()), |objection| Err(*objection))
}

/// The shape's members alone, by their main names.
fn main_members(task: &Task, object: Node, start: usize) -> Result<Rewritten, Rejection> {
    let (shape, settings) = (&task.config.shape, &task.config.settings);
    let mut normal = Rewritten::default();
    normal.json.reserve(object.json().len() + 16);
    for Member { names, is_optional } in &shape.members {
        let (names, key) = (&shape.keys[names.clone()], &shape.keys[names.start]);
        let mut values = names.iter().filter_map(|name| object.get(&name.name));
        let value = values.next();
        if values.any(|other| Some(other) != value) {
            return Err(Rejection::about_key(key, Reason::DuplicateKey, start));
        }
        let is_lost = |(name, _): (Node, Node)| {
            !shape.keys.iter().any(|key| name.is(&key.name))
                && !settings.droppable.iter().any(|key| name.is(key))
        };
        // Members that would be dropped may be what the missing one was meant to hold.
        if value.is_none() && settings.normalize && (!is_optional || object.members().any(is_lost))
        {
            return Err(Rejection::about_key(key, Reason::NoMatch, start));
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
                let decoded = decode_lossless(value, start, task.config)
                    .filter(|decoded| key.kind == Some(Type::of(decoded.json.as_bytes()[0])))
                    .ok_or_else(|| Rejection::about_key(key, Reason::WrongType, start))?;
                normal.json.push_str(&decoded.json);
                normal.repairs.extend(decoded.repairs);
            }
        }
    }
    normal.json.push('}');
    Ok(normal)
}

fn empty(kind: Option<Type>) -> &'static str {
    match kind {
        Some(Type::Object) => "{}",
        Some(Type::Array) => "[]",
        _ => "null",
    }
}
