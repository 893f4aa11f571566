//! Text that is marked as HTML, which the filters `escape`, `safe` and `tojson` give.
//!
//! What is made from it keeps the mark, and plain text that is added to it is escaped.
//! <https://markupsafe.palletsprojects.com/en/stable/escaping/>

use minijinja::Value;

use super::printing::text;
use super::tuple;
use super::types::Type;
use crate::jinja::{Fields, Outcome};

pub fn escape(value: &Value) -> Outcome {
    if value.is_safe() {
        return Ok(value.clone());
    }
    let escaped = text(value)?
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('\'', "&#39;")
        .replace('"', "&#34;");
    Ok(Value::from_safe_string(escaped))
}

/// The text, or the pieces of text, with the mark of the value that they were made from.
pub fn like(original: &Value, result: Value) -> Value {
    if !original.is_safe() {
        return result;
    }
    let pieces = || {
        result
            .items()
            .into_iter()
            .map(|piece| like(original, piece))
    };
    match Type::of(&result) {
        Type::Str => Value::from_safe_string(result.to_string()),
        Type::List => pieces().collect::<Vec<_>>().into(),
        Type::Tuple => tuple(pieces()),
        _ => result,
    }
}
