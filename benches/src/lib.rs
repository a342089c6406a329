//! What the benchmarks share: the corpus, the peers and a fair clock.

pub mod corpus;
pub mod peers;
pub mod timing;
