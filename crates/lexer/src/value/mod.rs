//! The JSON grammar, checked a block at a time.
//!
//! The tokenizer works on masks: it checks a block's strings and scalars all at once, and marks
//! where each token starts. The grammar then visits only those bytes.
//!
//! ```text
//! text          {"a,": [10, "\"b"], "c":  true}
//! quoted        .1111.......11111...111........
//! punctuation   1....1.1..1......11....1......1
//! scalars       ........11................1111.
//! token starts  11...1.11.1.1....11.1..1..1...1
//! ```
//!
//! A value with many tokens is first offered to `dense`, which does not visit them one by one.

pub(crate) mod dense;
mod grammar;
pub(crate) mod nesting;
pub(crate) mod observer;
pub(crate) mod scalars;
mod tokenizer;
pub(crate) mod validator;
