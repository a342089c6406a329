//! A verdict as JSON.

use jsift_tree::{write_one_line, write_string};

use super::answer::Verdict;

/// Appends the members of a verdict's JSON object, on one line and without the braces, so that the
/// caller can add members of its own: `"status":"accept","span":[6,20],"value":…`.
#[inline]
pub fn write_verdict(verdict: &Verdict, out: &mut String) {
    let number = |prefix: &str, number: usize, out: &mut String| {
        out.push_str(prefix);
        out.push_str(itoa::Buffer::new().format(number));
    };
    match verdict {
        Ok(answer) => {
            number(r#""status":"accept","span":["#, answer.span().start, out);
            number(",", answer.span().end, out);
            out.push_str(r#"],"value":"#);
            write_one_line(answer.as_str(), out);
            for (index, repair) in answer.repairs().iter().enumerate() {
                out.push_str(if index == 0 {
                    r#","repairs":[{"name":""#
                } else {
                    r#"},{"name":""#
                });
                out.push_str(repair.kind.name());
                number(r#"","offset":"#, repair.offset, out);
            }
            if !answer.repairs().is_empty() {
                out.push_str("}]");
            }
            if answer.is_fallback() {
                out.push_str(r#","fallback":true"#);
            }
        }
        Err(rejection) => {
            out.push_str(r#""status":"reject","reason":""#);
            out.push_str(rejection.reason().code());
            out.push('"');
            if let Some(offset) = rejection.offset() {
                number(r#","offset":"#, offset, out);
            }
            if let Some(key) = rejection.key() {
                out.push_str(r#","key":"#);
                write_string(key, out);
            }
            if let Some(gate) = rejection.gate() {
                out.push_str(r#","path":"#);
                write_string(&gate.path, out);
                out.push_str(r#","rule":"#);
                write_string(&gate.rule, out);
            }
        }
    }
}
