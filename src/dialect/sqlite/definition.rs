//! A table whose columns are declared, by a contract or by a seed.

use super::Sqlite;
use super::types::affinity;
use crate::dialect::{Dialect, standard};
use crate::ir::Definition;
use crate::sql::scan;

/// The words that end a column's type. A contract's `data_type` may go on with a constraint.
/// <https://www.sqlite.org/syntax/column-constraint.html>
const CONSTRAINT_WORDS: &str =
    "constraint primary not null unique check default collate references generated as";

/// The brackets of a CREATE TABLE. They open with their own length, which shows a later rebuild
/// whether anyone has changed them since.
pub(super) fn signed(definition: &Definition) -> String {
    let elements = standard::table_elements(&Sqlite, &definition.columns, &definition.constraints);
    let rest = format!("{elements})");
    format!("(/* delsert: {} */{rest}", rest.chars().count())
}

/// The names of the columns that store text as a number if it looks like one.
pub(super) fn numeric_columns(definition: &Definition) -> Vec<&str> {
    let mut names = vec![];
    for column in &definition.columns {
        if has_numeric_affinity(column.data_type.as_str()) {
            names.push(column.name.as_str());
        }
    }
    names
}

fn has_numeric_affinity(declared: &str) -> bool {
    !matches!(affinity(type_name(declared)), None | Some("TEXT"))
}

/// A declared type, less the constraints that follow it.
pub(super) fn type_name(declared: &str) -> &str {
    let tokens = scan::scan(declared, Sqlite.syntax()).unwrap_or_default();
    let length = tokens
        .iter()
        .position(|token| token.is_any(CONSTRAINT_WORDS));
    scan::text_of(declared, &tokens[..length.unwrap_or(tokens.len())])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::ColumnDefinition;

    #[test]
    fn affinity_follows_the_name_of_the_type_alone() {
        for declared in [
            "INTEGER",
            "decimal(10, 2)",
            "charint",
            "real default 'text'",
        ] {
            assert!(has_numeric_affinity(declared), "{declared}");
        }
        for declared in ["varchar(3)", "BLOB", "text references points"] {
            assert!(!has_numeric_affinity(declared), "{declared}");
        }
    }

    #[test]
    fn the_signature_counts_the_characters_after_it() {
        let definition = Definition {
            columns: vec![ColumnDefinition {
                name: "é".to_owned(),
                data_type: "int".into(),
                constraints: vec![],
            }],
            constraints: vec![],
        };
        assert_eq!(signed(&definition), "(/* delsert: 12 */\n  `é` int\n)");
    }
}
