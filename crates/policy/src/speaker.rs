//! Tells whether the assistant is still speaking, or has gone on to invent another's turn.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use memchr::{memchr_iter, memmem};

use crate::context::trim_end;

/// Follows the labels with which lines name their speaker, such as `Observation:` and `User:`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Speakers {
    read_to: usize,
    turn: Turn,
    /// The reply has an `Action:` or an object, so an `Observation:` would be a tool's result.
    has_acted: bool,
    has_other_speaker: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Own,
    /// The label may be a mere heading, so it holds only for its paragraph, which goes on here.
    Labelled(usize),
    /// All the rest is invented.
    Over,
}

impl Speakers {
    /// Forgets all before `at`.
    #[inline]
    pub fn restart(&mut self, at: usize) {
        *self = Self { read_to: at, ..Self::default() };
    }

    #[inline]
    pub fn end_turn(&mut self) {
        self.turn = Turn::Over;
    }

    /// Reads the prose up to `span` and passes over that. True if it is in another's turn.
    #[inline(always)]
    pub fn pass(&mut self, text: &[u8], span: Range<usize>) -> bool {
        // Nothing shorter holds a label, and most answers follow nothing but "```json\n".
        let prose = text.get(self.read_to..span.start).unwrap_or_default();
        if (prose.len() >= "User:".len() && prose != b"```json\n") || self.turn != Turn::Own {
            self.read(text, span.clone());
        }
        self.read_to = span.end;
        self.has_acted |= text[span.start] == b'{';
        self.turn != Turn::Own
    }

    #[inline(never)]
    fn read(&mut self, text: &[u8], span: Range<usize>) {
        let start = self.read_to.min(span.start);
        let prose = &text[start..span.start];
        for colon in memchr_iter(b':', prose).map(|at| start + at) {
            match label(line::before(text, colon)) {
                _ if self.turn == Turn::Over => return,
                b"Action" => self.has_acted = true,
                b"Observation" | b"OBSERVATION" if self.has_acted => self.turn = Turn::Over,
                b"Observation" | b"OBSERVATION" => self.turn = Turn::Labelled(colon),
                b"User" | b"USER" | b"Human" | b"HUMAN" | b"Instruction" => {
                    (self.turn, self.has_other_speaker) = (Turn::Labelled(colon), true)
                }
                b"Assistant" | b"ASSISTANT" | b"AI" | b"Response" if self.has_other_speaker => {
                    self.turn = Turn::Over
                }
                _ => {}
            }
        }
        if has_bare_roles(prose) {
            self.turn = Turn::Over;
        } else if let Turn::Labelled(from) = self.turn {
            let goes_on = !ends_paragraph(&text[from.min(span.start)..span.start]);
            self.turn = if goes_on { Turn::Labelled(span.end) } else { Turn::Own };
        }
    }
}

/// The word that ends `before`, if it starts its line, plainly, in bold or as a heading.
#[inline]
fn label(before: &[u8]) -> &[u8] {
    let worded = trim_end(before, |byte| byte == b'*');
    let lead = trim_end(worded, is_word);
    let margin =
        trim_end(trim_end(lead, |byte| byte == b'*'), |byte| is_blank(byte) || byte == b'#');
    if margin.last().is_none_or(|&byte| is_break(byte)) { &worded[lead.len()..] } else { b"" }
}

/// Where a server drops the special tokens, only the roles' names are left of a turn's markers.
fn has_bare_roles(prose: &[u8]) -> bool {
    let unfenced = trim_end(prose, is_space);
    let unfenced =
        unfenced.strip_suffix(b"```json").map_or(unfenced, |lead| trim_end(lead, is_space));
    unfenced.ends_with(b"assistant") && memmem::find(prose, b"user\n").is_some()
}

/// True if `prose` has an empty line that no colon leads over.
fn ends_paragraph(prose: &[u8]) -> bool {
    let lines = prose.split_inclusive(|&byte| byte == b'\n');
    let mut is_announcing = false;
    lines.enumerate().any(|(index, line)| {
        let words = trim_end(line, |byte| is_space(byte) || byte == b'*');
        if !words.is_empty() {
            is_announcing = words.ends_with(b":");
        }
        index > 0 && words.is_empty() && line.ends_with(b"\n") && !is_announcing
    })
}
