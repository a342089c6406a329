//! Reads what follows the answer, for signs that it was only a draft.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use jsift_lexer::Kind;
use jsift_lexer::line::{self, is_blank, is_space, is_word};
use memchr::memchr3_iter;
use memchr::memmem::Finder;

use super::candidate::Candidate;
use super::keys::{Mention, mentions};
use super::notes::each_member;
use crate::config::shape::MAX_NAMES;
use crate::task::Task;
use crate::text::{first_line, is_one_of, trim_end, trim_start};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// Rejects `answer` if the reply, from there up to `end`, begins another.
#[inline(always)]
pub(crate) fn check_later_answer(
    task: &Task,
    answer: &Candidate,
    end: usize,
) -> Result<(), Rejection> {
    if says_nothing(&task.reply.as_bytes()[answer.span.end..end]) {
        return Ok(());
    }
    read_rest(task, answer, end)
}

/// True if the text behind a value is white space, and perhaps the end of a fenced block.
#[inline(always)]
pub(crate) fn says_nothing(after: &[u8]) -> bool {
    matches!(trim_end(after, is_space), [] | b"\n```")
}

/// The same for each of several answers, up to the next.
pub(crate) fn check_later_answers(task: &Task, answers: &[Candidate]) -> Result<(), Rejection> {
    let ends = answers.iter().skip(1).map(|next| next.span.start).chain([task.reply.len()]);
    answers.iter().zip(ends).try_for_each(|(answer, end)| check_later_answer(task, answer, end))
}

#[inline(never)]
fn read_rest(task: &Task, answer: &Candidate, end: usize) -> Result<(), Rejection> {
    if !task.config.checks_later_answers {
        return Ok(());
    }
    let reject = |reason, at| {
        let wanted = &task.config.shape.wanted;
        Err(Rejection::with_wanted_shape(wanted, reason, Some(at), Some(answer.span.start)))
    };
    let (text, after) = (task.reply.as_bytes(), answer.span.end..end);
    let own_values = LazyCell::new(|| values_by_key(task, answer.json(task.reply).as_bytes()));
    let rival_in = |range: Range<usize>| {
        let prose = &text[range.clone()];
        let is_rival = |mention: &Mention| {
            mention.is_quoted || labels_other_value(prose, mention, || own_values[mention.key])
        };
        let key = mentions(&task.config.shape, prose).find(is_rival).map(|it| it.start);
        key.or_else(|| final_answer_follows(prose).filter(|_| task.config.lexing.reasoning))
            .map(|at| range.start + at)
    };
    // Reasoning behind an answer is rare, so it is looked for only once something is found.
    if rival_in(after.clone()).is_some()
        && let Some(at) = outside_reasoning(task, after.clone()).find_map(rival_in)
    {
        return reject(Reason::Ambiguous, at);
    }
    if end == text.len() && ends_in_empty_block(&text[after]) {
        return reject(Reason::Truncated, end);
    }
    Ok(())
}

fn outside_reasoning<'a>(
    task: &Task<'a>,
    range: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let spans = jsift_lexer::spans(&task.reply[range.clone()], task.config.lexing);
    let reasoning = spans.filter(|span| matches!(span.kind, Kind::Reasoning { .. }));
    let mut from = 0;
    let hidden = reasoning.map(|span| span.range()).chain(std::iter::once(range.len()..0));
    hidden.map(move |span| {
        range.start + std::mem::replace(&mut from, span.end)..range.start + span.start
    })
}

/// The text of each of the shape's keys in `json`, as far as a rule may look.
fn values_by_key<'j>(task: &Task, json: &'j [u8]) -> [&'j [u8]; MAX_NAMES] {
    let mut values = [&json[..0]; MAX_NAMES];
    each_member(&task.config.shape, json, |key, value| values[key] = line::after(value, 0));
    values
}

/// Words that make a key in mid-sentence a label.
const CORRECTING: [&str; 7] =
    ["final", "correct", "corrected", "revised", "updated", "new", "actual"];

/// An unquoted key is a rival where it labels another value, as in `Answer: 42` or a line of YAML.
/// It is none where it is part of a sentence, heads a remark, or repeats the answer's own value.
/// A remark behind `Final answer:` must agree with that value.
fn labels_other_value<'a>(prose: &[u8], mention: &Mention, own: impl FnOnce() -> &'a [u8]) -> bool {
    let lead = trim_end(line::before(prose, mention.start), |byte| {
        is_blank(byte) || b"*`".contains(&byte)
    });
    let word = &lead[trim_end(lead, is_word).len()..];
    let rest = trim_start(line::after(prose, mention.colon + 1), |byte| {
        is_space(byte) || b"*`".contains(&byte)
    });
    let given = first_line(rest);
    let is_remark = given.first().is_none_or(u8::is_ascii_alphabetic)
        && !matches!(given.split(|&byte| byte == b' ').count(), 1..=3 if !given.is_empty());
    let is_correction = is_one_of(word, &CORRECTING);
    if is_remark {
        let before_word = trim_end(&lead[..lead.len() - word.len()], is_blank);
        let is_in_sentence = before_word.last().is_some_and(|&byte| is_word(byte));
        return is_correction && !is_in_sentence && !given.is_empty() && !agrees(rest, own());
    }
    (is_correction || word.is_empty()) && !repeats(given, own())
}

/// True if `remark` has the first word or number of the value `own`, or points back to it.
fn agrees(remark: &[u8], own: &[u8]) -> bool {
    let Some(wanted) = words(own).next() else { return true };
    let successors = words(remark).skip(1).chain([&b"is"[..]]);
    words(remark).zip(successors).any(|(word, next)| {
        // "A better choice is B" does not have the answer `A`.
        let is_article = is_one_of(word, &["a"]) && !is_one_of(next, &["is", "because", "i"]);
        (word.eq_ignore_ascii_case(wanted) && !is_article) || is_one_of(word, &["above", "json"])
    })
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// True if `given` starts with the value `own`, however either is marked up.
fn repeats(given: &[u8], own: &[u8]) -> bool {
    let is_markup = |byte| b" \"'$\\*`,{}()".contains(&byte);
    let given = trim_start(given, is_markup);
    let mut rest = given.strip_prefix(b"boxed").unwrap_or(given);
    for wanted in own.iter().filter(|&&byte| !is_markup(byte)) {
        match trim_start(rest, is_markup) {
            [first, others @ ..] if first.eq_ignore_ascii_case(wanted) => rest = others,
            _ => return false,
        }
    }
    !matches!(rest, [b'.' | b',' | b'/', b'0'..=b'9', ..])
        && !rest.first().is_some_and(|&byte| is_word(byte))
}

/// Where plain words end reasoning: gpt-oss's without its special tokens, Granite's, HuatuoGPT's,
/// or a tag that a page has escaped.
fn final_answer_follows(prose: &[u8]) -> Option<usize> {
    const GLUED: &str = "assistantfinal";
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(GLUED));
    if prose.len() < GLUED.len() {
        return None;
    }
    FINDER.find(prose).or_else(|| {
        memchr3_iter(b':', b'#', b'&', prose).find(|&at| {
            ["Here is my response", "Here's my response"]
                .iter()
                .any(|it| prose[..at].ends_with(it.as_bytes()))
                || ["# Final Response", "&lt;/think"]
                    .iter()
                    .any(|it| prose[at..].starts_with(it.as_bytes()))
        })
    })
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
