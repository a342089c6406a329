//! Tells when it is affordable to look for every fault of an answer, and not only for the first.
//!
//! The validator then enters every branch of a union that fails, so the work can double with each
//! level of unions.

use serde_json::Value;

use super::places::subschemas;

/// How many subschemas one value of an answer may be held against.
const BUDGET: usize = 20_000;
const MOST_LEVELS: usize = 24;
/// A longer chain of references and unions, for one value, may be a cycle.
const MOST_LINKS: usize = 32;

/// How many levels an answer may have. With 0, no answer is affordable.
pub(super) fn affordable_levels(root: &Value) -> usize {
    let fits = |&levels: &usize| spend(root, root, levels, 0, &mut { BUDGET }).is_some();
    (1..=MOST_LEVELS).take_while(fits).count()
}

/// Takes from `budget` the subschemas that `schema` leads to within so many levels of an answer.
fn spend(
    schema: &Value,
    root: &Value,
    levels: usize,
    links: usize,
    budget: &mut usize,
) -> Option<()> {
    *budget = budget.checked_sub(1).filter(|_| links < MOST_LINKS)?;
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let (levels, links, times) = match &**keyword {
            "$ref" => {
                let target = root.pointer(value.as_str()?.strip_prefix('#')?)?;
                spend(target, root, levels, links + 1, budget)?;
                continue;
            }
            "$dynamicRef" | "$recursiveRef" => return None,
            "$id" if !std::ptr::eq(schema, root) => return None,
            // A union's guard enters its branches once more.
            "anyOf" | "oneOf" => (levels, links + 1, 2),
            "allOf" | "then" | "else" | "dependentSchemas" | "dependencies" => {
                (levels, links + 1, 1)
            }
            "$defs" | "definitions" => continue,
            _ if levels == 1 => continue,
            _ => (levels - 1, 0, 1),
        };
        for (_, inner) in subschemas(keyword, value).into_iter().filter(|it| it.1.is_object()) {
            (0..times).try_for_each(|_| spend(inner, root, levels, links, budget))?;
        }
    }
    Some(())
}
