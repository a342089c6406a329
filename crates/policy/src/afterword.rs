//! Reads what follows the answer, for signs that it was only a draft.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Kind, value_end};
use memchr::memchr_iter;
use memchr::memmem::Finder;

use crate::context::{trim_end, trim_start};
use crate::inspector::{deepest, each_member};
use crate::judge::Task;
use crate::mention::{Mention, mentions};
use crate::shape::MAX_NAMES;
use crate::tally::Candidate;
use crate::{Reason, Rejection};

impl Task<'_> {
    /// Rejects `answer` if the reply, from there up to `end`, begins another.
    #[inline(always)]
    pub fn check_afterword(&self, answer: &Candidate, end: usize) -> Result<(), Rejection> {
        match &self.reply.as_bytes()[answer.span.end..end] {
            // No key and no fence fits in so little.
            [] | [_] | b"\n```" | b"\n```\n" => Ok(()),
            _ => self.read_afterword(answer, end),
        }
    }

    #[inline(never)]
    fn read_afterword(&self, answer: &Candidate, end: usize) -> Result<(), Rejection> {
        if !self.policy.checks_afterword {
            return Ok(());
        }
        let reject = |reason, at| {
            let wanted = &self.policy.shape.wanted;
            Err(Rejection::wanting(wanted, reason, Some(at), Some(answer.span.start)))
        };
        let (text, after) = (self.reply.as_bytes(), answer.span.end..end);
        let own_values = LazyCell::new(|| self.values_by_key(answer.json(self.reply).as_bytes()));
        let rival_in = |range: Range<usize>| {
            let prose = &text[range.clone()];
            let is_rival = |mention: &Mention| {
                mention.is_quoted || self.bare_key_differs(prose, mention, &own_values)
            };
            let key = mentions(&self.policy.shape, prose).find(is_rival).map(|it| it.start);
            key.or_else(|| final_answer_follows(prose).filter(|_| self.policy.lexing.reasoning))
                .map(|at| range.start + at)
        };
        // Reasoning behind an answer is rare, so it is looked for only once something is found.
        if rival_in(after.clone()).is_some()
            && let Some(at) = self.outside_reasoning(after.clone()).find_map(rival_in)
        {
            return reject(Reason::Ambiguous, at);
        }
        if end == text.len() && ends_in_empty_block(&text[after]) {
            return reject(Reason::Truncated, end);
        }
        Ok(())
    }

    fn outside_reasoning(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let spans = self.policy.spans(&self.reply[range.clone()]);
        let reasoning = spans.filter(|span| matches!(span.kind, Kind::Reasoning { .. }));
        let mut from = 0;
        let hidden = reasoning.map(|span| span.range()).chain(std::iter::once(range.len()..0));
        hidden.map(move |span| {
            range.start + std::mem::replace(&mut from, span.end)..range.start + span.start
        })
    }

    /// The text of each of the shape's keys in `json`, without the quotes of a string.
    fn values_by_key<'j>(&self, json: &'j [u8]) -> [&'j [u8]; MAX_NAMES] {
        let mut values = [&json[..0]; MAX_NAMES];
        each_member(&self.policy.shape, json, |key, start| {
            let end = value_end(json, start, &deepest(), &mut ()).unwrap_or(start);
            values[key] = trim_end(trim_start(&json[start..end], is_mark), is_mark);
        });
        values
    }

    /// An unquoted key is a rival where it gives another value, as in `Answer: 42` or a line of
    /// YAML. It is none where it repeats the answer or heads a remark.
    fn bare_key_differs(
        &self,
        prose: &[u8],
        mention: &Mention,
        own_values: &[&[u8]; MAX_NAMES],
    ) -> bool {
        let rest = &prose[mention.colon + 1..];
        let given = trim_start(rest, |byte| is_blank(byte) || matches!(byte, b'*' | b'`'));
        let is_literal = matches!(given, [b'0'..=b'9' | b'"', ..] | [b'-', b'0'..=b'9', ..])
            || ["true", "false", "null"].iter().any(|word| given.starts_with(word.as_bytes()));
        let name = self.policy.shape.keys[mention.key].name.as_bytes();
        let is_yaml = prose[mention.start..].starts_with(name)
            && line::before(prose, mention.start).last().is_some_and(|&byte| is_break(byte));
        let unmarked = trim_start(given, is_mark);
        let repeats = unmarked.strip_prefix(own_values[mention.key]).is_some_and(|after| {
            !matches!(after, [b'.' | b',' | b'/', b'0'..=b'9', ..])
                && !after.first().is_some_and(|&byte| is_word(byte))
                && after.len() < unmarked.len()
        });
        (is_literal || is_yaml) && !repeats
    }
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'$' | b'\\')
}

/// Where plain words end reasoning: gpt-oss's without its special tokens, or Granite's.
fn final_answer_follows(prose: &[u8]) -> Option<usize> {
    const GLUED: &str = "assistantfinal";
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(GLUED));
    if prose.len() < GLUED.len() {
        return None;
    }
    let mut colons = memchr_iter(b':', prose);
    FINDER.find(prose).or_else(|| colons.find(|&at| prose[..at].ends_with(b" my response")))
}

/// True if the text ends where a block for an answer has opened and nothing is in it.
fn ends_in_empty_block(text: &[u8]) -> bool {
    let mut rest = trim_end(text, is_space);
    for fences in 0..=2 {
        let untagged = trim_end(rest, is_word);
        let unfenced = trim_end(untagged, |byte| matches!(byte, b'`' | b'~'));
        if untagged.len() - unfenced.len() < 3 {
            let is_announced = trim_end(rest, |byte| byte == b'*').ends_with(b":");
            return rest.ends_with(b"<answer>") || (fences > 0 && is_announced);
        }
        if rest[untagged.len()..].eq_ignore_ascii_case(b"json") {
            return true;
        }
        rest = trim_end(unfenced, is_space);
    }
    false
}
