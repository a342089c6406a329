//! A policy's settings: the fields of a policy file, and the same in code.

use serde::{Deserialize, Serialize};

use crate::{Container, Key, Policy};

/// What to do when a reply gives the same answer twice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// Two answers are ambiguous, even equal ones.
    #[default]
    Reject,
    /// Answers that differ only in white space, escapes and member order count as one, the last.
    Accept,
}

/// How reasoning markers are read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reasoning {
    /// The opener may have been in the prompt, so a first closer can void all before it.
    #[default]
    Auto,
    /// Reasoning needs its opener. Every closer without one is stray.
    Tagged,
    /// Markers are prose.
    None,
}

/// Why a policy cannot be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// A mistake in a policy file, shown with its line and the valid choices.
    #[error("{}", .0.to_string().trim_end())]
    File(#[from] toml::de::Error),
    /// A key with a type that JSON does not have.
    #[error(
        "unknown type in the key `{0}`: expected object, array, string, number, boolean, null or \
         any (if the colon belongs to the name, write `{0}:any`)"
    )]
    KeyType(String),
    /// Settings that cannot hold together, or are out of range.
    #[error("{0}")]
    Conflict(&'static str),
}

/// The settings of a [`Policy`]. Each method sets the policy file's field of the same name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Builder {
    #[serde(rename = "type")]
    pub(crate) container: Container,
    pub(crate) keys: Vec<Key>,
    pub(crate) repeats: Repeats,
    pub(crate) reasoning: Reasoning,
    pub(crate) latex_check: bool,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    /// Texts given in code that did not parse. They are reported by `build`, so that calls chain.
    #[serde(skip)]
    bad_keys: Vec<String>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            container: Container::default(),
            keys: Vec::new(),
            repeats: Repeats::default(),
            reasoning: Reasoning::default(),
            latex_check: true,
            max_bytes: 64 << 20,
            max_depth: jsift_lexer::Options::default().max_depth,
            bad_keys: Vec::new(),
        }
    }
}

impl Builder {
    /// The settings in a policy file.
    ///
    /// # Errors
    /// If the text is not TOML, or a field is unknown or has the wrong type.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        Ok(toml::from_str(text)?)
    }

    /// Sets `type`: what the answer must be.
    pub fn container(self, container: Container) -> Self {
        Self { container, ..self }
    }

    /// Adds one of `keys`: a top-level key that the answer must have, as `name` or `name:type`.
    pub fn key(mut self, key: &str) -> Self {
        match key.parse() {
            Ok(key) => self.keys.push(key),
            Err(_) => self.bad_keys.push(key.to_owned()),
        }
        self
    }

    /// What to do with equal answers.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// How reasoning markers are read.
    pub fn reasoning(self, reasoning: Reasoning) -> Self {
        Self { reasoning, ..self }
    }

    /// Whether to reject an answer in which decoding would turn `\frac` into a form feed and `rac`.
    pub fn latex_check(self, latex_check: bool) -> Self {
        Self { latex_check, ..self }
    }

    /// The longest reply, in bytes. 64 MiB by default.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// The deepest nesting, from 1 to 4096. 512 by default.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Checks the settings and makes the policy.
    ///
    /// # Errors
    /// If a key does not parse, a limit is out of range, or settings contradict each other.
    pub fn build(self) -> Result<Policy, PolicyError> {
        for key in &self.bad_keys {
            key.parse::<Key>()?;
        }
        if !(1..=jsift_lexer::MAX_DEPTH).contains(&self.max_depth) {
            return Err(PolicyError::Conflict("`max_depth` must be from 1 to 4096"));
        }
        Policy::new(self)
    }
}
