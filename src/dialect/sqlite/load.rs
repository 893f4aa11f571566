//! Loading a batch by its key: delete+insert and merge.

use super::Sqlite;
use super::batch::{FITTED, names_of, reshaped};
use super::steps::Steps;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::flat::Key;
use crate::ir::{Load, NullKeys, Updated, WorkTable, names};
use crate::sql::edit::KeyPart;

impl Steps<'_> {
    /// Replaces every stored row by a seed's.
    pub fn replace_all(&mut self, condition: Option<&str>) {
        let out = &self.transaction.out;
        let batch = out.work(WorkTable::Batch);
        let condition = condition.unwrap_or("true");
        let delete = format!("delete from {} where {condition}", out.target());

        self.delete(&[delete], "load it by a model that uses merge");
        self.insert_batch(&batch, Some(&self.declared.clone()));
    }

    /// Deletes the batch's keys and inserts the batch. With `updated`, this stands for a merge.
    pub fn replace(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        self.index_key(load);
        self.check_load(condition, load, updated);

        let key = self.transaction.out.key(load);
        self.stage_keys(&key);
        let mut deletes = vec![self.delete_of_whole_keys(load, &key)];
        if load.null_keys != NullKeys::Distinct {
            deletes.extend(self.delete_of_null_keys(load, &key));
        }

        let advice = match updated {
            Some(_) => "list merge_update_columns",
            None => "use the merge strategy",
        };
        self.delete(&deletes, advice);
        self.transaction.drop_table("temp.delsert_keys");
        self.insert_batch(FITTED, names_of(load.columns.as_ref()).as_deref());
    }

    /// SQLite has no MERGE, so this is an UPDATE of the stored keys and an INSERT of the others.
    pub fn merge(&mut self, condition: Option<&str>, load: &Load, updated: &Updated) -> Result<()> {
        let Some(columns) = updated_columns(load, updated) else {
            return self.merge_unknown_columns(condition, load, updated);
        };
        self.index_key(load);
        self.check_load(condition, load, Some(updated));

        // The new rows are set aside first, since the update may change what a predicate reads.
        let out = &mut self.transaction.out;
        let matching = out.merge_condition(load);
        out.section("new_rows", &[("matching", &matching)]);

        self.update_matched(&columns, &matching);
        let known = names_of(load.columns.as_ref());
        self.insert_batch("temp.delsert_new", known.as_deref());
        self.transaction.drop_table("temp.delsert_new");
        Ok(())
    }

    /// An UPDATE has to name its columns. But updating all of them is replacing the row.
    fn merge_unknown_columns(
        &mut self,
        condition: Option<&str>,
        load: &Load,
        updated: &Updated,
    ) -> Result<()> {
        let updates_all = updated.listed().is_empty() && !self.batch_may_lack_columns();
        if !updates_all || load.predicate.is_some() {
            let error = self.transaction.out.lacks("a merge of unknown columns");
            let help = "list `merge_update_columns`, or describe its inputs with --catalog";
            return Err(error.help(help));
        }
        self.replace(condition, load, Some(updated));
        Ok(())
    }

    fn update_matched(&mut self, columns: &[&str], matching: &str) {
        let mut assignments = vec![];
        for name in columns {
            let column = Sqlite.column(name);
            let value = format!("DBT_INTERNAL_SOURCE.{column}");
            assignments.push((column, value));
        }

        let out = &self.transaction.out;
        let target = out.target();
        let source = format!("{} as DBT_INTERNAL_SOURCE", out.work(WorkTable::Batch));
        let alias = "DBT_INTERNAL_DEST";
        let update = Sqlite.update_from(&target, alias, &assignments, &source, matching);
        let matched =
            format!("select count(*) from {source} join {target} as {alias} on {matching}");
        self.change_without_loss("update", &update, &matched);
    }

    /// With an index on the key, a small batch does not scan the table.
    fn index_key(&mut self, load: &Load) {
        let is_column = |part: &KeyPart| matches!(part, KeyPart::Column(_));
        if load.indexes_key && load.key.iter().all(is_column) {
            let name = names::key_index(&self.transaction.out.plan.relation, &load.key);
            self.index("index", &name, &load.key);
        }
    }

    fn check_load(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        let mut checks = self.transaction.out.load_checks(load, updated);
        if load.null_keys == NullKeys::Guarded {
            // With one part to the key, rows that all have their copies cannot become fewer.
            if load.key.len() == 1 && updated.is_none() {
                checks.clear();
            }
            checks.push(self.keyless_rows_have_copies(load, updated));
        }

        for query in checks {
            self.transaction.check(condition, &query);
        }
    }

    /// A check that each stored row whose whole key is NULL is replaced only by a copy of itself.
    ///
    /// The columns' names are not known, so nothing can be grouped by them. But a compound query
    /// that is ordered at all is ordered by every column. Each distinct row then heads its own
    /// copies, old and new, which can be counted.
    fn keyless_rows_have_copies(&self, load: &Load, updated: Option<&Updated>) -> String {
        let out = &self.transaction.out;
        let target = out.target();
        let batch = out.work(WorkTable::Batch);
        let keyless = are_null(&out.key(load).parts, "and");

        // Only a merge's predicate may name the batch's columns.
        let narrowed = narrowed(load);
        let is_replaced = if updated.is_some() && load.predicate.is_some() {
            let source = format!("{batch} as DBT_INTERNAL_SOURCE");
            format!("exists (select 1 from {source} where {keyless}{narrowed})")
        } else {
            format!("exists (select 1 from {FITTED} where {keyless}){narrowed}")
        };
        let mut old = format!(
            "select * from {target} as DBT_INTERNAL_DEST where {keyless}\n    and {is_replaced}"
        );

        // Stored columns that the batch lacks do not count.
        let mut new = FITTED;
        if self.batch_may_lack_columns() {
            old = reshaped(&format!("({old})"), &batch);
            new = &batch;
        }
        let values = [("old", old.as_str()), ("new", new), ("keyless", &keyless)];
        out.text("keyless_rows", &values)
    }

    fn stage_keys(&mut self, key: &Key) {
        let keys = key.selected.as_str();

        // A key that the batch lacks would be NULL once fitted. It has to be an error.
        let mut selected = String::new();
        if self.batch_may_lack_columns() {
            let batch = self.transaction.out.work(WorkTable::Batch);
            selected = format!(", (select count(*) from (select {keys} from {batch} limit 0))");
        }

        let values = [("keys", keys), ("selected", &selected)];
        self.transaction.out.section("keys", &values);
    }

    /// The DELETE of the keys that hold no NULL. It asks twice: the bare key can use an index, and
    /// the other form is exact whatever the column's collation.
    fn delete_of_whole_keys(&self, load: &Load, key: &Key) -> String {
        let exact_parts: Vec<String> = key.parts.iter().map(|part| Sqlite.exactly(part)).collect();
        let values = [
            ("parts", &*key.parts.join(", ")),
            ("exact_parts", &exact_parts.join(", ")),
            ("narrowed", &narrowed(load)),
        ];
        self.transaction.out.text("delete", &values)
    }

    /// The DELETE of the keys that hold a NULL, which IN does not match.
    fn delete_of_null_keys(&mut self, load: &Load, key: &Key) -> Option<String> {
        let out = &mut self.transaction.out;
        let first = key.parts.first()?.as_str();
        let narrowed = narrowed(load);
        if key.parts.len() == 1 {
            return Some(out.text("delete_nulls", &[("part", first), ("narrowed", &narrowed)]));
        }

        out.section("index_keys", &[("names", &key.names.join(", "))]);
        let mut pairs = vec![];
        for (name, part) in key.names.iter().zip(&key.parts) {
            pairs.push(format!("{name} is {part}"));
        }

        // Asking about the first part by itself lets the delete use the table's index.
        let values = [
            ("part", first),
            ("has_null", &are_null(&key.parts, "or")),
            ("key_has_null", &are_null(&key.names, "or")),
            ("matching", &pairs.join(" and ")),
            ("narrowed", &narrowed),
        ];
        Some(out.text("delete_partial_nulls", &values))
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

        // The actions that change rows are CASCADE, SET NULL and SET DEFAULT.
        let actions = [("actions", "glob '[CS]*'")];
        let tables = transaction.out.text("cascading_tables", &actions);
        transaction.check_section("cascaded", &[("tables", &tables), ("advice", advice)]);
    }
}

/// The columns that a merge updates, if the compile knows them.
fn updated_columns<'a>(load: &'a Load, updated: &'a Updated) -> Option<Vec<&'a str>> {
    if let Updated::Only(names) = updated {
        return Some(names.iter().map(String::as_str).collect());
    }
    let known = load.columns.as_ref()?.names();
    Some(known.filter(|name| updated.includes(name)).collect())
}

/// A condition: each part is NULL if the connective is `and`, and some part is if it is `or`.
fn are_null(parts: &[String], connective: &str) -> String {
    let tests: Vec<String> = parts.iter().map(|part| format!("{part} is null")).collect();
    tests.join(&format!(" {connective} "))
}

/// The user's predicates, to go at the end of a WHERE clause.
fn narrowed(load: &Load) -> String {
    match &load.predicate {
        Some(predicate) => format!(" and {predicate}"),
        None => String::new(),
    }
}
