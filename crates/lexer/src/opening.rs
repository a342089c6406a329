//! The way in which most replies start, read without the state machine.

use core::ops::Range;

use fearless_simd::dispatch;

use crate::options::Options;
use crate::prose::{bracket, reasoning};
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
            // What may follow another spelling of the end marker is for the full scan to judge.
            let reasoning_end = match reasoning::think_block_end(simd, text, 0) {
                Some(end) if options.reasoning && text[..end].ends_with(b"</think>") => end,
                _ => 0,
            };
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

    /// Where a container starts that has only a little white space or a `json` fence between it and `at`.
    #[inline(always)]
    pub fn container_start(text: &[u8], at: usize) -> Option<usize> {
        let ([b'\n', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] | rest) = &text[at..];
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
