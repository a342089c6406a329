//! How a reply ended. Only the words listed here mean "finished"; any other is a failure.

use jsift_tree::{Node, Type};

use crate::buffer::ReplyBuffer;
use crate::failure::ReplyFailure;
use crate::fields::{Field, named};
use crate::names::Name;

const FINISHED: &[&str] = &[
    "stop",
    "end_turn",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
    "stop_sequence",
    "stop_string",
    "stop_token",
    "end_of_turn",
    "stop_criteria_met",
    "eos",
    "eos_token",
    "end_of_text",
    "word",
    "complete",
    "completed",
    "finish",
    "finished",
    "end",
    "done",
];

const TRUNCATED: &[&str] = &[
    "length",
    "limit",
    "max_len",
    "max_length",
    "max_tokens",
    "max_output_tokens",
    "max_context",
    "token_limit",
    "token_limit_reached",
    "error_limit",
    "model_length",
    "model_context_window_exceeded",
    "repetition",
    "continuation",
];

const REFUSED: &[&str] = &[
    "content_filter",
    "content_filtered",
    "refusal",
    "sensitive",
    "content_filtering",
    "guardrail_intervened",
    "error_toxic",
    "safety",
    "recitation",
    "language",
    "blocklist",
    "prohibited_content",
    "spii",
    "model_armor",
    "escalation",
    "pup_limited_disabled",
    "image_safety",
    "image_prohibited_content",
    "image_recitation",
];

const FINISHED_STATUSES: &[&str] = &[
    "completed",
    "complete",
    "requires_action",
    "succeeded",
    "success",
    "finished_successfully",
    "ok",
];

/// The statuses that speak of the request even where people choose their own words.
const UNFINISHED_STATUSES: &[&str] = &[
    "in_progress",
    "queued",
    "running",
    "rate_limited",
    "cancelled",
    "canceled",
    "aborted",
    "expired",
    "timeout",
    "timed_out",
    "error",
    "errored",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Finished,
    Incomplete,
    Unfinished,
    /// Of the request if there is an error beside it; else it may be a grade.
    Failed,
    Unknown,
}

/// What an object and its metadata say of how the reply ended.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ending {
    failure: Option<ReplyFailure>,
    /// From `stop_reason`. Beside `finish_reason`, that is vLLM's matched string or token.
    stop: Option<ReplyFailure>,
    /// From the first list of stop reasons that has a failure. It may be one choice's alone.
    listed: Option<ReplyFailure>,
    status: Status,
    has_finish: bool,
    /// From `truncated`. Beside a stop reason, that is llama.cpp's word about the prompt.
    is_cut: bool,
    /// True if it gives a stop reason, good or bad.
    pub is_stated: bool,
    pub has_error: bool,
}

impl Ending {
    pub fn of(object: Node) -> Self {
        let mut ending = Self::default();
        named(object).for_each(|(name, value)| ending.note(name, value));
        ending
    }

    /// Takes one member into account.
    #[inline]
    pub fn note(&mut self, name: Name, value: Node) {
        if name.is_about_ending() && value.kind() != Type::Null && !value.is_absent() {
            self.read(name, value);
        }
    }

    fn read(&mut self, name: Name, value: Node) {
        let mut failure = None;
        match name {
            Name::FinishReason | Name::OtherReason | Name::StopType => {
                self.has_finish |= name == Name::FinishReason;
                self.is_stated = true;
                failure = reason(value);
                if is_list_of_reasons(name, value) && self.listed.is_none() {
                    self.listed = failure.take();
                }
            }
            Name::StopReason => (self.is_stated, self.stop) = (true, self.stop.or(reason(value))),
            Name::StoppedLimit => {
                self.is_stated = true;
                failure = value.is_set().then_some(ReplyFailure::Truncated);
            }
            Name::Done | Name::Finished if value.flag() == Some(false) => {
                failure = Some(ReplyFailure::ProviderError)
            }
            Name::Truncated => self.is_cut |= value.flag() == Some(true),
            Name::Status => self.status = status(value.spelling()),
            Name::StatusCode if value.spelling() != "200" => {
                let code = value.spelling().parse::<f32>();
                failure =
                    code.is_ok_and(|code| code >= 300.0).then_some(ReplyFailure::ProviderError);
            }
            Name::IncompleteDetails if value.member(Name::Reason).is_set() => {
                let refused = reason(value).filter(|&failure| failure == ReplyFailure::Refused);
                failure = refused.or(Some(ReplyFailure::Truncated));
            }
            Name::Error | Name::ErrorCode => self.has_error |= value.is_set(),
            Name::Feedback if is_blocked(value) => {
                failure = Some(ReplyFailure::Refused);
            }
            Name::AdditionalKwargs if value.member(Name::Refusal).is_set() => {
                failure = Some(ReplyFailure::Refused);
            }
            // A cell that could not be unpacked may hide anything.
            Name::ResponseMetadata | Name::MetaInfo if value.kind() == Type::String => {
                let is_packed = value.is_set() && value.word().contains(['{', '[', '(', '=']);
                failure = is_packed.then_some(ReplyFailure::ProviderError);
            }
            Name::ResponseMetadata | Name::MetaInfo | Name::AdditionalKwargs => {
                let inner = Self::of(value);
                self.is_stated |= inner.is_stated;
                failure = inner.failure();
            }
            // People keep their own notes here, so only a stop reason counts.
            Name::Metadata | Name::Notes | Name::Details => {
                let choices = value.member(Name::Choices).or(value.member(Name::Candidates));
                let only = choices.filter(|list| list.at(1).is_none()).items().next();
                let inner = Self::of(only.filter(|&it| Self::of(it).is_stated).unwrap_or(value));
                self.is_stated |= inner.is_stated;
                failure = inner.flat_failure().filter(|_| inner.is_stated);
            }
            _ => {}
        }
        self.failure = ReplyFailure::clearer(self.failure, failure);
    }

    /// Gives each choice since `mark` its own stop reason, if `object` lists one for each. The
    /// list then has no more say in this ending.
    #[inline]
    pub fn share_out(&mut self, object: Node, buffer: &mut ReplyBuffer, mark: usize) {
        if self.listed.is_some()
            && let Some((_, list)) = named(object)
                .find(|&(name, value)| is_list_of_reasons(name, value) && reason(value).is_some())
            && buffer.fail_each(mark, list.elements().map(reason))
        {
            self.listed = None;
        }
    }

    /// The failure of an object that a provider wrote.
    #[inline]
    pub fn failure(self) -> Option<ReplyFailure> {
        let has_failed = self.has_error || self.status != Status::Finished;
        self.flat_failure().or(has_failed.then_some(ReplyFailure::ProviderError))
    }

    /// The failure of a record that people laid out, whose `status` and `error` may be a grade.
    #[inline]
    pub fn flat_failure(self) -> Option<ReplyFailure> {
        let status = match self.status {
            Status::Incomplete => Some(ReplyFailure::Truncated),
            Status::Unfinished => Some(ReplyFailure::ProviderError),
            Status::Failed if self.has_error => Some(ReplyFailure::ProviderError),
            _ => None,
        };
        let stop = self.stop.filter(|_| !self.has_finish);
        let cut = (self.is_cut && !self.is_stated).then_some(ReplyFailure::Truncated);
        ReplyFailure::clearer(ReplyFailure::clearer(self.failure, self.listed), stop)
            .or(status)
            .or(cut)
    }
}

fn is_list_of_reasons(name: Name, value: Node) -> bool {
    matches!(name, Name::FinishReason | Name::OtherReason) && value.kind() == Type::Array
}

/// Dumps of Gemini's feedback spell out the enum's default.
fn is_blocked(feedback: Node) -> bool {
    let reason = feedback.member(Name::BlockReason);
    reason.is_set() && bare(reason.word()) != "UNSPECIFIED"
}

/// The failure that an object's stop reason, status or error stands for, such as that of a
/// LangChain message's `response_metadata`.
pub fn failure_in(metadata: Node) -> Option<ReplyFailure> {
    Ending::of(metadata).failure()
}

/// The failure that a stop reason stands for. No two providers use a word differently, and a flat
/// record may have copied any of them.
fn reason(reason: Node) -> Option<ReplyFailure> {
    let spelling = match reason.kind() {
        Type::Array => return reason.elements().find_map(self::reason),
        Type::Object => reason.member(Name::Reason).or(reason.member(Name::Type)).spelling(),
        _ => reason.spelling(),
    };
    if matches!(spelling, "stop" | "end_turn" | "STOP" | "tool_calls" | "tool_use") {
        return None;
    }
    match bare(spelling) {
        word if is_among(word, FINISHED) => None,
        // Azure's name for `stop`. The word alone may mean that someone stopped the model.
        _ if spelling.contains("CompletionsFinishReason.STOPPED") => None,
        word if is_among(word, TRUNCATED) => Some(ReplyFailure::Truncated),
        word if is_among(word, REFUSED) => Some(ReplyFailure::Refused),
        _ => Some(ReplyFailure::ProviderError),
    }
}

fn status(spelling: &str) -> Status {
    if matches!(spelling, "completed" | "200") {
        return Status::Finished;
    }
    match bare(spelling) {
        word if is_among(word, FINISHED_STATUSES) => Status::Finished,
        word if is_among(word, &["incomplete", "truncated"]) => Status::Incomplete,
        word if is_among(word, UNFINISHED_STATUSES) => Status::Unfinished,
        word if is_among(word, &["failed"]) => Status::Failed,
        _ if spelling.parse::<f32>().is_ok_and(|code| (400.0..600.0).contains(&code)) => {
            Status::Unfinished
        }
        _ => Status::Unknown,
    }
}

/// The word in an enum's member: `FinishReason.STOP`, `<FinishReason.STOP: 1>` or `REASON_STOP`.
fn bare(spelling: &str) -> &str {
    let member = spelling.strip_prefix('<').and_then(|rest| rest.split_once(':'));
    let member = member.map_or(spelling, |(member, _)| member);
    let word = member.rsplit_once('.').map_or(member, |(_, word)| word);
    word.rsplit_once("REASON_").map_or(word, |(_, word)| word).trim_ascii()
}

/// Ignores case and separators. A word may be repeated, as LangChain adds up its chunks' strings.
fn is_among(word: &str, words: &[&str]) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> + Clone {
        word.bytes()
            .filter(|byte| !matches!(byte, b'_' | b'-' | b' '))
            .map(|byte| byte.to_ascii_lowercase())
    }
    let count = letters(word).count();
    count > 0
        && words.iter().any(|known| {
            letters(word).zip(letters(known).cycle()).all(|(found, wanted)| found == wanted)
                && count.is_multiple_of(letters(known).count())
        })
}
