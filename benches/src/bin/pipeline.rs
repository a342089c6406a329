//! The peer of `jsift batch`: buffered lines, sonic-rs for the field, the best scanner of the race,
//! and buffered output. Usage: `pipeline flat|openai IN OUT KEY`.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use jsift_benches::peers::{by_jiter, unique};
use serde::Deserialize;

#[derive(Deserialize)]
struct Flat<'a> {
    id: &'a str,
    #[serde(borrow)]
    reply: Cow<'a, str>,
}

#[derive(Deserialize)]
struct BatchLine<'a> {
    custom_id: &'a str,
    #[serde(borrow)]
    response: Response<'a>,
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    body: Body<'a>,
}

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    choices: [Choice<'a>; 1],
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    message: Message<'a>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Cow<'a, str>,
}

fn main() -> anyhow::Result<()> {
    let [format, input, output, key] =
        [1, 2, 3, 4].map(|n| std::env::args().nth(n).unwrap_or_default());
    let mut lines = BufReader::with_capacity(256 << 10, File::open(input)?);
    let mut out = BufWriter::with_capacity(256 << 10, File::create(output)?);
    let mut line = Vec::new();
    while lines.read_until(b'\n', &mut line)? > 0 {
        let Flat { id, reply } = if format == "flat" {
            sonic_rs::from_slice(&line)?
        } else {
            let BatchLine { custom_id, response } = sonic_rs::from_slice(&line)?;
            let [choice] = response.body.choices;
            Flat { id: custom_id, reply: choice.message.content }
        };
        out.write_all(b"{\"id\":\"")?;
        out.write_all(id.as_bytes())?;
        match unique(&reply, |text| by_jiter(text, &key)) {
            Some(span) => {
                out.write_all(b"\",\"status\":\"accept\",\"value\":")?;
                let mut answer = &reply.as_bytes()[span];
                while let Some(at) = memchr::memchr2(b'\n', b'\r', answer) {
                    out.write_all(&answer[..at])?;
                    answer = &answer[at + 1..];
                }
                out.write_all(answer)?;
                out.write_all(b"}\n")?;
            }
            None => out.write_all(b"\",\"status\":\"reject\"}\n")?,
        }
        line.clear();
    }
    Ok(out.flush()?)
}
