//! Reads the text around tool calls. Only a tag that wraps a whole JSON call is understood; any
//! other call markup rejects the reply, since the JSON in it is arguments, or a call would be lost.

use std::ops::Range;

use jsift_lexer::line::{self, BOM, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Style, Tag};
use jsift_tree::{Index, Node, Type};

use super::members::{is_only_named, resembles_call};
use crate::decide::findings::{Finding, Findings};
use crate::decide::keys::resembles_answer;
use crate::decide::role::Role;
use crate::task::Task;
use crate::text::{
    first_line, is_one_of, opens_code_span, starts_line_or_follows_tag, trim_end, trim_start,
};
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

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
const NEUTRAL_WORDS: [&str; 13] = [
    "answer", "response", "json", "output", "final", "code", "pre", "p", "br", "s", "sep", "eos",
    "special",
];

/// Labels behind which JSON is a call's arguments.
const ARGUMENT_LABELS: [&str; 5] = ["input", "args", "arguments", "params", "parameters"];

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
    has_call: bool,
}

/// Rejects a reply in which the calls that were found may not be all, or may be arguments.
pub(crate) fn check_markup(
    task: &Task,
    findings: &Findings,
    calls: Calls,
) -> Result<(), Rejection> {
    let (config, text) = (task.config, task.reply.as_bytes());
    let mut markup = Markup { text, ..Markup::default() };
    let (mut from, mut only_named) = (findings.void_end, None);
    let reject = |reason, at| config.reject(reason).about(at);
    let unread =
        |has_call, at| reject(if has_call { Reason::Ambiguous } else { Reason::NoMatch }, at);
    for Finding { role, value } in findings.live() {
        let (span, json) = (value.span.clone(), value.json(task.reply));
        let is_call = match role {
            Role::Candidate | Role::Doubtful => true,
            Role::Other if !resembles_call(config, json.as_bytes()) => false,
            Role::Other if calls == Calls::Several => true,
            Role::Other => return Err(reject(Reason::Ambiguous, span.start)),
            Role::Prose
                if json.starts_with('"') && resembles_answer(&config.shape, json.as_bytes()) =>
            {
                return Err(reject(Reason::Ambiguous, span.start));
            }
            Role::Reasoning { .. } => false,
            _ => continue,
        };
        let prose = std::mem::replace(&mut from, span.end)..span.start;
        markup.read(prose.clone()).map_err(|at| unread(markup.has_call, at))?;
        if matches!(role, Role::Reasoning { .. }) {
            continue;
        }
        let lead = Lead::of(&text[prose]);
        if !is_call {
            // Behind a call, any object may be the arguments of the next.
            if (markup.has_call && json.starts_with('{'))
                || markup.call_due.is_some()
                || markup.is_wrapped
                || lead.is_some_and(|it| it.is_certain())
            {
                return Err(unread(markup.has_call, span.start));
            }
            markup.has_words = true;
            continue;
        }
        let mut index = Index::default();
        let root = index.parse(json).map_err(|_| config.reject(Reason::TooLarge))?;
        if !markup.elements.is_empty() || lead.is_some_and(|lead| !lead.names(root)) {
            return Err(unread(markup.has_call, span.start));
        }
        let mut objects = root.elements().chain([root]).filter(|it| it.kind() == Type::Object);
        if !markup.is_wrapped && objects.any(|call| is_only_named(config, call)) {
            only_named.get_or_insert(span.start);
        }
        (markup.call_due, markup.has_call) = (None, true);
    }
    markup.read(from..text.len()).map_err(|at| unread(markup.has_call, at))?;
    match (markup.call_due, only_named) {
        (Some(_), _) => Err(config.reject(Reason::Truncated).at(text.len())),
        (None, Some(at)) if markup.has_words => Err(reject(Reason::NoMatch, at)),
        _ => Ok(()),
    }
}

impl<'a> Markup<'a> {
    /// Reads a stretch of prose. The error is where it has markup that is not understood.
    fn read(&mut self, prose: Range<usize>) -> Result<(), usize> {
        let mut at = prose.start;
        while at < prose.end {
            let (before, rest) = (line::before(self.text, at), &self.text[at..prose.end]);
            let is_last = prose.end == self.text.len();
            at += if let Some(tag) =
                Tag::starting(rest).filter(|tag| !is_mention(before, &rest[tag.len..]))
            {
                self.tag(&tag, at)?;
                tag.len
            } else if rest.starts_with(b"```") {
                rest.len() - trim_start(trim_start(rest, |byte| byte == b'`'), is_word).len()
            } else if is_space(rest[0]) || b",;".contains(&rest[0]) {
                1
            } else if self.call_due.is_some()
                || starts_call(before, rest, is_last)
                || (self.has_call && may_start_call(rest, is_last))
            {
                return Err(self.call_due.unwrap_or(at));
            } else {
                self.is_wrapped = false;
                self.has_words |= !b"}]".contains(&rest[0]);
                let is_in_sentence = at >= BOM.len() && (is_word(rest[0]) || !rest[0].is_ascii());
                // Behind a call, any word may start the next.
                let plain = if is_in_sentence && !self.has_call { plain_len(rest) } else { 0 };
                (rest.len() - trim_start(rest, is_word).len()).max(plain).max(1)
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
            starts_line_or_follows_tag(lead)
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
            if !closes && self.has_call && starts_element() {
                return Err(at);
            } else if !closes && starts_element() {
                self.elements.push(tag.name);
            } else if closes {
                self.elements.pop_if(|open| *open == tag.name);
            }
        }
        Ok(())
    }
}

/// How far a sentence goes on without a byte that may belong to a tag, a fence, `to=` or `>>>`, and
/// without a new line. It ends between words.
fn plain_len(sentence: &[u8]) -> usize {
    // The two bytes start `◁`.
    let may_be_markup = |at: &usize| {
        matches!(
            sentence[*at..],
            [b'<' | b'>' | b'[' | b'`' | b'=' | b'\n' | b'\r', ..] | [0xe2, 0x97, ..]
        )
    };
    let len = (0..sentence.len()).find(may_be_markup).unwrap_or(sentence.len());
    trim_end(&sentence[..len], is_word).len()
}

/// True for a tag in a code span or between two words: the model only speaks of it.
fn is_mention(before: &[u8], after: &[u8]) -> bool {
    opens_code_span(before)
        || matches!((before, after), ([.., b'a'..=b'z', b' '], [b' ', b'a'..=b'z', ..]))
}

/// True if the last line of `lead` is a word or two that announce arguments, as `Action Input` is.
fn ends_in_label(lead: &[u8]) -> bool {
    let line = &lead[trim_end(lead, |byte| !is_break(byte)).len()..];
    let mut words = line.rsplit(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.next().is_some_and(|word| is_one_of(word, &ARGUMENT_LABELS)) && words.count() <= 1
}

fn in_name(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'.' | b'-' | b':')
}

/// What follows the name that starts `text`, if one does.
fn behind_name(text: &[u8]) -> Option<&[u8]> {
    let rest = trim_start(line::after(text, 0), in_name);
    (text.first().is_some_and(u8::is_ascii_alphabetic)).then_some(rest)
}

/// True if a call in a format without tags starts `rest`: gpt-oss's `to=name`, Functionary's
/// `>>>name`, Gemma's `call:name{`, ReAct's, or a line that is Python's `name(…)`. `is_last` says
/// that no value follows `rest`.
fn starts_call(before: &[u8], rest: &[u8], is_last: bool) -> bool {
    if let Some(name) = rest.strip_prefix(b"to=").or_else(|| rest.strip_prefix(b">>>")) {
        let is_role = ["self<", "user<", "commentary<", "all\n"]
            .iter()
            .any(|it| name.starts_with(it.as_bytes()));
        let is_header = |after: &[u8]| {
            matches!(after, [] | [b'<', ..]) || rest[0] == b'>' || name.starts_with(b"functions.")
        };
        return !is_role && behind_name(name).is_some_and(is_header);
    }
    let margin = trim_end(before, |byte| is_blank(byte) || b"[*".contains(&byte));
    if !starts_line_or_follows_tag(margin) {
        return false;
    }
    if let Some(action) = rest.strip_prefix(b"Action:") {
        let Some(after) = behind_name(trim_start(action, is_blank)) else { return false };
        // A name right before a value is compared with the call's own.
        let leads_to_value = !is_last && matches!(after.trim_ascii(), b"" | b"```" | b"```json");
        return !leads_to_value
            && matches!(trim_start(after, is_blank), [] | [b'\n' | b'\r' | b'(' | b'[', ..]);
    }
    let Some(after) = behind_name(rest) else { return false };
    let line = first_line(after);
    rest.starts_with(b"Action Input:")
        || (rest.starts_with(b"call:") && matches!(after, [] | [b'{', ..]))
        || matches!(line.trim_ascii_end(), [b'(', .., b')' | b']'] | [b'('])
}

/// True for what is more likely a second call than prose, once a first has come: `name(key=`, or
/// a tag that is cut off.
fn may_start_call(rest: &[u8], is_last: bool) -> bool {
    match (rest.strip_prefix(b"<").and_then(behind_name), behind_name(rest)) {
        (Some(after), _) => is_last && after.is_empty(),
        (_, Some([b'(', arguments @ ..])) => matches!(behind_name(arguments), Some([b'=', ..])),
        _ => false,
    }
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
        let is_call =
            lead.strip_suffix(b"(").is_some_and(|it| it.last().is_some_and(|&b| is_word(b)));
        if is_call
            || lead.ends_with(b"=")
            || prose.ends_with(b"\"")
            || lead.strip_suffix(b":").is_some_and(ends_in_label)
        {
            return Some(Self::Label);
        }
        let is_glued = prose.ends_with(word);
        let is_alone = starts_line_or_follows_tag(rest)
            && (word.contains(&b'_') || word.first().is_some_and(u8::is_ascii_lowercase));
        let is_alone = is_alone || rest.ends_with(b"Action: ");
        let is_name = word.last().is_some_and(|&byte| is_word(byte))
            && !matches!(word, b"json" | b"assistant" | b"all" | b"tool_call" | b"function_call");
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
