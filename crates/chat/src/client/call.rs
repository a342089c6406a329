//! The one retry loop.

use std::time::{Duration, Instant};

use jsift_policy::{Policy, Reason, Rejection};

use super::receive::{Limited, Received, receive};
use super::wait::{Advice, backoff};
use super::{Accepted, Cause, Client, Error, Message, Rejected, Request, message};
use crate::{Failure, FailureKind};

impl Client {
    /// The answer that the policy accepts in the model's reply.
    ///
    /// # Errors
    /// Why the last attempt gave none.
    pub fn ask(&self, policy: &Policy, messages: &[Message]) -> Result<Accepted, Error> {
        self.ask_with(policy, messages, &[], |_| {})
    }

    /// [`Self::ask`], where the references gate allows `references`, and `on_rejected` sees each
    /// rejected reply, for instance to quarantine it.
    ///
    /// # Errors
    /// Why the last attempt gave no answer.
    pub fn ask_with(
        &self,
        policy: &Policy,
        messages: &[Message],
        references: &[&str],
        mut on_rejected: impl FnMut(Rejected),
    ) -> Result<Accepted, Error> {
        // A native call replaces the text before it, so with tools no text is certainly lost.
        let has_tools = self.params.iter().any(|(name, _)| name == "tools" || name == "functions");
        self.call(messages, (!has_tools).then_some(policy), |received, attempts| {
            let Received { reply, is_whole } = received;
            let verdict = match reply.flaw {
                Some(reason) if *is_whole => Err(policy.reject(reason)),
                // The policy's own rejection has the offset and the key.
                Some(reason) => {
                    policy.decide_with(&reply.text, references).and(Err(policy.reject(reason)))
                }
                None => policy.decide_with(&reply.text, references),
            };
            verdict.map(|answer| Accepted::new(answer, &reply.text, attempts)).inspect_err(
                |rejection| {
                    on_rejected(Rejected { rejection, reply: &reply.text, is_whole: *is_whole });
                },
            )
        })
    }

    /// The model's finished reply, which no policy has judged: its text, or its native calls as
    /// `{"name":…,"arguments":…}`, one a line.
    ///
    /// # Errors
    /// Why the last attempt gave none.
    pub fn complete(&self, messages: &[Message]) -> Result<String, Error> {
        self.call(messages, None, |Received { reply, .. }, _| {
            reply.flaw.map_or_else(|| Ok(reply.text.clone()), |reason| Err(Rejection::new(reason)))
        })
    }

    fn call<T>(
        &self,
        messages: &[Message],
        watcher: Option<&Policy>,
        mut judge: impl FnMut(&Received, u32) -> Result<T, Rejection>,
    ) -> Result<T, Error> {
        let deadline = Instant::now() + self.timeout;
        let (mut messages, mut backoff, mut attempts) = (messages.to_vec(), backoff(), 0);
        loop {
            attempts += 1;
            let (cause, wait) = match self.attempt(&messages, watcher, deadline) {
                Ok(received) => {
                    let rejection = match judge(&received, attempts) {
                        Ok(accepted) => return Ok(accepted),
                        Err(rejection) => rejection,
                    };
                    // Feedback is about form, which is not why a model refuses.
                    let may_reask = self.reask && rejection.reason() != Reason::Refused;
                    if may_reask {
                        messages.extend(message::correction(&received.reply.text, &rejection));
                    }
                    (Cause::Rejected(rejection), may_reask.then_some(Duration::ZERO))
                }
                Err((failure, asked)) => {
                    let wait = asked.or(backoff.next()).filter(|_| failure.is_retryable());
                    (Cause::Failed(failure), wait.map(|wait| wait.min(self.max_wait)))
                }
            };
            let left = deadline.saturating_duration_since(Instant::now());
            match wait.filter(|wait| attempts < self.attempts && *wait < left) {
                Some(Duration::ZERO) => {}
                Some(wait) => (self.sleep)(wait),
                None => return Err(Error { cause, attempts }),
            }
        }
    }

    /// One request. A failure comes with the wait that the server asked for.
    fn attempt(
        &self,
        messages: &[Message],
        watcher: Option<&Policy>,
        deadline: Instant,
    ) -> Result<Received, (Failure, Option<Duration>)> {
        let body = message::request_body(&self.model, messages, self.stream, &self.params);
        let timeout = deadline.saturating_duration_since(Instant::now());
        if timeout.is_zero() {
            return Err((FailureKind::Timeout.into(), None));
        }
        let request = Request { endpoint: &self.endpoint, body: &body, timeout };
        let response = self.transport.post(&request).map_err(|failure| (failure, None))?;
        let advice = Advice::of(&response);
        // A server may ignore `stream`, or send an error as plain JSON.
        let kind = response.header("content-type").unwrap_or_default().to_ascii_lowercase();
        let is_events = kind.contains("event-stream") || self.stream && !kind.contains("json");
        let body = Limited::new(response.body, self.max_response_bytes, deadline);
        receive(response.status, is_events, body, watcher).map_err(|failure| advice.apply(failure))
    }
}
