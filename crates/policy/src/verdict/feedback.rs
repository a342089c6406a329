//! What to tell the model, so that its next reply is accepted.

use super::call_feedback::call_feedback;
use super::reason::Reason;
use super::rejection::{Rejection, Wanted};
use crate::config::settings::Container;

impl Rejection {
    /// A few short sentences to send back for a retry: what was wrong, and what is wanted.
    /// They never echo the reply.
    pub fn feedback(&self) -> String {
        let wanted = match &self.wanted {
            Wanted::Call(about) => return call_feedback(self, about),
            Wanted::Type(Container::Any) => "JSON object or array".to_owned(),
            Wanted::Type(Container::Array) => "JSON array".to_owned(),
            Wanted::Keys(keys, _) => format!("JSON object with {}", keys.replace('\n', ", ")),
            Wanted::Key(name, None) => format!("JSON object with {name:?}"),
            Wanted::Key(name, Some(kind)) => format!("JSON object with {name:?} ({})", kind.name()),
            Wanted::Type(Container::Object) => "JSON object".to_owned(),
            Wanted::Gate(_) if self.allows_several => "JSON value, corrected".to_owned(),
            Wanted::Gate(_) => "corrected JSON value".to_owned(),
        };
        let key = self.key().unwrap_or_default();
        let (wrong, manner) = match self.reason() {
            Reason::TooLarge => ("Your reply was too long".into(), ", and keep it short"),
            Reason::Empty => ("Your reply was empty".into(), ""),
            Reason::Truncated => {
                ("Your reply ended before it was complete".into(), ", short enough to finish")
            }
            Reason::TooDeep => ("Your JSON was nested too deeply".into(), ""),
            Reason::Malformed => (
                match self.syntax() {
                    Some(syntax) => format!("Your JSON was not valid: {}", syntax.meaning()),
                    None => "Your JSON was not valid".into(),
                },
                ", with quotes, backslashes and line breaks in strings escaped",
            ),
            Reason::Ambiguous if self.allows_several => {
                ("Part of your reply may be a draft or an example".into(), ", and nothing else")
            }
            Reason::Ambiguous => (
                "Your reply held more than one possible answer".into(),
                ", and no draft or example",
            ),
            Reason::NoMatch => match self.missing_keys() {
                Some(keys) => (format!("Your JSON lacked {keys}"), ""),
                None => {
                    ("Your reply held no JSON of the wanted shape".into(), ", on a line of its own")
                }
            },
            Reason::NoJson => ("Your reply held no JSON".into(), ""),
            Reason::NoFence => {
                ("Your reply held no fenced code block".into(), ", inside a ```json fence")
            }
            Reason::DuplicateKey if self.key().is_none() => {
                ("Your JSON gave a key more than once".into(), ", with each key given once")
            }
            Reason::DuplicateKey => {
                (format!("Your JSON gave {key:?} more than once"), ", given once")
            }
            Reason::WrongType => (format!("In your JSON, {key:?} had the wrong type"), ""),
            Reason::Placeholder => (
                format!("In your JSON, {key:?} held a placeholder"),
                ", filled in with your answer",
            ),
            Reason::LostBackslash => (
                "A string in your JSON had a single backslash".into(),
                ", with every backslash in strings doubled",
            ),
            Reason::LatexEscape => (
                "A LaTeX command in your JSON had a single backslash".into(),
                ", with every backslash in strings doubled",
            ),
            Reason::Invalid | Reason::NotAllowed if self.faults().is_empty() => {
                ("Your answer was not valid".into(), "")
            }
            Reason::Invalid | Reason::NotAllowed => {
                let faults = self.faults().iter().map(|it| it.in_words(&it.path, "Your answer"));
                (faults.collect::<Vec<_>>().join(". "), "")
            }
            Reason::Refused | Reason::ProviderError | Reason::BadRecord => {
                ("Your reply did not arrive".into(), "")
            }
        };
        let count = if self.allows_several { "every" } else { "exactly one" };
        format!("{wrong}. Reply with {count} {wanted}{manner}.")
    }
}
