//! What a policy asks an answer to look like.

use std::fmt;
use std::str::FromStr;

use jsift_tree::Type;
use serde::{Deserialize, Serialize};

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
    pub name: String,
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
        Ok(Self { name: name.to_owned(), kind: known })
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

/// A policy's type and keys, ready for matching.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub container: Container,
    /// The key at index `i` has bit `i` in each mask.
    pub keys: Vec<Key>,
    pub required: u64,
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
        Ok(Self { container, keys, required })
    }

    /// True if any value at all will do.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.container == Container::Any
    }
}
