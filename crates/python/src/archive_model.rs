//! A model's last word on an archive's verdicts, which the engine's threads wrote without Python.

use jsift::write_verdict;
use jsift_tree::{Index, Name, Node, ObjectWriter, name};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::archive_lines::EXPECTS_REJECTION;
use crate::model::Model;

/// The members that an acceptance loses, or gets anew, when it is overruled.
const OVERRULED: [&str; 8] =
    ["status", "span", "value", "repairs", "fallback", "index", "reply", EXPECTS_REJECTION];

/// Judges the answers of the reply that starts `lines`, one a line. If the model rejects one, gives
/// the verdict that replaces them all, and their length.
pub fn rejection(
    py: Python<'_>,
    model: &Model,
    lines: &str,
    is_scored: bool,
) -> PyResult<Option<(String, usize)>> {
    let mut index = Index::default();
    // A reply's lines are its text, or else its native tool calls.
    let (mut texts, mut latest_call) = (Vec::<String>::new(), None);
    let (mut length, mut failed) = (0, None);
    for line in lines.split_inclusive('\n') {
        let record = parse(&mut index, line)?;
        let is_later_value = record.get("index").and_then(integer) > Some(0);
        let (true, Some(value)) = (is_later_value == (length > 0), record.get("value")) else {
            break;
        };
        length += line.len();
        let call = record.get("call").and_then(integer);
        if latest_call.replace(call) != Some(call) {
            texts.extend(record.get("reply").map(|text| text.text().into_owned()));
        }
        if failed.is_none()
            && let Err(rejection) = model.judge_json(py, value.json())?
        {
            let before: usize = texts.iter().rev().skip(1).map(|text| text.len() + 1).sum();
            let start = record.get("span").and_then(|span| integer(span.at(0)?)).unwrap_or(0);
            failed = Some((line, rejection.at(before + start)));
        }
    }
    let Some((line, rejection)) = failed else { return Ok(None) };
    let record = parse(&mut index, line)?;
    let verdict = ObjectWriter::build(|object| {
        for (name, value) in record.members().map(|(key, value)| (key.text(), value)) {
            match &*name {
                "correct" if is_scored => {
                    object.boolean(name!("correct"), record.get(EXPECTS_REJECTION).is_some())
                }
                name if OVERRULED.contains(&name) => {}
                name => object.json(&Name::new(name), value.json()),
            }
        }
        write_verdict(&Err(rejection), object);
        object.string(name!("reply"), &texts.join("\n"));
    });
    Ok(Some((verdict, length)))
}

fn parse<'a>(index: &'a mut Index, line: &'a str) -> PyResult<Node<'a>> {
    index.parse(line).map_err(|_| PyValueError::new_err("a record is too deep or too large"))
}

fn integer(number: Node) -> Option<usize> {
    number.json().parse().ok()
}
