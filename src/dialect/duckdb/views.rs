//! The check that a relation's new columns neither break a view nor change what it means.
//!
//! DuckDB does not record what a view reads, so the script matches the text of each stored view,
//! in lower case and without its strings and quotes.

use super::queries::only_if;
use super::transaction::Transaction;
use super::{DuckDb, lowercase_list};
use crate::dialect::{Dialect, Part};
use crate::sql::Relation;

/// Finds in a view's text what takes columns without naming them.
const STAR: &str = r"'(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d'";

impl Transaction<'_> {
    pub fn refuse_harm_to_views(&mut self) {
        // The pragma reads one entry of the catalog, but may name a view's columns otherwise.
        let form = if self.effects.builds_view {
            "layout"
        } else {
            "layout_of_table"
        };
        let layout = self.out.text(form, &[("if_stored", "")]);
        self.out.section("note_new_shape", &[("layout", &layout)]);
        self.list_rebuilt_views();

        let is_reshaped = self.out.text("is_reshaped", &[]);
        let readers = self.judge_readers(&self.out.plan.relation);
        let query = only_if(&is_reshaped, &readers, "select 'select 0 limit 0'");
        self.out.section("check_readers", &[("query", &query)]);
        self.counted += 1;
    }

    /// The views that this run builds next may be broken for now.
    fn list_rebuilt_views(&mut self) {
        let rebuilt = &self.out.plan.rebuilt_next;
        let names = lowercase_list(rebuilt.iter().map(ToString::to_string));

        let script = &mut *self.out.script;
        script.push("; set variable delsert_rebuilt = [");
        script.parts.push(Part::OfSelection(names));
        script.push("]::varchar[]\n");
    }

    /// A query that fails if a view is harmed, and else gives a query that binds those with new types.
    fn judge_readers(&self, relation: &Relation) -> String {
        let schema = relation.schema.to_lowercase();
        let name = pattern(&relation.identifier);
        let qualifiers = qualifiers(relation);

        // Every view looks in `main` for a bare name, and otherwise only in its own schema.
        let in_reach = match schema.as_str() {
            "main" => String::new(),
            _ => format!(
                "lower(schema_name) = {}\n      and ",
                DuckDb.literal(&schema)
            ),
        };

        let qualified = format!(r"(^|[ .(]|from|join)({qualifiers})\.{name}[ ,;)]");
        let bare = format!(r"(from|join| ,) \(*{name}[ ,;)]");
        let shadowed = format!(r"(with|recursive|,) ?{name} as (\(|materialized|not )");
        let is_harmed = self.out.text("is_harmed", &[("star", STAR)]);
        self.out.text(
            "readers",
            &[
                ("qualified", &DuckDb.literal(&qualified)),
                ("bare", &DuckDb.literal(&bare)),
                ("shadowed", &DuckDb.literal(&shadowed)),
                ("in_reach", &in_reach),
                ("star", STAR),
                ("is_harmed", &is_harmed),
            ],
        )
    }
}

/// A regular expression for what may stand before the relation's name. The database's name alone
/// stands for its schema `main`.
fn qualifiers(relation: &Relation) -> String {
    let schema = pattern(&relation.schema);
    if relation.schema.to_lowercase() == "main" && !relation.database.is_empty() {
        format!("{schema}| {}", pattern(&relation.database))
    } else {
        schema
    }
}

/// A regular expression for a name, as it stands in a view's text once the quotes are gone.
fn pattern(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.to_lowercase().replace('"', "").chars() {
        if character.is_ascii_punctuation() && character != '_' {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_only_itself() {
        assert_eq!(pattern("Daily_Orders"), "daily_orders");
        assert_eq!(pattern(r#"a.b "c" (1)"#), r"a\.b c \(1\)");
    }
}
