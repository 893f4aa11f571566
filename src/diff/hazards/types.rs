//! The columns whose type has changed, and whether the new type holds the old one.

use crate::diff::snapshot::Header;
use crate::sql::{ColumnType, TypeFamily};

/// From the smallest to the largest.
const INTEGERS: [&str; 5] = ["tinyint", "smallint", "integer", "bigint", "hugeint"];

pub(super) struct Retyped<'a> {
    pub name: &'a str,
    pub was: ColumnType,
    pub now: ColumnType,
}

/// The columns whose type is known on both sides, and differs.
pub(super) fn retyped<'a>(old: &Header, new: &'a Header) -> Vec<Retyped<'a>> {
    let mut retyped = vec![];
    for (name, now) in new.columns.iter().flatten() {
        let was = old.columns.as_ref().and_then(|columns| columns.get(name));
        if let Some(was) = was.and_then(|it| it.as_str())
            && let Some(now) = now.as_str()
            && was != now
        {
            retyped.push(Retyped {
                name,
                was: was.into(),
                now: now.into(),
            });
        }
    }
    retyped
}

impl Retyped<'_> {
    pub fn widens(&self) -> bool {
        holds(&self.now, &self.was)
    }

    pub fn narrows(&self) -> bool {
        holds(&self.was, &self.now)
    }

    /// A load lengthens such a column whatever `on_schema_change` says.
    pub fn is_longer_text(&self) -> bool {
        self.was.family() == TypeFamily::Text
            && self.was.standard_name() != "character"
            && self.widens()
    }
}

/// Whether `wide` is the type that a load would choose for values of both.
fn holds(wide: &ColumnType, narrow: &ColumnType) -> bool {
    let rank = |of: &ColumnType| INTEGERS.iter().position(|it| *it == of.standard_name());
    match (wide.family(), narrow.family()) {
        (TypeFamily::Integer, TypeFamily::Integer) => rank(wide) >= rank(narrow),
        (TypeFamily::Numeric | TypeFamily::Float, TypeFamily::Integer)
        | (TypeFamily::Timestamp, TypeFamily::Date) => true,
        (TypeFamily::Float, TypeFamily::Float) => narrow.standard_name() == "real",
        (TypeFamily::Numeric, TypeFamily::Numeric) | (TypeFamily::Text, TypeFamily::Text) => {
            match (room(wide), room(narrow)) {
                (Some(wide), Some(narrow)) => wide.0 >= narrow.0 && wide.1 >= narrow.1,
                (limit, _) => limit.is_none(),
            }
        }
        _ => false,
    }
}

/// The places before and after the point, or a text's length. `None` for a type with no limit.
fn room(of: &ColumnType) -> Option<(i32, i32)> {
    let (size, scale) = of.size().split_once(',').unwrap_or((of.size(), "0"));
    let size: i32 = size.trim().parse().ok()?;
    let scale: i32 = scale.trim().parse().ok()?;
    Some((size.saturating_sub(scale), scale))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_holds_the_smaller_ones_of_its_kind() {
        for (wide, narrow) in [
            ("bigint", "integer"),
            ("numeric", "numeric(9,2)"),
            ("numeric(10,3)", "numeric(9,2)"),
            ("text", "varchar(3)"),
            ("timestamp", "date"),
        ] {
            assert!(holds(&wide.into(), &narrow.into()), "{wide}");
            assert!(!holds(&narrow.into(), &wide.into()), "{narrow}");
        }
        assert!(!holds(&"numeric(9,3)".into(), &"numeric(9,2)".into()));
    }
}
