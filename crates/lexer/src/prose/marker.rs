//! The tags that give a reply its structure: reasoning, the end of a turn, other special tokens.
//!
//! A marker is known by the words of its name, whatever its style, letter case or namespace. To
//! teach jsift a new one, add its word to `Name::add`.

use super::cursor::Cursor;
use super::line::{self, is_blank, is_word};
use super::tag::{Style, TRIANGLE, Tag};

/// What a tag means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Marker {
    /// Reasoning starts.
    Start(Style, Topic),
    /// Reasoning ends, or the final answer follows.
    End(Style, Topic),
    /// The assistant's turn is over.
    TurnEnd,
    /// Any other special token, or a tag that may set a draft apart from the answer.
    Divider {
        /// Whether it ends a message, and so reasoning that a special token started.
        ends_message: bool,
    },
}

impl Marker {
    /// The marker that is spelled at `at`, whether or not it counts there, and where it ends.
    pub fn at(text: &[u8], at: usize) -> Option<(Self, usize)> {
        let mut cursor = Cursor::new(text, at);
        eat(&mut cursor).map(|marker| (marker, cursor.at))
    }
}

/// The word by which a marker names reasoning. Its end must use the same.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "each is the word of its name")]
pub enum Topic {
    Think,
    Thinking,
    Thought,
    Reasoning,
    Scratchpad,
    Monologue,
    Reflection,
    /// The marker names what comes after the reasoning.
    FinalAnswer,
}

/// What the words of a tag's name say.
#[derive(Default)]
struct Name {
    topic: Option<Topic>,
    ends: bool,
    is_final: bool,
    has_answer: bool,
    has_draft: bool,
    has_call: bool,
    has_result: bool,
    has_other_speaker: bool,
    has_of: bool,
    has_turn: bool,
    ends_turn: bool,
    is_reserved: bool,
    has_unknown_word: bool,
}

impl Name {
    fn add(&mut self, word: &[u8]) {
        let mut buffer = [0; 12];
        let small = buffer.get_mut(..word.len()).unwrap_or_default();
        small.iter_mut().zip(word).for_each(|(small, byte)| *small = byte.to_ascii_lowercase());
        match &*small {
            b"think" => self.topic = Some(Topic::Think),
            b"thinking" => self.topic = Some(Topic::Thinking),
            b"thought" | b"thoughts" => self.topic = Some(Topic::Thought),
            b"reasoning" => self.topic = Some(Topic::Reasoning),
            b"scratchpad" | b"scratch" => self.topic = Some(Topic::Scratchpad),
            b"monologue" => self.topic = Some(Topic::Monologue),
            b"reflection" => self.topic = Some(Topic::Reflection),
            b"begin" | b"start" | b"channel" => {}
            b"of" => self.has_of = true,
            b"end" | b"close" | b"eom" => self.ends = true,
            b"final" => self.is_final = true,
            b"answer" => self.has_answer = true,
            b"analysis" | b"draft" | b"reason" | b"cot" | b"details" => self.has_draft = true,
            b"tool" | b"tools" | b"function" | b"call" | b"action" | b"python" => {
                self.has_call = true
            }
            b"response" | b"result" | b"results" | b"output" | b"outputs" => self.has_result = true,
            b"user" | b"human" | b"system" | b"observation" | b"ipython" => {
                self.has_other_speaker = true
            }
            b"turn" | b"text" | b"sentence" => self.has_turn = true,
            b"eos" | b"eot" | b"endoftext" => self.ends_turn = true,
            b"special" | b"unused" | b"extra" => self.is_reserved = true,
            _ => self.has_unknown_word = true,
        }
    }
}

/// Tokens that the word behind them completes, as in `<|channel|>analysis`.
const HEADERS: [&[u8]; 10] = [
    b"|channel|",
    b"|channel",
    b"|open|",
    b"|close|",
    b"|start|",
    b"|im_start|",
    b"|start_header_id|",
    b"|start_of_role|",
    b"|turn",
    b"start_of_turn",
];

/// Eats the marker under the cursor. If there is none, the cursor may have moved.
pub(crate) fn eat(cursor: &mut Cursor) -> Option<Marker> {
    let (text, start) = (cursor.text, cursor.at);
    if !may_start(text, start) {
        return None;
    }
    let (tag, before) = (Tag::eat(cursor)?, line::before(text, start));
    let mut name = Name { ends: tag.has_slash, ..Name::default() };
    tag.words().for_each(|word| name.add(word));
    let mut header: &[u8] = b"";
    if HEADERS.contains(&tag.name) {
        let len = cursor.eat_while(is_word);
        header = &text[cursor.at - len..cursor.at];
        name.add(header);
        _ = cursor.eat(b"<|message|>") || cursor.eat(b"<|sep|>");
    }
    let is_special = tag.style == Style::Special;
    if is_special && name.topic.is_none() {
        name.topic = message_topic(&tag, header, &text[..cursor.at], before);
        name.ends |= tag.name == b"channel|";
        name.is_final |= tag.name == b"|begin_of_solution|";
    }
    match name.topic {
        Some(topic) if name.ends => Some(Marker::End(tag.style, topic)),
        Some(Topic::Think) => Some(Marker::Start(tag.style, Topic::Think)),
        // `[Reasoning]` is a heading, which nothing closes.
        Some(_) if tag.style == Style::Square && is_capitalised(tag.name) => None,
        Some(topic) => Some(Marker::Start(tag.style, topic)),
        None if name.is_final && !name.ends && (is_special || !name.has_unknown_word) => {
            Some(Marker::End(tag.style, Topic::FinalAnswer))
        }
        None if ends_turn(&tag, &name, header, before) => Some(Marker::TurnEnd),
        None if is_special => {
            (!name.has_call).then_some(Marker::Divider { ends_message: name.ends })
        }
        None => divides(&tag, &name, before).then_some(Marker::Divider { ends_message: false }),
    }
}

/// Some formats mark reasoning by a message's channel or recipient. `through` ends with the marker.
fn message_topic(tag: &Tag, header: &[u8], through: &[u8], before: &[u8]) -> Option<Topic> {
    let has_recipient =
        || before.rsplit(|&byte| byte == b' ').next().is_some_and(|word| word.starts_with(b"to="));
    let is_reasoning = match (tag.name, header) {
        (b"channel|", _) | (_, b"analysis") => true,
        (_, b"commentary") => through.ends_with(b"<|message|>") && !has_recipient(),
        (b"|message|", _) => before.ends_with(b"to=self"),
        _ => false,
    };
    is_reasoning.then_some(Topic::Thought)
}

fn is_capitalised(name: &[u8]) -> bool {
    name[0].is_ascii_uppercase() && name.iter().any(u8::is_ascii_lowercase)
}

fn ends_turn(tag: &Tag, name: &Name, header: &[u8], before: &[u8]) -> bool {
    let is_token = tag.style == Style::Special || !header.is_empty();
    match tag.name {
        b"|im_end|" | b"|return|" | b"turn|" => true,
        b"INST" => tag.style == Style::Square,
        b"s" => tag.style == Style::Angle && tag.has_slash,
        b"user" | b"human" => {
            tag.style == Style::Angle && !tag.has_slash && starts_sentence(before)
        }
        _ => {
            name.ends_turn
                || (name.ends && name.has_of && name.has_turn)
                || (name.has_call && name.has_result)
                || (is_token && (name.has_other_speaker || header == b"tool"))
        }
    }
}

/// `<answer>`, the end of a `<draft>`, and tokens such as `<unused95>`.
fn divides(tag: &Tag, name: &Name, before: &[u8]) -> bool {
    let starts_answer = || {
        !name.ends && starts_sentence(before) && !before.trim_ascii_end().ends_with(b"</answer>")
    };
    tag.style == Style::Angle
        && ((name.is_reserved && tag.name.last().is_some_and(u8::is_ascii_digit))
            || (name.has_draft && name.ends)
            || (name.has_answer && !name.has_unknown_word && starts_answer()))
}

/// True if what follows `before` starts a line or a sentence, or follows a tag or a value.
pub(crate) fn starts_sentence(before: &[u8]) -> bool {
    let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
    let lead = &before[..before.len() - blanks];
    match lead.last() {
        None | Some(b'\n' | b'\r' | b'.' | b'!' | b'?' | b'>' | b']' | b'}') => true,
        _ => ["。", "！", "？", "▷"].iter().any(|end| lead.ends_with(end.as_bytes())),
    }
}

/// The first two letters of the markers in square brackets. Code and prose are full of others.
const SQUARE_STARTS: [&[u8; 2]; 10] =
    [b"th", b"re", b"sc", b"mo", b"in", b"be", b"st", b"en", b"fi", b"to"];

/// For each first letter of those, a bit for each second letter.
const SECOND_LETTERS: [u32; 32] = {
    let mut letters = [0; 32];
    let mut index = 0;
    while index < SQUARE_STARTS.len() {
        let [first, second] = *SQUARE_STARTS[index];
        letters[first as usize % 32] |= 1 << (second % 32);
        index += 1;
    }
    letters
};

/// False if a quick check shows that no marker starts at `at`, whatever text may still come.
#[inline(always)]
pub(crate) fn may_start(text: &[u8], at: usize) -> bool {
    match text[at..] {
        // A subscript, as in `List[int]`.
        [b'[', b'a'..=b'z', ..] if at > 0 && is_word(text[at - 1]) => false,
        [b'[', b'/', first, second, ..] | [b'[', first @ b'A'..=b'z', second, ..] => {
            first.is_ascii_alphabetic()
                && SECOND_LETTERS[usize::from(first % 32)] >> (second % 32) & 1 == 1
        }
        [b'[', next, ..] => next == b'/' || next.is_ascii_alphabetic(),
        [b'<', next, ..] => next.is_ascii_alphabetic() || matches!(next, b'/' | b'|' | 0xef),
        [first, second, ..] => [first, second] == TRIANGLE[..2],
        [first] => matches!(first, b'[' | b'<') || first == TRIANGLE[0],
        [] => false,
    }
}

/// True if a marker is spelled at `at`, whether or not it counts there.
pub(crate) fn starts_at(cursor: &mut Cursor, at: usize) -> bool {
    let resume = core::mem::replace(&mut cursor.at, at);
    let found = eat(cursor).is_some();
    cursor.at = resume;
    found
}

/// True if the marker from `start` to the cursor stands at a line's edge or beside a special token.
pub(crate) fn is_at_edge(cursor: &mut Cursor, start: usize) -> bool {
    line::indent(cursor.text, start).is_some()
        || cursor.text[..start].ends_with(b"|>assistant")
        || cursor.eat_to_line_end()
        || cursor.sees(b"<|")
}
