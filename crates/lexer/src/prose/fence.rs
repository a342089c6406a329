//! Markdown code fences: CommonMark's, and the looser ones that models write.

use super::cursor::Cursor;
use super::line::{self, is_blank, is_break, is_word};

/// The opening delimiter of a block that has not closed yet.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fence {
    byte: u8,
    len: usize,
    /// `None` if it opened after prose.
    indent: Option<usize>,
}

/// False if no delimiter starts at `at`, whatever text may still come.
#[inline(always)]
pub(crate) fn may_start(text: &[u8], at: usize) -> bool {
    matches!(text[at], b'`' | b'~') && text.get(at + 1).is_none_or(|&next| next == text[at])
}

/// True if a line starts with a delimiter under the cursor.
pub(crate) fn starts_line(cursor: &mut Cursor) -> bool {
    (cursor.sees(b"```") || cursor.sees(b"~~~")) && line::indent(cursor.text, cursor.at).is_some()
}

impl Fence {
    /// Eats the run of backticks or tildes under the cursor.
    pub fn eat_run(cursor: &mut Cursor) -> Self {
        let (byte, indent) = (cursor.text[cursor.at], line::indent(cursor.text, cursor.at));
        Self { byte, len: cursor.eat_run(|next| next == byte), indent }
    }

    /// True if this run, just eaten, opens a block. The cursor is then at the block's content.
    pub fn opens(self, cursor: &mut Cursor) -> bool {
        if self.len < 3 || (self.indent.is_none() && self.byte == b'~') {
            return false;
        }
        cursor.eat_while(is_blank);
        cursor.eat_while(|byte| is_word(byte) || b"+-.#/".contains(&byte));
        if cursor.eat_to_line_end() || sees_glued_json(cursor) {
            return true;
        }
        // Only a real fence may have more than a tag, and with a backtick it is a code span.
        self.indent.is_some() && {
            cursor.eat_run(|byte| !is_break(byte) && (byte != b'`' || self.byte == b'~'));
            cursor.peek().is_none_or(is_break)
        }
    }

    /// True if this run, just eaten, ends the block that `opening` began.
    pub fn closes(self, opening: Self, follows_container: bool, cursor: &mut Cursor) -> bool {
        if self.byte != opening.byte || self.len < opening.len {
            return false;
        }
        match self.indent {
            Some(indent) => {
                opening.indent.is_none_or(|opened| indent <= opened + 3) && cursor.eat_to_line_end()
            }
            None => follows_container,
        }
    }
}

/// A container on the fence's own line, which the tags `{r}` and `{.json}` are not.
fn sees_glued_json(cursor: &mut Cursor) -> bool {
    let start = cursor.at;
    let glued = cursor.sees(b"[")
        || (cursor.eat(b"{") && {
            cursor.eat_while(|byte| is_word(byte) || byte == b'.') == 0 || !cursor.sees(b"}")
        });
    cursor.at = start;
    glued
}
