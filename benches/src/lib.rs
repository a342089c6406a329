//! What the benchmarks share: the corpus, the peers, a fair clock, and the ways to read a reply.

pub mod corpus;
pub mod jobs;
pub mod peers;
pub mod timing;
pub mod ways;
