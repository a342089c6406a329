//! Builds the columns of some verdicts.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, ListBuilder, StringBuilder, StructBuilder};
use arrow_array::{ArrayRef, RecordBatch, make_array};
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType, Field, Fields, Schema, SchemaRef};
use jsift::{Answer, Rejection, Repair};
use jsift_typed::{Answers, ValueType};

use super::input::Replies;
use super::views::Views;

/// The columns, with `value` as JSON text or of the type `kind`.
pub fn schema(kind: Option<&ValueType>) -> SchemaRef {
    let field = |name, kind| Field::new(name, kind, true);
    let list = |item| DataType::new_list(item, true);
    let mut fields = vec![
        Field::new("status", DataType::Utf8, false),
        field("reason", DataType::Utf8),
        field("span", list(DataType::Int64)),
    ];
    fields
        .extend(kind.map_or_else(|| vec![field("value", DataType::Utf8View)], ValueType::columns));
    fields.extend([
        field("offset", DataType::Int64),
        field("path", DataType::Utf8),
        field("rule", DataType::Utf8),
        field("repairs", list(DataType::Struct(repair_fields()))),
        field("feedback", DataType::Utf8),
    ]);
    Arc::new(Schema::new(fields))
}

const MOST_WORDED: usize = 16;

fn repair_fields() -> Fields {
    [("name", DataType::Utf8), ("offset", DataType::Int64)]
        .map(|(name, kind)| Field::new(name, kind, true))
        .into_iter()
        .collect()
}

pub enum Values {
    Text(Views),
    Typed(Answers),
}

pub struct Rows {
    /// An accepted answer goes here first, since a typed column may yet reject it.
    pub values: Values,
    status: StringBuilder,
    reason: StringBuilder,
    span: ListBuilder<Int64Builder>,
    offset: Int64Builder,
    path: StringBuilder,
    rule: StringBuilder,
    repairs: ListBuilder<StructBuilder>,
    feedback: StringBuilder,
    /// The first few kinds of rejection with their feedback, which is slower to word than to decide.
    worded: Vec<(Rejection, String)>,
    /// How many of the latest rows have no rejection, and no repair. Nulls are quicker in runs.
    unrejected: usize,
    unrepaired: usize,
}

impl Rows {
    /// With room for so many `rows` about `replies`.
    pub fn new(rows: usize, replies: &Replies, kind: Option<&ValueType>) -> Self {
        let text = || StringBuilder::with_capacity(rows, 0);
        Self {
            values: match kind {
                Some(kind) => Values::Typed(Answers::new(kind)),
                None => Values::Text(Views::new(rows, replies.buffers())),
            },
            status: StringBuilder::with_capacity(rows, 6 * rows),
            reason: text(),
            span: ListBuilder::with_capacity(Int64Builder::with_capacity(2 * rows), rows),
            offset: Int64Builder::with_capacity(rows),
            path: text(),
            rule: text(),
            repairs: ListBuilder::with_capacity(
                StructBuilder::from_fields(repair_fields(), 0),
                rows,
            ),
            feedback: text(),
            worded: Vec::new(),
            unrejected: 0,
            unrepaired: 0,
        }
    }

    /// Ends the row of an answer that [`Self::values`] has taken.
    #[inline]
    pub fn accept(&mut self, answer: &Answer) {
        self.status.append_value("accept");
        self.span.values().append_value(answer.span().start as i64);
        self.span.values().append_value(answer.span().end as i64);
        self.span.append(true);
        self.unrejected += 1;
        match answer.repairs() {
            [] => self.unrepaired += 1,
            repairs => self.push_repairs(repairs),
        }
    }

    fn push_repairs(&mut self, repairs: &[Repair]) {
        const FIELD: &str = "the fields are those of a repair";
        self.repairs.append_nulls(std::mem::take(&mut self.unrepaired));
        let items = self.repairs.values();
        for repair in repairs {
            items.field_builder::<StringBuilder>(0).expect(FIELD).append_value(repair.kind.name());
            items.field_builder::<Int64Builder>(1).expect(FIELD).append_value(repair.offset as i64);
            items.append(true);
        }
        self.repairs.append(true);
    }

    pub fn reject(&mut self, rejection: &Rejection) {
        match &mut self.values {
            Values::Text(views) => views.push_null(),
            Values::Typed(answers) => answers.push_null(),
        }
        self.status.append_value("reject");
        self.span.append_null();
        self.unrepaired += 1;
        self.push_unrejected();
        self.reason.append_value(rejection.reason().code());
        self.offset.append_option(rejection.offset().map(|offset| offset as i64));
        self.path.append_option(rejection.gate().map(|gate| &gate.path));
        self.rule.append_option(rejection.gate().map(|gate| &gate.rule));
        if let Some((_, feedback)) = self.worded.iter().find(|it| it.0.is_worded_like(rejection)) {
            return self.feedback.append_value(feedback);
        }
        let feedback = rejection.feedback();
        self.feedback.append_value(&feedback);
        if self.worded.len() < MOST_WORDED {
            self.worded.push((rejection.clone(), feedback));
        }
    }

    fn push_unrejected(&mut self) {
        let rows @ 1.. = std::mem::take(&mut self.unrejected) else { return };
        self.offset.append_nulls(rows);
        for column in [&mut self.reason, &mut self.path, &mut self.rule, &mut self.feedback] {
            column.append_nulls(rows);
        }
    }

    pub fn finish(mut self, schema: &SchemaRef) -> RecordBatch {
        self.push_unrejected();
        self.repairs.append_nulls(self.unrepaired);
        let mut columns: Vec<ArrayRef> = vec![
            Arc::new(self.status.finish()),
            Arc::new(self.reason.finish()),
            Arc::new(self.span.finish()),
        ];
        match self.values {
            Values::Text(views) => columns.push(views.finish()),
            Values::Typed(answers) => columns.extend(answers.finish()),
        }
        columns.extend::<[ArrayRef; 5]>([
            Arc::new(self.offset.finish()),
            Arc::new(self.path.finish()),
            Arc::new(self.rule.finish()),
            Arc::new(self.repairs.finish()),
            Arc::new(self.feedback.finish()),
        ]);
        RecordBatch::try_new(Arc::clone(schema), columns).expect("the columns are the schema's")
    }
}

/// The rows of both in one batch, where those of `late` have these rising `places`.
pub fn merge(
    early: &RecordBatch,
    late: &RecordBatch,
    places: &[usize],
) -> Result<RecordBatch, ArrowError> {
    if early.num_rows() == 0 {
        return Ok(late.clone());
    }
    let merge_column = |(early, late): (&ArrayRef, &ArrayRef)| {
        let (early, late) = (early.to_data(), late.to_data());
        let mut merged =
            MutableArrayData::try_new(vec![&early, &late], false, early.len() + late.len())?;
        let mut taken = 0;
        for (index, place) in places.iter().enumerate() {
            merged.try_extend(0, taken, place - index)?;
            merged.try_extend(1, index, index + 1)?;
            taken = place - index;
        }
        merged.try_extend(0, taken, early.len())?;
        Ok(make_array(merged.freeze()))
    };
    let columns = early.columns().iter().zip(late.columns()).map(merge_column);
    RecordBatch::try_new(early.schema(), columns.collect::<Result<_, ArrowError>>()?)
}
