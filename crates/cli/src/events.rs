//! `jsift extract --events`

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result};
use jsift::{Event, Policy, Reason, Stream};
use jsift_tree::{ObjectWriter, name};

use crate::{despite_closed_pipe, input};

/// Pushes the input into `stream` as it arrives, and prints each event as a line of JSON.
pub fn follow(path: &Path, stream: &mut Stream<&Policy>) -> Result<()> {
    let mut source = BufReader::new(input::open(path)?);
    loop {
        let chunk = source.fill_buf().with_context(|| input::name(path))?;
        let is_too_large = stream.push(chunk).contains(&Event::Lost(Reason::TooLarge));
        print(stream)?;
        match chunk.len() {
            len if len == 0 || is_too_large => return Ok(()),
            len => source.consume(len),
        }
    }
}

/// Prints the stream's latest events.
pub fn print(stream: &Stream<&Policy>) -> Result<()> {
    let lines: String = stream.events().iter().map(|event| line(event, stream.text())).collect();
    despite_closed_pipe(io::stdout().write_all(lines.as_bytes()))?;
    Ok(())
}

fn line(event: &Event, text: &str) -> String {
    let json = ObjectWriter::build(|object| {
        object.word(name!("event"), event.name());
        object.boolean(name!("provisional"), !matches!(event, Event::Lost(_)));
        match event {
            Event::Lost(reason) => object.word(name!("reason"), reason.code()),
            Event::Opened { start } | Event::Dropped { start } => {
                object.integer(name!("start"), *start);
            }
            Event::Closed { span } => object.pair(name!("span"), [span.start, span.end]),
            Event::Element { index, span } => {
                object.integer(name!("index"), *index);
                object.pair(name!("span"), [span.start, span.end]);
                object.json(name!("value"), &text[span.clone()]);
            }
            Event::Value { path, json } => {
                object.string(name!("path"), path);
                object.json(name!("value"), json);
            }
            Event::Text { path, text } => {
                object.string(name!("path"), path);
                object.string(name!("text"), text);
            }
            Event::Call { index, call } => {
                object.integer(name!("index"), *index);
                object.pair(name!("span"), [call.span.start, call.span.end]);
                object.string(name!("tool"), &call.tool);
                object.json(name!("args"), &call.args);
                if let Some(id) = &call.id {
                    object.string(name!("id"), id);
                }
            }
            _ => {}
        }
    });
    json + "\n"
}
