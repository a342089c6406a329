//! The way in which most replies start, read without the state machine.

use core::ops::Range;

use fearless_simd::{Simd, dispatch};

use crate::options::Options;
use crate::prose::{bracket, line, reasoning};
use crate::value::nesting::Spill;
use crate::value::observer::Observer;
use crate::value::validator::{FIRST_PATIENCE, FaultSite, Validator};

/// The start of a whole reply: perhaps a `<think>` block, perhaps a `json` fence, then a container.
///
/// That is all of most replies, and a caller that sees so needs no [`Lexer`](crate::Lexer). For the
/// others, [`Lexer::behind`](crate::Lexer::behind) goes on from here.
#[derive(Debug, Clone, Copy)]
pub struct Opening {
    /// Where the reasoning ends that starts the reply. Zero if there is none.
    pub reasoning_end: usize,
    /// Where the container starts, and its end or its fault.
    pub(crate) container: Option<(usize, Result<usize, FaultSite>)>,
}

impl Opening {
    /// Nothing has been read.
    pub const NONE: Self = Self { reasoning_end: 0, container: None };

    /// Reads as much of `text` as has the usual form. Fences are not reported, whatever `options` say.
    #[inline(always)]
    pub fn read<O: Observer>(text: &[u8], options: &Options, observer: &mut O) -> Self {
        dispatch!(options.vectors.0, simd => {
            let reasoning_end = if options.reasoning { leading_think_end(simd, text) } else { 0 };
            let Some(start) = Self::container_start(text, reasoning_end) else {
                return Self { reasoning_end, container: None };
            };
            observer.begin(text, start);
            let validator = Validator::new::<O>(text, start, options.max_depth, FIRST_PATIENCE);
            let end = validator.finish(simd, text, &mut Spill::default(), observer);
            Self { reasoning_end, container: Some((start, end)) }
        })
    }

    /// The container, if it is valid.
    #[inline(always)]
    pub fn value(&self) -> Option<Range<usize>> {
        let (start, end) = self.container?;
        Some(start..end.ok()?)
    }

    /// Where a container starts that has only white space or a `json` fence between it and `at`.
    #[inline(always)]
    pub fn container_start(text: &[u8], at: usize) -> Option<usize> {
        let rest = skip_space(&text[at..]);
        let rest = match rest {
            [b'`', ..] => {
                rest.strip_prefix(b"```json\n").or_else(|| rest.strip_prefix(b"``` json\n"))?
            }
            _ => rest,
        };
        let start = text.len() - rest.len();
        let is_container = match rest.first()? {
            b'{' => !bracket::fails_at_once(text, start),
            b'[' => matches!(rest.get(1)?, b'{' | b'[' | b'"' | b'\n' | b' ' | b'0'..=b'9'),
            _ => false,
        };
        is_container.then_some(start)
    }
}

/// The end of the `<think>` block that starts the text, or zero.
#[inline(always)]
fn leading_think_end<S: Simd>(simd: S, text: &[u8]) -> usize {
    let start = text.len() - skip_space(text).len();
    // What may follow another spelling of the end marker is for the full scan to judge.
    let end = reasoning::think_block_end(simd, text, start);
    end.filter(|&end| text[..end].ends_with(b"</think>")).unwrap_or(0)
}

/// Compares, because the table of `line::is_space` costs a short reply 5%.
#[inline(always)]
fn skip_space(text: &[u8]) -> &[u8] {
    line::trim_start(text, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
}
