//! What a record says that its verdict should be, and whether an answer is that.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jsift_tree::{Index, Node, Pointer, Type};
use serde::Serialize;

use crate::number::one_number;

/// How an answer is compared with the expected value. Equal values match in every way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    /// The same JSON value.
    #[default]
    Exact,
    /// Each side holds one number, and it is the same: `"$1,000.50 each"` is `1000.5`.
    Number,
    /// The same text, but for letter case and surrounding space: `" Paris"` is `"paris"`.
    Text,
}

impl Match {
    /// Every way, in the order of declaration.
    pub const ALL: [Self; 3] = [Self::Exact, Self::Number, Self::Text];

    /// Its name, such as `number`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Number => "number",
            Self::Text => "text",
        }
    }

    fn holds(self, answer: Node, truth: Node) -> bool {
        let folded = |node: Node| node.text().trim().to_lowercase();
        answer.means(truth)
            || match self {
                Self::Exact => false,
                _ if is_container(answer) || is_container(truth) => false,
                Self::Number => one_number(&truth.text())
                    .is_some_and(|number| one_number(&answer.text()) == Some(number)),
                Self::Text => folded(answer) == folded(truth),
            }
    }
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Match {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|how| how.name() == name).ok_or("expected exact, number or text")
    }
}

pub(crate) enum Truth {
    MustReject,
    /// The expected value's JSON, and its other reading if it is a string that holds JSON.
    Value(String, Option<String>),
}

impl Truth {
    /// `None` for an empty cell. Every CSV cell is a string, so there `7` also stands for the number.
    pub fn new(field: Node, is_cell: bool) -> Option<Self> {
        let text = field.as_str();
        if is_cell && text.as_deref()?.trim().is_empty() {
            return None;
        }
        // Spreadsheets write `TRUE`, and pandas `True`.
        let is_this = |word: &&str| {
            is_cell && text.as_deref().is_some_and(|it| it.trim().eq_ignore_ascii_case(word))
        };
        let boolean = ["true", "false"].into_iter().find(is_this).map(Cow::from);
        let held = boolean.or(text).filter(|text| {
            Index::default().parse(text).is_ok_and(|held| is_cell || is_container(held))
        });
        Some(match held.as_deref().map_or(field.json(), str::trim) {
            "null" => Self::MustReject,
            _ => Self::Value(field.json().to_owned(), held.map(String::from)),
        })
    }

    /// True if the expected value is an object or an array.
    pub fn is_container(&self) -> bool {
        let Self::Value(json, held) = self else { return false };
        held.as_deref().unwrap_or(json).trim_start().starts_with(['{', '['])
    }

    /// True if `answer` matches the expected value, or the part of it that the policies select.
    pub fn is(&self, answer: &str, select: Option<&Pointer>, how: Match) -> bool {
        let Self::Value(json, held) = self else { return false };
        if answer == json {
            return true;
        }
        let (mut answer_index, mut index) = (Index::default(), Index::default());
        let Ok(answer) = answer_index.parse_python(answer) else { return false };
        std::iter::once(json).chain(held).any(|truth| {
            index.parse_python(truth).is_ok_and(|truth| {
                let part = select.and_then(|pointer| pointer.find(truth));
                how.holds(answer, truth) || part.is_some_and(|part| how.holds(answer, part))
            })
        })
    }
}

fn is_container(node: Node) -> bool {
    matches!(node.kind(), Type::Object | Type::Array)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_may_spell_a_boolean_in_any_case() {
        for (expected, is_cell, matches) in [
            (r#""TRUE""#, true, true),
            (r#""True""#, true, true),
            (r#""FALSE""#, true, false),
            (r#""TRUE""#, false, false),
        ] {
            let truth = Truth::new(Index::default().parse(expected).unwrap(), is_cell).unwrap();
            assert_eq!(truth.is("true", None, Match::Exact), matches, "{expected}");
        }
    }

    #[test]
    fn each_way_to_match_forgives_only_its_own_differences() {
        for (answer, expected, ways) in [
            ("1.50", "1.5", "exact number text"),
            (r#""1/2""#, r#""1/2""#, "exact number text"),
            ("18", r#""18""#, "number text"),
            (r#""18 dollars""#, r##""# 18""##, "number"),
            (r#""\u00241,000.50""#, "1000.5", "number"),
            (r#"" ÉTÉ\n""#, r#""été""#, "text"),
            ("true", r#""True""#, "text"),
            (r#""-3""#, "3", ""),
            (r#""none""#, r#""unknown""#, ""),
            (r#""1/2""#, "0.5", ""),
            ("9007199254740993", r#""9007199254740992""#, ""),
            (r#"{"answer": 18}"#, "18", ""),
            ("18", "[18]", ""),
            ("18", r#""[18]""#, ""),
            ("18", r#"{"n": "$18"}"#, "number"),
        ] {
            let truth = Truth::new(Index::default().parse(expected).unwrap(), false).unwrap();
            let select = "/n".parse().unwrap();
            let found = Match::ALL.into_iter().filter(|&how| truth.is(answer, Some(&select), how));
            assert_eq!(found.map(Match::name).collect::<Vec<_>>().join(" "), ways, "{answer}");
        }
    }
}
