//! A key that a policy names.

use std::fmt;
use std::str::FromStr;

use jsift_tree::Type;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::error::PolicyError;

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

impl Key {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), kind: None }
    }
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
