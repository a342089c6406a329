//! How long to wait before the next request.

use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};

use super::Response;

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
pub(super) fn retry_after(response: &Response) -> Option<Duration> {
    let number = |name, per_second: f64| {
        let count = response.header(name)?.parse::<f64>().ok().filter(|count| *count > 0.0)?;
        Some(Duration::try_from_secs_f64(count / per_second).unwrap_or(Duration::MAX))
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(response.header("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    })
}
