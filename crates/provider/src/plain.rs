//! Tells an ordinary reply from a string that may hold a provider's response, without parsing it.

use jsift_lexer::{Vectors, any_outer_colon};
use memchr::memchr_iter;

use crate::names::Use;

/// True if a string that stands where a reply would is that reply, whatever else it holds: it is
/// not blank, no stored response or error, and no saved stream.
#[inline]
pub fn is_plain_text(text: &str) -> bool {
    !text.trim_ascii_start().is_empty() && !may_be_stored(text.as_bytes())
}

/// False for a text that is certainly no stored response or stream.
#[inline]
pub(crate) fn may_be_stored(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'{', members @ ..] if opens_an_answer(members.trim_ascii_start()) => false,
        [b'[', elements @ ..] if opens_with_chunk(elements.trim_ascii_start()) => true,
        json @ [b'{' | b'[', ..] => has_known_member(json) && has_providers_key(json),
        [b'`', ..] => false,
        other => may_be_events(other) || is_sdk_error(other),
    }
}

/// True if a text starts as server-sent events do.
#[inline]
pub(crate) fn may_be_events(text: &[u8]) -> bool {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
    ["data:", "event:", ":", "id:", "retry:"].iter().any(|start| text.starts_with(start.as_bytes()))
}

/// True for the message of an exception of OpenAI's or Anthropic's SDK, alone or after its class.
#[inline]
pub(crate) fn is_sdk_error(text: &[u8]) -> bool {
    const LONGEST_CLASS: usize = 48;
    let is_message = |text: &[u8]| {
        let code = text.trim_ascii_start().strip_prefix(b"Error code: ");
        matches!(code, Some([b'4' | b'5', _, _, b' ', b'-', ..]))
    };
    let text = text.trim_ascii_start();
    let first_space = text.iter().take(LONGEST_CLASS).position(|&byte| byte == b' ');
    is_message(text)
        || first_space.is_some_and(|at| text[..at].ends_with(b":") && is_message(&text[at..]))
}

/// True if a list's first element is a string that starts as a chunk or an event does.
#[inline]
fn opens_with_chunk(elements: &[u8]) -> bool {
    matches!(elements, [b'"' | b'\'', text @ ..] if text.starts_with(b"{") || may_be_events(text))
}

/// No provider has these members at the top, so the commonest answers are spared the search.
#[inline]
fn opens_an_answer(members: &[u8]) -> bool {
    let starts = [r#""reasoning": ""#, r#""reasoning":""#, r#""answer""#];
    starts.iter().any(|start| members.starts_with(start.as_bytes()))
}

/// A response, or each item of a list of them, has a member at its top that some format reads.
fn has_known_member(json: &[u8]) -> bool {
    // Python's quotes hide no brackets from the count, so a `repr` is searched whole.
    let is_repr = json.iter().find(|byte| !b"{[ \n\r\t".contains(byte)) == Some(&b'\'');
    let levels = if json[0] == b'{' { 1 } else { 2 };
    // LangChain keeps the response under `raw`, beside its parsed answer.
    let is_known = |key: &str| Use::of(key) == Use::Read || key == "raw";
    is_repr
        || any_outer_colon(json, levels, Vectors::best(), |colon| {
            quoted_key(&json[..colon]).is_some_and(is_known)
        })
}

/// The key with which the text before a colon ends. A bare key ends the search at once, which
/// would otherwise go back to the start from every colon.
fn quoted_key(before_colon: &[u8]) -> Option<&str> {
    let before_quote = before_colon.trim_ascii_end().strip_suffix(b"\"")?;
    str::from_utf8(before_quote.rsplit(|&byte| byte == b'"').next()?).ok()
}

/// True if a value starts with the `type` of a text part, or of one of LangChain's messages.
fn is_providers_type(value: &[u8]) -> bool {
    let word = value.trim_ascii_start().split(|byte| matches!(byte, b'"' | b'\'')).nth(1);
    matches!(word, Some(b"text" | b"output_text" | b"human" | b"ai"))
}

/// Every response that is opened has one of these keys, or a provider's `type`, at some depth.
fn has_providers_key(text: &[u8]) -> bool {
    const KEY_ENDINGS: [&str; 22] = [
        "choices",
        "candidates",
        "role",
        "object",
        "error",
        "done",
        "_reason",
        "Reason",
        "eedback",
        "stop_type",
        "stopped_limit",
        "tokens_predicted",
        "id_slot",
        "generated_text",
        "kwargs",
        "response_metadata",
        "status_code",
        "statusCode",
        "detail",
        "custom_id",
        "outputBodyJson",
        "delta",
    ];
    memchr_iter(b':', text).any(|colon| match text[..colon].trim_ascii_end() {
        [.., b't', b'y', b'p', b'e', b'"' | b'\''] if is_providers_type(&text[colon + 1..]) => true,
        [key @ .., b'"' | b'\''] => {
            KEY_ENDINGS.iter().any(|ending| key.ends_with(ending.as_bytes()))
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::{is_plain_text, quoted_key};

    #[test]
    fn the_search_for_a_key_stops_at_a_bare_one() {
        assert_eq!(quoted_key(br#"{"a": 1, "choices" "#), Some("choices"));
        assert_eq!(quoted_key(br#"{"choices": 1, b"#), None);
        // A search from each of these colons to the start would take many minutes.
        assert!(is_plain_text(&format!("{{{}}}", "k: 1, ".repeat(1 << 19))));
    }
}
