//! A model's verdicts on a column: by its plan where that is certain, and else from Pydantic.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use jsift::{Answer, Policy, Rejection};
use jsift_tree::string::replace_lone_surrogates;
use jsift_tree::{Index, Node};
use jsift_typed::ValueType;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::plain::{Fault, Unsure, Walk};
use super::plan::Plan;
use super::rows::Values;
use crate::model::Model;
use crate::values;

/// Past so many kinds of wrong answer, Pydantic words each new one again.
const MOST_REJECTIONS: usize = 1 << 14;

pub struct Judge<'a> {
    policy: &'a Policy,
    model: &'a Model,
    /// A `jsift._columns.ModelColumns`.
    columns: Py<PyAny>,
    /// The type of the model's dumps, if they are wanted.
    pub kind: Option<ValueType>,
    plan: Option<Plan>,
    /// What Pydantic has said of answers with these faults.
    rejections: RwLock<HashMap<Vec<Fault>, Rejection>>,
}

/// What a thread reuses from one answer to the next.
#[derive(Default)]
pub struct Room {
    index: Index,
    faults: Vec<Fault>,
}

/// Why the plan gave no verdict: the answer's faults, which are not yet worded, or none if unsure.
pub struct Question(Vec<Fault>);

impl<'a> Judge<'a> {
    pub fn new(
        py: Python<'_>,
        policy: &'a Policy,
        model: &'a Model,
        is_typed: bool,
    ) -> PyResult<Self> {
        let columns = model.adapter.bind(py).getattr("columns")?;
        let kind = match is_typed {
            true => Some(ValueType::of_schema(columns.getattr("schema")?.extract()?)),
            false => None,
        };
        let plan = Plan::new(&columns.getattr("plan")?).ok();
        let plan = plan.filter(|plan| kind.as_ref().is_none_or(|kind| plan.can_fill(kind)));
        Ok(Self {
            policy,
            model,
            columns: columns.unbind(),
            kind,
            plan,
            rejections: RwLock::default(),
        })
    }

    /// The verdict, if it can be had without Python. An accepted answer is added to `values`.
    /// `root` is the answer, if it is indexed already.
    #[inline]
    pub fn by_plan(
        &self,
        answer: &Answer,
        root: Option<Node>,
        values: &mut Values,
        room: &mut Room,
    ) -> Result<Result<(), Rejection>, Question> {
        if self.accepts(answer, root, values, room).is_some() {
            return Ok(Ok(()));
        }
        self.known_rejection(&room.faults, answer)
            .map(Err)
            .ok_or_else(|| Question(room.faults.clone()))
    }

    /// If it does not, the room has the answer's faults where those are certain.
    #[inline]
    fn accepts(
        &self,
        answer: &Answer,
        root: Option<Node>,
        values: &mut Values,
        room: &mut Room,
    ) -> Option<()> {
        let Room { index, faults } = room;
        faults.clear();
        let (plan, written) = (self.plan.as_ref()?, answer.as_str());
        let bare = self.policy.bare(written).ok()?;
        let json: &str = &bare.json;
        replace_lone_surrogates(json).is_none().then_some(())?;
        let root = if std::ptr::eq(json, written) {
            root.or_else(|| index.parse(json).ok())?
        } else {
            // The walk notices a repeated key only in the part that it sees.
            values::check(written).ok().and_then(|()| index.parse(json).ok())?
        };
        let mut walk = |out: Option<&mut _>| {
            match Walk::run(plan, root, faults, out) {
                Ok(()) if faults.is_empty() => return Ok(()),
                Ok(()) => faults.extend(bare.wrapper.map(|key| Fault::Wrapped(key.to_owned()))),
                Err(Unsure) => faults.clear(),
            }
            Err(())
        };
        match values {
            Values::Typed(answers) => answers.push_with(|column| walk(Some(column))),
            Values::Text(views) => walk(None).map(|()| views.push(written)),
        }
        .ok()
    }

    fn known_rejection(&self, faults: &[Fault], answer: &Answer) -> Option<Rejection> {
        let known = self.rejections.read().unwrap_or_else(PoisonError::into_inner);
        Some(known.get(faults)?.clone().at(answer.span().start))
    }

    /// The verdict of `extract`. An accepted answer is added to `values`.
    pub fn by_pydantic(
        &self,
        py: Python<'_>,
        answer: &Answer,
        Question(faults): Question,
        values: &mut Values,
    ) -> PyResult<Result<(), Rejection>> {
        if let Some(rejection) = self.known_rejection(&faults, answer) {
            return Ok(Err(rejection));
        }
        Ok(match (self.model.judge(py, answer)?, values) {
            (Ok(_), Values::Text(views)) => {
                views.push(answer.as_str());
                Ok(())
            }
            (Ok(instance), Values::Typed(answers)) => {
                let dump = self.columns.bind(py).call_method1(intern!(py, "dump"), (instance,))?;
                answers.push_as(answer, &dump.extract::<PyBackedStr>()?)
            }
            (Err(rejection), _) => {
                let mut known = self.rejections.write().unwrap_or_else(PoisonError::into_inner);
                if !faults.is_empty() && known.len() < MOST_REJECTIONS {
                    known.insert(faults, rejection.clone());
                }
                Err(rejection)
            }
        })
    }
}
