//! What a policy asks an answer to look like.

use std::fmt;
use std::str::FromStr;

use jsift_tree::{Type, string, write_string};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{Builder, PolicyError};

/// The most key names that one policy can hold: each has a bit in a word.
pub(crate) const MAX_NAMES: usize = 64;

/// The type that an answer must have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    /// An object or an array.
    #[default]
    Any,
    /// An object.
    Object,
    /// An array.
    Array,
}

impl Container {
    /// True if a container that starts with `opener` has this type.
    #[inline]
    pub(crate) fn admits(self, opener: u8) -> bool {
        !matches!((self, opener), (Self::Object, b'[') | (Self::Array, b'{'))
    }
}

/// A top-level key, written `name` or `name:type`. A name that holds a colon needs a type, and
/// `any` will do: `dc:title:any`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Key {
    /// The key, decoded.
    pub name: SmolStr,
    /// The type that its value must have, if any.
    pub kind: Option<Type>,
}

impl FromStr for Key {
    type Err = PolicyError;

    fn from_str(text: &str) -> Result<Self, PolicyError> {
        let (name, kind) = text.rsplit_once(':').unwrap_or((text, "any"));
        let known = Type::ALL.into_iter().find(|known| known.name() == kind);
        if known.is_none() && kind != "any" {
            return Err(PolicyError::KeyType(text.to_owned()));
        }
        if name.is_empty() {
            return Err(PolicyError::Conflict("a key's name is empty"));
        }
        Ok(Self { name: name.into(), kind: known })
    }
}

impl TryFrom<String> for Key {
    type Error = PolicyError;

    fn try_from(text: String) -> Result<Self, PolicyError> {
        text.parse()
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{}:{}", self.name, kind.name()),
            None if self.name.contains(':') => write!(f, "{}:any", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// What a rejection remembers of its policy. It is copied without allocating, and short names
/// without so much as a shared counter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type(Container),
    /// An object with these keys, listed for a reader.
    Keys(SmolStr),
    /// One key, once, with this type.
    Key(SmolStr, Option<Type>),
}

impl Default for Wanted {
    fn default() -> Self {
        Self::Type(Container::Any)
    }
}

/// A policy's type and keys, ready for matching.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub container: Container,
    /// The key at index `i` has bit `i` in each mask.
    pub keys: Vec<Key>,
    literals: Vec<Literal>,
    pub required: u64,
    pub wanted: Wanted,
}

/// The first eight bytes of a key as JSON spells it most simply, behind the opening quote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Literal {
    head: u64,
    head_mask: u64,
    /// Whether they reach to the closing quote.
    is_whole: bool,
}

impl Literal {
    fn new(key: &Key) -> Self {
        let mut spelled = String::new();
        write_string(&key.name, &mut spelled);
        // A name that needs an escape has other spellings that differ within it.
        let plain = spelled.as_bytes()[1..].iter().take(8).take_while(|&&byte| byte != b'\\');
        let (head, head_mask) = plain.enumerate().fold((0, 0), |(head, mask), (place, &byte)| {
            (head | u64::from(byte) << (8 * place), mask | 0xff << (8 * place))
        });
        Self { head, head_mask, is_whole: spelled.len() <= 9 && !spelled.contains('\\') }
    }
}

impl Shape {
    pub fn new(settings: &Builder) -> Result<Self, PolicyError> {
        let mut keys: Vec<Key> = Vec::new();
        for key in &settings.keys {
            match keys.iter_mut().find(|known| known.name == key.name) {
                Some(known) => known.kind = key.kind.or(known.kind),
                None => keys.push(key.clone()),
            }
        }
        if keys.len() > MAX_NAMES {
            return Err(PolicyError::Conflict("a policy can name at most 64 keys"));
        }
        let container = match settings.container {
            container if keys.is_empty() => container,
            Container::Array => {
                return Err(PolicyError::Conflict("keys imply an object, but the type is `array`"));
            }
            _ => Container::Object,
        };
        let required = (0..keys.len()).fold(0, |mask, index| mask | 1 << index);
        let describe = |key: &Key| match key.kind {
            Some(kind) => format!("{:?} ({})", key.name, kind.name()),
            None => format!("{:?}", key.name),
        };
        let wanted = match keys.iter().map(describe).collect::<Vec<_>>() {
            listed if listed.is_empty() => Wanted::Type(container),
            listed => Wanted::Keys(listed.join(", ").into()),
        };
        Ok(Self {
            container,
            literals: keys.iter().map(Literal::new).collect(),
            keys,
            required,
            wanted,
        })
    }

    /// The index of the key that `written` spells, up to its closing quote.
    #[inline(always)]
    pub fn index_of(&self, written: &[u8]) -> Option<usize> {
        let Some(head) = written.first_chunk().map(|head| u64::from_le_bytes(*head)) else {
            return self.index_by_decoding(written);
        };
        for (index, literal) in self.literals.iter().enumerate() {
            let differing = (head ^ literal.head) & literal.head_mask;
            if differing == 0 && literal.is_whole {
                return Some(index);
            }
            let first_difference = (differing.trailing_zeros() / 8) as usize;
            if differing == 0 || written[first_difference] == b'\\' {
                return self.index_by_decoding(written);
            }
        }
        None
    }

    #[inline(never)]
    fn index_by_decoding(&self, written: &[u8]) -> Option<usize> {
        self.keys.iter().position(|key| string::spells(written, &key.name))
    }

    /// True if any value at all will do.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.container == Container::Any
    }
}
