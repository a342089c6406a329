//! The lexer against worked examples, a byte-at-a-time oracle and `serde_json`.

mod block_edges;
mod bytes;
mod check;
mod dense;
mod examples;
mod exhaustive;
mod generate;
mod growing;
mod json_test_suite;
mod linear;
mod markers;
mod nesting;
mod observers;
mod oracle;
mod python;
mod replies;
mod sinks;
mod strings;
mod values;
