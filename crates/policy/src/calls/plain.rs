//! A short way for the usual JSON call: its name, then its arguments, and nothing else. The
//! arguments are read once. Whatever is unusual is left to `members`.

use std::ops::Range;

use jsift_lexer::line::is_word;
use jsift_lexer::{Observer, Options, Token, value_end};
use jsift_tree::{Index, Node};

use super::cursor::Cursor;
use super::found::{Found, Part, call_json, passes};
use super::json::index_value;
use super::spare::with_index;
use crate::check::backslashes::may_be_lost;
use crate::check::placeholder::may_be_placeholder;
use crate::config::shape::Shape;
use crate::repair::names::Rewritten;
use crate::task::Task;
use crate::verdict::answer::Answer;

/// A call as it is written. One from [`Plain::sole`] has passed every check.
pub(crate) struct Plain<'a> {
    pub span: Range<usize>,
    pub tool: &'a str,
    pub args: &'a str,
}

impl<'a> Plain<'a> {
    /// The call that a reply is, bare or fenced, with nothing else.
    #[inline(always)]
    pub fn sole(task: &Task<'a>) -> Option<Self> {
        let (config, len) = (task.config, task.reply.len());
        let span = match task.reply.as_bytes() {
            _ if !config.is_plain_call_enough || len > config.settings.max_bytes => return None,
            [b'{', .., b'}'] => 0..len,
            text if text.starts_with(b"```json\n{") && text.ends_with(b"}\n```") => 8..len - 4,
            _ => return None,
        };
        Self::read(task, span.start, None, |call, args| {
            let is_fine = call.span == span && args.is_none_or(|it| passes(config, call.tool, it));
            is_fine.then_some(call)
        })
    }

    /// The call whose brace is at `start`, with its objection if its arguments are bad.
    #[inline(always)]
    pub fn found_at(task: &Task<'a>, start: usize, index: &mut Index) -> Option<Found> {
        Self::read(task, start, Some(index), |call, args| {
            let mut found = Found::new(call.span, call.tool);
            match args {
                Some(args) => found.set_args(task.config, args),
                None => found.args = call.args.to_owned(),
            }
            Some(found)
        })
    }

    /// Gives `check` the call at `start`, and its arguments unless they need no check.
    #[inline(always)]
    fn read<T>(
        task: &Task<'a>,
        start: usize,
        index: Option<&mut Index>,
        check: impl FnOnce(Self, Option<Node>) -> Option<T>,
    ) -> Option<T> {
        let (config, mut cursor) = (task.config, Cursor { text: task.reply, at: start + 1 });
        eat_key(&mut cursor, &config.shape, Part::Tool)?;
        if may_be_placeholder(cursor.rest()) || !cursor.eat("\"") {
            return None;
        }
        let tool = cursor.take_while(|byte| is_word(byte) || matches!(byte, b'-' | b'.'));
        (!tool.is_empty() && cursor.eat("\",")).then_some(())?;
        eat_key(&mut cursor, &config.shape, Part::Args)?;
        let args = cursor.at;
        // The arguments are one level down.
        (cursor.rest().starts_with(b"{") && config.lexing.max_depth > 2).then_some(())?;

        let has_schema = match &config.tools {
            Some(tools) => tools.get(tool)?.has_schema(),
            None => false,
        };
        let with_args_to = |end| {
            let mut cursor = Cursor { text: task.reply, at: end };
            cursor.skip_space();
            let args = &task.reply[args..end];
            cursor.eat("}").then_some(Self { span: start..cursor.at, tool, args })
        };
        if let Some(end) = (!has_schema).then(|| end_if_flat(task, args)).flatten() {
            return check(with_args_to(end)?, None);
        }
        let check_indexed = |index: &mut Index| {
            let end = index_arguments(task, args, index)?;
            check(with_args_to(end)?, Some(index.root(&task.reply[..end])))
        };
        match index {
            Some(index) => check_indexed(index),
            None => with_index(check_indexed),
        }
    }

    #[inline(always)]
    pub fn into_answer(self, reply: &str) -> Answer<'_> {
        let json = call_json(self.tool, self.args);
        Answer::rewritten(reply, self.span, Rewritten { json, repairs: Vec::new() })
    }
}

/// Eats one of the names of `part`, and the colon behind it.
#[inline(always)]
fn eat_key(cursor: &mut Cursor, shape: &Shape, part: Part) -> Option<()> {
    cursor.skip_space();
    cursor.eat("\"").then_some(())?;
    let index = shape.index_of(cursor.rest())?;
    let len = shape.keys[index].name.len();
    let is_plain = cursor.rest().get(len..len + 2) == Some(b"\":");
    (is_plain && shape.members[part as usize].names.contains(&index)).then(|| {
        cursor.at += len + 2;
        cursor.skip_space();
    })
}

/// Returns their end, unless they have a suspect backslash.
#[inline(never)]
fn index_arguments(task: &Task, args: usize, index: &mut Index) -> Option<usize> {
    let options = Options { max_depth: task.config.lexing.max_depth - 1, ..task.config.lexing };
    let (end, flaws) = index_value(task, args, &options, index).ok()?;
    flaws.is_empty().then_some(end)
}

/// The end of arguments in which no check could find a fault.
#[inline(always)]
fn end_if_flat(task: &Task, args: usize) -> Option<usize> {
    let mut flat = Flat { keys: 0, containers: 0, has_doubt: false };
    let end = value_end(task.reply.as_bytes(), args, &task.config.lexing, &mut flat).ok()?;
    (!flat.has_doubt && flat.containers + 2 <= task.config.lexing.max_depth).then_some(end)
}

/// Sees whether an object has no other inside, no suspect backslash, no placeholder for its first
/// value, and keys that plainly differ.
struct Flat {
    /// A bit for the hash of each key's start.
    keys: u64,
    containers: usize,
    has_doubt: bool,
}

impl Observer for Flat {
    const MEMBERS: bool = true;
    const WORD_ESCAPES: bool = true;

    #[inline(always)]
    fn token(&mut self, text: &[u8], token: Token, at: usize) {
        if token == Token::Opener {
            self.containers += 1;
            self.has_doubt |= text[at] == b'{';
        }
    }

    /// Equal keys start with the same bytes, unless those hold an escape.
    #[inline(always)]
    fn member(&mut self, text: &[u8], key: usize, value: usize) {
        self.has_doubt |= self.keys == 0 && may_be_placeholder(&text[value..]);
        let start = match text[key + 1..] {
            [b'"', ..] => [0; 4],
            [first, b'"', ..] => [first, 0, 0, 0],
            [first, second, third, ..] => [first, second, third, 0],
            _ => [0; 4],
        };
        let bit = 1 << (u32::from_le_bytes(start).wrapping_mul(0x9e37_79b1) >> 26);
        self.has_doubt |= self.keys & bit != 0 || start.contains(&b'\\');
        self.keys |= bit;
    }

    #[inline(always)]
    fn word_escape(&mut self, text: &[u8], letter: usize) {
        self.has_doubt |= may_be_lost(text, letter - 1);
    }
}
