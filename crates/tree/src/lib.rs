//! Walks a JSON text in place. The lexer validates it; this crate keeps where its tokens are.
//!
//! ```
//! let mut index = jsift_tree::Index::default();
//! let root = index.parse(r#"{"a": [1.50, "x\ny"]}"#)?;
//! let list = root.get("a").unwrap();
//! assert_eq!(list.at(0).unwrap().json(), "1.50");
//! assert_eq!(list.at(1).unwrap().as_str().unwrap(), "x\ny");
//! # Ok::<(), jsift_lexer::Fault>(())
//! ```

mod decimal;
mod equal;
mod index;
mod node;
mod object;
mod pointer;
pub mod string;
mod write;

pub use decimal::Decimal;
pub use index::Index;
pub use node::{Elements, Members, Node, Step, Type};
pub use object::{Name, ObjectWriter};
pub use pointer::{Pointer, PointerError};
pub use string::TextBuffer;
pub use write::{quote, unicode_escape, write_escape, write_one_line, write_string};
