//! `tool-parser` with every advantage: built beforehand, told the format, and run with no executor.

use std::cmp::Reverse;
use std::hint::black_box;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use openai_protocol::common::Tool;
use tool_parser::{ParserFactory, ToolCall, ToolParser};

use crate::cases::{Call, Case, Outcome};

/// One of the peer's parsers, and the tools that it is given.
pub struct Parser<'a> {
    parser: Box<dyn ToolParser>,
    tools: &'a [Tool],
}

impl<'a> Parser<'a> {
    /// Every parser that the peer has.
    pub fn all(tools: &'a [Tool]) -> Vec<Self> {
        let factory = ParserFactory::new();
        let mut names = factory.list_parsers();
        names.sort();
        let parsers = names.iter().filter_map(|name| factory.registry().create_parser(name));
        parsers.map(|parser| Self { parser, tools }).collect()
    }

    /// The parser that reads most of `cases` right; then the least often wrong; then the fastest.
    pub fn best<'p>(parsers: &'p [Self], cases: &[Case]) -> &'p Self {
        let rank = |parser: &&Self| {
            let count = |outcome| cases.iter().filter(|case| parser.judge(case) == outcome).count();
            (Reverse(count(Outcome::Right)), count(Outcome::Wrong), parser.best_time(cases))
        };
        parsers.iter().min_by_key(rank).expect("the peer has parsers")
    }

    /// The calls in `reply`; none if there is an error.
    pub fn parse(&self, reply: &str) -> Vec<ToolCall> {
        let mut parsing = self.parser.parse_complete_with_tools(reply, self.tools);
        match parsing.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result.map(|(_text, calls)| calls).unwrap_or_default(),
            Poll::Pending => unreachable!("the parsers wait for nothing"),
        }
    }

    pub fn judge(&self, case: &Case) -> Outcome {
        let call = |ToolCall { function }| Call::new(function.name, &function.arguments);
        case.judge(&self.parse(&case.reply).into_iter().map(call).collect::<Vec<_>>())
    }

    fn best_time(&self, cases: &[Case]) -> Duration {
        let pass = |_| {
            let start = Instant::now();
            cases.iter().for_each(|case| _ = black_box(self.parse(&case.reply)));
            start.elapsed()
        };
        (0..20).map(pass).min().unwrap_or_default()
    }
}
