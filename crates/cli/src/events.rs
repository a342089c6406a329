//! `jsift extract --events`

use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use jsift::tree::write_one_line;
use jsift::{Event, Policy, Reason, Stream};

use crate::{despite_closed_pipe, input};

/// Pushes the input into `stream` as it arrives, and prints each event as a line of JSON.
pub fn follow(path: &Path, stream: &mut Stream<&Policy>) -> Result<()> {
    let mut source = BufReader::new(input::open(path)?);
    loop {
        let chunk = source.fill_buf().with_context(|| input::name(path))?;
        let is_too_large = stream.push(chunk).contains(&Event::Lost(Reason::TooLarge));
        let lines: String =
            stream.events().iter().map(|event| line(event, stream.text())).collect();
        despite_closed_pipe(io::stdout().write_all(lines.as_bytes()))?;
        match chunk.len() {
            len if len == 0 || is_too_large => return Ok(()),
            len => source.consume(len),
        }
    }
}

fn line(event: &Event, text: &str) -> String {
    let spanned = |span: &Range<usize>| format!(r#","span":[{},{}]"#, span.start, span.end);
    let members = match event {
        Event::Lost(reason) => format!(r#","reason":"{reason}""#),
        Event::Opened { start } | Event::Dropped { start } => format!(r#","start":{start}"#),
        Event::Closed { span } => spanned(span),
        Event::Element { index, span } => {
            let mut members = format!(r#","index":{index}{},"value":"#, spanned(span));
            write_one_line(&text[span.clone()], &mut members);
            members
        }
        _ => String::new(),
    };
    let is_provisional = !matches!(event, Event::Lost(_));
    format!("{{\"event\":\"{}\",\"provisional\":{is_provisional}{members}}}\n", event.name())
}
