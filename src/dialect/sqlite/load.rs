//! Loading a batch by its key: delete+insert and merge.

use super::Sqlite;
use super::batch::{FITTED, names_of, reshaped};
use super::steps::Steps;
use super::transaction::only_if;
use crate::diagnostic::Result;
use crate::dialect::flat::{Key, and_below};
use crate::dialect::{Dialect, standard};
use crate::ir::{Load, NullKeys, Updated, WorkTable, names};
use crate::sql::edit::KeyPart;

impl Steps<'_> {
    /// Replaces every stored row by a seed's.
    pub fn replace_all(&mut self, condition: Option<&str>) {
        let out = &self.transaction.out;
        let batch = out.work(WorkTable::Batch);
        let delete = format!("delete from {}{}", out.target(), only_if(condition));

        self.transaction.explain("Delete the stored rows.");
        self.transaction.stay_open();
        self.delete(&[delete], "load it by a model that uses merge", true);
        self.insert_batch(&batch, Some(&self.declared.clone()));
        self.transaction.out.count_inserted(&batch);
    }

    /// Deletes the batch's keys and inserts the batch. With `updated`, this stands for a merge.
    pub fn replace(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        // A merge's check joins the table to the batch, so it needs the index from the start.
        if updated.is_some() {
            self.index_key(load);
        }
        self.check_keys(condition, load, updated);

        self.transaction
            .explain("Delete the batch's keys. The trigger marks sqlite_sequence on success.");
        let key = self.transaction.out.key(load);
        let mut deletes = self.deletes_of_keys(load, &key);

        // In a WITH clause, a name that the batch lacks would mean the stored row's column, and
        // every row would match. So only a column that the batch is known to have may stand there.
        let is_one_column = matches!(load.key[..], [KeyPart::Column(_)]);
        let stages_keys = !is_one_column || self.batch_may_lack_columns();
        if stages_keys {
            self.stage_keys(&key);
        } else {
            let column = &key.parts[0];
            let with = format!("with delsert_keys as (select {column} from {FITTED})\n");
            deletes[0].insert_str(0, &with);
        }

        let advice = match updated {
            Some(_) => "list merge_update_columns",
            None => "use the merge strategy",
        };
        self.delete(&deletes, advice, updated.is_none());
        if stages_keys {
            self.transaction.drop_table("temp.delsert_keys");
        }
        self.insert_batch(FITTED, names_of(load.columns.as_ref()).as_deref());
        self.transaction.out.count_inserted(FITTED);

        // One sort of the loaded rows is faster than an entry for each, and a delete from an empty
        // table without an index does not read its keys.
        if updated.is_none() {
            self.index_key(load);
        }
    }

    /// SQLite has no MERGE, so this is an UPDATE of the stored keys and an INSERT of the others.
    pub fn merge(&mut self, condition: Option<&str>, load: &Load, updated: &Updated) -> Result<()> {
        let Some(columns) = load.updated_columns(updated) else {
            return self.merge_unknown_columns(condition, load, updated);
        };
        self.index_key(load);
        self.check_keys(condition, load, Some(updated));

        self.transaction
            .explain("Set the new rows aside, and update the stored ones.");

        // The new rows are set aside first, since the update may change what a predicate reads.
        let out = &mut self.transaction.out;
        let matching = out.merge_condition(load);
        out.section("new_rows", &[("matching", &matching)]);

        self.update_matched(&columns, &matching);
        let known = names_of(load.columns.as_ref());
        self.insert_batch("temp.delsert_new", known.as_deref());
        self.transaction.drop_table("temp.delsert_new");
        self.transaction.out.count_inserted(FITTED);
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
        let matched = format!(
            "\n  select count(*) from {source}\n  join {target} as {alias}\n  on {matching}"
        );
        self.change_without_loss("update", &update, &matched);
    }

    /// Indexes the key, so that a small batch does not scan the table.
    fn index_key(&mut self, load: &Load) {
        if load.indexes_key && has_plain_key(load) {
            self.transaction.explain("Index the key.");
            let name = names::key_index(&self.transaction.out.plan.relation, &load.key);
            self.index("index", &name, &load.key);
        }
    }

    fn check_keys(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        // With one part to the key, rows that all have their copies cannot become fewer.
        let is_guarded = load.null_keys == NullKeys::Guarded;
        let copies_suffice = is_guarded && load.key.len() == 1 && updated.is_none();
        let mut checks = vec![];
        if !copies_suffice {
            checks = self.transaction.out.load_checks(load, updated);
        }

        if is_guarded || !checks.is_empty() {
            self.transaction
                .explain("Stop if the keys would lose rows.");
        }
        for query in checks {
            self.transaction.check(condition, &query);
        }
        if is_guarded {
            self.require_copies_of_keyless_rows(load, updated);
        }
    }

    /// Fails unless each stored row whose whole key is NULL is replaced only by a copy of itself.
    ///
    /// The columns' names are not known, so nothing can be grouped by them. But a compound query
    /// that is ordered at all is ordered by every column. Each distinct row then heads its own
    /// copies, old and new, which can be counted.
    fn require_copies_of_keyless_rows(&mut self, load: &Load, updated: Option<&Updated>) {
        let out = &self.transaction.out;
        let stored = self.stored_table(load);
        let batch = out.work(WorkTable::Batch);
        let keyless = are_null(&out.key(load).parts, "and");

        // Only a merge's predicate may name the batch's columns.
        let narrowed = and_below(load.predicate.as_ref());
        let is_replaced = if updated.is_some() && load.predicate.is_some() {
            let source = format!("{batch} as DBT_INTERNAL_SOURCE");
            format!("exists (select 1 from {source} where {keyless}{narrowed})")
        } else {
            format!("exists (select 1 from new){narrowed}")
        };
        let mut old = format!("select * from {stored}\n      where {keyless} and {is_replaced}");

        // Stored columns that the batch lacks do not count.
        let mut new = FITTED;
        if self.batch_may_lack_columns() {
            old = reshaped(&format!("({old})"), &batch);
            new = &batch;
        }
        let values = [("old", old.as_str()), ("new", new), ("keyless", &keyless)];
        self.transaction.counted("keyless_rows", &values);
    }

    /// The table, under dbt's alias if the user's SQL in the key or a predicate may refer to that.
    fn stored_table(&self, load: &Load) -> String {
        let target = self.transaction.out.target();
        if load.predicate.is_none() && has_plain_key(load) {
            return target;
        }
        format!("{target} as DBT_INTERNAL_DEST")
    }

    fn stage_keys(&mut self, key: &Key) {
        // A key that the batch lacks would be NULL once fitted. It has to be an error.
        let mut in_batch = String::new();
        if self.batch_may_lack_columns() {
            let parts = standard::filled(&key.parts, ", ");
            in_batch =
                format!(",\n  (select count(*) from (select {parts} from delsert_batch limit 0))");
        }

        let names = standard::filled(&key.names, ", ");
        let values = [
            ("keys", key.selected.as_str()),
            ("in_batch", &in_batch),
            ("names", &names),
        ];
        self.transaction.out.section("stage_keys", &values);
    }

    /// The statements that delete the keys in `delsert_keys`. Each asks about a key twice: the bare
    /// key can use an index, and the other form is exact whatever the column's collation.
    fn deletes_of_keys(&self, load: &Load, key: &Key) -> Vec<String> {
        let table = self.stored_table(load);
        let narrowed = and_below(load.predicate.as_ref());
        let exact_parts: Vec<String> = key.parts.iter().map(|part| Sqlite.exactly(part)).collect();
        let mut pairs = vec![];
        for (name, part) in key.names.iter().zip(&key.parts) {
            pairs.push(format!("{name} is {part}"));
        }

        let values = [
            ("table", table.as_str()),
            ("narrowed", &narrowed),
            ("part", key.parts.first().map_or("", String::as_str)),
            ("parts", &standard::filled(&key.parts, ", ")),
            ("exact_parts", &standard::filled(exact_parts, ", ")),
            ("has_null", &are_null(&key.parts, "or")),
            ("key_has_null", &are_null(&key.names, "or")),
            ("matching", &standard::filled(pairs, " and ")),
        ];
        let out = &self.transaction.out;
        if load.null_keys == NullKeys::Distinct {
            return vec![out.text("delete", &values)];
        }

        // IN does not match NULL. But NULL sorts first, so the least key is NULL if any is. The OR
        // holds no COLLATE, which would keep recent versions from using the index.
        if key.parts.len() == 1 {
            return vec![out.text("delete_by_one_part", &values)];
        }

        // Keys that hold a NULL get a statement of their own. It asks about the first part by
        // itself, and so can use the table's index.
        vec![
            out.text("delete", &values),
            out.text("delete_partial_nulls", &values),
        ]
    }

    /// Runs these deletes from the table, and fails if a foreign key passed one on to other rows.
    ///
    /// `total_changes()` counts the rows that triggers and foreign keys change, and `changes()` does
    /// not. So `seen` follows what the total would be without them, which includes one row for each
    /// statement of ours in between. <https://www.sqlite.org/c3ref/total_changes.html>
    ///
    /// A run counts the rows as deleted, unless they only make way for a merge.
    fn delete(&mut self, deletes: &[String], advice: &str, is_counted: bool) {
        let transaction = &mut self.transaction;
        let if_marked = transaction.if_marked();
        transaction.watch("delete", &transaction.out.target());

        for (at, delete) in deletes.iter().enumerate() {
            if at == 0 {
                transaction.out.section("before_deletes", &[]);
            } else {
                transaction.counted("between_deletes", &[("if_marked", &if_marked)]);
            }
            transaction.change(delete);
            if is_counted {
                transaction.out.in_run("count_deleted", &[]);
            }
        }

        // The actions that change rows are CASCADE, SET NULL and SET DEFAULT.
        let references = transaction.out.text("enforced_references", &[]);
        let values = [
            ("references", references.as_str()),
            ("advice", advice),
            ("if_marked", &if_marked),
        ];
        transaction.counted("after_deletes", &values);
        transaction.unwatch();
    }
}

/// Whether the key is columns alone, with no expression.
fn has_plain_key(load: &Load) -> bool {
    load.key
        .iter()
        .all(|part| matches!(part, KeyPart::Column(_)))
}

/// A condition: each part is NULL if the connective is `and`, and some part is if it is `or`.
fn are_null(parts: &[String], connective: &str) -> String {
    let tests = parts.iter().map(|part| format!("{part} is null"));
    standard::filled(tests, &format!(" {connective} "))
}
