//! Reads the text around tool calls. Only a tag that wraps a whole JSON call is understood; any
//! other call markup rejects the reply, since the JSON in it is arguments, or a call would be lost.

use std::ops::Range;

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Style, Tag};
use jsift_tree::{Index, Node, Type};

use super::members::{is_only_named, resembles_call};
use crate::context::{trim_end, trim_start};
use crate::judge::{Finding, Task};
use crate::mention::resembles_answer;
use crate::{Reason, Rejection, Role};

/// Words in the tags that wrap a call: `<tool_call>`, `[TOOL_CALLS]`, `<|python_tag|>`.
const CALL_WORDS: [&str; 10] = [
    "tool",
    "tools",
    "toolcall",
    "function",
    "functioncall",
    "call",
    "calls",
    "action",
    "python",
    "plugin",
];

/// Words in the tags that set a call's name or arguments apart: `[ARGS]`, `<arg_key>`.
const PART_WORDS: [&str; 9] =
    ["arg", "args", "argument", "arguments", "parameter", "parameters", "name", "input", "id"];

/// Words in the tags that may stand around anything.
const NEUTRAL_WORDS: [&str; 10] =
    ["answer", "response", "json", "output", "final", "code", "pre", "p", "br", "s"];

/// Labels behind which JSON is a call's arguments.
const ARGUMENT_LABELS: [&str; 4] = ["input", "args", "arguments", "parameters"];

/// How many calls the caller takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    One,
    Several,
}

#[derive(Default)]
struct Markup<'a> {
    text: &'a [u8],
    /// Where a tag stands whose call has not come yet.
    call_due: Option<usize>,
    /// Whether nothing but calls has come since such a tag.
    is_wrapped: bool,
    /// The names of the unknown elements that are open.
    elements: Vec<&'a [u8]>,
    has_words: bool,
}

impl Task<'_> {
    /// Rejects a reply in which the calls that were found may not be all, or may be arguments.
    pub fn check_markup(&self, findings: &[Finding], calls: Calls) -> Result<(), Rejection> {
        let (policy, text) = (self.policy, self.reply.as_bytes());
        let mut markup = Markup { text, ..Markup::default() };
        let (mut from, mut has_call, mut only_named) = (0, false, None);
        let reject = |reason, at| policy.reject(reason).about(at);
        let unread =
            |has_call, at| reject(if has_call { Reason::Ambiguous } else { Reason::NoMatch }, at);
        let voided = findings.iter().rposition(|finding| finding.role == Role::VoidingCloser);
        for Finding { role, value } in &findings[voided.unwrap_or(0)..] {
            let (span, json) = (value.span.clone(), value.json(self.reply));
            let is_call = match role {
                Role::VoidingCloser => {
                    from = span.end;
                    continue;
                }
                Role::Candidate | Role::Doubtful => true,
                Role::Other if !resembles_call(policy, json.as_bytes()) => false,
                Role::Other if calls == Calls::Several => true,
                Role::Other => return Err(reject(Reason::Ambiguous, span.start)),
                Role::Prose
                    if json.starts_with('"')
                        && resembles_answer(&policy.shape, json.as_bytes()) =>
                {
                    return Err(reject(Reason::Ambiguous, span.start));
                }
                Role::Reasoning { .. } => false,
                _ => continue,
            };
            let prose = std::mem::replace(&mut from, span.end)..span.start;
            markup.read(prose.clone()).map_err(|at| unread(has_call, at))?;
            if matches!(role, Role::Reasoning { .. }) {
                continue;
            }
            let lead = Lead::of(&text[prose]);
            if !is_call {
                if markup.call_due.is_some()
                    || markup.is_wrapped
                    || lead.is_some_and(|it| it.is_certain())
                {
                    return Err(unread(has_call, span.start));
                }
                markup.has_words = true;
                continue;
            }
            let mut index = Index::default();
            let root = index.parse(json).map_err(|_| policy.reject(Reason::TooLarge))?;
            if !markup.elements.is_empty() || lead.is_some_and(|lead| !lead.names(root)) {
                return Err(unread(has_call, span.start));
            }
            let mut objects = root.elements().chain([root]).filter(|it| it.kind() == Type::Object);
            if !markup.is_wrapped && objects.any(|call| is_only_named(policy, call)) {
                only_named.get_or_insert(span.start);
            }
            (markup.call_due, has_call) = (None, true);
        }
        markup.read(from..text.len()).map_err(|at| unread(has_call, at))?;
        match (markup.call_due, only_named) {
            (Some(_), _) => Err(policy.reject(Reason::Truncated).at(text.len())),
            (None, Some(at)) if markup.has_words => Err(reject(Reason::NoMatch, at)),
            _ => Ok(()),
        }
    }
}

impl<'a> Markup<'a> {
    /// Reads a stretch of prose. The error is where it has markup that is not understood.
    fn read(&mut self, prose: Range<usize>) -> Result<(), usize> {
        let mut at = prose.start;
        while at < prose.end {
            let (before, rest) = (line::before(self.text, at), &self.text[at..prose.end]);
            at += if let Some(tag) = Tag::starting(rest).filter(|_| !is_code_span(before)) {
                self.tag(&tag, at)?;
                tag.len
            } else if rest.starts_with(b"```") {
                rest.len() - trim_start(trim_start(rest, |byte| byte == b'`'), is_word).len()
            } else if is_space(rest[0]) || b",;".contains(&rest[0]) {
                1
            } else if self.call_due.is_some() || starts_call(before, rest) {
                return Err(self.call_due.unwrap_or(at));
            } else {
                self.is_wrapped = false;
                self.has_words |= !b"}]".contains(&rest[0]);
                (rest.len() - trim_start(rest, is_word).len()).max(1)
            };
        }
        Ok(())
    }

    fn tag(&mut self, tag: &Tag<'a>, at: usize) -> Result<(), usize> {
        // `[the tool]` is a link or a remark.
        if tag.style == Style::Square && tag.name.iter().any(u8::is_ascii_lowercase) {
            self.has_words = true;
            return self.call_due.map_or(Ok(()), Err);
        }
        let closes = tag.has_slash
            || tag.mentions(&["end", "close"])
            || (tag.name.ends_with(b"|") && !tag.name.starts_with(b"|"));
        let is_about_calls = tag.mentions(&CALL_WORDS);
        let starts_element = || {
            let lead = trim_end(line::before(self.text, at), is_blank);
            lead.last().is_none_or(|&byte| is_break(byte) || byte == b'>')
        };
        let is_part = if is_about_calls {
            tag.has_attributes || tag.mentions(&PART_WORDS) || tag.mentions(&["sep"])
        } else {
            // Kimi K3 names its elements behind the token: `<|open|>call`.
            let behind = &self.text[at + tag.len..];
            tag.mentions(&["invoke", "arg", "args", "parameter"])
                || (tag.name == b"|open|"
                    && [&b"call"[..], b"argument"].iter().any(|it| behind.starts_with(it)))
        };
        if is_part || (closes && is_about_calls && self.call_due.is_some()) {
            return Err(self.call_due.unwrap_or(at));
        } else if is_about_calls {
            (self.call_due, self.is_wrapped) = ((!closes).then_some(at), !closes);
        } else if tag.style == Style::Angle && !tag.mentions(&NEUTRAL_WORDS) {
            if !closes && starts_element() {
                self.elements.push(tag.name);
            } else if closes {
                self.elements.pop_if(|open| *open == tag.name);
            }
        }
        Ok(())
    }
}

fn is_code_span(before: &[u8]) -> bool {
    before.ends_with(b"`") && !before.ends_with(b"``")
}

fn in_name(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'.' | b'-' | b':')
}

/// True if a call in a format without tags starts `rest`: ReAct's, gpt-oss's `to=name`,
/// Functionary's `>>>name`, or Python's `name(key=…)` at the start of a line.
fn starts_call(before: &[u8], rest: &[u8]) -> bool {
    let named = |name: &'_ [u8]| name.len() - trim_start(name, in_name).len();
    if let Some(name) = rest.strip_prefix(b"to=").or_else(|| rest.strip_prefix(b">>>")) {
        let name = &name[..named(name)];
        return !matches!(name, b"" | b"self" | b"user" | b"all" | b"commentary");
    }
    let margin = trim_end(before, |byte| is_blank(byte) || b"[*".contains(&byte));
    if !margin.last().is_none_or(|&byte| is_break(byte) || byte == b'>') {
        return false;
    }
    if let Some(action) = rest.strip_prefix(b"Action:") {
        let name = trim_start(action, is_blank);
        let after = trim_start(&name[named(name)..], is_blank);
        return named(name) > 0
            && after.first().is_none_or(|&byte| is_break(byte) || b"([".contains(&byte));
    }
    let arguments = rest[named(rest)..].strip_prefix(b"(").filter(|_| named(rest) > 0);
    rest.starts_with(b"Action Input:")
        || arguments
            .is_some_and(|it| matches!(trim_start(it, is_word), [b'=', ..]) || it.starts_with(b")"))
}

/// What stands right before a value and makes it the arguments of a call.
#[derive(Clone, Copy)]
enum Lead<'a> {
    /// `Arguments:`, `name(`, `key=` or a quote mark.
    Label,
    /// A name that is glued to the value, or alone on the line above it.
    Name(&'a [u8]),
}

impl<'a> Lead<'a> {
    fn of(prose: &'a [u8]) -> Option<Self> {
        let mut lead = trim_end(line::before(prose, prose.len()), is_space);
        let untagged = trim_end(lead, is_word);
        if untagged.ends_with(b"```") {
            lead = trim_end(untagged, |byte| byte == b'`' || is_space(byte));
        }
        // A name may stand between two special tokens.
        let token = lead.iter().rposition(|&byte| byte == b'<').filter(|_| lead.ends_with(b"|>"));
        let lead = token.map_or(lead, |start| &lead[..start]);
        let rest = trim_end(lead, in_name);
        let word = &lead[rest.len()..];
        let is_label = |label: &[u8]| {
            ARGUMENT_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
        };
        let is_call =
            lead.strip_suffix(b"(").is_some_and(|it| it.last().is_some_and(|&b| is_word(b)));
        if is_call
            || lead.ends_with(b"=")
            || prose.ends_with(b"\"")
            || word.strip_suffix(b":").is_some_and(is_label)
        {
            return Some(Self::Label);
        }
        let is_glued = prose.ends_with(word);
        let is_alone = rest.last().is_none_or(|&byte| is_break(byte) || byte == b'>')
            && (word.contains(&b'_') || word.first().is_some_and(u8::is_ascii_lowercase));
        let is_name = word.last().is_some_and(|&byte| is_word(byte))
            && !matches!(word, b"json" | b"assistant" | b"all");
        (is_name && (is_glued || is_alone)).then_some(Self::Name(word))
    }

    /// False for a word that may as well be prose.
    fn is_certain(self) -> bool {
        match self {
            Self::Label => true,
            Self::Name(name) => name.iter().any(|byte| b"_.".contains(byte)),
        }
    }

    /// True if it only repeats the name that `call` gives itself.
    fn names(self, call: Node) -> bool {
        let own = call.get("tool").or_else(|| call.get("name")).and_then(Node::as_str);
        matches!(self, Self::Name(name) if own.is_some_and(|own| own.as_bytes() == name))
    }
}
