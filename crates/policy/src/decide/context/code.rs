//! Tells whether a value stands in a fenced block of program code.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use memchr::memchr2;

use super::line_edges::{follows_words, precedes_words};
use crate::text::{is_one_of, trim_end, trim_start};

/// The tags of fences that hold no program. Any other tag names a programming language.
const DATA_TAGS: [&str; 12] = [
    "json",
    "jsonc",
    "json5",
    "jsonl",
    "ndjson",
    "text",
    "txt",
    "plain",
    "plaintext",
    "markdown",
    "md",
    "output",
];

/// What kind of fenced block is open.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    None,
    Data,
    Untagged,
    Code,
}

/// Follows a reply's fences. They are read only when a value needs to know.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Fences {
    read_to: usize,
    open: Block,
}

impl Fences {
    /// Forgets all before `at`.
    #[inline]
    pub fn restart(&mut self, at: usize) {
        *self = Self { read_to: at, open: Block::None };
    }

    /// True if `value` is part of a statement in a fenced block of program code.
    pub fn is_in_code(&mut self, text: &[u8], value: Range<usize>) -> bool {
        let (before, after) = (line::before(text, value.start), line::after(text, value.end));
        if before.ends_with(b"```json\n") {
            return false;
        }
        let lead = trim_end(before, is_space);
        let is_operand =
            matches!(lead, [.., b'=' | b'(' | b',' | b'\'']) || lead.ends_with(b"return");
        (is_operand || follows_words(before) || precedes_words(after))
            && match self.block_at(text, value.start) {
                Block::Code => true,
                Block::Untagged => is_operand,
                Block::Data | Block::None => false,
            }
    }

    /// The block that is open at `end`.
    fn block_at(&mut self, text: &[u8], end: usize) -> Block {
        let mut at = self.read_to.min(end);
        while let Some(start) = memchr2(b'`', b'~', &text[at..end]).map(|distance| at + distance) {
            let after_run = trim_start(&text[start..end], |byte| byte == text[start]);
            at = end - after_run.len();
            if at - start >= 3 {
                self.pass(line::indent(text, start).is_some(), after_run);
            }
        }
        self.read_to = end;
        self.open
    }

    fn pass(&mut self, starts_line: bool, after_run: &[u8]) {
        let tagged = trim_start(after_run, is_blank);
        let rest = trim_start(tagged, |byte| is_word(byte) || b"+#-".contains(&byte));
        let tag = &tagged[..tagged.len() - rest.len()];
        let ends_line = trim_start(rest, is_blank).first().is_some_and(|&byte| is_break(byte));
        self.open = match (tag, self.open) {
            _ if !starts_line && !ends_line => self.open,
            ([], Block::None) => Block::Untagged,
            ([], _) => Block::None,
            _ if is_one_of(tag, &DATA_TAGS) => Block::Data,
            _ => Block::Code,
        };
    }
}
