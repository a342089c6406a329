//! Asks OpenRouter or any OpenAI-compatible server, and returns an accepted answer or a reason.
//!
//! `Client` makes the call, and needs the default feature `http`. With a client of your own,
//! [`classify`] says whether a response is usable, and if not, whether to try again.

mod classify;
#[cfg(feature = "http")]
mod client;
mod failure;

pub use classify::classify;
#[cfg(feature = "http")]
pub use client::{
    Accepted, Cause, Client, Endpoint, Error, Http, Message, Rejected, Request, Response,
    SetupError, Transport,
};
pub use failure::{Failure, FailureKind};
