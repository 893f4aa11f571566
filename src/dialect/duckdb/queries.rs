//! Queries whose text is settled at run time, and run by `query()`.
//!
//! See <https://duckdb.org/docs/stable/guides/sql_features/query_and_query_table_functions>.

use super::transaction::Transaction;
use super::values::{condition_of, filter};
use super::{DuckDb, text};
use crate::dialect::Dialect;
use crate::dialect::flat::concatenated;
use crate::dialect::script::dollar_tag;
use crate::ir::{Condition, Guarded, Piece, Placeholder, Query, Sql, Table, WorkTable};

const MODEL: Table = Table::Work(WorkTable::Model);

impl Transaction<'_> {
    /// A query that gives the rows of the branch that applies, or those of `otherwise` if `when`
    /// does not hold. `None` for `otherwise` means no rows, and that the query can be bound all
    /// the same.
    pub fn chosen(&mut self, when: &[Condition], query: &Query, otherwise: Option<&str>) -> String {
        let mut branches = vec![];
        for branch in query {
            let select = match self.model {
                Some(model) => &branch.item.reading(MODEL, model),
                None => &branch.item,
            };
            branches.push(branch.with(self.out.standard.select(select)));
        }

        if let ([only], Some(model)) = (&query[..], self.model)
            && only.item == *model
        {
            return format!("from delsert_model{}", filter(when));
        }
        self.choose(when, &branches, otherwise)
    }

    /// As [`Self::chosen`], for SQL that runs once even inside a microbatch window.
    pub fn chosen_once(&mut self, when: &[Condition], sql: Sql, otherwise: &str) -> String {
        let batches = self.batches.take();
        let query = self.choose(when, &[Guarded::always(sql)], Some(otherwise));
        self.batches = batches;
        query
    }

    /// A query with the table's columns and no rows, so that the steps after it can be bound.
    pub fn no_rows(&self) -> String {
        format!("from {} limit 0", self.out.target())
    }

    fn choose(
        &mut self,
        when: &[Condition],
        branches: &[Guarded<Sql>],
        otherwise: Option<&str>,
    ) -> String {
        if let [only] = branches
            && self.batches.is_none()
            && let Some(fixed) = only.item.fixed()
        {
            if when.is_empty() {
                return fixed;
            }
            if otherwise.is_none() || text::has_open_pivot(&only.item) {
                return format!("select * from (\n{fixed}\n) where {}", condition_of(when));
            }
        }

        let text = self.text_of_branches(when, branches, otherwise);
        if self.batches.is_none() && branches.iter().all(|it| it.item.fixed().is_some()) {
            return format!("from query({text})");
        }

        // The argument of a table function can hold no subquery.
        self.out.section("choose", &[("query", &text)]);
        "from query(getvariable('delsert_query'))".into()
    }

    /// An expression for the text of the branch that applies.
    fn text_of_branches(
        &mut self,
        when: &[Condition],
        branches: &[Guarded<Sql>],
        otherwise: Option<&str>,
    ) -> String {
        // A first build has no versions to compare, so that query gives no rows by itself.
        if let [only] = branches
            && (when.is_empty() && only.when.is_empty() || compares_versions(&only.item))
        {
            return self.text_of(&only.item);
        }

        let mut cases = String::new();
        for branch in branches {
            let condition = condition_of(&[when, &branch.when].concat());
            let text = self.text_of(&branch.item);
            let gap = if branches.len() == 1 { " " } else { "\n  " };
            cases += &format!("{gap}when {condition} then {text}");
        }
        let fallback = match otherwise {
            Some(sql) => DuckDb.literal(sql),
            None => DuckDb.literal(&self.no_rows()),
        };
        format!("case{cases} else {fallback} end")
    }

    /// An expression for the text of a query.
    fn text_of(&mut self, sql: &Sql) -> String {
        let whole = sql.to_string();
        let tag = dollar_tag("model", |tag| whole.contains(tag));

        let pieces = concatenated(
            &DuckDb,
            sql.clone().between("\n", "\n").segments(),
            |piece| format!("{tag}{piece}{tag}"),
            |placeholder| self.value(placeholder),
        );
        let text = pieces.join("\n  || ");

        match self.batches {
            Some(batches) => self.union_of_batches(batches, &text),
            None => text,
        }
    }
}

/// A query of ours that is not even parsed unless the condition holds. To plan a long one costs more
/// than to build a small model.
pub(super) fn only_if(condition: &str, query: &str, otherwise: &str) -> String {
    let tag = dollar_tag("check", |tag| query.contains(tag));
    let otherwise = DuckDb.literal(otherwise);
    format!("from query(if({condition}, {tag}\n{query}\n  {tag}, {otherwise}))")
}

fn compares_versions(sql: &Sql) -> bool {
    let is_comparison = |piece| matches!(piece, &Piece::Value(Placeholder::Changed { .. }, _));
    sql.pieces().iter().any(is_comparison)
}
