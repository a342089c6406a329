//! Tells a usable response from a failure, and a passing failure from a lasting one.

use jsift_policy::Reason;
use jsift_provider::{Reader, ReplyFailure, Response};
use jsift_tree::{Index, Node, Type};

use crate::{Failure, FailureKind};

/// What OpenAI and Anthropic call a 429 that waiting does not cure.
const QUOTA_SPENT: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
];

/// Checks that a whole, unstreamed response holds a finished reply in its first choice.
///
/// ```
/// use jsift_chat::classify;
///
/// assert!(classify(200, br#"{"choices": [{"message": {"content": "Hi"}}]}"#).is_ok());
///
/// let failure = classify(200, br#"{"error": {"code": 502}}"#).unwrap_err();
/// assert_eq!((&*failure.code(), failure.is_retryable()), ("http_502", true));
/// ```
///
/// # Errors
/// Why it does not, and whether to try again.
pub fn classify(status: u16, body: &[u8]) -> Result<(), Failure> {
    match read(status, body)?.flaw {
        Some(reason) => Err(FailureKind::Unfinished(reason).into()),
        None => Ok(()),
    }
}

/// What the model said in the first choice.
pub(crate) struct Reply {
    /// Its text, or its native calls, one a line.
    pub text: String,
    /// Why it cannot be accepted, whatever the text looks like.
    pub flaw: Option<Reason>,
}

pub(crate) fn read(status: u16, body: &[u8]) -> Result<Reply, Failure> {
    let mut index = Index::default();
    let root = parse(body, &mut index);
    if status != 200 {
        let is_spent = root.ok().and_then(error_in).is_some_and(is_quota_spent);
        let kind = if is_spent { FailureKind::QuotaSpent } else { FailureKind::Http(status) };
        return Err(kind.into());
    }
    let root = root?;
    match error_in(root) {
        Some(error) => Err(by_own_code(error)),
        None => Ok(reply_in(root)?),
    }
}

fn parse<'a>(body: &'a [u8], index: &'a mut Index) -> Result<Node<'a>, FailureKind> {
    let text = str::from_utf8(body).map_err(|error| match error.error_len() {
        Some(_) => FailureKind::BadResponse,
        None => FailureKind::BrokenOff,
    })?;
    let text = text.trim_start_matches('\u{feff}').trim();
    match index.parse(text) {
        Ok(root) if root.kind() == Type::Object => Ok(root),
        Err(_) if text.is_empty() => Err(FailureKind::EmptyResponse),
        Err(fault) if fault.at == text.len() => Err(FailureKind::BrokenOff),
        _ => Err(FailureKind::BadResponse),
    }
}

fn reply_in(root: Node) -> Result<Reply, FailureKind> {
    let mut reader = Reader::default();
    let response = reader.read(root).map_err(|_| match root.get("choices") {
        Some(choices) if matches!(choices.json(), "null" | "[]") => FailureKind::EmptyResponse,
        _ => FailureKind::BadResponse,
    })?;
    first_choice(response)
}

pub(crate) fn first_choice(response: Response) -> Result<Reply, FailureKind> {
    let mut parts = response.replies().filter(|part| part.choice.unwrap_or(0) == 0);
    let text = parts.clone().map(|part| part.text).collect::<Vec<_>>().join("\n");
    let flaw = match parts.find_map(|part| part.failure) {
        Some(ReplyFailure::ProviderError) => return Err(FailureKind::ProviderError),
        stop => stop.map(Reason::from),
    };
    let reply = Reply { text, flaw };
    if reply.flaw.is_none() && reply.text.trim().is_empty() {
        return Err(FailureKind::EmptyResponse);
    }
    Ok(reply)
}

/// The error of a body or a chunk. OpenRouter may put it in the choice, beside partial content.
pub(crate) fn error_in(root: Node) -> Option<Node> {
    let choice = root.get("choices").and_then(|choices| choices.at(0));
    let mut errors = [Some(root), choice].into_iter().filter_map(|holder| holder?.get("error"));
    errors.find(|error| !matches!(error.json(), "null" | "false" | "0" | "\"\"" | "{}" | "[]"))
}

/// The failure for an error that came under status 200.
pub(crate) fn by_own_code(error: Node) -> Failure {
    if is_quota_spent(error) {
        return FailureKind::QuotaSpent.into();
    }
    let status = ["code", "type"].into_iter().find_map(|key| match &*error.get(key)?.text() {
        "rate_limit_exceeded" | "rate_limit_error" => Some(429),
        "server_error" => Some(500),
        code => code.parse().ok().filter(|status| (400..600).contains(status)),
    });
    let mut failure = Failure::from(status.map_or(FailureKind::ProviderError, FailureKind::Http));
    let advice = error.get("availability").and_then(|it| it.get("retryable")?.json().parse().ok());
    failure.is_retryable = advice.unwrap_or(failure.is_retryable);
    failure
}

fn is_quota_spent(error: Node) -> bool {
    let detail = error.get("details").and_then(|details| details.get("error_code"));
    let mut names = [error.get("type"), error.get("code"), detail].into_iter().flatten();
    names.any(|name| QUOTA_SPENT.iter().any(|known| name.is(known)))
}
