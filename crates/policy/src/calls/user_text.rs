//! Puts together the text for the user: the reply without its reasoning, calls and markers.

use std::ops::Range;

use jsift_lexer::line::is_space;

#[derive(Default)]
pub(crate) struct UserText {
    text: String,
    /// Where the prose starts that has not been added yet.
    from: usize,
}

impl UserText {
    /// Drops all before `end`.
    pub fn restart(&mut self, end: usize) {
        self.text.clear();
        self.from = self.from.max(end);
    }

    /// Adds the prose before `markup`, and goes on behind it.
    pub fn cut(&mut self, reply: &str, markup: Range<usize>) {
        if let Some(prose) = reply.get(self.from..markup.start) {
            self.push(without_lone_fences(prose, self.from > 0, !markup.is_empty()));
        }
        self.from = self.from.max(markup.end);
    }

    /// Adds a piece of text, on a line of its own unless white space parts it from the last.
    pub fn push(&mut self, piece: &str) {
        if !has_words(piece.as_bytes()) {
            return;
        }
        let is_parted =
            self.text.ends_with(char::is_whitespace) || piece.starts_with(char::is_whitespace);
        if !self.text.is_empty() && !is_parted {
            self.text.push('\n');
        }
        self.text.push_str(piece);
    }

    pub fn finish(mut self, reply: &str) -> String {
        match self.from {
            0 => self.text.push_str(reply),
            _ => self.cut(reply, reply.len()..reply.len()),
        }
        self.text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}').to_owned()
    }
}

/// Drops the fences whose block held the markup on either side of `prose`.
fn without_lone_fences(mut prose: &str, follows_markup: bool, leads_to_markup: bool) -> &str {
    const FENCE: &str = "```";
    let is_lone = |prose: &str| prose.matches(FENCE).count() % 2 == 1;
    if let Some((before, tag)) = prose.rsplit_once(FENCE)
        && tag.trim_end().bytes().all(|byte| byte.is_ascii_alphanumeric())
        && if tag.trim().is_empty() { is_lone(prose) } else { leads_to_markup }
    {
        prose = before;
    }
    match prose.trim_start().strip_prefix(FENCE) {
        Some(rest)
            if follows_markup && is_lone(prose) && !rest.starts_with(char::is_alphabetic) =>
        {
            rest
        }
        _ => prose,
    }
}

/// False for what models leave between calls: white space, separators and a stray bracket.
#[inline(always)]
pub(super) fn has_words(prose: &[u8]) -> bool {
    !prose.iter().all(|&byte| is_space(byte) || matches!(byte, b',' | b';' | b'}' | b']'))
}
