//! A gate's rule in words that a model can act on.

use super::rejection::GateFailure;

impl GateFailure {
    /// The fault as a clause. `path` is its own, or the end of that; `whole` names an empty one.
    pub(super) fn in_words(&self, path: &str, whole: &str) -> String {
        match path.strip_prefix('/') {
            Some(path) => format!("`{path}` {}", self.demand()),
            None => format!("{whole} {}", self.demand()),
        }
    }

    /// What the rule asks of the value, to follow its name: "must be at most 7".
    fn demand(&self) -> String {
        let (keyword, bound) = self.rule.split_once(": ").unwrap_or((&self.rule, ""));
        let choices = || bound.trim_matches(['[', ']']).replace("\",\"", "\", \"");
        match (keyword, bound) {
            ("required", _) => "is missing".to_owned(),
            ("allow" | "references", _) => "must be one of those you were given".to_owned(),
            ("additionalProperties" | "unevaluatedProperties", _) => {
                "must have no keys but those in the schema".to_owned()
            }
            ("one type", _) => unclear_type(bound),
            ("propertyNames", _) => "must have only keys that the schema allows".to_owned(),
            ("uniqueItems", _) => "must not repeat an item".to_owned(),
            ("anyOf" | "oneOf", _) => "must have one of the forms in the schema".to_owned(),
            ("enum", "") => "must be one of the values in the schema".to_owned(),
            (rule, "") => format!("must meet the rule `{rule}`"),
            ("type", _) => {
                format!("must be of type {}", choices().replace('"', "").replace(", ", " or "))
            }
            ("enum", _) => format!("must be one of {}", choices()),
            ("const", _) => format!("must be {bound}"),
            ("maximum", _) => format!("must be at most {bound}"),
            ("minimum", _) => format!("must be at least {bound}"),
            ("exclusiveMaximum", _) => format!("must be less than {bound}"),
            ("exclusiveMinimum", _) => format!("must be more than {bound}"),
            ("multipleOf", _) => format!("must be a multiple of {bound}"),
            ("maxLength", _) => format!("must have at most {bound} characters"),
            ("minLength", _) => format!("must have at least {bound} characters"),
            ("maxItems", _) => format!("must have at most {bound} items"),
            ("minItems", _) => format!("must have at least {bound} items"),
            ("format", _) => format!("must have the format {bound}"),
            ("expected", _) => format!("must be {bound}"),
            ("pattern", _) => format!("must match the pattern {bound}"),
            _ => format!("must meet the rule `{}`", self.rule),
        }
    }
}

/// For raw text with two `readings`. Its format cannot show a type, so the same call would only be
/// rejected again.
fn unclear_type(readings: &str) -> String {
    let (readings, remedy) = match readings {
        "text or null" => (readings, "Leave it out if it has no value, or write"),
        "text or string" => ("text with or without its quotes", "Write"),
        _ => (readings, "Write"),
    };
    format!(
        "could be read as {readings}. {remedy} this one call as a JSON object with \"name\" and \"arguments\""
    )
}
