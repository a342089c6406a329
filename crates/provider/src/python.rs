//! Respells Python's `repr` of a dict or list as JSON. pandas writes such cells to CSV.

/// Appends the JSON for `repr`. What is no literal, such as an enum's member, becomes a string.
/// Text that is no `repr` gives text that is no JSON.
pub(crate) fn write_json(repr: &str, json: &mut String) {
    let mut rest = repr.trim_ascii();
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '{' | '}' | '[' | ']' | ',' | ':' => {
                json.push(first);
                1
            }
            '\'' | '"' => {
                let len = string_len(rest);
                write_string(rest[1..len].strip_suffix(first).unwrap_or(&rest[1..len]), json);
                len
            }
            _ => {
                let len = term_len(rest);
                match rest[..len].trim_ascii_end() {
                    "None" | "nan" => json.push_str("null"),
                    "True" => json.push_str("true"),
                    "False" => json.push_str("false"),
                    term if !term.ends_with("inf") && term.parse::<f64>().is_ok() => {
                        json.push_str(term)
                    }
                    term => write_string(term, json),
                }
                len
            }
        };
        rest = rest[len..].trim_ascii_start();
    }
}

/// The length of the string that `text` starts with, quotes included.
fn string_len(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// The length of a term such as `1.5`, `<Reason.STOP: 1>` or `Usage(tokens=[1, 2])`.
fn term_len(text: &str) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'\'' | b'"' => at += string_len(&text[at..]) - 1,
            b'(' | b'<' => depth += 1,
            b')' | b'>' => depth = depth.saturating_sub(1),
            b',' | b':' | b'}' | b']' if depth == 0 => break,
            _ => {}
        }
        at += 1;
    }
    at
}

fn write_string(inside: &str, json: &mut String) {
    json.push('"');
    let mut chars = inside.chars();
    while let Some(char) = chars.next() {
        match char {
            '"' => json.push_str("\\\""),
            '\\' => match chars.next() {
                Some('\'') => json.push('\''),
                Some('x') => json.push_str("\\u00"),
                Some('U') => {
                    let point = chars
                        .by_ref()
                        .take(8)
                        .try_fold(0, |point, digit| Some(point << 4 | digit.to_digit(16)?));
                    // A bad escape stays bad.
                    json.push(point.and_then(char::from_u32).unwrap_or('\0'));
                }
                other => json.extend(['\\'].into_iter().chain(other)),
            },
            _ => json.push(char),
        }
    }
    json.push('"');
}
