//! The name that dbt gives a generic test that has none of its own.

use minijinja::value::ValueKind;

use crate::jinja::{Fields, Map, Value, python};
use crate::manifest::{GenericTest, Subject};
use crate::sql::digest;

/// A longer name is cut to [`KEPT_OF_LONG_NAME`] bytes and a digest, as dbt cuts it.
const LONGEST_NAME: usize = 63;
const KEPT_OF_LONG_NAME: usize = 30;

/// The name that dbt gives a test, up to its arguments.
pub(super) fn stem_of_name(test: &GenericTest) -> String {
    let name = &test.test;
    let stem = match &test.subject {
        Subject::Source(source, table) => format!("source_{name}_{source}_{table}"),
        Subject::Ref(call) | Subject::Function(call) => match &call.version {
            Some(number) => format!("{name}_{}_v{number}", call.name),
            None => format!("{name}_{}", call.name),
        },
    };
    match &test.namespace {
        Some(namespace) => format!("{namespace}_{stem}"),
        None => stem,
    }
}

/// What the test's file and table are called, if its name is too long for that.
pub(super) fn shortened(name: &str, stem: &str) -> Option<String> {
    if name.len() <= LONGEST_NAME {
        return None;
    }
    let start = &stem[..stem.floor_char_boundary(KEPT_OF_LONG_NAME)];
    Some(format!("{start}_{}", digest(name)))
}

/// The values of the arguments, in the order of their names, as one identifier.
pub(super) fn spelt_out(arguments: &Map) -> String {
    let mut sorted: Vec<_> = arguments.iter().collect();
    sorted.retain(|(name, _)| name.as_str() != Some("model"));
    sorted.sort();

    let mut parts = vec![];
    for (_, value) in sorted {
        match value.kind() {
            ValueKind::Map => {
                parts.extend(value.entries().iter().map(|(_, item)| as_identifier(item)));
            }
            ValueKind::Seq => parts.extend(value.items().iter().map(as_identifier)),
            _ => parts.push(as_identifier(value)),
        }
    }
    parts.join("__")
}

/// The value as Python prints it, with one underscore for each run of other characters.
fn as_identifier(value: &Value) -> String {
    let mut identifier = String::new();
    let mut in_gap = false;
    for character in python::text(value).unwrap_or_default().chars() {
        let is_kept = character.is_ascii_alphanumeric() || character == '_';
        if is_kept {
            identifier.push(character);
        } else if !in_gap {
            identifier.push('_');
        }
        in_gap = !is_kept;
    }
    identifier
}
