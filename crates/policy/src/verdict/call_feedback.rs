//! What to tell a model whose tool call was rejected. It may keep its own format, so none is named.

use super::reason::Reason;
use super::rejection::{AboutCall, GateFailure, Rejection};

pub(super) fn call_feedback(rejection: &Rejection, about: &AboutCall) -> String {
    let call = match (about.number, &about.tool) {
        (Some(number), Some(tool)) => format!("Call {number} ({tool})"),
        (Some(number), None) => format!("Call {number}"),
        (None, Some(tool)) => format!("Your call of {tool}"),
        (None, None) => "Your call".to_owned(),
    };
    if about.is_one_of_several {
        return "Make one tool call at a time, and not a list of calls.".to_owned();
    }
    if !rejection.faults().is_empty() {
        let faults = rejection.faults().iter().map(|it| gate_fault(it, &about.known_tools));
        return format!("{call}: {}.", faults.collect::<Vec<_>>().join("; "));
    }
    if let Some(syntax) = rejection.syntax() {
        return format!("A call's JSON was not valid: {}. Send the call again.", syntax.meaning());
    }
    let fault = match (rejection.reason(), rejection.key()) {
        (Reason::DuplicateKey, Some("tool")) => "it must name one tool, once",
        (Reason::DuplicateKey, _) => "each argument must be given once",
        (Reason::Placeholder, Some("args")) => {
            "it must give real values in place of the placeholders"
        }
        (Reason::Placeholder, _) => "it must name a real tool in place of the placeholder",
        (_, Some("tool")) => "it must name its tool",
        (Reason::WrongType, _) => "its arguments must be given by name, each with its type",
        (Reason::NoMatch, Some(_)) => {
            "it must hold the tool's name and its arguments with their values, and nothing beside them"
        }
        (Reason::LatexEscape | Reason::LostBackslash, _) => {
            "each backslash in a string must be doubled"
        }
        (reason, _) => return reply_fault(reason).to_owned(),
    };
    format!("{call}: {fault}.")
}

fn gate_fault(gate: &GateFailure, known_tools: &str) -> String {
    match gate.path.strip_prefix("/args") {
        None if gate.path == "/tool" && gate.rule == "allow" => match known_tools {
            "" => "there is no tool that you may call".to_owned(),
            known => format!("there is no such tool. The tools are: {known}"),
        },
        Some("/*") => gate.in_words("", "an argument"),
        Some(path) => gate.in_words(path, "the arguments"),
        None => gate.in_words(&gate.path, "it"),
    }
}

/// For a fault that is not that of one call.
fn reply_fault(reason: Reason) -> &'static str {
    match reason {
        Reason::TooLarge => "Your reply was too long. Send it again, and keep it short.",
        Reason::Empty => "Your reply was empty. Send it again.",
        Reason::Truncated => {
            "Your reply ended before it was complete. Send it again, short enough to finish."
        }
        Reason::TooDeep => {
            "A call's arguments were nested too deeply. Send them less deeply nested."
        }
        Reason::Malformed => {
            "A call was not well-formed. Send it again, with every tag, bracket and quote closed, and with literal values for its arguments."
        }
        Reason::Ambiguous => {
            "Part of your reply may be a call, a draft or an example. Write each call in full, and nothing else that looks like one."
        }
        Reason::Refused | Reason::ProviderError | Reason::BadRecord => {
            "Your reply did not arrive. Send it again."
        }
        _ => {
            "Your reply held no tool call that could be read. To call a tool, write the call in full, with its name and its arguments."
        }
    }
}
