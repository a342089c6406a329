//! Answers that are found some other way than by the rules: by the baselines that imitate common
//! parsers, or by the user's own chooser.

use std::ops::Range;

use jsift_lexer::{Broken, Fault, Kind, Observer, Options, Sink, Span, Then, string_end};
use memchr::{memchr, memchr2, memchr3, memrchr};

use super::candidate::Candidate;
use super::lexed::Lexed;
use super::notes::{Notes, has_shape};
use super::role::Role;
use crate::check::chosen::check_chosen;
use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::config::settings::Scanner;
use crate::repair::apply::{Repaired, repair_container};
use crate::repair::names::Repairs;
use crate::task::Task;
use crate::verdict::answer::Verdict;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

type Baseline = fn(&str, &Config, Lexed) -> Result<Range<usize>, Rejection>;

pub(crate) fn baseline(scanner: Scanner) -> Option<Baseline> {
    match scanner {
        Scanner::Lexer => None,
        Scanner::RawDecode => Some(raw_decode),
        Scanner::BraceSlice => Some(brace_slice),
        Scanner::FirstFence => Some(first_fence),
    }
}

/// The verdict on the bytes that were chosen: they must be valid JSON with the shape.
pub(crate) fn check_span<'r>(
    task: &Task,
    reply: &'r str,
    span: Range<usize>,
    lexed: Lexed,
) -> Verdict<'r> {
    let config = task.config;
    let written = reply.get(span.clone()).ok_or_else(|| config.reject(Reason::Malformed))?;
    let validate = || match Notes::of(config, written.as_bytes()) {
        Ok(notes) => Ok(Notes { flaws: notes.flaws.moved_by(span.start), ..notes }),
        Err(fault) => Err(Fault { at: span.start + fault.at, ..fault }),
    };
    let (keys, flaws, rewritten) = match lexed.whole_value(span.clone()).unwrap_or_else(validate) {
        Ok(notes) => (notes.keys, notes.flaws, None),
        Err(fault) if task.repairs == Repairs::NONE => {
            return Err(config.reject(fault.kind.into()).at(fault.at));
        }
        Err(fault) => {
            match repair_container(&reply[..span.end], span.start, task.repairs, config) {
                Ok(Repaired { rewritten, notes, end }) if end == span.end => {
                    (notes.keys, notes.flaws, Some(Box::new(rewritten)))
                }
                _ => return Err(config.reject(fault.kind.into()).at(fault.at)),
            }
        }
    };
    let mut chosen = Candidate::new(span, Role::Candidate, flaws, rewritten);
    if !has_shape::<General>(&config.shape, chosen.json(reply).as_bytes(), keys) {
        return Err(config.reject(Reason::NoMatch).at(chosen.span.start));
    }
    check_chosen::<General>(task, reply, &mut chosen)
}

fn raw_decode(reply: &str, config: &Config, lexed: Lexed) -> Result<Range<usize>, Rejection> {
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
            let (notes, end) = lexed
                .value_at(start)
                .unwrap_or_else(|| Notes::at(&config.shape, &config.lexing, text, start))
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

fn brace_slice(reply: &str, config: &Config, _: Lexed) -> Result<Range<usize>, Rejection> {
    let start = memchr(b'{', reply.as_bytes()).ok_or_else(|| config.reject(Reason::NoJson))?;
    let last = memrchr(b'}', reply.as_bytes()).filter(|&last| last > start);
    Ok(start..last.map_or(reply.len(), |last| last + 1))
}

fn first_fence(reply: &str, config: &Config, lexed: Lexed) -> Result<Range<usize>, Rejection> {
    let text = reply.as_bytes();
    let options = Options { fences: true, reasoning: false, ..config.lexing };
    let start = || FirstBlock { lexed, start: None, end: text.len() };
    let block = memchr2(b'`', b'~', text)
        .and_then(|_| jsift_lexer::scan(text, &options, start, |it| Some(it.start?..it.end)))
        .ok_or_else(|| config.reject(Reason::NoFence))?;
    let content = &reply[block.clone()];
    let start = block.end - content.trim_start().len();
    Ok(start..start + content.trim().len())
}

/// Finds the content between the first two fences.
struct FirstBlock<'a> {
    lexed: Lexed<'a>,
    start: Option<usize>,
    end: usize,
}

impl Observer for FirstBlock<'_> {
    const TOKENS: bool = false;
}

impl Sink for FirstBlock<'_> {
    /// Where a container's brackets do not balance, its end depends on the lexer's options.
    fn known_span(&self, start: usize) -> Option<Span> {
        let (span, _) = *self.lexed.starting_at(start)?;
        matches!(span.kind, Kind::Value | Kind::Broken(Broken { closed: true, .. })).then_some(span)
    }

    fn span(&mut self, _: &[u8], span: Span) -> Then {
        match (span.kind, self.start) {
            (Kind::Fence { .. }, None) => self.start = Some(span.end),
            (Kind::Fence { .. }, Some(_)) => {
                self.end = span.start;
                return Then::Stop;
            }
            _ => {}
        }
        Then::Continue
    }
}
