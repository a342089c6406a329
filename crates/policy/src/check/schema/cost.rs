//! Tells how much work a schema may be for the validator, and how deep it looks.
//!
//! To find every fault of an answer, and not only the first, the validator enters every branch of a
//! union that fails. So the work for one value can double with each level of unions above it.

use jsift_tree::Node;
use serde_json::Value;

use super::places::subschemas;

/// How many subschemas are looked at to work out the cost of one level.
const MOST_SUBSCHEMAS: usize = 20_000;
const MOST_LEVELS: usize = 24;
/// A longer chain of references and unions, for one value, may be a cycle.
const MOST_LINKS: usize = 32;
/// How many visits a search for every fault may make: so many, and a few more for each byte.
const FREE_VISITS: usize = 20_000;
const VISITS_PER_BYTE: usize = 2;
/// Of a longer answer only the first fault is looked for, since each costs memory.
const LONGEST_SEARCHED: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Cost {
    /// For each depth, as far as is known, how many subschemas a value there may be held against.
    visits: Vec<usize>,
}

impl Cost {
    pub fn of(root: &Value) -> Self {
        let at = |depth| visits(root, root, depth, 0, &mut { MOST_SUBSCHEMAS });
        Self { visits: (0..MOST_LEVELS).map_while(at).collect() }
    }

    /// True if the validator stops within a few levels, however deep the answer is.
    pub fn is_shallow(&self) -> bool {
        self.visits.contains(&0)
    }

    /// True if it is affordable to look for every fault of `answer`.
    pub fn affords_search(&self, answer: Node) -> bool {
        let bytes = answer.json().len();
        let spend = |left: usize, (depth, _)| left.checked_sub(*self.visits.get::<usize>(depth)?);
        bytes <= LONGEST_SEARCHED
            && answer.values().try_fold(FREE_VISITS + VISITS_PER_BYTE * bytes, spend).is_some()
    }
}

/// The most subschemas that `schema` leads to for one value, `depth` levels further down. It is
/// `None` if that cannot be told, or not with a look at `budget` subschemas.
fn visits(
    schema: &Value,
    root: &Value,
    depth: usize,
    links: usize,
    budget: &mut usize,
) -> Option<usize> {
    *budget = budget.checked_sub(1).filter(|_| links < MOST_LINKS)?;
    let mut total = usize::from(depth == 0);
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let (depth, links, times) = match &**keyword {
            "$ref" => {
                let target = root.pointer(value.as_str()?.strip_prefix('#')?)?;
                total += visits(target, root, depth, links + 1, budget)?;
                continue;
            }
            "$dynamicRef" | "$recursiveRef" => return None,
            "$id" | "id" if !std::ptr::eq(schema, root) => return None,
            // A union's guard enters its branches once more.
            "anyOf" | "oneOf" => (depth, links + 1, 2),
            "allOf" | "not" | "if" | "then" | "else" | "dependentSchemas" | "dependencies" => {
                (depth, links + 1, 1)
            }
            "$defs" | "definitions" => continue,
            _ if depth == 0 => continue,
            _ => (depth - 1, 0, 1),
        };
        // A value has one name or place, so only one of these applies to it.
        let is_choice = matches!(&**keyword, "properties" | "prefixItems" | "items");
        let mut own = 0;
        for (_, inner) in subschemas(keyword, value).into_iter().filter(|it| it.1.is_object()) {
            for _ in 0..times {
                let more = visits(inner, root, depth, links, budget)?;
                own = if is_choice { own.max(more) } else { own + more };
            }
        }
        total += own;
    }
    Some(total)
}
