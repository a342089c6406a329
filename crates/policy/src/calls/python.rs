//! Reads calls in Python's syntax, with keyword arguments that are literals.

use jsift_lexer::line::is_word;
use jsift_tree::Index;

use super::cursor::{Cursor, Miss, in_name};
use super::found::Found;
use super::literal::{Syntax, read_arguments};
use super::unread::without_namespace;
use crate::task::Task;

/// Whether `name(key=` or `name()` stands at the cursor, which is how such a call starts.
pub(super) fn expect_start(mut cursor: Cursor) -> Result<(), Miss> {
    if !cursor.peek()?.is_ascii_alphabetic() {
        return Err(Miss::Other);
    }
    cursor.word(in_name)?;
    cursor.expect("(")?;
    cursor.skip_space();
    if cursor.eat(")") {
        return Ok(());
    }
    cursor.word(is_word)?;
    cursor.skip_space();
    cursor.expect("=")?;
    if cursor.peek()? == b'=' { Err(Miss::Other) } else { Ok(()) }
}

/// Reads `name(key=value, …)`.
pub(super) fn read_call(
    task: &Task,
    cursor: &mut Cursor,
    index: &mut Index,
) -> Result<Found, Miss> {
    let start = cursor.at;
    // Gemma 3 prints its calls.
    let mut inner = *cursor;
    let is_printed = inner.eat("print(") && expect_start(inner).is_ok();
    cursor.at = if is_printed { inner.at } else { start };
    let name = cursor.word(in_name).map_err(|miss| cursor.in_arguments(miss, ")"))?;
    let name = &name[name.len() - without_namespace(name.as_bytes()).len()..];
    // Llama 3 writes its built-in tools as `brave_search.call(…)`.
    let name = name.strip_suffix(".call").unwrap_or(name);
    let mut call =
        read_arguments(task, cursor, Syntax::Python, Found::new(start..start, name), index)?;
    if is_printed {
        cursor.expect(")").map_err(|miss| cursor.in_arguments(miss, ")"))?;
        call.span.end = cursor.at;
    }
    Ok(call)
}

/// Reads `[name(…), name(…)]`.
pub(super) fn read_list(
    task: &Task,
    cursor: &mut Cursor,
    index: &mut Index,
) -> Result<Vec<Found>, Miss> {
    let mut calls = Vec::new();
    cursor.expect("[")?;
    loop {
        cursor.skip_space();
        if cursor.eat("]") {
            return Ok(calls);
        }
        calls.push(read_call(task, cursor, index)?);
        cursor.skip_space();
        if !cursor.rest().starts_with(b"]") {
            cursor.expect(",").map_err(|miss| cursor.in_arguments(miss, "]"))?;
        }
    }
}
