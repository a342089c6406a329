//! A verdict, the places in the reply that led to it, and the rule.

use anstyle::{AnsiColor, Style};
use jsift_policy::{Explanation, Part, Reason, Role};

use crate::printable::printable;
use crate::source::{self, Mark, position};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
const QUIET: Style = AnsiColor::Cyan.on_default();
const BOLD: Style = Style::new().bold();

/// How many spans are marked beside those that decided.
const MOST_MARKS: usize = 12;

/// What `jsift explain` prints for a reply, without colours.
pub fn plain(name: &str, reply: &str, explanation: &Explanation) -> String {
    anstream::adapter::strip_str(&styled(name, reply, explanation)).to_string()
}

/// The explanation of a record that has no reply to show, with ANSI colours.
pub fn without_reply(name: &str, reason: Reason, rule: &str) -> String {
    let (meaning, name) = (reason.meaning(), printable(name));
    format!("{BAD}{reason}{BAD:#}{BOLD}: {meaning}{BOLD:#}\n --> {name}\n  = rule: {rule}\n")
}

/// The explanation of the reply called `name`, with ANSI colours.
pub fn styled(name: &str, reply: &str, explanation: &Explanation) -> String {
    let (title, focus) = match &explanation.verdict {
        Ok(answer) => (format!("{GOOD}accepted{GOOD:#}"), Some(answer.span().start)),
        Err(rejection) => {
            let about = rejection
                .key()
                .map(|key| format!(" (`{key}`)"))
                .or(rejection.gate().map(|gate| format!(" ({gate})")))
                .or(rejection.syntax().map(|syntax| format!(" ({})", syntax.meaning())));
            let (reason, about) = (rejection.reason(), printable(&about.unwrap_or_default()));
            (
                format!("{BAD}{reason}{BAD:#}{BOLD}: {}{about}{BOLD:#}", reason.meaning()),
                rejection.offset(),
            )
        }
    };
    let place = focus
        .map(|at| position(reply, at))
        .map(|(line, column)| format!(": line {line}, column {column}"));
    let (marks, unmarked) = marks(reply, explanation);
    let mut text = format!(
        "{title}\n --> {}{}\n{}",
        printable(name),
        place.unwrap_or_default(),
        source::render(reply, marks)
    );
    let mut footer = |kind: &str, note: &str| {
        text += &format!("  = {BOLD}{kind}{BOLD:#}: {}\n", printable(note))
    };
    if unmarked > 0 {
        footer("note", &format!("{unmarked} more spans are not marked"));
    }
    footer("rule", explanation.rule());
    explanation.hints.iter().for_each(|hint| footer("help", &hint.to_string()));
    text
}

/// The marks to show, and the number of spans left without one.
fn marks(reply: &str, Explanation { verdict, parts, .. }: &Explanation) -> (Vec<Mark>, usize) {
    let (answer, rejection) =
        (verdict.as_ref().ok().map(|answer| answer.span()), verdict.as_ref().err());
    let holds_answer =
        |part: &Part| answer.as_ref().is_some_and(|answer| part.span.contains(&answer.start));
    let decided = |part: &Part| {
        holds_answer(part)
            || rejection.is_some_and(|rejection| {
                [rejection.start(), rejection.offset()].contains(&Some(part.span.start))
            })
    };
    let mut ranked: Vec<_> = parts.iter().collect();
    ranked.sort_by_key(|part| (!decided(part), matches!(part.role, Role::Prose | Role::Fence)));

    let mut marks = Vec::new();
    for part in ranked.iter().take(MOST_MARKS) {
        let (label, style) = match (holds_answer(part), decided(part)) {
            (true, _) => (format!("the answer: {part}"), GOOD),
            (_, true) => (part.to_string(), NOTABLE),
            _ => (part.to_string(), QUIET),
        };
        marks.push(Mark { span: part.span.clone(), label, style });
    }
    if let Some(span) = answer.filter(|_| parts.is_empty()) {
        marks.push(Mark { span, label: "the answer".to_owned(), style: GOOD });
    }
    if let Some((at, label)) = rejection.and_then(|rejection| {
        Some((rejection.offset()?, fault_label(rejection.reason(), reply, rejection.offset()?)?))
    }) && parts.iter().all(|part| part.span.start != at)
    {
        let at = reply.floor_char_boundary(at);
        marks.push(Mark {
            span: at..reply.ceil_char_boundary(at + 1),
            label: label.to_owned(),
            style: BAD,
        });
    }
    (marks, parts.len().saturating_sub(MOST_MARKS))
}

fn fault_label(reason: Reason, reply: &str, at: usize) -> Option<&'static str> {
    let (before, rest) = reply.as_bytes().split_at_checked(at)?;
    Some(match (reason, before.last(), rest.first()) {
        (Reason::Malformed, _, Some(b'\n' | b'\r' | b'\t')) => {
            "a raw line break or tab cannot stand here"
        }
        (Reason::Malformed, Some(b'\\'), _) => "JSON has no such escape",
        (Reason::Malformed, Some(b'"'), _) => {
            "the string has ended, perhaps at a quote that is not escaped"
        }
        (Reason::Malformed, ..) => "JSON cannot go on like this",
        (Reason::Ambiguous, ..) => "a second value with the shape",
        (Reason::Truncated, ..) => "the reply ends here",
        (Reason::TooDeep, ..) => "one level too deep",
        (Reason::DuplicateKey, ..) => "the key again",
        (Reason::WrongType, ..) => "another type",
        (Reason::LatexEscape, ..) => "this would decode to a control character",
        _ => return None,
    })
}
