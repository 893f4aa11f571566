//! Loading a batch into its table, in one statement so that it is one Iceberg commit.
//!
//! See <https://trino.io/docs/current/sql/merge.html>.

use super::steps::Statements;
use super::{Trino, properties};
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::flat::and_below;
use crate::dialect::standard::{self, filled};
use crate::ir::{Condition, LATER_RUN, Load, NullKeys, SchemaChange, Updated, WorkTable};
use crate::sql::{Columns, RelationKind};

const NAME_THE_COLUMNS: &str = "name the columns in the model, or use --catalog";

impl Statements<'_> {
    /// No script alters a table here, and a MERGE names the model's columns, so it cannot ignore a
    /// new one.
    pub fn refuse_column_changes(&mut self, when: &[Condition], policy: SchemaChange) {
        let when_lost = match policy {
            SchemaChange::AppendNewColumns => "",
            _ => "\n    when new_type is null then ' is no longer selected'",
        };
        let values = [("policy", policy.name()), ("when_lost", when_lost)];
        self.compare_columns("misfits", when, &values);
    }

    /// Writes a section that reads the columns of the table and of the batch.
    fn compare_columns(&mut self, section: &str, when: &[Condition], own: &[(&str, &str)]) {
        let batch = self.out.work_table(WorkTable::Batch);
        let values = [
            (
                "stored",
                &*Trino.listing("columns", &self.out.plan.relation),
            ),
            ("brought", &Trino.listing("columns", &batch)),
            ("narrowed", &and_below(self.condition(when))),
        ];
        self.out.section(section, &[own, &values].concat());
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
                ("columns", &filled(names.map(|it| Trino.column(it)), ", ")),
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
        self.check_keys(load, None);

        let parts = self.out.key(load).parts;
        let mut narrowed = String::new();
        if load.null_keys == NullKeys::Distinct {
            for part in &parts {
                narrowed += &format!("\n  and {part} is not null");
            }
        }
        narrowed += &and_below(load.predicate.as_ref());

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
            properties::refuse_loss(&mut self.out, RelationKind::Table, NAME_THE_COLUMNS);
            self.out.section("rewrite", &matching);
        }
    }

    pub fn merge(&mut self, load: &Load, updated: &Updated) -> Result<()> {
        let Some(columns) = &load.columns else {
            let error = self.out.lacks("a merge of unknown columns");
            return Err(error.help(NAME_THE_COLUMNS));
        };
        self.check_keys(load, Some(updated));

        let brought = |name| format!("DBT_INTERNAL_SOURCE.{}", Trino.column(name));
        let values = columns.names().map(brought);
        let mut assignments = vec![];
        for name in load.updated_columns(updated).unwrap_or_default() {
            assignments.push(format!("{} = {}", Trino.column(name), brought(name)));
        }

        let mut update = String::new();
        if !assignments.is_empty() {
            let assignments = assignments.join(",\n  ");
            update = format!("\nwhen matched then update set\n  {assignments}");
        }

        self.out.section(
            "merge",
            &[
                ("matching", &self.merge_condition(load)),
                ("as_stored", &self.as_stored(load)),
                ("update", &update),
                ("columns", &listed(columns)),
                ("values", &filled(values, ", ")),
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
        format!(
            "{stored}\n  = {brought}{}",
            and_below(load.predicate.as_ref())
        )
    }

    /// The batch with its values in the stored types, which may be wider.
    fn as_stored(&self, load: &Load) -> String {
        self.out.text("as_stored", &[("columns", &selected(load))])
    }

    /// Writes the checks that must pass before a load. A merge has columns that it `updated`. They
    /// need no condition, since the batch of a first run is empty.
    fn check_keys(&mut self, load: &Load, updated: Option<&Updated>) {
        let batch = self.out.work_table(WorkTable::Batch);
        let tables = [&self.out.plan.relation, &batch];
        if load.counts_beside_copies() {
            self.out
                .note("Refuse to leave a key that holds a NULL with fewer rows.");
            self.check(&[], &self.out.null_keys_check(load, updated));
        }
        if updated.is_some() {
            let matching = self.out.merge_condition(load);
            self.out
                .note("Refuse a batch with several rows for one stored key.");
            self.check(
                &[],
                &standard::merge_is_unambiguous(&Trino, tables, load, &matching),
            );
        }
        if load.null_keys != NullKeys::Guarded {
            return;
        }

        // The batch must bring a copy of each stored row without a key that it would replace.
        let keyless = self.out.key(load).is_null();
        let batch = self.out.work(WorkTable::Batch);
        let narrowed = and_below(load.predicate.as_ref());
        let replaced = if updated.is_some() {
            // A merge's predicate may read the batch's row too.
            format!(
                "exists (select 1 from {batch} as DBT_INTERNAL_SOURCE\n      where {keyless}{narrowed})"
            )
        } else {
            format!("exists (select 1 from {batch}\n      where {keyless}){narrowed}")
        };

        let values = [
            ("columns", &*selected(load)),
            ("keyless", &keyless),
            ("replaced", &replaced),
        ];
        self.out.section("keyless_rows", &values);
    }

    /// Without names, columns can only go by position.
    fn check_order(&mut self, when: &[Condition]) {
        self.compare_columns("misplaced", when, &[("advice", NAME_THE_COLUMNS)]);
    }
}

/// A key as one JSON text, which matches NULL with NULL. `prefix` qualifies each part.
fn key_text(parts: &[String], prefix: &str) -> String {
    let mut texts = vec![];
    for part in parts {
        texts.push(Trino.as_text(&format!("{prefix}{part}")));
    }
    format!(
        "json_format(cast(array[{}] as json))",
        texts.join(",\n    ")
    )
}

fn listed(columns: &Columns) -> String {
    filled(columns.names().map(|name| Trino.column(name)), ", ")
}

/// A select list for the batch's columns.
fn selected(load: &Load) -> String {
    load.columns.as_ref().map_or("*".into(), listed)
}

/// The columns of a row in the source of a MERGE that only deletes.
fn nulls(count: usize) -> String {
    filled(vec!["null"; count], ", ")
}

/// Names of our own for the columns of a MERGE's source, so that a bare name is the table's.
fn slots(count: usize) -> String {
    filled((1..=count).map(|at| format!("delsert_{at}")), ", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_key_is_qualified_and_cast() {
        assert_eq!(
            key_text(&["a".into(), "b".into()], "t."),
            "json_format(cast(array[cast(t.a as varchar),\n    cast(t.b as varchar)] as json))"
        );
    }
}
