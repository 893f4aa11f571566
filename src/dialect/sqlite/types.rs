//! SQLite's rules for types. Only a column, a cast, and a subquery of either have one.
//!
//! A view repeats a column's declared type. CREATE TABLE AS names only its affinity.
//! <https://www.sqlite.org/datatype3.html#affinity_of_expressions>

use crate::sql::{Choice, ColumnType, Operand, RelationKind, Typing};

/// Stands before the type of a cast, which a view declares in some versions and not in others.
const CAST_MARK: &str = "cast as ";

/// The catalog prints these in upper case, and any other type as it was written.
const STANDARD_NAMES: [&str; 6] = ["ANY", "BLOB", "INT", "INTEGER", "REAL", "TEXT"];

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    fn listed(&self, written: &str) -> Option<ColumnType> {
        let name = super::definition::type_name(written);
        let standard = STANDARD_NAMES
            .iter()
            .find(|it| it.eq_ignore_ascii_case(name));
        (!name.is_empty()).then(|| standard.copied().unwrap_or(name).into())
    }

    fn cast(&self, _: &Operand, written: &str) -> Option<ColumnType> {
        Some(format!("{CAST_MARK}{}", affinity(written)?).into())
    }

    /// Any other of these casts becomes an expression with no affinity.
    fn postfix_cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        let data_type = ColumnType::new(written);
        let is_text = matches!(&*data_type.standard_name(), "text" | "character varying");
        self.cast(value, "text")
            .filter(|_| is_text && data_type.size().is_empty())
    }

    /// This is a column with an alias in quotes.
    fn typed_string(&self, _: &str, _: &str) -> Option<ColumnType> {
        None
    }

    fn common(&self, choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        let (Choice::SetOperation, [left, right]) = (choice, alternatives) else {
            return None;
        };

        // Later versions give a union of casts to a number the affinity NUM.
        let is_certain = |shared: &ColumnType| {
            matches!(shared.as_str().strip_prefix(CAST_MARK), None | Some("TEXT"))
        };
        self.column(left)
            .filter(|it| left == right && is_certain(it))
    }

    fn stored(&self, data_type: &ColumnType, kind: RelationKind) -> Option<ColumnType> {
        let cast = data_type.as_str().strip_prefix(CAST_MARK);
        match kind {
            RelationKind::Table => {
                affinity(cast.unwrap_or(data_type.as_str())).map(ColumnType::new)
            }
            _ if cast.is_some() || data_type.as_str().is_empty() => None,
            _ => Some(data_type.clone()),
        }
    }
}

/// As CREATE TABLE AS declares it. It declares nothing for a type that leaves values as they are.
/// <https://www.sqlite.org/datatype3.html#determination_of_column_affinity>
pub(super) fn affinity(type_name: &str) -> Option<&'static str> {
    let name = type_name.to_ascii_lowercase();
    let has_any = |pieces: &[&str]| pieces.iter().any(|piece| name.contains(piece));

    if has_any(&["int"]) {
        Some("INT")
    } else if has_any(&["char", "clob", "text"]) {
        Some("TEXT")
    } else if has_any(&["blob"]) || name.is_empty() {
        None
    } else if has_any(&["real", "floa", "doub"]) {
        Some("REAL")
    } else {
        Some("NUM")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_keeps_the_affinity_and_a_view_the_declared_type() {
        let declared = Types.listed("varchar(3) collate nocase").unwrap();
        let cast = Types.cast(&Operand::Unknown, "date").unwrap();
        let stored = |data_type, kind| Types.stored(data_type, kind);

        assert_eq!(stored(&declared, RelationKind::Table), Some("TEXT".into()));
        assert_eq!(
            stored(&declared, RelationKind::View),
            Some("varchar(3)".into())
        );
        assert_eq!(stored(&cast, RelationKind::Table), Some("NUM".into()));
        assert_eq!(stored(&cast, RelationKind::View), None);
    }
}
