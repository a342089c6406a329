//! From a reply's spans to one chosen value.
//!
//! `scan` takes each span from the lexer, has `classify` give it a `role`, and adds it to the
//! `summary`. Then `rules` reads the summary. `hidden` comes before all this, if the policy has
//! tags of its own.

pub(crate) mod baselines;
pub(crate) mod candidate;
pub(crate) mod classify;
pub(crate) mod context;
pub(crate) mod findings;
pub(crate) mod hidden;
pub(crate) mod keys;
pub(crate) mod later_answer;
pub(crate) mod lexed;
pub(crate) mod notes;
pub(crate) mod reasoning;
pub(crate) mod role;
pub(crate) mod rules;
pub(crate) mod scan;
pub(crate) mod summary;
