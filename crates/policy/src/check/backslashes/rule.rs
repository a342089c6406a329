//! Reads each backslash in the light of its whole string.

use super::escape::{
    Notation, Reading, ends_in_layout, is_among_controls, is_layout, is_valid, letters,
};
use super::habits::Habits;
use super::latex::{self, Command, Evidence};
use super::paths::{self, Chain, Likelihood};

const LITERAL: Reading = Reading::Literal(Notation::Other);
const DOUBTFUL: Reading = Reading::Doubtful(Notation::Other);

/// The backslashes of one string.
pub(crate) struct Backslashes<'a> {
    string: &'a [u8],
    /// Found out only once it matters.
    habits: Option<Habits>,
    /// The latest chain of names, so that each is read once.
    chain: Chain,
}

impl<'a> Backslashes<'a> {
    /// `string` is what stands between the quotes, as it was written.
    pub fn of(string: &'a [u8]) -> Self {
        Self { string, habits: None, chain: Chain::default() }
    }

    /// What the backslash at `at` means. No backslash escapes it, and calls go from left to right.
    #[inline]
    pub fn read(&mut self, at: usize) -> Reading {
        match &self.string[at + 1..] {
            [b'"' | b'/', ..] => Reading::Escape,
            [b'\'', ..] => self.read_apostrophe(at),
            [b'\n', ..] if self.string[..at].ends_with(br"\n") => Reading::Wrap,
            [sign @ (b'_' | b'*'), ..] => self.read_markdown(at, *sign),
            rest if !is_valid(rest) => LITERAL,
            _ if self.is_command(at) => Reading::Literal(Notation::Latex),
            _ => self.read_valid(at),
        }
    }

    /// True if the backslash at `at` starts a LaTeX command in whatever string it stands.
    pub fn is_command(&self, at: usize) -> bool {
        latex::command_at(self.string, at) == Some(Command::Certain)
            && paths::drive(&self.string[..at]).is_none()
    }

    fn habits(&mut self) -> Habits {
        *self.habits.get_or_insert_with(|| Habits::of(self.string))
    }

    fn chain(&mut self, at: usize) -> &Chain {
        let Habits { latex, has_lines, may_have_path, .. } = self.habits();
        if may_have_path && at >= self.chain.span.end {
            self.chain = Chain::around(self.string, at, latex == Evidence::Formula, has_lines);
        }
        &self.chain
    }

    /// An escaped apostrophe, unless it ends a quoted path: `'C:\Users\'`.
    fn read_apostrophe(&mut self, at: usize) -> Reading {
        if self.chain(at).is_path == Likelihood::Yes { DOUBTFUL } else { Reading::Needless }
    }

    fn read_markdown(&mut self, at: usize, sign: u8) -> Reading {
        let habits = self.habits();
        if habits.latex != Evidence::None
            || habits.has_path
            || habits.has_pattern
            || paths::drive(&self.string[..at]).is_some()
        {
            LITERAL
        } else if sign == b'*' || habits.is_not_markdown {
            DOUBTFUL
        } else {
            Reading::Needless
        }
    }

    /// Reads a backslash that JSON would take for an escape.
    fn read_valid(&mut self, at: usize) -> Reading {
        let (string, habits) = (self.string, self.habits());
        let (before, rest) = (&string[..at], &string[at + 1..]);
        if habits.has_path
            && self.chain(at).is_path != Likelihood::Yes
            && self.goes_on_behind_space(at)
        {
            return LITERAL;
        }
        if let Some(reading) = self.chain(at).read(string, at) {
            return reading;
        }
        let notation =
            if habits.latex == Evidence::None { Notation::Other } else { Notation::Latex };
        match rest {
            [b'\\', ..] if habits.has_rows => return latex::read_pair(string, at),
            // Is it one backslash that the model did escape, or a pattern for one?
            [b'\\', next @ ..]
                if habits.has_pattern && !habits.has_spaces && letters(next).is_empty() =>
            {
                return DOUBTFUL;
            }
            [b'\\' | b'u', ..] => return Reading::Escape,
            [b'b', ..] if is_among_controls(string, at) => return Reading::Escape,
            [b'f', b'a'..=b'z', ..] if habits.has_lines && habits.latex == Evidence::None => {
                return DOUBTFUL;
            }
            // A progress display.
            [b'r', ..] if matches!(before, [.., b'0'..=b'9', b'%']) => return Reading::Escape,
            [b'b', ..] | [b'f', b'a'..=b'z', ..] => return Reading::Literal(notation),
            [b'r', b'a'..=b'z', ..]
                if habits.latex != Evidence::None || habits.has_path || habits.is_raw =>
            {
                return Reading::Literal(notation);
            }
            [b'r', b'a'..=b'z', ..] if !habits.has_pattern => return DOUBTFUL,
            _ => {}
        }
        match latex::command_at(string, at).map(|command| match command {
            Command::Certain => Reading::Literal(Notation::Latex),
            Command::Short => latex::read_short(string, at, habits.latex, habits.has_lines),
        }) {
            None | Some(Reading::Escape) => self.read_layout(at, habits),
            Some(reading) => reading,
        }
    }

    /// True in the rest of a path such as `C:\Program Files\nodejs`, in a string without lines.
    fn goes_on_behind_space(&mut self, at: usize) -> bool {
        let (before, chain) = self.string.split_at(self.chain.span.start);
        let is_folder =
            before.ends_with(b"(x86)") || (before.ends_with(b" ") && chain[0].is_ascii_uppercase());
        is_folder
            && !self.habits().has_lines
            && matches!(self.string[at + 1..], [b'n' | b't', b'a'..=b'z', ..])
    }

    /// Reads an escape that by itself is a line break or a tab.
    fn read_layout(&self, at: usize, habits: Habits) -> Reading {
        let string = self.string;
        let (before, rest) = (&string[..at], &string[at + 1..]);
        let starts_word = rest.get(1).is_some_and(u8::is_ascii_lowercase);
        if habits.is_raw && habits.latex < Evidence::Commands && is_quoted(string, at) {
            // Code, copied as it is.
            LITERAL
        } else if habits.has_pattern {
            match (habits.has_quotes, habits.has_spaces) {
                (false, false) => LITERAL,
                (true, _) if is_quoted(string, at) => DOUBTFUL,
                (false, true) if !is_layout(string, at) => DOUBTFUL,
                _ => Reading::Escape,
            }
        } else if habits.has_path && starts_word && !is_layout(string, at) {
            DOUBTFUL
        } else if habits.latex >= Evidence::Commands
            && rest[0] == b't'
            && starts_word
            && !ends_in_layout(before)
        {
            // A command that is not listed, or a tab.
            Reading::Doubtful(Notation::Latex)
        } else {
            Reading::Escape
        }
    }
}

/// True if the nearest quotes on either side of `at`, on its line, make a short string literal.
fn is_quoted(string: &[u8], at: usize) -> bool {
    const REACH: usize = 80;
    let is_stop = |byte: &u8| matches!(byte, b'\'' | b'"' | b'`' | b'\n');
    let (Some(back), Some(ahead)) = (
        string[..at].iter().rev().take(REACH).position(is_stop),
        string[at..].iter().take(REACH).position(is_stop),
    ) else {
        return false;
    };
    let (open, close) = (at - back - 1, at + ahead);
    let lead = match &string[..open] {
        [lead @ .., b'f' | b'r' | b'b' | b'\\'] | lead => lead,
    };
    string[open] == string[close]
        && string[open] != b'\n'
        && lead.last().is_none_or(|byte| b" ([{=,`".contains(byte))
        && !string.get(close + 1).is_some_and(u8::is_ascii_alphanumeric)
}
