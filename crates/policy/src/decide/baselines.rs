//! Answers that are found some other way than by the rules: by the baselines that imitate common
//! parsers, or by the user's own chooser.

use std::ops::Range;

use jsift_lexer::{Kind, Options, string_end};
use memchr::{memchr, memchr3, memrchr};

use super::candidate::Candidate;
use super::notes::{Notes, has_shape};
use super::role::Role;
use crate::check::chosen::check_chosen;
use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::config::settings::Scanner;
use crate::repair::apply::{Repaired, repair_container};
use crate::task::Task;
use crate::verdict::answer::Verdict;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

type Baseline = fn(&str, &Config) -> Result<Range<usize>, Rejection>;

pub(crate) fn baseline(scanner: Scanner) -> Option<Baseline> {
    match scanner {
        Scanner::Lexer => None,
        Scanner::RawDecode => Some(raw_decode),
        Scanner::BraceSlice => Some(brace_slice),
        Scanner::FirstFence => Some(first_fence),
    }
}

/// The verdict on the bytes that were chosen: they must be valid JSON with the shape.
#[cold]
pub(crate) fn check_span<'r>(task: &Task, reply: &'r str, span: Range<usize>) -> Verdict<'r> {
    let config = task.config;
    let written = reply.get(span.clone()).ok_or_else(|| config.reject(Reason::Malformed))?;
    let (keys, flaws, rewritten) = match Notes::of(config, written.as_bytes()) {
        Ok(notes) => (notes.keys, notes.flaws.moved_by(span.start), None),
        Err(fault) => {
            match repair_container(&reply[..span.end], span.start, task.repairs, config) {
                Ok(Repaired { rewritten, notes, end }) if end == span.end => {
                    (notes.keys, notes.flaws, Some(Box::new(rewritten)))
                }
                _ => return Err(config.reject(fault.kind.into()).at(span.start + fault.at)),
            }
        }
    };
    let mut chosen = Candidate::new(span, Role::Candidate, flaws, rewritten);
    if !has_shape::<General>(&config.shape, chosen.json(reply).as_bytes(), keys) {
        return Err(config.reject(Reason::NoMatch).at(chosen.span.start));
    }
    check_chosen::<General>(task, reply, &mut chosen)
}

fn raw_decode(reply: &str, config: &Config) -> Result<Range<usize>, Rejection> {
    let text = reply.as_bytes();
    let (mut at, mut chosen, mut missing) = (0, None, Reason::NoJson);
    // A quote that a failed string passed over would fail at the same byte.
    let mut strings_fail_until = 0;
    while let Some(start) = memchr3(b'{', b'[', b'"', &text[at..]).map(|distance| at + distance) {
        at = start + 1;
        if text[start] == b'"' {
            if start >= strings_fail_until {
                match string_end(text, start, config.lexing.vectors) {
                    Ok(end) => at = end,
                    Err(fault) => strings_fail_until = fault.at,
                }
            }
        } else if text[start] == b'['
            || matches!(text[at..].trim_ascii_start(), [] | [b'"' | b'}', ..])
        {
            let (notes, end) = Notes::at(&config.shape, &config.lexing, text, start)
                .map_err(|fault| config.reject(fault.kind.into()).at(fault.at))?;
            (at, missing) = (end, Reason::NoMatch);
            if has_shape::<General>(&config.shape, &text[start..at], notes.keys)
                && chosen.replace(start..at).is_some()
            {
                return Err(config.reject(Reason::Ambiguous).at(start));
            }
        }
    }
    chosen.ok_or_else(|| config.reject(missing))
}

fn brace_slice(reply: &str, config: &Config) -> Result<Range<usize>, Rejection> {
    let start = memchr(b'{', reply.as_bytes()).ok_or_else(|| config.reject(Reason::NoJson))?;
    let last = memrchr(b'}', reply.as_bytes()).filter(|&last| last > start);
    Ok(start..last.map_or(reply.len(), |last| last + 1))
}

fn first_fence(reply: &str, config: &Config) -> Result<Range<usize>, Rejection> {
    let spans =
        jsift_lexer::spans(reply, Options { fences: true, reasoning: false, ..config.lexing });
    let mut fences = spans.filter(|span| matches!(span.kind, Kind::Fence { .. }));
    let open = fences.next().ok_or_else(|| config.reject(Reason::NoFence))?;
    let content = &reply[open.end..fences.next().map_or(reply.len(), |close| close.start)];
    let start = open.end + content.len() - content.trim_start().len();
    Ok(start..start + content.trim().len())
}
