//! Other ways to find the answer: the user's own, and the baselines that scan differently.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use jsift_lexer::{Kind, Options, string_end};
use memchr::{memchr, memchr3, memrchr};

use crate::inspector::Inspector;
use crate::settings::Scanner;
use crate::{Policy, Reason, Rejection};

/// A way to find the answer in a reply, in place of the policy's own.
///
/// The policy then checks that the chosen bytes are valid JSON of its shape, and applies its
/// repairs and gates. A function with the signature of [`Self::choose`] is a chooser.
///
/// ```
/// use std::ops::Range;
/// use jsift_lexer::Kind;
/// use jsift_policy::{Policy, Reason, Rejection};
///
/// fn after_verdict(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
///     let mut values = policy.spans(reply).filter(|span| span.kind == Kind::Value);
///     let chosen = values.find(|span| reply[..span.start].ends_with("VERDICT: "));
///     chosen.map(|span| span.range()).ok_or(Rejection::new(Reason::NoMatch))
/// }
///
/// let policy = Policy::builder().chooser(after_verdict).build()?;
/// assert_eq!(policy.decide("[1, 2] VERDICT: [3, 4]")?.as_str(), "[3, 4]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Chooser: Send + Sync {
    /// The bytes of the answer. [`Policy::spans`] and [`Policy::has_shape`] help to find them.
    ///
    /// # Errors
    /// Why there is none.
    fn choose(&self, reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection>;
}

impl<F: Fn(&str, &Policy) -> Result<Range<usize>, Rejection> + Send + Sync> Chooser for F {
    fn choose(&self, reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
        self(reply, policy)
    }
}

#[derive(Clone)]
pub(crate) struct SharedChooser(pub Arc<dyn Chooser>);

impl fmt::Debug for SharedChooser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Chooser")
    }
}

impl Scanner {
    pub fn chooser(self) -> Option<SharedChooser> {
        Some(SharedChooser(match self {
            Self::Lexer => return None,
            Self::RawDecode => Arc::new(raw_decode),
            Self::BraceSlice => Arc::new(brace_slice),
            Self::FirstFence => Arc::new(first_fence),
        }))
    }
}

fn raw_decode(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
    let text = reply.as_bytes();
    let (mut at, mut chosen, mut missing) = (0, None, Reason::NoJson);
    // A quote that a failed string passed over would fail at the same byte.
    let mut strings_fail_until = 0;
    while let Some(start) = memchr3(b'{', b'[', b'"', &text[at..]).map(|distance| at + distance) {
        at = start + 1;
        if text[start] == b'"' {
            if start >= strings_fail_until {
                match string_end(text, start, policy.lexing.vectors) {
                    Ok(end) => at = end,
                    Err(fault) => strings_fail_until = fault.at,
                }
            }
        } else if text[start] == b'['
            || matches!(text[at..].trim_ascii_start(), [] | [b'"' | b'}', ..])
        {
            let (seen, end) = Inspector::at(&policy.shape, &policy.lexing, text, start)
                .map_err(|fault| policy.reject(fault.kind.into()).at(fault.at))?;
            (at, missing) = (end, Reason::NoMatch);
            if policy.shape.is_met(&text[start..at], seen.keys)
                && chosen.replace(start..at).is_some()
            {
                return Err(policy.reject(Reason::Ambiguous).at(start));
            }
        }
    }
    chosen.ok_or_else(|| policy.reject(missing))
}

fn brace_slice(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
    let start = memchr(b'{', reply.as_bytes()).ok_or_else(|| policy.reject(Reason::NoJson))?;
    let last = memrchr(b'}', reply.as_bytes()).filter(|&last| last > start);
    Ok(start..last.map_or(reply.len(), |last| last + 1))
}

fn first_fence(reply: &str, policy: &Policy) -> Result<Range<usize>, Rejection> {
    let spans =
        jsift_lexer::spans(reply, Options { fences: true, reasoning: false, ..policy.lexing });
    let mut fences = spans.filter(|span| matches!(span.kind, Kind::Fence { .. }));
    let opener = fences.next().ok_or_else(|| policy.reject(Reason::NoFence))?;
    let content = &reply[opener.end..fences.next().map_or(reply.len(), |closer| closer.start)];
    let start = opener.end + content.len() - content.trim_start().len();
    Ok(start..start + content.trim().len())
}
