//! Runs the tokenizer and the grammar over one value.

use fearless_simd::{dispatch, prelude::*};

use super::dense;
use super::grammar::{Grammar, Stop};
use super::nesting::Spill;
use super::observer::Observer;
use super::scalars::{self, Dialect};
use super::tokenizer::{BadByte, Tokenizer};
use crate::options::Options;
use crate::simd::block::{Bits, Block, WIDTH, unlikely};
use crate::simd::strings::string_end;
use crate::simd::vectors::Vectors;
use crate::span::{Fault, FaultKind};

/// A string that starts before this byte of a block, and is still open at its end, is likely long.
const LONG_STRING_START: usize = 40;

/// How many dense blocks show that a value is worth [`dense`]. A reply's first value is likely to
/// fill the reply; later ones are often short, and come in runs.
pub(crate) const FIRST_PATIENCE: u8 = 1;
pub(crate) const PATIENCE: u8 = 6;

/// A value that is being read. It can pause after any byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Validator {
    /// The next byte to read.
    at: usize,
    tokenizer: Tokenizer,
    grammar: Grammar,
    /// Where the value starts.
    start: usize,
    /// How many more dense blocks make it try [`dense`]; zero once it has.
    patience: u8,
}

/// Where validation ended.
pub(crate) enum Outcome {
    Closed {
        end: usize,
    },
    Failed(FaultSite),
    /// The text ran out first.
    Open,
}

/// A fault, and the state of brackets and strings just before it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaultSite {
    pub fault: Fault,
    pub depth: usize,
    pub in_string: bool,
}

impl Validator {
    /// Starts behind the `{` or `[` at `start`.
    #[inline(always)]
    pub fn new<O: Observer>(text: &[u8], start: usize, max_depth: usize, patience: u8) -> Self {
        Self {
            at: start + 1,
            tokenizer: Tokenizer::default(),
            grammar: Grammar::new(text[start], max_depth, O::MEMBERS),
            start,
            patience,
        }
    }

    /// Reads on until the value closes or fails, or the text runs out.
    #[inline(always)]
    pub fn run<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        while let Some(block) = Block::full(simd, text, self.at) {
            match self.step(block, text, spill, observer) {
                Outcome::Open => {}
                ended => return ended,
            }
            let strings = &mut self.tokenizer.strings;
            if strings.is_open_without(block.equal(b'"') >> LONG_STRING_START) {
                self.at = strings.skip_interior(simd, text, self.at, O::WORD_ESCAPES);
            }
        }
        if self.at < text.len() {
            return self.step(Block::tail(simd, text, self.at), text, spill, observer);
        }
        Outcome::Open
    }

    /// [`Self::run`] for a new validator. A value in the text's last block gets code of its own,
    /// in which the compiler knows that no state comes from an earlier block.
    #[inline(always)]
    pub fn run_from_start<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        if (1..WIDTH).contains(&(text.len() - self.at)) {
            return self.step(Block::tail(simd, text, self.at), text, spill, observer);
        }
        self.run(simd, text, spill, observer)
    }

    /// The end of a value in a complete text, for a new validator.
    #[inline(always)]
    pub fn finish<S: Simd, O: Observer>(
        mut self,
        simd: S,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Result<usize, FaultSite> {
        match self.run_from_start(simd, text, spill, observer) {
            Outcome::Closed { end } => Ok(end),
            Outcome::Failed(site) => Err(site),
            Outcome::Open => Err(self.fault_at_end(text, O::DIALECT)),
        }
    }

    #[inline(always)]
    fn step<S: Simd, O: Observer>(
        &mut self,
        block: Block<S>,
        text: &[u8],
        spill: &mut Spill,
        observer: &mut O,
    ) -> Outcome {
        let base = self.at;
        self.at += block.len;
        let tokens = self.tokenizer.read::<S, O>(block, text, base);
        if !O::TOKENS
            && self.patience > 0
            && dense::suits(block, tokens.starts, text, self.start, base)
            && tokens.fault.is_none()
        {
            self.patience -= 1;
            if self.patience == 0 {
                return self.try_dense(block.vector().token(), text, observer);
            }
        }
        let stop = self.grammar.walk(tokens.starts, text, base..self.at, spill, observer);
        if stop.is_none() && tokens.word_escapes == 0 && tokens.fault.is_none() {
            return Outcome::Open;
        }
        if tokens.word_escapes != 0 {
            unlikely();
            let end = stop.map_or(usize::MAX, |(_, at)| at);
            for at in Bits(tokens.word_escapes).map(|index| base + index).take_while(|&at| at < end)
            {
                observer.word_escape(text, at);
            }
        }
        let failed = |kind, at, in_string| {
            let depth = self.grammar.nesting.depth();
            Outcome::Failed(FaultSite { fault: Fault { kind, at }, depth, in_string })
        };
        match stop {
            None => tokens.fault.map_or(Outcome::Open, |BadByte { at, in_string }| {
                failed(FaultKind::Malformed, at, in_string)
            }),
            Some((Stop::Closed, at)) => Outcome::Closed { end: at + 1 },
            Some((Stop::Misplaced, at)) => failed(FaultKind::Malformed, at, false),
            Some((Stop::TooDeep, at)) => failed(FaultKind::TooDeep, at, false),
        }
    }

    /// Reads the whole value again with [`dense`], and goes back to its start if that fails.
    #[inline(always)]
    fn try_dense<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        text: &[u8],
        observer: &mut O,
    ) -> Outcome {
        let (start, max_depth) = (self.start, self.grammar.nesting.max_depth());
        observer.begin(text, start);
        if let Some(end) = dense::valid_end(text, start, max_depth, Vectors(simd.level()), observer)
        {
            return Outcome::Closed { end };
        }
        observer.begin(text, start);
        *self = Self::new::<O>(text, start, max_depth, 0);
        Outcome::Open
    }

    /// What is wrong with a value that is still open when no more text will come.
    #[inline(always)]
    pub fn fault_at_end(self, text: &[u8], dialect: Dialect) -> FaultSite {
        let fault = match self.tokenizer.scalars.unfinished_fault(text, dialect) {
            Some(at) => Fault { kind: FaultKind::Malformed, at },
            None => Fault { kind: FaultKind::Truncated, at: text.len() },
        };
        FaultSite { fault, depth: self.grammar.nesting.depth(), in_string: false }
    }
}

/// The offset just past the value, of any type, that starts at `start`.
///
/// # Errors
/// The value's first fault.
#[inline]
pub fn value_end<O: Observer>(
    text: &[u8],
    start: usize,
    options: &Options,
    observer: &mut O,
) -> Result<usize, Fault> {
    observer.begin(text, start);
    match text.get(start) {
        Some(b'{' | b'[') => {}
        Some(b'"') => return string_end(text, start, options.vectors),
        _ => return scalars::scalar_end(text, start, O::DIALECT),
    }
    dispatch!(options.vectors.0, simd => {
        let validator = Validator::new::<O>(text, start, options.max_depth, FIRST_PATIENCE);
        validator.finish(simd, text, &mut Spill::default(), observer).map_err(|site| site.fault)
    })
}
