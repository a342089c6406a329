//! Reads one call by a format's template.

use jsift_lexer::line::{is_break, is_word};
use jsift_tree::{Index, Node, Pointer, write_string};
use memchr::memchr_iter;

use super::cursor::{Awaited, Cursor, Miss, in_name};
use super::found::{Found, Part};
use super::json::Json;
use super::literal::{Syntax, read_arguments};
use super::members::{Members, take_arguments};
use super::raw_text::{Unclear, write_typed};
use super::template::{Field, Step, Template};
use crate::check::outline::Types;
use crate::repair::names::{Repair, RepairKind};
use crate::task::Task;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::{GateFailure, Rejection};

/// Recipients of a message that are no tools.
const ROLES: [&str; 5] = ["self", "user", "assistant", "commentary", "all"];

/// What the fields of a call's or an argument's template held.
#[derive(Default, Clone, Copy)]
struct Fields<'a> {
    name: &'a str,
    id: Option<&'a str>,
    types: Option<Types>,
}

/// The call whose marker stands at `start`.
#[inline]
pub(super) fn read_call(
    task: &Task,
    template: &Template,
    start: usize,
    index: &mut Index,
) -> Result<Found, Miss> {
    let mut cursor = Cursor { text: task.reply, at: start + template.marker.len() };
    let mut header = Fields::default();
    let (way, rest) = follow(&mut cursor, &template.call, &mut header)?.ok_or(Miss::Other)?;
    let mut call = match way {
        Field::Elements => {
            read_elements(task, &mut cursor, template, rest, header.name, start, index)?
        }
        Field::Literal => read_arguments(
            task,
            &mut cursor,
            Syntax::Gemma,
            Found::new(start..start, header.name),
            index,
        )?,
        _ => {
            let mut call =
                read_json(task, &mut cursor, header.name, start, way == Field::Call, index)?;
            if follow(&mut cursor, rest, &mut header).is_ok() {
                call.span.end = task.reply[..cursor.at].trim_ascii_end().len();
            }
            call
        }
    };
    call.id = call.id.or(header.id.map(Into::into));
    Ok(call)
}

/// Follows `steps` up to a field that holds arguments or raw text. Returns that field and the steps
/// behind it, or `None` at the end.
#[inline]
fn follow<'a, 's>(
    cursor: &mut Cursor<'a>,
    mut steps: &'s [Step],
    fields: &mut Fields<'a>,
) -> Result<Option<(Field, &'s [Step])>, Miss> {
    while let Some(step) = steps.split_off_first() {
        match step {
            Step::Text(text) => cursor.expect(text)?,
            Step::Space => cursor.skip_space(),
            Step::Optional(steps) => {
                let before = cursor.at;
                match follow(cursor, steps, fields) {
                    Ok(_) => {}
                    Err(Miss::Unfinished(awaited)) if before < cursor.text.len() => {
                        return Err(Miss::Unfinished(awaited));
                    }
                    Err(_) => cursor.at = before,
                }
            }
            &Step::Field(field) => {
                if !read_field(cursor, field, fields)? {
                    return Ok(Some((field, steps)));
                }
            }
        }
    }
    Ok(None)
}

/// Reads a field that is one word. False for any other.
#[inline(always)]
fn read_field<'a>(
    cursor: &mut Cursor<'a>,
    field: Field,
    fields: &mut Fields<'a>,
) -> Result<bool, Miss> {
    let name = match field {
        Field::Name => cursor.word(in_name)?,
        Field::Words => cursor.word(|byte| in_name(byte) || b" '&".contains(&byte))?.trim_end(),
        Field::Recipient => match cursor.word(in_name)? {
            role if ROLES.contains(&role) => return Err(Miss::Other),
            name => name.strip_prefix("functions.").unwrap_or(name),
        },
        Field::Numbered => {
            let id = *fields.id.insert(cursor.word(in_name)?);
            let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
            // Other ids do not hold the tool's name.
            let (name, _) = id.rsplit_once(':').filter(|it| is_number(it.1)).ok_or(Miss::Other)?;
            name.strip_prefix("functions.").unwrap_or(name)
        }
        Field::Key => cursor.word(|byte| !is_break(byte) && !b"<>\"".contains(&byte))?.trim_ascii(),
        Field::Id => {
            fields.id = Some(cursor.word(in_name)?);
            return Ok(true);
        }
        Field::Ignored => return cursor.word(is_word).map(|_| true),
        Field::Type | Field::IsString => {
            fields.types = Some(match (field, cursor.word(is_word)?) {
                (Field::IsString, "true") => Types::STRING,
                (Field::IsString, "false") => Types::NO_STRING,
                (_, name) => Types::named(name).ok_or(Miss::Other)?,
            });
            return Ok(true);
        }
        _ => return Ok(false),
    };
    // A format may name the tool twice.
    let is_same = fields.name.is_empty() || fields.name == name;
    fields.name = name;
    if is_same && !name.is_empty() { Ok(true) } else { Err(Miss::Other) }
}

/// Reads the arguments of `tool` as JSON. Some formats, and some models by mistake, write the whole
/// call there.
pub(super) fn read_json(
    task: &Task,
    cursor: &mut Cursor,
    tool: &str,
    start: usize,
    is_whole_call: bool,
    index: &mut Index,
) -> Result<Found, Miss> {
    if !matches!(cursor.peek()?, b'{' | b'"') {
        return read_nothing(task, cursor, tool, start);
    }
    let json = Json::at(task, cursor.at, index)?;
    cursor.at = json.end();
    let (root, calls) = json.open(task, index);
    let members = Members::of(task, calls.text, root);
    let mut call = Found::new(start..cursor.at, tool);
    let known = task.config.tools.as_ref().and_then(|tools| tools.get(tool));
    let is_repeated = || {
        let is_argument =
            |(key, _): (Node, Node)| known.is_some_and(|it| it.has_argument(&key.text()));
        members.args.is_some() && !members.tool.is_some_and(is_argument)
    };
    if members.names(tool) && (is_whole_call || is_repeated()) {
        call = calls.call(members, call.span);
    } else if is_whole_call {
        call.object_to(task.config, Part::Tool, Reason::DuplicateKey);
    } else {
        take_arguments(task, Some(root), false, &mut call);
    }
    json.mark(&mut call);
    Ok(call)
}

/// Reads arguments that are `null` or left out before a closing token, if that repair is allowed.
#[cold]
fn read_nothing(task: &Task, cursor: &mut Cursor, tool: &str, start: usize) -> Result<Found, Miss> {
    const CLOSERS: [&str; 3] = ["<|tool_call_end|>", "<｜tool▁call▁end｜>", "<|call|>"];
    let offset = cursor.at;
    let is_left_out = CLOSERS.iter().any(|it| cursor.rest().starts_with(it.as_bytes()));
    let is_null = ["null", "None"].iter().any(|it| cursor.eat(it))
        && matches!(cursor.rest(), [] | [b'\n' | b'\r' | b'<' | b'[', ..]);
    if !(is_left_out || is_null) || !task.repairs.contains(RepairKind::EmptyArguments) {
        return Err(Miss::Other);
    }
    let mut call = Found::new(start..cursor.at, tool);
    call.repairs.push(Repair { kind: RepairKind::EmptyArguments, offset });
    take_arguments(task, None, false, &mut call);
    Ok(call)
}

/// Reads arguments that are raw text between tags, and then the steps that end the call.
fn read_elements(
    task: &Task,
    cursor: &mut Cursor,
    template: &Template,
    ending: &[Step],
    name: &str,
    start: usize,
    index: &mut Index,
) -> Result<Found, Miss> {
    let (&[Step::Text(opener), ..], &[.., Step::Text(closer)]) = (&template.argument[..], ending)
    else {
        unreachable!("an argument starts with a tag, and a call ends with one");
    };
    let config = task.config;
    let tool = config.tools.as_ref().and_then(|tools| tools.get(name));
    let mut call = Found::new(start..start, name);
    let mut json = String::with_capacity(128);
    json.push('{');
    while !cursor.eat(closer) {
        let is_first = json.len() == 1;
        let (key, text) = match read_element(cursor, template, opener, closer) {
            Ok(element) => element,
            Err(Miss::Other) if closer.as_bytes().starts_with(cursor.rest()) => {
                return Err(Miss::Unfinished(Awaited::Text(closer)));
            }
            // Another format may start as this one does.
            Err(Miss::Other) if is_first => return Err(Miss::Other),
            Err(miss) => return Err(cursor.in_arguments(miss, closer)),
        };
        json.extend((!is_first).then_some(','));
        write_string(key.name, &mut json);
        json.push(':');
        let types = key.types.unwrap_or_else(|| match tool {
            Some(tool) => tool.types_of(key.name),
            // That the tool is unknown is the clearer objection.
            None if config.tools.is_some() => Types::STRING,
            None => Types::ALL,
        });
        match write_typed(config, text, types, &mut json) {
            Ok(kind) if key.types.is_none_or(|stated| stated.has(kind)) => {}
            Ok(_) => call.object_to(config, Part::Args, Reason::WrongType),
            Err(Unclear::TextOr(kind)) => {
                let name =
                    if tool.is_some_and(|it| it.has_argument(key.name)) { key.name } else { "*" };
                let path = Pointer::from_iter(["args", name]).to_string();
                let fault = GateFailure::of_two_types(path, kind);
                call.object(Rejection::from_faults([fault]).about(start));
            }
            Err(Unclear::Backslash(reason)) => call.object_to(config, Part::Args, reason),
        }
        cursor.skip_space();
    }
    json.push('}');
    call.span.end = cursor.at;
    call.set_made_args(config, json, index);
    Ok(call)
}

/// Reads one argument, which starts with `opener`, of a call that ends with `call_closer`.
fn read_element<'a>(
    cursor: &mut Cursor<'a>,
    template: &Template,
    opener: &str,
    call_closer: &str,
) -> Result<(Fields<'a>, &'a str), Miss> {
    let mut key = Fields::default();
    let Some((field, &[Step::Text(closer)])) = follow(cursor, &template.argument, &mut key)? else {
        unreachable!("an argument ends with its text and a tag");
    };
    let (start, rest) = (cursor.at, cursor.rest());
    let (mut is_nested, mut has_call_ended) = (false, false);
    let len = memchr_iter(b'<', rest).find(|&at| {
        let is = |tag: &str| rest[at..].starts_with(tag.as_bytes());
        is(closer) || {
            is_nested |= is(opener) || (has_call_ended && is(template.marker));
            has_call_ended |= is(call_closer);
            false
        }
    });
    let len = len.ok_or(Miss::Unfinished(Awaited::Header))?;
    let text = &cursor.text[start..start + len];
    let text = if field == Field::Lines { without_padding(text) } else { Some(text) };
    // If it is nested, either this argument lost its end, or it quotes another, whose end this is.
    let text = text.filter(|_| !is_nested).ok_or(Miss::Broken(Reason::Ambiguous, start))?;
    cursor.at += len + closer.len();
    Ok((key, text))
}

/// The text between the line breaks that a format adds. If the tags are indented, nobody knows how
/// much of the indentation of several lines belongs to them.
fn without_padding(padded: &str) -> Option<&str> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let start = padded.trim_start_matches(BLANKS);
    let line_break = if start.starts_with("\r\n") { "\r\n" } else { "\n" };
    let text = start.strip_prefix(line_break).unwrap_or(padded);
    match text.trim_end_matches(BLANKS).strip_suffix(line_break) {
        Some(lines) if text.ends_with(BLANKS) => {
            (!lines.contains('\n')).then(|| lines.trim_ascii())
        }
        lines => lines.or(Some(text)),
    }
}
