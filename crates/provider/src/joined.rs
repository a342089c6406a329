//! The choices of a stream, as far as its chunks have come.

use jsift_tree::Node;

use crate::buffer::ReplyBuffer;
use crate::ending::Ending;
use crate::failure::ReplyFailure;
use crate::fields::Field;
use crate::names::Name;
use crate::sink::{Arguments, Sink};

/// More choices, or more calls in one, fail the stream. The limit keeps joining linear.
const MOST: usize = 1024;

/// A list that keeps its items' buffers when it is cleared.
#[derive(Default)]
struct Pool<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Default> Pool<T> {
    fn used(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }

    /// One more item, which still holds whatever it last did.
    fn grow(&mut self) -> &mut T {
        self.len += 1;
        if self.items.len() < self.len {
            self.items.push(T::default());
        }
        &mut self.items[self.len - 1]
    }
}

#[derive(Default)]
pub(crate) struct Joined {
    choices: Pool<Choice>,
    /// A failure of the whole stream.
    pub failure: Option<ReplyFailure>,
}

/// Strings stay escaped, because a chunk may split a surrogate pair.
#[derive(Default)]
pub(crate) struct Choice {
    pub text: String,
    refusal: String,
    calls: Pool<Call>,
    failure: Option<ReplyFailure>,
    pub has_stopped: bool,
}

#[derive(Default)]
struct Call {
    /// The stream's index, and then the order of arrival.
    place: (usize, usize),
    id: String,
    name: String,
    arguments: String,
}

/// The `index` of a choice, a block or a call.
pub(crate) fn index(object: Node) -> Option<usize> {
    object.member(Name::Index).spelling().parse().ok()
}

impl Joined {
    pub fn clear(&mut self) {
        (self.choices.len, self.failure) = (0, None);
    }

    pub fn first(&self) -> Option<&Choice> {
        self.choices.items[..self.choices.len].first()
    }

    /// The choice at a position, where none is the first.
    pub fn choice(&mut self, position: Option<usize>) -> &mut Choice {
        let position = position.unwrap_or(0).min(MOST);
        if position == MOST {
            self.failure = Some(ReplyFailure::ProviderError);
        }
        while self.choices.len <= position {
            self.choices.grow().clear();
        }
        &mut self.choices.items[position]
    }

    /// Adds the replies. Without a stop reason a choice broke off, however cleanly the stream closed.
    pub fn finish(&mut self, buffer: &mut ReplyBuffer) {
        let mark = buffer.mark();
        self.choice(None);
        for choice in self.choices.used() {
            buffer.push_text(&choice.text);
            if !choice.refusal.is_empty() {
                buffer.push_refusal(&choice.refusal);
            }
            choice.calls.used().sort_unstable_by_key(|call| call.place);
            for call in choice.calls.used() {
                buffer.push_call(&call.name, Arguments::Encoded(&call.arguments));
            }
            let broken_off = (!choice.has_stopped).then_some(ReplyFailure::ProviderError);
            buffer.end_choice(choice.failure.or(self.failure).or(broken_off));
        }
        buffer.number_choices(mark);
    }
}

impl Choice {
    pub fn clear(&mut self) {
        self.text.clear();
        self.refusal.clear();
        (self.calls.len, self.failure, self.has_stopped) = (0, None, false);
    }

    pub fn has_calls(&self) -> bool {
        self.calls.len > 0
    }

    /// Takes a chunk's stop reason, if it has one. A later `stop` does not hide an earlier `length`.
    pub fn end(&mut self, ending: Ending) {
        if ending.is_stated || ending.has_error {
            self.stop(ending.failure());
        }
    }

    pub fn stop(&mut self, failure: Option<ReplyFailure>) {
        self.has_stopped = true;
        self.fail(failure);
    }

    /// True if a call has begun at this index.
    pub fn has_call_at(&mut self, index: Option<usize>) -> bool {
        self.calls.used().iter().any(|call| Some(call.place.0) == index)
    }

    /// Adds a piece of a call. A new id starts a new call, and so does a name where there is neither
    /// id nor index.
    pub fn push_piece(&mut self, index: Option<usize>, id: &str, name: &str, arguments: Arguments) {
        if name.is_empty() && matches!(arguments, Arguments::Encoded("")) && id.is_empty() {
            return;
        }
        let calls = self.calls.used();
        let is_at_index = |call: &Call| index.is_none_or(|index| call.place.0 == index);
        let same_id =
            calls.iter().rposition(|call| !id.is_empty() && call.id == id && is_at_index(call));
        let latest = calls.iter().rposition(is_at_index).filter(|&latest| match (id, index) {
            ("", None) => name.is_empty(),
            ("", Some(_)) => true,
            // Some servers make up an id for each piece of the arguments.
            _ => calls[latest].id.is_empty() && index.is_some() || name.is_empty(),
        });
        let call = match same_id.or(latest) {
            Some(position) => &mut self.calls.items[position],
            None if calls.len() == MOST => return self.fail(Some(ReplyFailure::ProviderError)),
            None => {
                let place =
                    (index.or(calls.last().map(|last| last.place.0)).unwrap_or(0), calls.len());
                let call = self.calls.grow();
                call.place = place;
                [&mut call.id, &mut call.name, &mut call.arguments]
                    .into_iter()
                    .for_each(String::clear);
                call
            }
        };
        if call.id.is_empty() {
            call.id.push_str(id);
        }
        // Some servers repeat the name in every chunk.
        if call.name != name {
            call.name.push_str(name);
        }
        match arguments {
            Arguments::Encoded(escaped) => call.arguments.push_str(escaped),
            Arguments::Value(json) => push_escaping(json, &mut call.arguments),
        }
    }
}

/// Valid JSON has no other characters that a string must escape.
fn push_escaping(json: &str, escaped: &mut String) {
    for char in json.chars() {
        match char {
            '"' | '\\' => escaped.extend(['\\', char]),
            '\n' | '\r' | '\t' => escaped.push(' '),
            _ => escaped.push(char),
        }
    }
}

impl Sink for Choice {
    fn push_text(&mut self, escaped: &str) {
        // Text after a stop needs a stop of its own.
        self.has_stopped &= escaped.is_empty() || self.failure.is_some();
        self.text.push_str(escaped);
    }

    fn drop_text(&mut self) {
        self.text.clear();
    }

    fn push_refusal(&mut self, escaped: &str) {
        self.refusal.push_str(escaped);
    }

    fn push_call(&mut self, name: &str, arguments: Arguments) {
        self.fail(name.is_empty().then_some(ReplyFailure::MalformedCall));
        self.push_piece(None, "", name, arguments);
    }

    fn fail(&mut self, failure: Option<ReplyFailure>) {
        self.failure = self.failure.or(failure);
    }
}
