//! Gives an argument that is written as raw text its type.

use jsift_lexer::value_end;
use jsift_tree::{Type, write_string};

use super::cursor::Cursor;
use super::literal::Literal;
use crate::check::outline::Types;
use crate::config::compiled::Config;
use crate::decide::notes::lost_backslash;
use crate::verdict::reason::Reason;

/// Why raw text cannot be given a type.
pub(super) enum Unclear {
    /// It may be a string as it stands, or spell a value of this type.
    TextOr(Type),
    /// Decoding it would lose a backslash.
    Backslash(Reason),
}

/// Appends `text` as the one JSON value of these types that it can stand for. If there is none, it
/// is a string, and the gate will say which type was wanted. Returns the type that it has.
pub(super) fn write_typed(
    config: &Config,
    text: &str,
    types: Types,
    out: &mut String,
) -> Result<Type, Unclear> {
    let start = out.len();
    if types != Types::STRING && write_literal(config, text.trim_ascii(), out) {
        let json = &out.as_bytes()[start..];
        let kind = Type::of(json[0]);
        // Where only a string fits, quotes are part of its text.
        let is_meant = if kind == Type::String { types == Types::ALL } else { types.has(kind) };
        if is_meant && types.has(Type::String) {
            return Err(Unclear::TextOr(kind));
        } else if !types.has(Type::String) {
            let is_escaped = matches!(kind, Type::Object | Type::Array) && text.contains('\\');
            return is_escaped
                .then(|| lost_backslash(config, json))
                .flatten()
                .map_or(Ok(kind), |reason| Err(Unclear::Backslash(reason)));
        }
    }
    out.truncate(start);
    write_string(text, out);
    Ok(Type::String)
}

/// Appends the value that all of `text` spells in JSON or in Python, if there is one.
fn write_literal(config: &Config, text: &str, out: &mut String) -> bool {
    if value_end(text.as_bytes(), 0, &config.lexing, &mut ()) == Ok(text.len()) {
        out.push_str(text);
        return true;
    }
    let mut cursor = Cursor { text, at: 0 };
    Literal::new(&mut cursor, out, config.lexing.max_depth).value().is_ok()
        && cursor.rest().is_empty()
}
