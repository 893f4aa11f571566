//! Comparing keys letter for letter, whatever their collation.
//!
//! See <https://duckdb.org/docs/stable/sql/expressions/collations>.

use super::transaction::Transaction;
use crate::ir::{Load, NullKeys};

/// A text's bytes, which no collation applies to. For any other type it is a constant.
pub(super) fn letters(value: &str) -> String {
    format!("encode(if(typeof({value}) = 'VARCHAR', {value}::varchar, ''))")
}

/// What equality lacks under a collation. The planner drops it for any type but text.
pub(super) fn same_letters(a: &str, b: &str) -> String {
    let same_bytes = format!("encode({a}::varchar) is not distinct from encode({b}::varchar)");
    format!("(typeof({a}) <> 'VARCHAR'\n      or {same_bytes})")
}

fn equals(load: &Load) -> &'static str {
    match load.null_keys {
        NullKeys::Distinct => "=",
        _ => "is not distinct from",
    }
}

impl Transaction<'_> {
    /// Makes the macro that [`same_key`] calls.
    pub fn name_comparison(&mut self, load: &Load) {
        let values = [
            ("equals", equals(load)),
            ("same_letters", &same_letters("a", "b")),
        ];
        self.out.section("name_comparison", &values);
        self.drop_later("macro delsert_same");
    }
}

/// A condition: two rows have the same key. Each pair is one part of it, as the two rows have it.
pub(super) fn same_key(load: &Load, pairs: impl IntoIterator<Item = (String, String)>) -> String {
    let mut tests = vec![];
    for (part, (a, b)) in load.key.iter().zip(pairs) {
        tests.push(if load.collated.contains(part) {
            format!("{a} {} {b}", equals(load))
        } else {
            format!("delsert_same({a}, {b})")
        });
    }
    tests.join("\n    and ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::edit::KeyPart;

    fn expression(sql: &str) -> KeyPart {
        KeyPart::Expression(sql.to_owned())
    }

    #[test]
    fn only_the_exact_parts_of_a_key_compare_their_bytes() {
        let load = Load {
            key: vec![expression("a collate nocase"), expression("b")],
            collated: vec![expression("a collate nocase")],
            predicate: None,
            null_keys: NullKeys::Distinct,
            indexes_key: false,
            columns: None,
            clauses: vec![],
        };
        let pairs = ["a", "b"].map(|name| (format!("t.{name}"), format!("s.{name}")));

        let condition = same_key(&load, pairs);
        assert_eq!(condition, "t.a = s.a\n    and delsert_same(t.b, s.b)");
    }
}
