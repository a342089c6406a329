//! Tells whether the assistant is still speaking, or has gone on to invent another's turn.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_space, is_word};
use memchr::{memchr_iter, memmem};

use crate::text::{is_one_of, starts_line, trim_end};

/// Follows the labels with which lines name their speaker, such as `Observation:` and `User:`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Speakers {
    turn: Turn,
    /// Where the paragraph of the latest label goes on.
    labelled_to: usize,
    no_action_before: usize,
    has_other_speaker: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Own,
    /// The label may be a mere heading, so it holds only for its paragraph.
    Labelled,
    /// All the rest is invented.
    Over,
}

impl Speakers {
    /// Passes over reasoning that ends at `at`.
    #[inline]
    pub fn go_on_at(&mut self, at: usize) {
        self.no_action_before = at;
    }

    #[inline]
    pub fn end_turn(&mut self) {
        self.turn = Turn::Over;
    }

    /// True if another speaker's turn has started and not ended.
    #[inline(always)]
    pub fn has_others(&self) -> bool {
        self.turn != Turn::Own
    }

    /// Reads `prose`, and tells whether the span from there to `end` is in another's turn.
    #[inline]
    pub fn is_other_at(
        &mut self,
        text: &[u8],
        prose: Range<usize>,
        may_have_label: bool,
        end: usize,
    ) -> bool {
        if has_bare_roles(&text[prose.clone()]) {
            self.turn = Turn::Over;
        } else if may_have_label || self.has_other_speaker {
            self.read_labels(text, prose.clone());
        }
        if self.turn == Turn::Labelled {
            let goes_on = !ends_paragraph(&text[self.labelled_to.min(prose.end)..prose.end]);
            (self.turn, self.labelled_to) = (if goes_on { Turn::Labelled } else { Turn::Own }, end);
        }
        self.has_others()
    }

    /// True if an action stands before `end`, so that an `Observation:` there is a tool's result.
    fn has_acted(&mut self, text: &[u8], end: usize) -> bool {
        let unsearched = &text[std::mem::replace(&mut self.no_action_before, end)..end];
        [&b"Action:"[..], b"{\""].iter().any(|sign| memmem::find(unsearched, sign).is_some())
    }

    #[cold]
    fn read_labels(&mut self, text: &[u8], prose: Range<usize>) {
        for colon in memchr_iter(b':', &text[prose.clone()]).map(|at| prose.start + at) {
            match label(line::before(text, colon)) {
                _ if self.turn == Turn::Over => return,
                label if is_result(label) && self.has_acted(text, colon) => self.turn = Turn::Over,
                label if is_result(label) => {
                    (self.turn, self.labelled_to) = (Turn::Labelled, colon)
                }
                b"User" | b"USER" | b"Human" | b"HUMAN" | b"Instruction" => {
                    (self.turn, self.labelled_to) = (Turn::Labelled, colon);
                    self.has_other_speaker = true;
                }
                b"Assistant" | b"ASSISTANT" | b"AI" | b"Response" if self.has_other_speaker => {
                    self.turn = Turn::Over
                }
                _ => {}
            }
        }
    }
}

/// Like every label, it needs a capital, by which the lexer's glance finds it.
fn is_result(label: &[u8]) -> bool {
    let unnumbered = trim_end(label, |byte| byte == b' ' || byte.is_ascii_digit());
    label.first().is_some_and(u8::is_ascii_uppercase)
        && is_one_of(unnumbered, &["observation", "tool output", "tool result"])
}

/// The words that end `before`, if they start their line, plainly, in bold or as a heading.
#[inline]
fn label(before: &[u8]) -> &[u8] {
    let worded = trim_end(before, |byte| byte == b'*');
    let lead = trim_end(worded, |byte| is_word(byte) || byte == b' ');
    let margin =
        trim_end(trim_end(lead, |byte| byte == b'*'), |byte| is_blank(byte) || byte == b'#');
    if starts_line(margin) { worded[lead.len()..].trim_ascii_start() } else { b"" }
}

/// Where a server drops the special tokens, only the roles' names are left of a turn's markers.
/// Some formats write them as headings, tags or labels in small letters.
fn has_bare_roles(prose: &[u8]) -> bool {
    let unfenced = trim_end(prose, is_space);
    let unfenced =
        unfenced.strip_suffix(b"```json").map_or(unfenced, |lead| trim_end(lead, is_space));
    let follows = |role: &[u8]| memmem::find(prose, role).is_some();
    (unfenced.ends_with(b"assistant") && follows(b"user\n"))
        || (unfenced.ends_with(b"# Assistant") && follows(b"# User"))
        || (unfenced.ends_with(b"assistant:") && follows(b"user:"))
        || unfenced.ends_with(b"<observation>")
}

/// True if `prose` has an empty line, unless the text before it ends in a colon.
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
