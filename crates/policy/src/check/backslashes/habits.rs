//! What a string as a whole shows of how it was written.

use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::escape::{escapes, is_among_controls, is_layout, is_valid, letters};
use super::latex::{self, Command, Evidence};
use super::paths::{self, Chain, Likelihood};

#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    pub latex: Evidence,
    /// It has a matrix or a table with single backslashes.
    pub has_rows: bool,
    /// Its chains of names are worth reading.
    pub may_have_path: bool,
    pub has_path: bool,
    /// It has a regular expression with single backslashes.
    pub has_pattern: bool,
    pub has_spaces: bool,
    pub has_quotes: bool,
    /// It has `\n` or `\t` that are line breaks or tabs.
    pub has_lines: bool,
    /// It has raw line breaks, and escapes neither a quote nor a backslash.
    pub is_raw: bool,
    /// It has an `_` without a backslash, or is SQL, whose patterns need `\_`.
    pub is_not_markdown: bool,
}

impl Habits {
    pub fn of(string: &[u8]) -> Self {
        let mut habits = Self {
            has_spaces: memchr(b' ', string).is_some(),
            has_quotes: memchr3(b'"', b'\'', b'`', string).is_some(),
            is_raw: memchr(b'\n', string).is_some(),
            ..Self::default()
        };
        let (mut doubles, mut has_formula, mut has_commands) = (false, false, false);
        let (mut has_names, mut has_underscore) = (false, false);
        for at in escapes(string) {
            let rest = &string[at + 1..];
            match rest {
                [b'\\', ..] => (doubles, habits.is_raw) = (true, false),
                [b'"', ..] => habits.is_raw = false,
                [b'(' | b'[', ..] => has_formula = true,
                [b'.', ..] => (habits.has_pattern, has_names) = (true, true),
                [b'_', ..] => (has_underscore, has_names) = (true, true),
                [b'n' | b't', next, ..] if !next.is_ascii_lowercase() => habits.has_lines = true,
                [first, ..] if first.is_ascii_alphanumeric() => {
                    let (word, command) = (letters(rest), latex::command_at(string, at));
                    let is_suspect = paths::is_suspect(string, at);
                    habits.may_have_path |= is_suspect;
                    if matches!(first, b'n' | b't') {
                        habits.has_lines |=
                            is_layout(string, at) || (command.is_none() && !is_suspect);
                    } else {
                        has_names = true;
                    }
                    habits.has_rows |= rest.starts_with(b"begin{");
                    habits.has_pattern |= matches!(word, b"d" | b"w" | b"s" | b"D" | b"W" | b"S")
                        || (word == b"b" && !is_among_controls(string, at));
                    if command == Some(Command::Certain) || (word.len() > 1 && !is_valid(rest)) {
                        has_commands = true;
                        has_formula |=
                            rest[word.len()..].starts_with(b"{") || string[..at].ends_with(b"$");
                    }
                }
                _ => {}
            }
        }
        habits.may_have_path |= has_names && !has_formula;
        habits.has_path = habits.may_have_path && has_path(string, has_formula, habits.has_lines);
        habits.has_pattern &= !(habits.has_path || has_formula && has_commands);
        habits.is_not_markdown = has_underscore && is_not_markdown(string);
        if !habits.has_pattern && (has_formula || (has_commands && !habits.has_path)) {
            habits.latex = if has_formula { Evidence::Formula } else { Evidence::Commands };
        } else if !doubles && memchr_iter(b'$', string).nth(1).is_some() {
            habits.latex = Evidence::Dollars;
        }
        habits
    }
}

fn has_path(string: &[u8], has_formula: bool, has_lines: bool) -> bool {
    let mut chain = Chain::default();
    escapes(string).any(|at| {
        if at >= chain.span.end {
            chain = Chain::around(string, at, has_formula, has_lines);
        }
        chain.is_path == Likelihood::Yes
    })
}

fn is_not_markdown(string: &[u8]) -> bool {
    memchr_iter(b'_', string).any(|at| !string[..at].ends_with(b"\\"))
        || memmem::find(string, b"LIKE").is_some()
}
