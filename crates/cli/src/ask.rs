//! `jsift ask`

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jsift::chat::{Client, Endpoint, Message, Rejected};
use jsift::quarantine::Quarantine;

use crate::keep::{QuarantineArgs, note_path};
use crate::policy_args::{PolicyArgs, ReferenceArgs};
use crate::{FALLBACK, REJECTED, SUCCESS, despite_closed_pipe, input, note};

#[derive(clap::Args)]
pub struct Args {
    /// What to ask; `-` reads it from standard input
    prompt: String,
    /// An OpenAI-compatible server, such as https://openrouter.ai/api/v1
    #[arg(long, value_name = "URL")]
    base_url: String,
    /// The model, as the server names it
    #[arg(long, value_name = "NAME")]
    model: String,
    /// The environment variable that holds the key [default: OPENROUTER_API_KEY for openrouter.ai,
    /// OPENAI_API_KEY for api.openai.com, and JSIFT_API_KEY for any server]
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// A system message
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    /// Another field of the request, such as temperature=0; may be repeated
    #[arg(long = "param", value_name = "KEY=JSON")]
    params: Vec<String>,
    /// The most requests to make, for whatever cause
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    attempts: u32,
    /// The time for all requests and waits together
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// After a rejection, tell the model what was wrong and ask again
    #[arg(long)]
    reask: bool,
    /// Read the reply as it is written, and hang up once it is sure to be rejected
    #[arg(long)]
    stream: bool,
    /// Print the verdict as JSON, in place of the answer
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    references: ReferenceArgs,
    #[command(flatten)]
    quarantine: QuarantineArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number above 0")
}

pub fn run(args: &Args) -> Result<u8> {
    let policy = args.policy.build()?;
    let references = args.references.for_gate_of(&policy)?;
    let quarantine = args.quarantine.open();
    let outcome = args.client()?.ask_with(&policy, &args.messages()?, &references, |rejected| {
        quarantine.iter().for_each(|quarantine| keep(quarantine, rejected));
    });
    quarantine.iter().for_each(note_path);
    match &outcome {
        Ok(answer) if args.report => print(&answer.report())?,
        Ok(answer) => print(answer.as_str())?,
        Err(error) if args.report => despite_closed_pipe(print(&error.report()))?,
        Err(error) => note(error),
    }
    if outcome.as_ref().is_ok_and(|answer| answer.is_fallback()) {
        note(FALLBACK);
    }
    Ok(if outcome.is_ok() { SUCCESS } else { REJECTED })
}

impl Args {
    fn client(&self) -> Result<Client> {
        let endpoint = Endpoint::new(&self.base_url)?;
        let endpoint = match &self.api_key_env {
            Some(variable) => endpoint.with_key_from(variable).context("--api-key-env")?,
            None => endpoint.with_default_key()?,
        };
        let client = Client::new(endpoint, &self.model)
            .attempts(self.attempts)
            .timeout(self.timeout)
            .reask(self.reask)
            .stream(self.stream);
        self.params.iter().try_fold(client, |client, param| {
            let (name, json) = param
                .split_once('=')
                .context("--param: expected a name, `=` and JSON, such as temperature=0")?;
            client.param(name, json).context("--param")
        })
    }

    fn messages(&self) -> Result<Vec<Message>> {
        let prompt = match &*self.prompt {
            "-" => &input::read_reply(Path::new("-"), usize::MAX)?,
            prompt => prompt,
        };
        ensure!(!prompt.trim().is_empty(), "the prompt is empty");
        let system = self.system.as_deref().map(Message::system);
        Ok(system.into_iter().chain([Message::user(prompt)]).collect())
    }
}

fn keep(quarantine: &Quarantine, rejected: Rejected) {
    // Judged again under another policy, the start of a reply could pass for all of it.
    if !rejected.is_whole {
        return note("hung up on a lost reply, so it is not quarantined");
    }
    quarantine.keep(rejected.rejection, rejected.reply).unwrap_or_else(note);
}

fn print(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}
