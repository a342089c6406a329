//! Paths into a value: JSON pointers (RFC 6901), or plain names.

use std::fmt;
use std::str::FromStr;

use crate::Node;

/// A JSON pointer such as `/ideas/0/title`. A text without a leading slash is one top-level key.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer(Vec<String>);

/// A pointer that RFC 6901 does not allow.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("in the pointer `{0}`, write `~` as `~0` and a `/` inside a key as `~1`")]
pub struct PointerError(String);

impl Pointer {
    /// The keys and indices along the path, decoded.
    pub fn steps(&self) -> &[String] {
        &self.0
    }

    /// The part of `root` at this path.
    #[inline]
    pub fn find<'a>(&self, root: Node<'a>) -> Option<Node<'a>> {
        self.0.iter().try_fold(root, |node, step| node.child(step))
    }
}

impl<Step: Into<String>> FromIterator<Step> for Pointer {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().map(Into::into).collect())
    }
}

impl FromStr for Pointer {
    type Err = PointerError;

    fn from_str(text: &str) -> Result<Self, PointerError> {
        let Some(path) = text.strip_prefix('/') else {
            return Ok((!text.is_empty()).then_some(text).into_iter().collect());
        };
        if path.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            return Err(PointerError(text.to_owned()));
        }
        Ok(path.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|step| write!(f, "/{}", step.replace('~', "~0").replace('/', "~1")))
    }
}
