//! Gates judge the chosen answer. A failure names the path and the rule, never the value.

use std::collections::HashSet;
#[cfg(feature = "schema")]
use std::sync::Arc;

use jsift_tree::{Node, Pointer, Type};

use crate::config::error::PolicyError;
use crate::config::settings::Settings;
use crate::verdict::rejection::GateFailure;

#[derive(Debug, Clone)]
pub(crate) struct Gates {
    #[cfg(feature = "schema")]
    schema: Option<Arc<super::schema::Schema>>,
    allowlists: Vec<(Pointer, HashSet<String>)>,
    references: Vec<Pointer>,
}

impl Gates {
    /// `is_checked` tells which allowlists another check has taken over.
    pub fn new(
        settings: &Settings,
        is_checked: impl Fn(&str) -> bool,
    ) -> Result<Self, PolicyError> {
        if cfg!(not(feature = "schema")) && settings.schema.is_some() {
            return Err(PolicyError::no_schema_feature());
        }
        let allowlist = |(path, values): (&String, &Vec<String>)| {
            Ok((path.parse()?, values.iter().cloned().collect()))
        };
        Ok(Self {
            #[cfg(feature = "schema")]
            schema: settings
                .schema
                .as_deref()
                .map(super::schema::Schema::new)
                .transpose()?
                .map(Arc::new),
            allowlists: settings
                .allow
                .iter()
                .filter(|(path, _)| !is_checked(path))
                .map(allowlist)
                .collect::<Result<_, PolicyError>>()?,
            references: settings
                .references
                .iter()
                .map(|path| path.parse())
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn is_empty(&self) -> bool {
        #[cfg(feature = "schema")]
        if self.schema.is_some() {
            return false;
        }
        self.allowlists.is_empty() && self.references.is_empty()
    }

    pub fn check(&self, answer: Node, references: &[&str]) -> Result<(), Vec<GateFailure>> {
        #[cfg(feature = "schema")]
        if let Some(schema) = &self.schema {
            schema.check(answer)?;
        }
        let check =
            |path: &Pointer, rule: &str, allows: &dyn Fn(&str) -> bool| match first_forbidden(
                answer,
                path.steps(),
                allows,
            ) {
                None => Ok(()),
                Some(steps) => {
                    let path = steps.into_iter().rev().collect::<Pointer>().to_string();
                    Err(vec![GateFailure::not_allowed(&path, rule)])
                }
            };
        for (path, allowed) in &self.allowlists {
            check(path, "allow", &|value| allowed.contains(value))?;
        }
        if !self.references.is_empty() {
            let given: HashSet<_> = references.iter().copied().collect();
            self.references
                .iter()
                .try_for_each(|path| check(path, "references", &|value| given.contains(value)))?;
        }
        Ok(())
    }
}

/// The path, last step first, of the first value at `steps` that is not allowed. A path that leads
/// nowhere fails too, or a misspelt one would let everything through.
fn first_forbidden(
    node: Node,
    steps: &[String],
    allows: &dyn Fn(&str) -> bool,
) -> Option<Vec<String>> {
    let Some((step, rest)) = steps.split_first() else {
        let is_allowed = allows(&node.text());
        return (!is_allowed).then(Vec::new);
    };
    let below = |child: Node, step: &dyn ToString| {
        let mut path = first_forbidden(child, rest, allows)?;
        path.push(step.to_string());
        Some(path)
    };
    match (node.kind(), step == "*", node.child(step)) {
        (Type::Array, true, _) => {
            node.elements().enumerate().find_map(|(index, element)| below(element, &index))
        }
        (Type::Object, true, _) => node.members().find_map(|(_, value)| below(value, step)),
        // Parsers differ on which of a repeated key's values they keep, so each must pass.
        (Type::Object, false, Some(_)) => {
            node.members().filter(|(key, _)| key.is(step)).find_map(|(_, value)| below(value, step))
        }
        (_, _, Some(element)) => below(element, step),
        (_, _, None) => Some(steps.iter().rev().cloned().collect()),
    }
}
