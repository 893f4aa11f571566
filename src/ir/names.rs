//! Names that scripts leave in users' databases.
//!
//! Each is a digest of a description. If a description changed by one letter, the next run would
//! not know the stored index and would make a second one. So the descriptions are spelt out here,
//! and a test pins the names.

use crate::sql::edit::KeyPart;
use crate::sql::{Relation, digest};

/// The name of an index that the `indexes` config asks for.
pub fn configured_index(
    relation: &Relation,
    columns: &[KeyPart],
    unique: bool,
    method: Option<&str>,
) -> String {
    let method = match method {
        Some(method) => format!("Some({})", quoted(method)),
        None => "None".to_owned(),
    };
    let description = format!(
        "{}.{} {} {unique} {method}",
        relation.schema,
        relation.identifier,
        described(columns)
    );
    format!("delsert_index_{}", &digest(description)[..16])
}

/// The name of the index on a `unique_key`, where names of indexes are unique in a schema and fixed
/// by the compile.
pub fn key_index(relation: &Relation, key: &[KeyPart]) -> String {
    relation.work_name(&format!("key_{}", &digest(described(key))[..4]))
}

/// As in `[Column("id"), Expression("lower(name)")]`.
fn described(parts: &[KeyPart]) -> String {
    let mut items = vec![];
    for part in parts {
        items.push(match part {
            KeyPart::Column(name) => format!("Column({})", quoted(name)),
            KeyPart::Expression(sql) => format!("Expression({})", quoted(sql)),
        });
    }
    format!("[{}]", items.join(", "))
}

/// In double quotes, with Rust's escapes for them, for backslashes and for what does not print.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '\'' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted.push('"');
    quoted
}
