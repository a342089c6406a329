//! An object's members, as the formats ask about them.

use jsift_tree::{Node, Type};

use crate::ending::Ending;
use crate::fields::{Field, fields};
use crate::names::{Name, Use};
use crate::response::Labels;

fields! {
    /// The members by which the formats are told apart.
    pub(crate) struct Record {
        id: Id,
        model: Model,
        object: Object,
        kind: Type,
        status: Status,
        error: Error,
        done: Done,
        stop: Stop,

        reply: Reply,
        response: Response,
        completion: Completion,
        output: Output,
        generated_text: GeneratedText,
        text: Text,
        content: Content,
        other_response: OtherResponse | Prediction,

        choices: Choices,
        candidates: Candidates,
        feedback: Feedback,
        steps: Steps,
        generation: Generation,
        generations: Generations,
        meta_info: MetaInfo,
        resps: Resps,
        attributes: Attributes,
        output_messages: OutputMessages,
        delta: Delta,

        role: Role,
        speaker: Speaker,
        message: Message,
        turns: Turns,
        message_member: Parts | Value | Data | Kwargs | ToolCalls | InvalidToolCalls | FunctionCall
            | AdditionalKwargs | Refusal | Phase | Thought,

        custom_id: CustomId,
        result: Result,
        body: Body,
        status_code: StatusCode,
        ; ending: Ending
        ; shape: Shape
    }
}

impl<'a> Record<'a> {
    /// The values of [`RESPONSES`].
    #[inline]
    pub fn responses(&self) -> [&Option<Node<'a>>; RESPONSES.len()] {
        [&self.reply, &self.response, &self.completion, &self.output, &self.generated_text]
    }

    /// True if it has one of [`RESPONSES`], be it null.
    #[inline]
    pub fn has_response(&self) -> bool {
        self.responses().iter().any(|value| value.is_some()) || self.shape.is_null.contains(&true)
    }

    /// The string of a record that has nothing else but labels, as most flat records do.
    #[inline]
    pub fn sole_field(&self) -> Option<Node<'a>> {
        if self.shape.read != 1 {
            return None;
        }
        let fields = [
            &self.reply,
            &self.response,
            &self.completion,
            &self.output,
            &self.text,
            &self.content,
        ];
        fields.into_iter().find_map(|field| *field).of_type(Type::String)
    }

    #[inline]
    pub fn labels(&self) -> Labels<'a> {
        Labels { id: self.id.or(self.custom_id), model: self.model }
    }
}

/// The members that name a model's reply and nothing else, by rank.
pub(crate) const RESPONSES: [Name; 5] =
    [Name::Reply, Name::Response, Name::Completion, Name::Output, Name::GeneratedText];

/// What the members' types show.
#[derive(Default)]
pub(crate) struct Shape {
    /// Which of [`RESPONSES`] are null.
    pub is_null: [bool; RESPONSES.len()],
    /// True if a response under a less usual name, or a list of choices, is null or empty text.
    pub is_other_null: bool,
    /// True if a member is a [packed cell](is_packed).
    pub has_packed_cell: bool,
    /// How many members have a say in the replies.
    read: usize,
}

impl Shape {
    #[inline(always)]
    fn note(&mut self, name: Name, value: Node) {
        self.read += usize::from(name.usage() == Use::Read && !name.is_inner());
        if value.kind() != Type::Null {
            self.has_packed_cell |= is_packed(name, value);
            // CSV has no null.
            self.is_other_null |= is_other_response(name) && value.json() == "\"\"";
        } else if let Some(rank) = RESPONSES.iter().position(|&response| response == name) {
            self.is_null[rank] = true;
        } else {
            self.is_other_null |= is_other_response(name);
        }
    }
}

#[inline]
fn is_other_response(name: Name) -> bool {
    use Name::{Candidates, Choices, Generation, OtherResponse, Prediction};
    matches!(name, OtherResponse | Prediction | Choices | Candidates | Generation)
}

/// True for a string that spells the list or object that its member should be, as CSV has it.
#[inline]
pub(crate) fn is_packed(name: Name, value: Node) -> bool {
    let is_container = matches!(
        name,
        Name::Choices
            | Name::Candidates
            | Name::Steps
            | Name::Generations
            | Name::Resps
            | Name::Attributes
            | Name::OutputMessages
            | Name::Message
            | Name::Turns
            | Name::Parts
            | Name::Kwargs
            | Name::Data
            | Name::ToolCalls
            | Name::InvalidToolCalls
            | Name::FunctionCall
            | Name::Result
            | Name::Body
            | Name::FinishReason
            | Name::OtherReason
            | Name::IncompleteDetails
            | Name::Feedback
            | Name::ResponseMetadata
            | Name::AdditionalKwargs
            | Name::MetaInfo
            | Name::Metadata
            | Name::Notes
            | Name::Details
    );
    is_container && value.word().starts_with(['{', '['])
}

/// What a format makes of a record that it knows.
pub(crate) enum Found<'a> {
    /// It has added the replies.
    Replies,
    /// The replies are in this value.
    Inside(Node<'a>, Labels<'a>),
    /// Each value in this list, or in a list in it, is a choice.
    Choices(Node<'a>, Labels<'a>),
    /// The replies are in this list of a stream's chunks.
    Chunks(Node<'a>, Labels<'a>),
    /// It holds no reply.
    Nothing,
}
