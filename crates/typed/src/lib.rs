//! Gathers JSON answers in an Arrow column whose type follows a JSON Schema.
//!
//! ```
//! use jsift_typed::{Answers, ValueType};
//!
//! let policy = jsift_policy::Policy::from_toml("")?;
//! let mut answers = Answers::new(&ValueType::of_schema(r#"{"items": {"type": "integer"}}"#));
//! answers.push(&policy.decide("Sure: [1, 2]")?)?;
//! answers.push_null();
//! assert_eq!(answers.finish()[0].len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod column;
mod keys;
mod number;
mod schema;
mod value_type;

pub use answers::Answers;
pub use column::Column;
pub use keys::Keys;
pub use value_type::ValueType;
