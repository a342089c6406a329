//! Signs of a call in a form that no format describes. Such a reply is rejected: its JSON may be
//! arguments, or a call would be lost.

use jsift_lexer::line::{self, is_blank, is_break, is_space, is_word};
use jsift_lexer::{Style, Tag};

use super::cursor::in_name;
use super::tools::Tools;
use crate::text::{
    first_line, is_one_of, opens_code_span, starts_line_or_follows_tag, trim_end, trim_start,
};

/// Words in the tags that wrap a call: `<tool_use>`, `[TOOL_REQUEST]`.
#[rustfmt::skip]
const CALL_WORDS: [&str; 10] = [
    "tool", "tools", "toolcall", "function", "functioncall", "call", "calls", "action", "python", "plugin",
];

/// Words in the tags that set a call's name or arguments apart: `<tool_name>`, `<call_id>`.
const PART_WORDS: [&str; 10] = [
    "arg",
    "args",
    "argument",
    "arguments",
    "parameter",
    "parameters",
    "name",
    "input",
    "id",
    "sep",
];

/// Words in the tags that may stand around anything.
const NEUTRAL_WORDS: [&str; 14] = [
    "answer", "response", "result", "json", "output", "final", "code", "pre", "p", "br", "s",
    "sep", "eos", "special",
];

/// Labels behind which JSON is a call's arguments.
const ARGUMENT_LABELS: [&str; 5] = ["input", "args", "arguments", "params", "parameters"];

/// What a tag that is in no format may be for.
pub(super) enum TagUse {
    OpensCalls,
    ClosesCalls,
    /// It holds a call's name or one of its arguments.
    PartOfCall,
    OpensElement,
    ClosesElement,
    Text,
}

impl TagUse {
    pub fn of(tag: &Tag, text: &[u8], at: usize, tools: Option<&Tools>) -> Self {
        let (before, after) = (line::before(text, at), &text[at + tag.len..]);
        let has_small_letters = tag.name.iter().any(u8::is_ascii_lowercase);
        // `[the tool]` is a link or a remark, and `Vec<Action>` is a type.
        let is_in_word = before.last().is_some_and(|&byte| is_word(byte));
        let is_type = is_in_word && tag.name[0].is_ascii_uppercase() && has_small_letters;
        if (tag.style == Style::Square && has_small_letters) || is_type || is_mention(before, after)
        {
            return Self::Text;
        }
        let closes = tag.has_slash
            || tag.mentions(&["end", "close"])
            || (tag.name.ends_with(b"|") && !tag.name.starts_with(b"|"));
        let is_about_calls = tag.mentions(&CALL_WORDS);
        let is_part = if is_about_calls {
            tag.has_attributes || tag.mentions(&PART_WORDS)
        } else {
            // Kimi K3 names its elements behind the token: `<|open|>call`.
            let parts = [&b"call"[..], b"argument"];
            tag.mentions(&["invoke", "arg", "args", "parameter"])
                || (matches!(tag.name, b"|open|" | b"|close|")
                    && parts.iter().any(|it| after.starts_with(it)))
        };
        let is_element = tag.style == Style::Angle && !tag.mentions(&NEUTRAL_WORDS);
        let starts_line = starts_line_or_follows_tag(trim_end(before, is_blank));
        match () {
            () if is_part || (starts_line && is_tool(tools, tag.name)) => Self::PartOfCall,
            () if is_about_calls && closes => Self::ClosesCalls,
            () if is_about_calls => Self::OpensCalls,
            () if is_element && closes => Self::ClosesElement,
            () if is_element && starts_line => Self::OpensElement,
            () => Self::Text,
        }
    }
}

/// True if `name` is that of one of the tools.
pub(super) fn is_tool(tools: Option<&Tools>, name: &[u8]) -> bool {
    tools.zip(str::from_utf8(name).ok()).is_some_and(|(tools, name)| tools.get(name).is_some())
}

/// True if `text` has a tool's name between quotes or in a tag.
pub(super) fn names_a_tool(tools: Option<&Tools>, text: &[u8]) -> bool {
    text.split(|byte| b"\"'\\<>=".contains(byte)).any(|it| is_tool(tools, without_namespace(it)))
}

/// A name without what OpenAI's and Google's models put before it.
pub(super) fn without_namespace(name: &[u8]) -> &[u8] {
    (name.strip_prefix(b"functions.").or_else(|| name.strip_prefix(b"default_api.")))
        .unwrap_or(name)
}

/// True if `text` is white space and a few tags, as the end of a reply is.
#[inline]
pub(super) fn is_only_tags(mut text: &[u8]) -> bool {
    for _ in 0..4 {
        text = text.trim_ascii_start();
        if text.is_empty() {
            break;
        }
        match Tag::starting(text).filter(|tag| !tag.has_attributes && !tag.mentions(&CALL_WORDS)) {
            Some(tag) => text = &text[tag.len..],
            None => break,
        }
    }
    text.is_empty()
}

/// True if all of `text` is the start of a special token, such as `<|se`.
#[inline]
pub(super) fn is_cut_off_token(text: &str) -> bool {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_▁|｜".contains(letter);
    let name = text.strip_prefix('<').filter(|name| name.starts_with(['|', '｜']));
    name.is_some_and(|name| name.len() < line::REACH && name.chars().all(in_name))
}

/// True for a tag in a code span, in quotes or between two words: the model only speaks of it.
#[inline]
pub(super) fn is_mention(before: &[u8], after: &[u8]) -> bool {
    opens_code_span(before)
        || matches!(
            (before, after),
            ([.., b'a'..=b'z', b' '], [b' ', b'a'..=b'z', ..])
                | ([.., b' ', b'"'], [b'"', ..])
                | ([.., b' ', b'\''], [b'\'', ..])
        )
}

/// True if a code span goes on from a tag, which `after` follows, with more of a call.
pub(super) fn quotes_whole_call(before: &[u8], after: &[u8]) -> bool {
    let mut inside = first_line(line::after(after, 0)).iter().take_while(|&&byte| byte != b'`');
    opens_code_span(before) && inside.any(|byte| b"{<".contains(byte))
}

/// True if what stands at `at` may start a line, or a message.
#[inline]
pub(super) fn is_first_on_line(text: &[u8], at: usize) -> bool {
    starts_line_or_follows_tag(trim_end(line::before(text, at), |it| is_blank(it) || it == b'*'))
}

/// The name that ends at `end`, which may be empty.
pub(super) fn name_before(text: &[u8], end: usize) -> &[u8] {
    let before = line::before(text, end);
    &before[trim_end(before, |byte| byte.is_ascii() && in_name(byte)).len()..]
}

/// True if the punctuation at `stop` belongs to a call that no template could read: gpt-oss's
/// `to=name`, Functionary's `>>>name`, Gemma's `call:name{`, or ReAct's.
pub(super) fn is_in_header(text: &[u8], stop: usize, tools: Option<&Tools>) -> bool {
    let (before, after) = (line::before(text, stop), line::after(text, stop + 1));
    let starts_line =
        |word: &[u8]| before.ends_with(word) && is_first_on_line(text, stop - word.len());
    let label = trim_end(before, |byte| byte.is_ascii_digit() || b" *".contains(&byte));
    let is_label = |word: &[u8]| {
        label.ends_with(word)
            && is_first_on_line(text, stop - before.len() + label.len() - word.len())
    };
    let (name, behind) = split_name(after);
    match text[stop] {
        b'=' if before.ends_with(b"to") => {
            let is_role = matches!(name, b"self" | b"user" | b"commentary");
            let ends_header = behind.starts_with(b"<|") || starts_line(b"to") && behind.is_empty();
            name.starts_with(b"functions.") || (!is_role && ends_header)
        }
        b'>' => after.strip_prefix(b">>").map(split_name).is_some_and(|(name, behind)| {
            !name.is_empty() && matches!(behind.trim_ascii_start(), [] | [b'{', ..])
        }),
        b':' if is_label(b"Action Input") => true,
        b':' if is_label(b"Action") => {
            is_action(trim_start(after, |it| b" *`".contains(&it)), tools)
        }
        b':' => before.ends_with(b"call") && !name.is_empty() && behind.starts_with(b"{"),
        _ => false,
    }
}

fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.len() - trim_start(text, in_name).len())
}

/// True if what follows `Action:` names a tool, and no JSON comes next that may name it again.
fn is_action(action: &[u8], tools: Option<&Tools>) -> bool {
    let (name, behind) = split_name(action);
    let next = trim_start(behind, |byte| is_space(byte) || byte == b'`');
    if matches!(next.strip_prefix(b"json").unwrap_or(next).trim_ascii_start(), [b'{', ..]) {
        return false;
    }
    let is_alone = matches!(trim_start(behind, is_blank), [] | [b'\n' | b'\r' | b'(' | b'[', ..]);
    let line = trim_end(first_line(action), |byte| b" *`".contains(&byte));
    match tools {
        Some(_) => action.is_empty() || is_tool(tools, name) || is_tool(tools, line),
        None => {
            is_alone && !matches!(name, b"None" | b"N/A") && (!name.is_empty() || action.is_empty())
        }
    }
}

/// What stands right before a value and makes it the arguments of a call.
#[derive(Clone, Copy)]
pub(super) enum Lead<'a> {
    /// `name(`, `key=` or a quote mark, as in much code.
    Operand,
    /// `Arguments:` or the like.
    Label(&'a [u8]),
    /// A name that is glued to the value, or alone on the line above it.
    Name(&'a [u8]),
}

impl<'a> Lead<'a> {
    pub fn of(prose: &'a [u8]) -> Option<Self> {
        let in_name = |byte: u8| byte.is_ascii() && in_name(byte);
        let mut lead = trim_end(line::before(prose, prose.len()), is_space);
        let untagged = trim_end(lead, is_word);
        if untagged.ends_with(b"```") {
            lead = trim_end(untagged, |byte| byte == b'`' || is_space(byte));
        }
        // A name may stand between two special tokens.
        let token = || lead.iter().rposition(|&byte| byte == b'<');
        let lead = lead.ends_with(b"|>").then(token).flatten().map_or(lead, |start| &lead[..start]);
        let is_call =
            lead.strip_suffix(b"(").is_some_and(|it| it.last().is_some_and(|&b| is_word(b)));
        if is_call || lead.ends_with(b"=") || prose.ends_with(b"\"") {
            return Some(Self::Operand);
        }
        if let Some(labelled) = lead.strip_suffix(b":") {
            return final_label(labelled).map(Self::Label);
        }
        let rest = trim_end(lead, in_name);
        let word = &lead[rest.len()..];
        let is_alone = starts_line_or_follows_tag(rest)
            && (word.contains(&b'_') || word.first().is_some_and(u8::is_ascii_lowercase));
        let is_placed = prose.ends_with(word) || is_alone || rest.ends_with(b"Action: ");
        let is_name = word.last().is_some_and(|&byte| is_word(byte))
            && !matches!(word, b"json" | b"assistant" | b"all" | b"tool_call" | b"function_call");
        (is_name && is_placed).then_some(Self::Name(word))
    }

    /// False for a word that may as well be prose.
    pub fn is_certain(self, tools: Option<&Tools>) -> bool {
        match self {
            Self::Operand | Self::Label(_) => true,
            Self::Name(name) => {
                name.iter().any(|byte| b"_.".contains(byte)) || is_tool(tools, name)
            }
        }
    }
}

/// True if the object at `start` seems to be the arguments of a call in no known format.
pub(super) fn follows_attempt(text: &[u8], start: usize, tools: Option<&Tools>) -> bool {
    let before = line::before(text, start);
    let mut words =
        before.rsplit(|&byte| !is_word(byte) && byte != b'-').filter(|it| !it.is_empty());
    match Lead::of(before) {
        Some(Lead::Operand) => false,
        Some(Lead::Label(label)) if tools.is_none() => !label.eq_ignore_ascii_case(b"input"),
        Some(Lead::Label(_)) => words.any(|word| is_tool(tools, word)),
        Some(lead @ Lead::Name(name)) if tools.is_none() || before.trim_ascii() == name => {
            lead.is_certain(tools)
        }
        _ => words
            .find(|word| word != b"json")
            .is_some_and(|word| is_tool(tools, word) && !before.trim_ascii_end().ends_with(b":")),
    }
}

/// The last word of `lead`, if its line is a word or two that announce arguments.
fn final_label(lead: &[u8]) -> Option<&[u8]> {
    let line = &lead[trim_end(lead, |byte| !is_break(byte)).len()..];
    let mut words = line.rsplit(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.next().filter(|word| is_one_of(word, &ARGUMENT_LABELS) && words.count() <= 1)
}
