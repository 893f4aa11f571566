//! Loading a batch into its table, in one statement so that it is one Iceberg commit.
//!
//! See <https://trino.io/docs/current/sql/merge.html>.

use super::steps::Statements;
use super::{Trino, properties};
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::flat::and;
use crate::dialect::standard::{self, NewColumns};
use crate::ir::{Condition, LATER_RUN, Load, NullKeys, SchemaChange, Updated, WorkTable};
use crate::sql::{Columns, RelationKind};

/// INSERT would round or cut a value of any other type.
const RETYPED: &str = "a.col_type <> b.col_type and (a.col_type, b.col_type) \
    not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))";

const NAME_THE_COLUMNS: &str = "name the columns in the model, or use --catalog";

impl Statements<'_> {
    pub fn refuse_column_changes(&mut self, when: &[Condition], policy: SchemaChange) {
        // A MERGE names the model's columns, so it cannot ignore a new one.
        let policy = match policy {
            SchemaChange::Ignore => SchemaChange::Fail,
            other => other,
        };

        let batch = self.out.work_table(WorkTable::Batch);
        let tables = [&self.out.plan.relation, &batch];
        let check =
            standard::column_changes(&Trino, tables, policy, NewColumns::Refused, Some(RETYPED));
        if let Some(query) = check {
            self.check(when, &query);
        }
    }

    pub fn append(&mut self, when: &[Condition], columns: Option<&Columns>) {
        if let Some(columns) = columns {
            self.out.section("append", &[("columns", &listed(columns))]);
        } else {
            self.check_order(when);
            self.out.section("append_by_position", &[]);
        }
    }

    pub fn replace_all(&mut self) {
        let names = self.declared.iter().map(|column| column.name.as_str());
        let count = self.declared.len();

        // On a first build the batch is empty, and the table has just got its rows.
        let stored = self.condition(&[LATER_RUN]).unwrap_or_default();
        self.out.section(
            "replace_all",
            &[
                ("columns", &standard::column_list(&Trino, names)),
                ("nulls", &nulls(count)),
                ("slots", &slots(count)),
                ("stored", &stored),
            ],
        );
    }

    pub fn replace(&mut self, when: &[Condition], load: &Load) {
        if load.columns.is_none() {
            self.check_order(when);
        }
        self.check_keys(when, load, None);

        let parts = self.out.key(load).parts;
        let mut narrowed = String::new();
        if load.null_keys == NullKeys::Distinct {
            for part in &parts {
                narrowed += &format!(" and {part} is not null");
            }
        }
        narrowed += &and(load.predicate.as_ref());

        let key = key_text(&parts, "");
        let as_stored = self.as_stored(load);
        let matching = [
            ("key", key.as_str()),
            ("narrowed", &narrowed),
            ("as_stored", &as_stored),
        ];

        if let Some(columns) = &load.columns {
            let inserted = [
                ("columns", &*listed(columns)),
                ("nulls", &nulls(columns.len())),
                ("slots", &slots(columns.len())),
            ];
            self.out.section("replace", &[matching, inserted].concat());
        } else {
            let lost = properties::lost(&self.out, RelationKind::Table, NAME_THE_COLUMNS);
            self.check(&[], &lost);
            self.out.section("rewrite", &matching);
        }
    }

    pub fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) -> Result<()> {
        let Some(columns) = &load.columns else {
            let error = self.out.lacks("a merge of unknown columns");
            return Err(error.help(NAME_THE_COLUMNS));
        };
        self.check_keys(when, load, Some(updated));

        let mut assignments = vec![];
        let mut values = vec![];
        for name in columns.names() {
            let column = Trino.column(name);
            let brought = format!("DBT_INTERNAL_SOURCE.{column}");
            if updated.includes(name) {
                assignments.push(format!("{column} = {brought}"));
            }
            values.push(brought);
        }

        self.out.section(
            "merge",
            &[
                ("matching", &self.merge_condition(load)),
                ("as_stored", &self.as_stored(load)),
                ("assignments", &assignments.join(", ")),
                ("columns", &listed(columns)),
                ("values", &values.join(", ")),
            ],
        );
        Ok(())
    }

    fn merge_condition(&self, load: &Load) -> String {
        if load.null_keys == NullKeys::Distinct {
            return self.out.merge_condition(load);
        }

        let parts = self.out.key(load).parts;
        let stored = key_text(&parts, "DBT_INTERNAL_DEST.");
        let brought = key_text(&parts, "DBT_INTERNAL_SOURCE.");
        format!("{stored} = {brought}{}", and(load.predicate.as_ref()))
    }

    /// The batch with its values in the stored types, which may be wider.
    fn as_stored(&self, load: &Load) -> String {
        self.out.text("as_stored", &[("columns", &selected(load))])
    }

    /// Writes the checks that must pass before a load. A merge has columns that it `updated`.
    fn check_keys(&mut self, when: &[Condition], load: &Load, updated: Option<&Updated>) {
        for query in self.out.load_checks(load, updated) {
            self.check(when, &query);
        }
        if load.null_keys != NullKeys::Guarded {
            return;
        }

        // The batch must bring a copy of each stored row without a key that it would replace.
        let keyless = self.out.key(load).is_null();
        let keyless_batch = format!("{} where {keyless}", self.out.work(WorkTable::Batch));
        let narrowed = and(load.predicate.as_ref());
        let replaced = if updated.is_some() {
            // A merge's predicate may read the batch's row too.
            let source = format!("(select * from {keyless_batch}) as DBT_INTERNAL_SOURCE");
            format!("exists (select 1 from {source} where true{narrowed})")
        } else {
            format!("exists (select 1 from {keyless_batch}){narrowed}")
        };

        let values = [
            ("columns", &*selected(load)),
            ("keyless", &keyless),
            ("replaced", &replaced),
        ];
        self.check(when, &self.out.text("keyless_rows", &values));
    }

    /// Without names, columns can only go by position.
    fn check_order(&mut self, when: &[Condition]) {
        let relation = &self.out.plan.relation;
        let stored = Trino.columns_of(relation);
        let brought = Trino.columns_of(&self.out.work_table(WorkTable::Batch));
        let misplaced = self
            .out
            .text("misplaced", &[("stored", &stored), ("brought", &brought)]);

        let start = format!("{relation} and its model have their columns in another order: ");
        let advice = format!("; {NAME_THE_COLUMNS}");
        let check = standard::names_found(&Trino, [&start, &advice], &misplaced);
        self.check(when, &check);
    }
}

/// A key as one JSON text, which matches NULL with NULL. `prefix` qualifies each part.
fn key_text(parts: &[String], prefix: &str) -> String {
    let mut texts = vec![];
    for part in parts {
        texts.push(Trino.as_text(&format!("{prefix}{part}")));
    }
    format!("json_format(cast(array[{}] as json))", texts.join(", "))
}

fn listed(columns: &Columns) -> String {
    standard::column_list(&Trino, columns.names())
}

/// A select list for the batch's columns.
fn selected(load: &Load) -> String {
    load.columns.as_ref().map_or("*".into(), listed)
}

/// The columns of a row in the source of a MERGE that only deletes.
fn nulls(count: usize) -> String {
    vec!["null"; count].join(", ")
}

/// Names of our own for the columns of a MERGE's source, so that a bare name is the table's.
fn slots(count: usize) -> String {
    let names: Vec<String> = (1..=count).map(|at| format!("delsert_{at}")).collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_key_is_qualified_and_cast() {
        assert_eq!(
            key_text(&["a".into(), "b".into()], "t."),
            "json_format(cast(array[cast(t.a as varchar), cast(t.b as varchar)] as json))"
        );
    }
}
