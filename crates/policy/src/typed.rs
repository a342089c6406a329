//! From a reply to the user's own type in one call.

use jsift_tree::{Index, Node, Pointer};
use serde::de::DeserializeOwned;

use crate::policy::Policy;
use crate::verdict::answer::Answer;
use crate::verdict::deserialize::DeserializeError;
use crate::verdict::rejection::{GateFailure, Rejection};

/// Keys that lie deeper on a fault's path are not tried, and so are not shown.
const MOST_KEYS: usize = 8;

impl Policy {
    /// The one answer in a reply, as a `T`.
    ///
    /// ```
    /// #[derive(Debug, serde::Deserialize)]
    /// struct Order {
    ///     qty: u8,
    /// }
    ///
    /// let policy = jsift_policy::Policy::builder().key("qty").build()?;
    /// assert_eq!(policy.extract::<Order>(r#"Sure: {"qty": 2}"#)?.qty, 2);
    ///
    /// let rejection = policy.extract::<Order>(r#"{"qty": 300}"#).unwrap_err();
    /// assert!(rejection.feedback().starts_with("`qty` must be at most 255."));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Why there is none. An answer that does not fit `T` is `invalid`, with the path and the rule.
    pub fn extract<T: DeserializeOwned>(&self, reply: &str) -> Result<T, Rejection> {
        let answer = self.decide(reply)?;
        answer.deserialize().map_err(|error| {
            let fault = fault::<T>(answer.as_str(), &error);
            Rejection::from_faults([fault]).about(answer.span().start)
        })
    }
}

fn fault<T: DeserializeOwned>(json: &str, error: &DeserializeError) -> GateFailure {
    let (mut index, at) = (Index::default(), error.offset_in(json));
    let (mut value, mut steps) = (index.parse(json).ok(), Vec::new());
    let holds_fault = |part: Node| (part.start()..=part.range().end).contains(&at);
    while let Some(parent) = value {
        if let Some((key, member)) = parent.members().find(|&(_, member)| holds_fault(member)) {
            let is_shown = steps.len() < MOST_KEYS && is_named_by::<T>(json, key, at);
            steps.push(if is_shown { key.text().into_owned() } else { "*".to_owned() });
            value = Some(member);
        } else if let Some((place, element)) =
            parent.elements().enumerate().find(|it| holds_fault(it.1))
        {
            steps.push(place.to_string());
            value = Some(element);
        } else {
            break;
        }
    }
    steps.extend(error.missing_field().map(str::to_owned));
    let is_negative = value.is_some_and(|value| value.json().starts_with('-'));
    GateFailure::new(&Pointer::from_iter(steps).to_string(), &error.rule(is_negative))
}

/// True if `key` is the type's own word, and not a key of a map, which only the reply spells. serde
/// does not say, but under another key the fault at `at` would be gone, or the key itself a fault.
fn is_named_by<T: DeserializeOwned>(json: &str, key: Node, at: usize) -> bool {
    let mut renamed = json.to_owned();
    let inside = key.start() + 1..key.range().end - 1;
    renamed.replace_range(inside.clone(), &"~".repeat(inside.len()));
    match Answer::new(&renamed, 0..renamed.len(), false).deserialize::<T>() {
        Ok(_) => true,
        Err(error) => error.offset_in(&renamed) > at || error.is_about_a_name(),
    }
}

#[cfg(feature = "schemars")]
mod from_type {
    use schemars::JsonSchema;
    use serde_json::Value;

    use crate::config::builder::Builder;
    use crate::config::error::PolicyError;
    use crate::config::settings::Container;
    use crate::config::shape::MAX_NAMES;
    use crate::policy::Policy;

    impl Builder {
        /// The settings for answers of type `T`: its required fields are the keys that tell the
        /// answer from other JSON, and its schema is the gate.
        pub fn for_type<T: JsonSchema>() -> Self {
            let schema = schemars::schema_for!(T).to_value();
            let required = schema["required"].as_array().into_iter().flatten();
            let mut keys: Vec<_> = required.filter_map(Value::as_str).collect();
            let add = if keys.is_empty() { Self::any_key } else { Self::key };
            // With no field required, any stray object would pass as one of defaults.
            if keys.is_empty() {
                let properties = schema["properties"].as_object().into_iter().flatten();
                keys.extend(properties.map(|(name, _)| name.as_str()));
            }
            let builder = Self::default().schema(&schema.to_string()).container(
                match schema["type"].as_str() {
                    Some("object") => Container::Object,
                    Some("array") => Container::Array,
                    _ => Container::Any,
                },
            );
            keys.iter().take(MAX_NAMES).fold(builder, |it, key| add(it, &format!("{key}:any")))
        }
    }

    impl Policy {
        /// The policy for answers of type `T`. To refine it, see [`Builder::for_type`].
        ///
        /// # Errors
        /// If the type's schema cannot be used.
        pub fn for_type<T: JsonSchema>() -> Result<Self, PolicyError> {
            Builder::for_type::<T>().build()
        }
    }
}
