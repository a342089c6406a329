//! `jsift extract`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jsift::{Answer, Policy, Reason, Rejection, Repairs, Verdict, write_verdict};
use jsift_tree::{ObjectWriter, name, write_one_line};

use crate::keep::QuarantineArgs;
use crate::policy_args::{PolicyArgs, ReferenceArgs};
use crate::{FALLBACK, REJECTED, SUCCESS, despite_closed_pipe, events, input, note};

#[derive(clap::Args)]
pub struct Args {
    /// The reply; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print the verdict as JSON, in place of the answer
    #[arg(long)]
    report: bool,
    /// Print every value with the wanted type and keys, or every tool call, one a line; fail if one may be missing
    #[arg(long)]
    all: bool,
    /// Read the reply as it arrives, and print provisional events and then the verdict
    #[arg(long)]
    events: bool,
    /// With --events, also print each value and piece of text of the answer, with its path
    #[arg(long, requires = "events")]
    partial: bool,
    #[command(flatten)]
    references: ReferenceArgs,
    #[command(flatten)]
    quarantine: QuarantineArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args) -> Result<u8> {
    let policy = args.policy.build()?;
    let references = args.references.for_gate_of(&policy)?;
    if args.events {
        return args.follow(&policy, &references);
    }
    let reply = input::read_reply(&args.file, policy.max_bytes())?;
    let answers = if args.all {
        policy.candidates_with(&reply, &references)
    } else {
        policy.decide_with(&reply, &references).map(|answer| vec![answer])
    };
    match answers {
        Ok(answers) => args.accept(answers),
        Err(rejection) => args.reject(rejection, &policy, &reply, &references),
    }
}

impl Args {
    fn follow(&self, policy: &Policy, references: &[&str]) -> Result<u8> {
        // Under another policy, the stream would report a second value as a lost reply.
        ensure!(
            !self.all || policy.reads_calls(),
            "--events --all is for tool calls; give --tools or --policy tool-call"
        );
        let mut stream = policy.stream();
        if self.partial {
            stream = stream.with_partial_events();
        }
        events::follow(&self.file, &mut stream)?;
        let answers = if !self.all {
            if self.partial && stream.finish_with(references).is_ok() {
                events::print(&stream)?;
            }
            stream.finish_with(references).map(|answer| vec![answer])
        } else {
            // Only the stream knows of bytes that are not in its text, as past the limit.
            match stream.finish_turn().map_err(|error| error.rejection().clone()) {
                Err(rejection) if rejection.reason() != Reason::NotAllowed => Err(rejection),
                _ => policy.candidates_with(stream.text(), references),
            }
        };
        let rejection = match answers {
            Ok(answers) => return self.accept(answers),
            Err(rejection) => rejection,
        };
        self.reject(rejection, policy, stream.text(), references)
    }

    fn accept(&self, answers: Vec<Answer>) -> Result<u8> {
        answers.into_iter().try_for_each(|answer| self.print_answer(answer))?;
        Ok(SUCCESS)
    }

    fn reject(
        &self,
        rejection: Rejection,
        policy: &Policy,
        reply: &str,
        references: &[&str],
    ) -> Result<u8> {
        // Of a reply over the limit only the start was read, and a part is not kept.
        if rejection.reason() != Reason::TooLarge {
            self.quarantine.keep(&rejection, reply);
        }
        despite_closed_pipe(self.print_rejection(rejection, policy, reply, references))?;
        Ok(REJECTED)
    }

    fn print_answer(&self, answer: Answer) -> io::Result<()> {
        if answer.is_fallback() {
            note(FALLBACK);
        }
        if self.report || self.events {
            return report(&Ok(answer), None);
        }
        let mut line = String::new();
        if self.all {
            write_one_line(answer.as_str(), &mut line)
        } else {
            line.push_str(answer.as_str())
        }
        line.push('\n');
        io::stdout().write_all(line.as_bytes())
    }

    fn print_rejection(
        &self,
        rejection: Rejection,
        policy: &Policy,
        reply: &str,
        references: &[&str],
    ) -> io::Result<()> {
        let saving = policy.repairs_that_would_save(reply, rejection.reason(), references);
        if self.report || self.events {
            return report(&Err(rejection), saving);
        }
        note(rejection);
        if let Some(repairs) = saving {
            note(format_args!("--repair would accept it, with: {repairs}"));
        }
        Ok(())
    }
}

fn report(verdict: &Verdict, saving: Option<Repairs>) -> io::Result<()> {
    let json = ObjectWriter::build(|object| {
        write_verdict(verdict, object);
        if saving.is_some() {
            object.boolean(name!("repairable"), true);
        }
    });
    io::stdout().write_all((json + "\n").as_bytes())
}
