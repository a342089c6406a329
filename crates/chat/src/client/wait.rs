//! Whether to make another request, and how long to wait before it.

use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};

use super::Response;
use crate::{Failure, FailureKind};

/// What the headers of a response say about trying again.
pub(super) struct Advice {
    should_retry: Option<bool>,
    wait: Option<Duration>,
}

impl Advice {
    pub fn of(response: &Response) -> Self {
        // The headers of a 200 were sent before anything went wrong.
        let header = response.header("x-should-retry").filter(|_| response.status != 200);
        let should_retry = header.and_then(|value| value.parse().ok());
        Self { should_retry, wait: retry_after(response) }
    }

    /// The failure as the server rates it, and the wait that it asks for.
    pub fn apply(self, mut failure: Failure) -> (Failure, Option<Duration>) {
        // No wait cures a spent quota, whatever the header says.
        if failure.kind() != FailureKind::QuotaSpent {
            failure.is_retryable = self.should_retry.unwrap_or(failure.is_retryable);
        }
        (failure, self.wait)
    }
}

/// Half a second, doubling up to 8 s. Jitter adds up to as much again.
pub(super) fn backoff() -> impl Iterator<Item = Duration> {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(500))
        .with_max_delay(Duration::from_secs(8))
        .without_max_times()
        .with_jitter()
        .build()
}

/// The wait that the server asks for, unless it is zero, negative or unreadable.
fn retry_after(response: &Response) -> Option<Duration> {
    let number = |name, per_second: f64| {
        let count = response.header(name)?.parse::<f64>().ok().filter(|count| *count > 0.0)?;
        Some(Duration::try_from_secs_f64(count / per_second).unwrap_or(Duration::MAX))
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(response.header("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    })
}
