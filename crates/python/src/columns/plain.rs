//! Judges an answer by a model's plan, where it is certain what Pydantic would say.
//!
//! An answer that is certainly right is written to the column as Pydantic would dump it. One that is
//! certainly wrong gives a list of its faults, and is not worded here: a rejection never quotes the
//! reply, so Pydantic's for one answer is that of every answer with the same faults.

use chrono::{NaiveDate, NaiveTime};
use jsift_tree::{Node, Type};
use jsift_typed::Column;

use super::plan::{Limits, Object, Plan};

/// A float holds every integer of so many digits.
const EXACT_DIGITS: usize = 15;
const EXACT_BELOW: f64 = 10_u64.pow(EXACT_DIGITS as u32) as f64;
/// Pydantic's parser has limits of its own, far past these, even in members that a model ignores.
const DEEPEST_IGNORED: usize = 32;
const LONGEST_NUMBER: usize = 100;

/// A fault, or the way to the faults before it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fault {
    /// The faults from this place in the list on are inside this element, or the member at this key.
    Inside {
        from: usize,
        step: usize,
    },
    /// The answer stands under this key.
    Wrapped(String),
    Missing {
        field: usize,
    },
    Forbidden(String),
    WrongType(Type),
    NotANumber,
    Fraction,
    Limits(u8),
    TooShort,
    TooLong,
    Length(usize),
    Pattern,
    NoChoice,
}

/// Only Pydantic can tell.
pub struct Unsure;

type Sure<T = ()> = Result<T, Unsure>;

fn sure(is_sure: bool) -> Sure {
    if is_sure { Ok(()) } else { Err(Unsure) }
}

/// A walk through one answer.
pub struct Walk<'a, 'f> {
    faults: &'f mut Vec<Fault>,
    /// For each field of the objects that are open, its key's place and its value.
    members: Vec<Option<(usize, Node<'a>)>>,
}

impl<'a, 'f> Walk<'a, 'f> {
    /// Adds the answer's faults to `faults`. If there are none, `out` has gained its dump.
    pub fn run(
        plan: &Plan,
        answer: Node<'a>,
        faults: &'f mut Vec<Fault>,
        out: Option<&mut Column>,
    ) -> Sure {
        Self { faults, members: Vec::with_capacity(32) }.value(plan, answer, out)
    }

    #[inline]
    fn value(&mut self, plan: &Plan, value: Node<'a>, out: Option<&mut Column>) -> Sure {
        let scalar = match (plan, value.kind()) {
            (Plan::Nullable(_), Type::Null) => Ok(value),
            (Plan::Nullable(plan), _) => return self.value(plan, value, out),
            (Plan::Object(object), Type::Object) => return self.object(object, value, out),
            (Plan::List { item, lengths }, Type::Array) => {
                let count = self.elements(item, value, out)?;
                self.faults
                    .extend((!lengths.contains(&(count as u64))).then_some(Fault::Length(count)));
                return Ok(());
            }
            (_, kind @ (Type::Object | Type::Array)) => {
                sure(is_harmless(value))?;
                Err(Fault::WrongType(kind))
            }
            _ => scalar(plan, value)?,
        };
        match (scalar, out) {
            (Ok(dumped), Some(out)) => out.push_whole(dumped).ok_or(Unsure)?,
            (Ok(_), None) => {}
            (Err(fault), _) => self.faults.push(fault),
        }
        Ok(())
    }

    #[inline]
    fn part(
        &mut self,
        step: usize,
        plan: &Plan,
        value: Node<'a>,
        out: Option<&mut Column>,
    ) -> Sure {
        let from = self.faults.len();
        self.value(plan, value, out)?;
        if self.faults.len() > from {
            self.faults.push(Fault::Inside { from, step });
        }
        Ok(())
    }

    fn elements(
        &mut self,
        item: &Plan,
        array: Node<'a>,
        mut out: Option<&mut Column>,
    ) -> Sure<usize> {
        let mut count = 0;
        for element in array.elements() {
            self.part(count, item, element, out.as_mut().map(|list| &mut list.parts()[0]))?;
            count += 1;
        }
        out.map_or(Some(()), Column::close).map(|()| count).ok_or(Unsure)
    }

    fn object(&mut self, plan: &Object, object: Node<'a>, mut out: Option<&mut Column>) -> Sure {
        let first = self.members.len();
        self.members.resize(first + plan.fields.len(), None);
        let (mut likely, mut others) = (0, Vec::new());
        for (key, value) in object.members() {
            let Some(place) = plan.keys.find(key, likely) else {
                sure(is_harmless(value))?;
                others.push(key.text());
                continue;
            };
            sure(self.members[first + plan.owners[place]].replace((place, value)).is_none())?;
            likely = place + 1;
        }
        if plan.forbids_others {
            self.faults.extend(others.iter().map(|key| Fault::Forbidden(key.to_string())));
        }
        others.sort_unstable();
        sure(others.windows(2).all(|pair| pair[0] != pair[1]))?;

        for (index, field) in plan.fields.iter().enumerate() {
            let out = out.as_mut().map(|object| &mut object.parts()[index]);
            match (self.members[first + index], &field.default, out) {
                (Some((place, value)), _, out) => self.part(place, &field.plan, value, out)?,
                (None, None, _) => self.faults.push(Fault::Missing { field: index }),
                (None, Some((json, default)), Some(out)) => {
                    out.push_whole(default.root(json)).ok_or(Unsure)?
                }
                (None, Some(_), None) => {}
            }
        }
        self.members.truncate(first);
        out.map_or(Some(()), Column::close).ok_or(Unsure)
    }
}

/// Whether a value that the model does not look into can have no bearing on the verdict.
fn is_harmless(value: Node) -> bool {
    value.repeated_key(|_, _| true).is_none()
        && value.values().all(|(depth, part)| {
            depth < DEEPEST_IGNORED
                && (part.kind() != Type::Number || part.json().len() < LONGEST_NUMBER)
        })
}

/// What Pydantic would dump for a value that is no container, or its fault.
#[inline]
fn scalar<'a>(plan: &Plan, value: Node<'a>) -> Sure<Result<Node<'a>, Fault>> {
    let kind = value.kind();
    let unless = |fault: Option<Fault>| fault.map_or(Ok(value), Err);
    Ok(match (plan, kind) {
        (Plan::Integer(limits), Type::Number | Type::String) => number(value, limits, true)?,
        (Plan::Float(limits), Type::Number | Type::String) => number(value, limits, false)?,
        (Plan::Boolean, Type::Boolean) => Ok(value),
        (Plan::Boolean, Type::String) => {
            let word = value.escaped().filter(|word| matches!(*word, "true" | "false"));
            Ok(Node::scalar(word.ok_or(Unsure)?))
        }
        (Plan::Text { lengths, pattern: None }, Type::String)
            if *lengths.start() == 0 && lengths.contains(&(value.json().len() as u64)) =>
        {
            Ok(value)
        }
        (Plan::Text { lengths, pattern }, Type::String) => {
            let text = value.text();
            unless(match text.chars().count() as u64 {
                length if length < *lengths.start() => Some(Fault::TooShort),
                length if length > *lengths.end() => Some(Fault::TooLong),
                _ => pattern.as_ref().filter(|it| !it.is_match(&text)).map(|_| Fault::Pattern),
            })
        }
        (Plan::Strings(choices), Type::String) => {
            unless(choices.find(value, 0).is_none().then_some(Fault::NoChoice))
        }
        (Plan::Integers(choices), Type::Number) if choices.iter().any(|it| it == value.json()) => {
            Ok(value)
        }
        (Plan::Date, Type::String) if value.escaped().is_some_and(is_date) => Ok(value),
        (Plan::DateTime, Type::String) if value.escaped().is_some_and(is_date_time) => Ok(value),
        (_, Type::Null) => Err(Fault::WrongType(kind)),
        (Plan::Text { .. } | Plan::List { .. } | Plan::Object(_), _) => {
            sure(is_harmless(value))?;
            Err(Fault::WrongType(kind))
        }
        _ => return Err(Unsure),
    })
}

/// A number, or a string that holds one. Only plain decimals, and a float's exponent, are certain.
#[inline]
fn number<'a>(
    value: Node<'a>,
    limits: &Limits,
    wants_integer: bool,
) -> Sure<Result<Node<'a>, Fault>> {
    let is_digits = |text: &str, most: usize| {
        (1..=most).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit())
    };
    let (is_string, text) = value.escaped().map_or_else(|| (false, value.json()), |it| (true, it));
    let (whole, fraction) = match text.bytes().position(|byte| byte == b'.') {
        Some(point) => (&text[..point], &text[point + 1..]),
        None => (text, "0"),
    };
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    if !is_digits(digits, EXACT_DIGITS) || !is_digits(fraction, LONGEST_NUMBER) {
        if !is_string && !wants_integer {
            let is_small = text.parse().is_ok_and(|float: f64| float.abs() < EXACT_BELOW);
            sure(is_small && text.len() < LONGEST_NUMBER)?;
            return Ok(within(limits, text));
        }
        // Pydantic also reads such strings as " 1_000", "1e3", "-Infinity" and "nan".
        let is_word = |byte: u8| byte.is_ascii_alphabetic() && !b"einftya".contains(&(byte | 0x20));
        sure(
            is_string
                && text.len() < LONGEST_NUMBER
                && !text.contains('\\')
                && text.bytes().any(is_word),
        )?;
        return Ok(Err(Fault::NotANumber));
    }
    // Zeros in front, and the sign of a zero, are Pydantic's to judge.
    sure(digits == "0" && text != "-0" || !digits.starts_with('0'))?;
    if wants_integer && fraction.bytes().any(|digit| digit != b'0') {
        sure(!is_string && text.len() <= EXACT_DIGITS)?;
        return Ok(Err(Fault::Fraction));
    }
    sure(!(wants_integer && is_string) || whole.len() == text.len())?;
    Ok(within(limits, if wants_integer { whole } else { text }))
}

#[inline]
fn within<'a>(limits: &Limits, number: &'a str) -> Result<Node<'a>, Fault> {
    match limits.broken_by(|| number.parse().unwrap_or_default()) {
        0 => Ok(Node::scalar(number)),
        broken => Err(Fault::Limits(broken)),
    }
}

/// The three numbers of a text that has a digit wherever `form` has a 0, and is otherwise the same.
fn three_numbers(text: &str, form: &str) -> Option<[u32; 3]> {
    let fits = |(byte, wanted): (u8, u8)| {
        if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted }
    };
    (text.len() == form.len() && text.bytes().zip(form.bytes()).all(fits)).then_some(())?;
    let mut numbers = text.split(['-', ':']).map(str::parse);
    Some([numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?])
}

/// Whether it is a date in the form that Pydantic dumps.
fn is_date(text: &str) -> bool {
    three_numbers(text, "0000-00-00").is_some_and(|[year, month, day]| {
        year > 0 && NaiveDate::from_ymd_opt(year.cast_signed(), month, day).is_some()
    })
}

fn is_date_time(text: &str) -> bool {
    let Some((date, time)) = text.split_once('T') else { return false };
    let time = three_numbers(time.strip_suffix('Z').unwrap_or(time), "00:00:00");
    is_date(date) && time.is_some_and(|[h, m, s]| NaiveTime::from_hms_opt(h, m, s).is_some())
}
