//! Where markers count. What a tag means is the lexer's own table, which `markers.rs` tests.

use jsift_lexer::{Kind, Marker, Style, Topic};

use super::text::{Text, is_blank};

/// The span that a marker starts at `at`: its end and its kind.
pub(super) fn span(text: Text, at: usize) -> Option<(usize, Kind)> {
    if let Some((from, words)) = worded_reasoning(text).filter(|_| at == 0) {
        let ends = (from..text.len()).find(|&at| text.has(at, words));
        return Some(reasoning(text, ends.map(|at| at + words.len())));
    }
    let (marker, end) = Marker::at(text.0, at)?;
    let is_quoted = text.follows(at, "`") && !text.follows(at, "``");
    match marker {
        Marker::End(style, topic) => {
            let is_prompted =
                style == Style::Special || matches!(topic, Topic::Think | Topic::FinalAnswer);
            Some((end, Kind::Closer { ends_prompted: is_prompted && is_at_edge(text, at, end) }))
        }
        _ if is_quoted => None,
        Marker::Start(style, topic) if style == Style::Special || starts_sentence(text, at) => {
            let closes = |&(marker, _): &(Marker, usize)| match marker {
                Marker::End(Style::Special, _) | Marker::Divider { ends_message: true } => {
                    style == Style::Special
                }
                _ => marker == Marker::End(style, topic),
            };
            let mut starts =
                (end..text.len()).filter(|&at| style != Style::Angle || text.has(at, "</"));
            let closer = starts.find_map(|at| Marker::at(text.0, at).filter(closes));
            Some(reasoning(text, closer.map(|(_, end)| end)))
        }
        Marker::Start(..) => None,
        Marker::TurnEnd => {
            let token = &text.0[at..end];
            let count = text.0[at..].chunks(token.len()).take_while(|&next| next == token).count();
            Some((at + count * token.len(), Kind::TurnEnd))
        }
        Marker::Divider { .. } => Some((end, Kind::Divider)),
    }
}

fn reasoning(text: Text, end: Option<usize>) -> (usize, Kind) {
    (end.unwrap_or(text.len()), Kind::Reasoning { closed: end.is_some() })
}

/// Where reasoning starts that plain words mark, and the words that end it.
fn worded_reasoning(text: Text) -> Option<(usize, &'static str)> {
    let is_glued = |byte: u8| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'{' || !byte.is_ascii()
    };
    if text.has(0, "analysis") && text.get(8).is_some_and(is_glued) {
        return Some((8, "assistantfinal"));
    }
    (text.has(0, "Thinking...") && text.ends_line(11)).then_some((11, "...done thinking."))
}

fn starts_sentence(text: Text, at: usize) -> bool {
    let (last, blanks) = text.last_before(at);
    let ends = ["\n", "\r", ".", "!", "?", ">", "]", "}", "。", "！", "？", "▷"];
    last.is_none() || ends.iter().any(|end| text.follows(at - blanks, end))
}

fn is_at_edge(text: Text, start: usize, end: usize) -> bool {
    text.starts_line(start)
        || text.follows(start, "|>assistant")
        || text.ends_line(end)
        || text.has(text.skip_near(end, is_blank), "<|")
}

/// True for a closer that ends a broken container.
pub(super) fn ends_container(text: Text, at: usize) -> bool {
    matches!(Marker::at(text.0, at), Some((Marker::End(..), end)) if is_at_edge(text, at, end))
        && b"/|cB\x97".contains(&text.0[at + 1])
}
