//! The names of the repairs, and sets of them.

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A kind of repair, or of coercion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairKind {
    /// A raw line break or tab in a string is escaped.
    ControlChars,
    /// The backslashes of a path or a regular expression, and of an escape that JSON lacks, are
    /// kept. `\'` is an apostrophe, and Markdown's `\_` an underscore.
    InvalidEscapes,
    /// The backslash of a LaTeX command that is a valid escape, such as `\frac`, is kept.
    Latex,
    /// `[1, 2,]`
    TrailingCommas,
    /// `// …`, `/* … */` and `# …`
    Comments,
    /// `True`, `False` and `None`
    PythonLiterals,
    /// `'text'`
    SingleQuotes,
    /// `“text”` and `‘text’`
    CurlyQuotes,
    /// `{name: 1}`
    BareKeys,
    /// `{{"name": 1}}`, as in a prompt template.
    DoubledBraces,
    /// JSON that was encoded once more: `"{\"name\": 1}"`
    EncodedString,
    /// A comma is added between two members on separate lines.
    MissingCommas,
    /// Quotes that come in pairs inside a string are escaped: `"say "hi" now"`
    InnerQuotes,
    /// A tool call's arguments that are `""`, `null` or left out behind their marker become `{}`.
    EmptyArguments,
    /// The coercion of `"2"` to `2`.
    StringToNumber,
    /// The coercion of `"true"` to `true`.
    StringToBoolean,
    /// The coercion of `2` to `"2"`.
    NumberToString,
    /// The coercion of a string that holds JSON to that list or object.
    StringToContainer,
    /// The coercion of a string to the one choice that differs from it only in letter case.
    EnumCase,
}

impl RepairKind {
    /// Every kind that `repair` allows.
    pub const ALL: [Self; 14] = [
        Self::ControlChars,
        Self::InvalidEscapes,
        Self::Latex,
        Self::TrailingCommas,
        Self::Comments,
        Self::PythonLiterals,
        Self::SingleQuotes,
        Self::CurlyQuotes,
        Self::BareKeys,
        Self::DoubledBraces,
        Self::EncodedString,
        Self::MissingCommas,
        Self::InnerQuotes,
        Self::EmptyArguments,
    ];

    /// Every kind that `coerce` allows.
    pub const COERCIONS: [Self; 5] = [
        Self::StringToNumber,
        Self::StringToBoolean,
        Self::NumberToString,
        Self::StringToContainer,
        Self::EnumCase,
    ];

    /// Its name in policy files and verdicts.
    pub fn name(self) -> &'static str {
        match self {
            Self::ControlChars => "control_chars",
            Self::InvalidEscapes => "invalid_escapes",
            Self::Latex => "latex",
            Self::TrailingCommas => "trailing_commas",
            Self::Comments => "comments",
            Self::PythonLiterals => "python_literals",
            Self::SingleQuotes => "single_quotes",
            Self::CurlyQuotes => "curly_quotes",
            Self::BareKeys => "bare_keys",
            Self::DoubledBraces => "doubled_braces",
            Self::EncodedString => "encoded_string",
            Self::MissingCommas => "missing_commas",
            Self::InnerQuotes => "inner_quotes",
            Self::EmptyArguments => "empty_arguments",
            Self::StringToNumber => "string_to_number",
            Self::StringToBoolean => "string_to_boolean",
            Self::NumberToString => "number_to_string",
            Self::StringToContainer => "string_to_container",
            Self::EnumCase => "enum_case",
        }
    }
}

/// One repair that was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Repair {
    /// What was done.
    pub kind: RepairKind,
    /// Where in the reply, in bytes.
    pub offset: usize,
}

/// A set of kinds of repair. It is shown as their names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Repairs(u32);

impl Repairs {
    /// No repair.
    pub const NONE: Self = Self(0);
    /// Every repair.
    pub const ALL: Self = Self((1 << RepairKind::ALL.len()) - 1);

    /// Every coercion.
    pub const COERCIONS: Self =
        Self(((1 << RepairKind::COERCIONS.len()) - 1) << RepairKind::ALL.len());

    /// As a setting of `coerce`, where "all" means all coercions.
    pub(crate) fn as_coercions(self) -> Self {
        if self == Self::ALL { Self::COERCIONS } else { self }
    }

    pub(crate) fn is_among(self, others: Self) -> bool {
        self.0 & !others.0 == 0
    }

    /// True if `kind` is among them.
    #[inline]
    pub fn contains(self, kind: RepairKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    /// The kinds, in a fixed order.
    pub fn iter(self) -> impl Iterator<Item = RepairKind> {
        RepairKind::ALL
            .into_iter()
            .chain(RepairKind::COERCIONS)
            .filter(move |&kind| self.contains(kind))
    }
}

impl From<bool> for Repairs {
    fn from(all: bool) -> Self {
        if all { Self::ALL } else { Self::NONE }
    }
}

impl<const N: usize> From<[RepairKind; N]> for Repairs {
    fn from(kinds: [RepairKind; N]) -> Self {
        kinds.into_iter().collect()
    }
}

impl FromIterator<RepairKind> for Repairs {
    fn from_iter<I: IntoIterator<Item = RepairKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |set, kind| set | 1 << kind as u32))
    }
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(RepairKind::name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{self}]")
    }
}

impl Serialize for Repairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Repairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AllOrList;

        impl<'de> Visitor<'de> for AllOrList {
            type Value = Repairs;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("true, false or a list of names")
            }

            fn visit_bool<E>(self, all: bool) -> Result<Repairs, E> {
                Ok(all.into())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<Repairs, A::Error> {
                std::iter::from_fn(|| names.next_element::<RepairKind>().transpose()).collect()
            }
        }

        deserializer.deserialize_any(AllOrList)
    }
}

/// JSON that is not the reply's own bytes, and the repairs that made it.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Rewritten {
    pub json: String,
    pub repairs: Vec<Repair>,
}

/// Leaves out the text, so that a log or a panic cannot leak it.
impl fmt::Debug for Rewritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewritten").field("repairs", &self.repairs).finish_non_exhaustive()
    }
}
