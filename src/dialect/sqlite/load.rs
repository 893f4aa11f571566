//! Loading a batch into the stored table.

use super::Sqlite;
use super::steps::Steps;
use crate::diagnostic::Result;
use crate::dialect::flat::Key;
use crate::dialect::standard::NewColumns;
use crate::dialect::{Dialect, standard};
use crate::ir::{self, Load, NullKeys, SchemaChange, Updated, WorkTable};
use crate::sql::Columns;
use crate::sql::edit::KeyPart;

/// A column of this affinity would turn `'007'` into 7.
const TEXT_INTO_NUMBER: &str = "b.col_type = 'TEXT' and a.col_type <> ''\n    \
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'\n    \
    or a.col_type like '%date%' or a.col_type like '%time%')";

/// The batch as the table will store it: in its columns, with their affinities, and with no collations.
const FITTED: &str = "delsert_fit";

/// The rows of `source` in the columns of `shape`. Joining with no rows pairs the columns by name.
fn reshaped(source: &str, shape: &str) -> String {
    format!(
        "select shape.* from (select * from {shape} limit 0) as shape natural right join {source}"
    )
}

/// A condition that each part, or with `or` some part, is NULL.
fn are_null(parts: &[String], connective: &str) -> String {
    let tests: Vec<String> = parts.iter().map(|part| format!("{part} is null")).collect();
    tests.join(&format!(" {connective} "))
}

fn narrowed(load: &Load) -> String {
    load.predicate
        .as_ref()
        .map_or(String::new(), |predicate| format!(" and {predicate}"))
}

fn names_of(columns: Option<&Columns>) -> Option<Vec<String>> {
    columns.map(|columns| columns.names().map(String::from).collect())
}

impl Steps<'_> {
    pub fn reconcile(&mut self, condition: Option<&str>, policy: SchemaChange) {
        self.policy = policy;
        let transaction = &mut self.transaction;
        let tables = [
            &transaction.out.plan.relation,
            &transaction.out.work_table(WorkTable::Batch),
        ];
        if let Some(query) = standard::column_changes(
            &Sqlite,
            tables,
            policy,
            NewColumns::Refused,
            Some(TEXT_INTO_NUMBER),
        ) {
            transaction.check(condition, &query);
        }

        let batch = transaction.out.work(WorkTable::Batch);
        let rows = reshaped(&batch, FITTED);
        transaction.stay_open();
        transaction.out.section("fit", &[("rows", &rows)]);
        if !self.loads_seed {
            transaction.check(
                None,
                &transaction
                    .out
                    .text("unfit", &[("before", &rows), ("after", FITTED)]),
            );
            return;
        }

        // A seed's types are guesses. So its 7 may be stored as '7', as long as that reads back as 7.
        transaction
            .out
            .section("fit_back", &[("rows", &reshaped(FITTED, &batch))]);
        let before = format!("select * from {batch}");
        transaction.check(
            None,
            &transaction
                .out
                .text("unfit", &[("before", &before), ("after", "delsert_back")]),
        );
        transaction.out.sql("drop table temp.delsert_back");
    }

    pub fn append(&mut self, columns: Option<&Columns>) {
        self.insert_batch(
            &self.transaction.out.work(WorkTable::Batch),
            names_of(columns),
        );
    }

    /// Inserts a table with the batch's columns, which are `known` if the compile knows them.
    fn insert_batch(&mut self, source: &str, known: Option<Vec<String>>) {
        // Under any other policy the batch has every stored column.
        if self.policy != SchemaChange::AppendNewColumns {
            return self.insert(source, None);
        }

        // Only an INSERT that names its columns gives the others their defaults.
        let (test, is_in, fault) = match &known {
            Some(names) => {
                let listed: Vec<String> = names
                    .iter()
                    .map(|name| Sqlite.literal(&name.to_ascii_lowercase()))
                    .collect();
                (
                    format!("lower(name) not in ({})", listed.join(", ")),
                    "in",
                    ", which the compile did not expect",
                )
            }
            None => {
                let test =
                    format!("lower(dflt_value) <> 'null' and exists (select 1 from {source})");
                (test, "not in", ", which has a default but is not selected")
            }
        };
        let out = &self.transaction.out;
        let unfilled = out.text("unfilled", &[("test", &test), ("is_in", is_in)]);
        let message = [
            &*format!("{}: the script cannot fill ", out.plan.relation),
            &format!("{fault}; list the model's columns, or describe its inputs with --catalog"),
        ];
        self.transaction
            .check(None, &standard::names_found(&Sqlite, message, &unfilled));
        self.insert(source, known.as_deref());
    }

    /// Inserts every row of `source` by the names of its columns, or fails.
    pub fn insert(&mut self, source: &str, names: Option<&[String]>) {
        let target = self.transaction.out.target();
        let rows = match names {
            Some(names) => {
                let listed = standard::column_list(&Sqlite, names.iter().map(String::as_str));
                format!("({listed}) select {listed} from {source}")
            }
            None if source == FITTED => format!("select * from {FITTED}"),
            None => reshaped(source, &target),
        };

        let insert = format!("insert into {target} {rows}");
        self.change_without_loss("insert", &insert, &format!("select count(*) from {source}"));
    }

    /// Runs an INSERT or an UPDATE, for which the query `counted` gives the number of rows.
    ///
    /// An ON CONFLICT clause can drop rows without an error, and `insert or abort` would override the clauses in the
    /// table's triggers too. So if the table may have such a clause, its rows are counted before and after.
    /// <https://www.sqlite.org/lang_conflict.html>
    fn change_without_loss(&mut self, event: &str, sql: &str, counted: &str) {
        let transaction = &mut self.transaction;
        transaction.out.section("expect_rows", &[("more", counted)]);

        transaction.watch(event, &transaction.out.target());
        transaction.change(
            sql,
            if event == "update" {
                ", seen = seen - changes()"
            } else {
                ""
            },
        );
        transaction.unwatch();
        transaction.check(None, &transaction.out.text("dropped_rows", &[]));
    }

    /// Checks the load, and indexes its key so that a small batch does not scan the table.
    fn prepare(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        let relation = &self.transaction.out.plan.relation;
        if load.indexes_key
            && load
                .key
                .iter()
                .all(|part| matches!(part, KeyPart::Column(_)))
        {
            self.index(&ir::names::key_index(relation, &load.key), false, &load.key);
        }

        let mut checks = self.transaction.out.load_checks(load, updated);
        if load.null_keys == NullKeys::Guarded {
            // With one part to the key, rows that all have their copies cannot become fewer.
            if load.key.len() == 1 && updated.is_none() {
                checks.clear();
            }
            checks.push(self.keyless_rows_have_copies(load, updated.is_some()));
        }
        for query in checks {
            self.transaction.check(condition, &query);
        }
    }

    /// The columns' names are not known, so nothing can be grouped by them. But a compound query that is ordered at all
    /// is ordered by every column. Each distinct row then heads its own copies, old and new, which can be counted.
    fn keyless_rows_have_copies(&self, load: &Load, merges: bool) -> String {
        let out = &self.transaction.out;
        let batch = out.work(WorkTable::Batch);
        let keyless = are_null(&out.key(load).parts, "and");
        let replaced = match &load.predicate {
            Some(predicate) if merges => {
                format!(
                    "exists (select 1 from {batch} as DBT_INTERNAL_SOURCE where {keyless} and {predicate})"
                )
            }
            _ => format!(
                "exists (select 1 from {FITTED} where {keyless}){}",
                narrowed(load)
            ),
        };
        let old = format!(
            "select * from {} as DBT_INTERNAL_DEST where {keyless}\n    and {replaced}",
            out.target()
        );

        // Stored columns that the batch lacks do not count.
        if self.policy == SchemaChange::AppendNewColumns {
            let old = reshaped(&format!("({old})"), &batch);
            return out.text(
                "keyless_rows",
                &[("old", &old), ("new", &batch), ("keyless", &keyless)],
            );
        }
        out.text(
            "keyless_rows",
            &[("old", &old), ("new", FITTED), ("keyless", &keyless)],
        )
    }

    /// Runs these deletes from the table, and fails if a foreign key passed one on to other rows.
    fn delete(&mut self, deletes: &[String], advice: &str) {
        let transaction = &mut self.transaction;
        transaction.watch("delete", &transaction.out.target());

        transaction.remember("0");
        for delete in deletes {
            transaction.change_counting_effects(delete);
        }
        transaction.unwatch();

        let tables = transaction
            .out
            .text("cascading_tables", &[("actions", "glob '[CS]*'")]);
        transaction.check(
            None,
            &transaction
                .out
                .text("cascaded", &[("tables", &tables), ("advice", advice)]),
        );
    }

    pub fn replace_all(&mut self, condition: Option<&str>, columns: &[String]) {
        let out = &self.transaction.out;
        let delete = format!(
            "delete from {} where {}",
            out.target(),
            condition.unwrap_or("true")
        );
        self.delete(&[delete], "load it by a model that uses merge");
        self.insert_batch(
            &self.transaction.out.work(WorkTable::Batch),
            Some(columns.to_vec()),
        );
    }

    pub fn replace(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        self.prepare(condition, load, updated);
        let out = &mut self.transaction.out;
        let Key {
            parts,
            names,
            selected: keys,
        } = out.key(load);
        let narrowed = narrowed(load);

        // A key that the batch lacks would be NULL once fitted. It has to be an error.
        let mut selected = String::new();
        if self.policy == SchemaChange::AppendNewColumns {
            selected = format!(
                ", (select count(*) from (select {keys} from {} limit 0))",
                out.work(WorkTable::Batch)
            );
        }
        out.section("keys", &[("keys", &keys), ("selected", &selected)]);

        // The bare key can use an index, and the other is exact whatever the column's collation.
        let exact_parts: Vec<String> = parts.iter().map(|part| Sqlite.exactly(part)).collect();
        let values = [
            ("parts", &*parts.join(", ")),
            ("exact_parts", &exact_parts.join(", ")),
            ("narrowed", &narrowed),
        ];
        let mut deletes = vec![out.text("delete", &values)];

        match &parts[..] {
            _ if load.null_keys == NullKeys::Distinct => {}
            [part] => {
                deletes.push(out.text("delete_nulls", &[("part", part), ("narrowed", &narrowed)]))
            }
            [first, ..] => {
                // Asking about the first part by itself lets the delete use the table's index.
                out.sql(&format!(
                    "create index temp.delsert_keys_index on delsert_keys ({})",
                    names.join(", ")
                ));
                let pairs: Vec<String> = names
                    .iter()
                    .zip(&parts)
                    .map(|(key, part)| format!("{key} is {part}"))
                    .collect();
                let values = [
                    ("part", first.as_str()),
                    ("has_null", &are_null(&parts, "or")),
                    ("key_has_null", &are_null(&names, "or")),
                    ("matching", &pairs.join(" and ")),
                    ("narrowed", &narrowed),
                ];
                deletes.push(out.text("delete_partial_nulls", &values));
            }
            [] => {}
        }
        let advice = if updated.is_some() {
            "list merge_update_columns"
        } else {
            "use the merge strategy"
        };
        self.delete(&deletes, advice);
        self.transaction.out.sql("drop table temp.delsert_keys");
        self.insert_batch(FITTED, names_of(load.columns.as_ref()));
    }

    pub fn merge(&mut self, condition: Option<&str>, load: &Load, updated: &Updated) -> Result<()> {
        let columns: Vec<&str> = match (updated, &load.columns) {
            (Updated::Only(names), _) => names.iter().map(String::as_str).collect(),
            (Updated::AllBut(spared), Some(known)) => known
                .names()
                .filter(|name| {
                    !spared
                        .iter()
                        .any(|spared| spared.eq_ignore_ascii_case(name))
                })
                .collect(),
            // Updating every column is replacing the row.
            (Updated::AllBut(spared), None)
                if spared.is_empty()
                    && load.predicate.is_none()
                    && self.policy != SchemaChange::AppendNewColumns =>
            {
                self.replace(condition, load, Some(updated));
                return Ok(());
            }
            _ => {
                let error = self.transaction.out.lacks("a merge of unknown columns");
                return Err(error
                    .help("list `merge_update_columns`, or describe its inputs with --catalog"));
            }
        };
        self.prepare(condition, load, Some(updated));

        let out = &mut self.transaction.out;
        let target = out.target();
        let source = format!("{} as DBT_INTERNAL_SOURCE", out.work(WorkTable::Batch));
        let matching = out.merge_condition(load);
        out.section("new_rows", &[("matching", &matching)]);

        let mut assignments = vec![];
        for name in columns {
            let column = Sqlite.column(name);
            assignments.push((column.clone(), format!("DBT_INTERNAL_SOURCE.{column}")));
        }
        let update = Sqlite.update_from(
            &target,
            "DBT_INTERNAL_DEST",
            &assignments,
            &source,
            &matching,
        );

        let matched = format!(
            "select count(*) from {source} join {target} as DBT_INTERNAL_DEST on {matching}"
        );
        self.change_without_loss("update", &update, &matched);

        self.insert_batch("temp.delsert_new", names_of(load.columns.as_ref()));
        self.transaction.out.sql("drop table temp.delsert_new");
        Ok(())
    }
}
