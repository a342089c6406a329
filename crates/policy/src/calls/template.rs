//! A format's templates as steps. `formats` describes how they are written.

/// What a reader must find next.
#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Text(&'static str),
    Space,
    Optional(Vec<Step>),
    Field(Field),
}

/// What the model fills in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Field {
    Name,
    Words,
    Recipient,
    Numbered,
    Id,
    Ignored,
    Json,
    Call,
    Literal,
    Elements,
    Key,
    Text,
    Lines,
    Type,
    IsString,
}

/// How one format writes a call.
#[derive(Debug)]
pub(super) struct Template {
    /// The text with which the call starts, and the steps behind that.
    pub marker: &'static str,
    pub call: Vec<Step>,
    /// The steps of each argument, if they are elements.
    pub argument: Vec<Step>,
}

impl Template {
    pub fn new(mut call: &'static str, mut argument: &'static str) -> Self {
        let mut steps = parse(&mut call);
        let Step::Text(marker) = steps.remove(0) else { panic!("a call starts with its marker") };
        Self { marker, call: steps, argument: parse(&mut argument) }
    }
}

/// The steps up to the end of the template, or of the optional part that is open.
fn parse(template: &mut &'static str) -> Vec<Step> {
    let mut steps = Vec::new();
    while !template.is_empty() {
        let len = match template.find([' ', '(', ')', '{']) {
            Some(0) if template.starts_with('{') => template.find('}').map_or(1, |end| end + 1),
            found => found.unwrap_or(template.len()).max(1),
        };
        let piece;
        (piece, *template) = template.split_at(len);
        steps.push(match piece {
            ")" => break,
            "(" => Step::Optional(parse(template)),
            " " => Step::Space,
            _ if piece.starts_with('{') => Step::Field(field(piece)),
            _ => Step::Text(piece),
        });
    }
    steps
}

fn field(written: &str) -> Field {
    match written {
        "{name}" => Field::Name,
        "{words}" => Field::Words,
        "{recipient}" => Field::Recipient,
        "{numbered}" => Field::Numbered,
        "{id}" => Field::Id,
        "{ignored}" => Field::Ignored,
        "{json}" => Field::Json,
        "{call}" => Field::Call,
        "{literal}" => Field::Literal,
        "{elements}" => Field::Elements,
        "{key}" => Field::Key,
        "{text}" => Field::Text,
        "{lines}" => Field::Lines,
        "{type}" => Field::Type,
        "{is_string}" => Field::IsString,
        _ => panic!("a template has the unknown field {written}"),
    }
}
