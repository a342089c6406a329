//! The JSON Schema gate. The `jsonschema` crate validates the answer's index in place.

mod cost;
mod exact;
mod instance;
mod pattern;
mod places;
mod unions;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use jsift_tree::{Decimal, Index, Node, Pointer, Type};
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Retrieve, ValidationError, ValidationOptions, Validator};
use serde_json::Value;

use crate::config::error::PolicyError;
use crate::verdict::rejection::GateFailure;
use cost::Cost;
use instance::{Indexed, Instance};

/// The validator recurses, so where it may go any deeper, it runs on a stack of its own.
const SHALLOW: usize = 24;
/// The same for comparing values, which goes to their full depth but takes little stack.
const COMPARABLE: usize = 128;
const STACK_PER_LEVEL: usize = 64 << 10;
/// A longer bound is left out of a failure's rule.
const LONGEST_BOUND: usize = 80;
const LONGEST_CHOICES: usize = 1000;

#[derive(Debug)]
pub(crate) struct Schema {
    /// The schema as its author wrote it.
    written: Value,
    /// The same with [exact] keywords.
    source: Value,
    /// Says whether an answer is valid.
    judge: Validator<Indexed>,
    /// Says where an answer is not. It has [guarded unions](unions), and waits for a first failure.
    locator: OnceLock<Option<Validator<Indexed>>>,
    /// It waits for a first answer that is deep or invalid.
    cost: OnceLock<Cost>,
    /// The keys that the schema itself spells. Any other key on a path is the reply's text.
    names: HashSet<String>,
}

impl Schema {
    pub fn new(text: &str) -> Result<Self, PolicyError> {
        let unusable = |cause: &dyn ToString| PolicyError::Schema(cause.to_string());
        let written: Value = serde_json::from_str(text).map_err(|error| unusable(&error))?;
        let mut index = Index::default();
        let root = index.parse(text).map_err(|_| unusable(&"it is too large"))?;
        let source = exact::with_exact_keywords(&written, root);
        let members = root.values().flat_map(|(_, value)| value.members());
        Ok(Self {
            written,
            judge: options().build(&source).map_err(|error| unusable(&error))?,
            locator: OnceLock::new(),
            cost: OnceLock::new(),
            names: members.map(|(key, _)| key.text().into_owned()).collect(),
            source,
        })
    }

    /// The verdict of [`Self::check`], without the cost of saying why.
    #[inline]
    pub fn accepts(&self, answer: Node) -> bool {
        match depth_if_plain(answer) {
            Ok(depth) if self.fits_stack(depth) => self.judge.is_valid(Instance::Value(answer)),
            Ok(_) => self.check(answer).is_ok(),
            Err(_) => false,
        }
    }

    pub fn check(&self, answer: Node) -> Result<(), Vec<GateFailure>> {
        let depth = depth_if_plain(answer).map_err(failure)?;
        if self.fits_stack(depth) {
            return self.validate(answer);
        }
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(depth * STACK_PER_LEVEL);
            let checking = thread
                .spawn_scoped(scope, || self.validate(answer))
                .map_err(|_| failure("nesting that there is memory to check"))?;
            checking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn cost(&self) -> &Cost {
        self.cost.get_or_init(|| Cost::of(&self.written))
    }

    /// True if an answer of this depth can be checked on the caller's stack.
    #[inline]
    fn fits_stack(&self, depth: usize) -> bool {
        depth <= SHALLOW || depth <= COMPARABLE && self.cost().is_shallow()
    }

    fn validate(&self, answer: Node) -> Result<(), Vec<GateFailure>> {
        let instance = Instance::Value(answer);
        if self.judge.is_valid(instance) {
            return Ok(());
        }
        let locator = self.locator.get_or_init(|| {
            let options = options().with_keyword("pattern", |_, bound, _| pattern::compile(bound));
            options.build(&unions::guarded(&self.source)).ok()
        });
        let errors = match locator {
            Some(locator) if self.cost().affords_search(answer) => {
                locator.iter_errors(instance).collect()
            }
            Some(locator) => Vec::from_iter(locator.validate(instance).err()),
            None => Vec::new(),
        };
        let mut faults = Vec::new();
        for (place, error) in errors.iter().enumerate() {
            if faults.len() < GateFailure::MOST
                && !unions::is_said_better(error, errors[..place].last())
            {
                let fault = self.fault(error, answer);
                faults.extend((!faults.contains(&fault)).then_some(fault));
            }
        }
        Err(if faults.is_empty() { failure("schema") } else { faults })
    }

    fn fault(&self, error: &ValidationError, answer: Node) -> GateFailure {
        let (mut steps, value) = self.path(error, answer);
        let union = unions::failed_union(error.kind()).map(|(_, pointer)| pointer);
        let missed =
            union.zip(value).and_then(|(at, value)| unions::missed(&self.written, at, value));
        let rule = match (error.kind(), missed) {
            (ValidationErrorKind::Required { property: Value::String(missing) }, _) => {
                steps.push(missing.clone());
                "required".to_owned()
            }
            (_, Some((member, rule))) => {
                steps.extend(member);
                rule
            }
            _ => self.rule(error),
        };
        GateFailure::new(&Pointer::from_iter(steps).to_string(), &rule)
    }

    /// The steps to the value that failed, as far as they may be shown, and that value.
    fn path<'a>(
        &self,
        error: &ValidationError,
        answer: Node<'a>,
    ) -> (Vec<String>, Option<Node<'a>>) {
        let path: Pointer = error.instance_path().as_str().parse().unwrap_or_default();
        let mut parent = Some(answer);
        let mut steps = Vec::new();
        for step in path.steps() {
            let is_index = parent.is_some_and(|parent| parent.kind() == Type::Array);
            steps.push(if is_index || self.names.contains(step) { step } else { "*" }.to_owned());
            parent = parent.and_then(|parent| parent.child(step));
        }
        (steps, parent)
    }

    fn rule(&self, error: &ValidationError) -> String {
        let (keyword, bound) = match error.kind() {
            ValidationErrorKind::Custom { keyword, message } => {
                (keyword.trim_start_matches(exact::PREFIX), Some(message.clone()))
            }
            kind => {
                let (keyword, pointer) = unions::failed_union(kind)
                    .unwrap_or((kind.keyword(), error.schema_path().as_str()));
                (keyword, self.written.pointer(pointer).map(Value::to_string))
            }
        };
        let longest = if keyword == "enum" { LONGEST_CHOICES } else { LONGEST_BOUND };
        match bound {
            Some(bound) if bound.len() <= longest => format!("{keyword}: {bound}"),
            _ => keyword.to_owned(),
        }
    }
}

fn failure(rule: &str) -> Vec<GateFailure> {
    vec![GateFailure::new("", rule)]
}

fn options() -> ValidationOptions<'static, Arc<dyn Retrieve>, Indexed> {
    let options = jsonschema::options_for::<Indexed>().with_retriever(NoRetrieval);
    exact::Rule::ALL.into_iter().fold(options, |options, rule| {
        options.with_keyword(rule.name(), move |_, bound, _| rule.compile(bound))
    })
}

/// Refuses every reference outside the schema, whatever features another crate has turned on.
struct NoRetrieval;

impl Retrieve for NoRetrieval {
    fn retrieve(
        &self,
        _: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("references to other documents are not followed".into())
    }
}

/// How deep the answer is nested. One that the user's parser may not read as the validator does
/// fails, with the rule that it breaks.
fn depth_if_plain(answer: Node) -> Result<usize, &'static str> {
    let is_double = |number: &str| {
        let is_short = number.len() < 300 && !number.bytes().any(|byte| byte | 0x20 == b'e');
        is_short || number.parse().is_ok_and(f64::is_finite) && Decimal::new(number).is_some()
    };
    if answer.repeated_key(|_, _| true).is_some() {
        return Err("no repeated keys");
    }
    answer.values().try_fold(0, |deepest, (depth, value)| match value.kind() {
        Type::Number if !is_double(value.json()) => Err("numbers within the range of a double"),
        _ => Ok(depth.max(deepest)),
    })
}
