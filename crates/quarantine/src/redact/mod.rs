//! Finds secrets and replaces them.
//!
//! Each rule makes its own pass and reports byte ranges. No range holds a quote that delimits a
//! JSON string, splits an escape, or lies outside a string of valid JSON, which thus stays valid.
//! The one exception is a password that is a JSON number, which becomes a string.

mod decoded;
mod field;
mod line;
mod pem;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use self::decoded::Decoded;

/// It has no brackets, which in prose would look like JSON.
const REDACTED: &str = "REDACTED";

/// A word's start, also behind an escape such as `\n` or `%20`, which ends in a word character.
const START: &str = r"(?:\b|_|\\[bfnrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2})";

/// Keys that no word resembles. The least lengths are low, so that cut-off keys count.
const KEYS: &str = r"
      sk-(?:ant-[a-z]+\d\d|or-v1|proj|svcacct)-[\w-]{16,}       # Anthropic, OpenRouter, OpenAI
    | (?:AIza|GOCSPX-)[\w-]{20,} | ya29\.[\w-]{20,}(?:\.[\w-]+)* | ya29\.c\.[\w-]{20,}  # Google
    | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b | ABSK[A-Za-z0-9+/=]{40,}                   # AWS
    | gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{22,}           # GitHub
    | gl(?:pat|ptt|dt|rt|cbt|oas)-[\w-]{20,}(?:\.[\w-]+)*       # GitLab
    | (?:xox[abeprs]|xapp)-\d[\w-]{10,}                         # Slack
    | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}            # Stripe
    | SG\.[\w-]{22}\.[\w-]{16,}                                 # SendGrid
    | pypi-AgE[\w-]{20,}                                        # PyPI
    | AGE-SECRET-KEY-1[A-Z0-9]{20,}                             # age
";

/// Prefixes that also start names, such as `hf_hub_download`: the rest must look random.
const PREFIXES: &str = r"
      sk- | sk_ | csk-          # OpenAI, DeepSeek and others; ElevenLabs; Cerebras
    | hf_ | gsk_ | xai-         # Hugging Face, Groq, xAI
    | pplx- | r8_ | nvapi-      # Perplexity, Replicate, NVIDIA
    | tvly- | lsv2_ | npm_      # Tavily, LangSmith, npm
";

struct Secret<'a> {
    range: Range<usize>,
    /// What its replacement needs on either side.
    quote: &'a str,
}

/// A pattern whose first group is a secret if it passes the test.
type Rule = (Regex, fn(&[u8]) -> bool);

static RULES: LazyLock<[Rule; 7]> = LazyLock::new(|| {
    let token = r"(?:[\w.~+/=-]|\\+/)";
    let slash = r"\\*/";
    [
        (compile(&format!("{START}({KEYS})")), |_| true),
        (compile(&format!(r"{START}((?:{PREFIXES})[\w-]{{16,}})")), looks_random),
        // A JWT, whose header starts with `{"` in base64.
        (compile(&format!(r"{START}(eyJ[\w-]{{8,}}\.[\w-]*(?:\.?[\w-])+)")), |_| true),
        (compile(&format!(r"{START}(?i:bearer)(?:[\ \t]+|%20)({token}{{7,}}[\w=+-])")), is_token),
        (compile(&format!(r"{START}(?i:basic)[\ \t]+({token}{{7,}}[\w=+])")), is_login),
        (
            compile(&format!(
                r#"(?i:authorization)[\\"']*\ *[:=][\ \\"']*(?i:bearer|token|key|bot)\ +({token}{{8,}})"#
            )),
            |token| !is_placeholder(token),
        ),
        (compile(&format!(r#":{slash}{slash}[^\s:/"\\]*:([^\s/"\\]+)@"#)), |password| {
            !is_placeholder(password) && !starts_with_port(password)
        }),
    ]
});

/// Replaces API keys, tokens, passwords and private keys by `REDACTED`, in linear time.
///
/// Valid JSON stays valid, and the result is borrowed exactly when nothing was replaced. Secrets
/// are known by their form or by the name before them; one with neither stays.
///
/// ```
/// use jsift_quarantine::redact;
///
/// assert_eq!(redact(r#"{"password": "hunter2"}"#), r#"{"password": "REDACTED"}"#);
/// assert_eq!(redact("the bearer of news"), "the bearer of news");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let decoded = Decoded::of(text);
    let mut secrets = find_all(text);
    // Both are searched, since a decoded character may seem to end a value.
    if let Some(decoded) = &decoded {
        for secret in find_all(&decoded.text) {
            secrets.push(Secret { range: decoded.in_written(secret.range), ..secret });
        }
    }
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }

    secrets.sort_by_key(|secret| secret.range.start);
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for Secret { range, quote } in secrets {
        if range.start >= done {
            out.extend([&text[done..range.start], quote, REDACTED, quote]);
        }
        done = done.max(range.end);
    }
    out.push_str(&text[done..]);
    Cow::Owned(out)
}

fn find_all(text: &str) -> Vec<Secret<'_>> {
    let mut ranges = Vec::new();
    for rule in &*RULES {
        find(rule, text.as_bytes(), &mut ranges);
    }
    pem::find(text.as_bytes(), &mut ranges);
    let mut secrets = Vec::from_iter(ranges.into_iter().map(|range| Secret { range, quote: "" }));
    field::find(text, &mut secrets);
    secrets
}

fn find((pattern, is_secret): &Rule, text: &[u8], secrets: &mut Vec<Range<usize>>) {
    // Capturing allocates, and most replies hold nothing.
    let Some(first) = pattern.find(text) else { return };
    for found in pattern.captures_iter(&text[first.start()..]).filter_map(|groups| groups.get(1)) {
        if is_secret(found.as_bytes()) {
            let start = first.start() + found.start();
            // In `\npm_…` the first letter may belong to an escape.
            let escaped = text[..start].ends_with(b"\\") && b"bfnrt".contains(&text[start]);
            secrets.push(start + usize::from(escaped)..start + found.len());
        }
    }
}

/// Compiles a pattern over bytes, in which white space and `#` comments are ignored.
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern)
        .unicode(false)
        .ignore_whitespace(true)
        .build()
        .expect("the patterns are constants")
}

/// Whether `text` changes case, or between letters and digits, more often than a name does, or
/// has a run longer than any word.
fn looks_random(text: &[u8]) -> bool {
    let is_change = |pair: &&[u8]| {
        matches!(
            pair,
            [b'a'..=b'z', b'A'..=b'Z']
                | [b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9']
                | [b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z']
        )
    };
    text.windows(2).filter(is_change).nth(2).is_some()
        || text.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| run.len() >= 24)
}

/// Whether `value`, which its context calls a token or key, looks like one.
fn is_token(value: &[u8]) -> bool {
    let mixed = value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic);
    value.len() >= 8
        && value.iter().all(u8::is_ascii_graphic)
        && !is_placeholder(value)
        && (mixed || looks_random(value))
}

/// Whether `token` is `user:password` in base64, and so no word that happens to follow "basic".
fn is_login(token: &[u8]) -> bool {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bits, mut count, mut colon) = (0_usize, 0, false);
    for digit in token.iter().filter_map(|byte| DIGITS.iter().position(|digit| digit == byte)) {
        bits = bits << 6 | digit;
        count += 6;
        if count >= 8 {
            count -= 8;
            match (bits >> count) as u8 {
                b':' if !colon => colon = true,
                ..b' ' => return false,
                0x80.. if !colon => return false,
                _ => {}
            }
        }
    }
    colon
}

/// Whether `value` stands in for a secret: `$TOKEN`, `<password>`, `YOUR_KEY`, `****`, `string`.
fn is_placeholder(value: &[u8]) -> bool {
    const WORDS: [&str; 9] =
        [REDACTED, "false", "null", "none", "optional", "password", "required", "string", "true"];
    let is_name = |name: &[u8]| name.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    match value {
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'$', b'{', .., b'}'] => true,
        [b'$', name @ ..] => is_name(name),
        _ => {
            is_name(value) && value.contains(&b'_')
                || value.iter().all(|byte| b"*.xX".contains(byte))
                || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
        }
    }
}

/// Whether what stands between a URL's colon and an `@` is a port: `host:80?to=a@b`.
fn starts_with_port(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (1..=5).contains(&digits) && matches!(text.get(digits), Some(b'?' | b','))
}
