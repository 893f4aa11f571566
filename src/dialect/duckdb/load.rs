//! Loading a batch into its table. The view `delsert_load` is the batch in the stored types.

use std::collections::BTreeSet;

use super::transaction::Transaction;
use super::values::{condition_of, filter};
use super::{DuckDb, keys, lowercase_list};
use crate::dialect::flat::and_below;
use crate::dialect::standard;
use crate::ir::{Condition, LATER_RUN, Load, NullKeys, Updated, WorkTable};
use crate::sql::edit::KeyPart;

/// The checks of keys need no condition, since the batch of a first run is empty.
impl Transaction<'_> {
    pub fn replace(&mut self, load: &Load) {
        let key = self.out.key(load);
        let replaced = load.predicate.as_ref().map(ToString::to_string);
        self.guard_null_keys(load, replaced.as_deref());

        // In the delete, a key that the batch lacks would mean the stored row's column. Where NULL
        // keys are guarded, the guard has seen to that.
        if !load.null_keys.keeps_count() {
            let selected = &key.selected;
            self.out.note("Refuse a key that the batch lacks.");
            self.count_if(&format!(
                "not exists (select {selected} from delsert_load limit 0)"
            ));
        }

        if key.parts.len() > 1 {
            self.name_comparison(load);
        }
        self.out.note("Delete the rows whose keys the batch has.");
        self.before_delete();
        if let [part] = &key.parts[..] {
            self.delete_by_one_part(load, part);
        } else {
            // A join is many times faster than an EXISTS that compares letters. Its keys are distinct
            // by their letters too, so a collation cannot merge two of them.
            let mut letters = vec![];
            for name in &key.names {
                letters.push(format!("{} as {name}_letters", keys::letters(name)));
            }
            let matching = keys::same_key(load, key.names.into_iter().zip(key.parts));
            let values = [
                ("keys", key.selected.as_str()),
                ("letters", &letters.join(",\n      ")),
                ("matching", &matching),
                ("narrowed", &and_below(replaced)),
            ];
            self.execute(&self.out.text("delete", &values));
        }
        self.after_delete();
        self.insert_batch(&[]);
    }

    /// No SQL gives the count of a DELETE, so it takes two scans. Only the record has a use for it.
    pub fn before_delete(&mut self) {
        if self.out.plan.report.is_recorded {
            self.out.in_run("before_delete", &[]);
        }
    }

    pub fn after_delete(&mut self) {
        if self.out.plan.report.is_recorded {
            self.out.in_run("after_delete", &[]);
        }
    }

    /// IN is the fastest form, but only on one column is its treatment of NULL certain. The planner
    /// keeps the comparison of letters for any type, so its list is empty unless the key is text.
    fn delete_by_one_part(&mut self, load: &Load, part: &str) {
        let alias = match load.predicate {
            Some(_) => " as DBT_INTERNAL_DEST",
            None => "",
        };
        let narrowed = and_below(load.predicate.as_ref());
        let mut exactly = narrowed.clone();
        if load.collated.is_empty() {
            exactly += "\n  and ";
            exactly += &self.out.text("exactly_in", &[("key", part)]);
        }

        let values = [("key", part), ("alias", alias), ("narrowed", &exactly)];
        self.execute(&self.out.text("delete_by_one", &values));

        // This delete names nothing that the first does not, so it needs no PREPARE.
        if load.null_keys != NullKeys::Distinct {
            let values = [("key", part), ("alias", alias), ("narrowed", &narrowed)];
            self.out.section("delete_null", &values);
        }
    }

    pub fn merge(&mut self, load: &Load, updated: &Updated) {
        self.name_comparison(load);
        let same_key = keys::same_key(load, self.out.merge_pairs(load));
        let matching = format!("{same_key}{}", and_below(load.predicate.as_ref()));
        self.check_merge(load, updated, &matching);

        let mut columns = "*";
        if self.holds_ignored_columns {
            columns = "columns(getvariable('delsert_names'))";
            if load.null_keys != NullKeys::Guarded {
                self.list_columns();
            }
        }
        self.out
            .section("find_new", &[("columns", columns), ("matching", &matching)]);
        self.drop_later("table delsert_new");

        self.out.note("Update the rows that match.");
        self.update(load, updated, &same_key, &matching);

        let target = self.out.target();
        self.out.note("Insert the rest.");
        self.execute(&format!("insert into {target} by name from delsert_new"));
        self.out.count_inserted("delsert_load");
    }

    /// PREPARE does not take a MERGE, but the check for several rows has bound the same join.
    fn update(&mut self, load: &Load, updated: &Updated, same_key: &str, matching: &str) {
        let unspared = is_updated_or_key(load, updated);
        if unspared.is_none() && !self.holds_ignored_columns {
            let values = [
                ("source", "delsert_load"),
                ("matching", matching),
                ("narrowed", ""),
            ];
            self.out.section("merge", &values);
            return;
        }

        // BY NAME updates each column of its source, so a predicate looks up the whole row.
        let mut narrowed = String::new();
        if load.predicate.is_some() {
            narrowed = format!(" and {}", has_match(matching));
        }
        let source = "(select columns(getvariable('delsert_updated')) from delsert_load)";
        self.out
            .section("list_updated", &[("narrowed", &and_below(unspared))]);
        self.out.section(
            "merge",
            &[
                ("source", source),
                ("matching", same_key),
                ("narrowed", &narrowed),
            ],
        );
    }

    pub fn check_merge(&mut self, load: &Load, updated: &Updated, matching: &str) {
        let table = &self.out.plan.relation;

        // Where the compile knows the columns, it has checked the config's names itself.
        if !updated.listed().is_empty() && load.columns.is_none() {
            let batch = self.out.work_table(WorkTable::Batch);
            let check = standard::merged_columns_exist(&DuckDb, [table, &batch], updated.listed());
            self.out
                .note("Refuse a merge config that names no column of the batch.");
            self.refuse(&format!("from (\n{check}\n){}", filter(&[LATER_RUN])));
        }

        // A merge's predicate may read the batch's row too.
        let replaced = load.predicate.as_ref().map(|_| has_match(matching));
        self.guard_null_keys(load, replaced.as_deref());

        if !load.updates_rows() {
            return;
        }
        let loaded = self.out.work_table(WorkTable::Load);
        let check = standard::merge_is_unambiguous(&DuckDb, [table, &loaded], load, matching);
        self.out
            .note("Refuse a batch with several rows for one stored key.");
        self.refuse(&check);
    }

    /// Writes the checks that [`NullKeys`] describes. `replaced` narrows the stored rows to those
    /// that the load may change.
    fn guard_null_keys(&mut self, load: &Load, replaced: Option<&str>) {
        if load.null_keys == NullKeys::Guarded {
            let keyless = self.out.key(load).is_null();
            let values = [
                ("keyless", keyless.as_str()),
                ("narrowed", &and_below(replaced)),
            ];
            self.out
                .note("Refuse to replace a row that has no key by anything but its own copy.");
            self.list_columns();
            self.refuse(&self.out.text("keyless_rows", &values));
        }

        if load.counts_beside_copies() {
            let loaded = self.out.work_table(WorkTable::Load);
            let tables = [&self.out.plan.relation, &loaded];
            self.out
                .note("Refuse to leave a key that holds a NULL with fewer rows.");
            self.refuse(&standard::null_keys_keep_rows(
                &DuckDb, tables, load, replaced,
            ));
        }
    }

    pub fn replace_all(&mut self, when: &[Condition]) {
        let target = self.out.target();
        let condition = condition_of(when);
        self.out.note("Delete every row.");
        self.before_delete();
        self.execute(&format!("delete from {target} where {condition}"));
        self.after_delete();
        self.insert_batch(when);
    }

    pub fn insert_batch(&mut self, when: &[Condition]) {
        let target = self.out.target();
        let mut insert = format!("insert into {target} by name from delsert_load");
        if !when.is_empty() {
            insert += &format!("\n {}", filter(when));
        }
        self.out.note("Insert the batch.");
        self.execute(&insert);
        self.out
            .count_inserted(&format!("delsert_load{}", filter(when)));
    }
}

/// A condition on a stored row: a row of the batch matches it.
fn has_match(matching: &str) -> String {
    format!("exists (from delsert_load as DBT_INTERNAL_SOURCE\n    where {matching})")
}

/// A condition on a column's `name`, since only the run knows which columns the table has. There is
/// none if the merge spares no column.
pub(super) fn is_updated_or_key(load: &Load, updated: &Updated) -> Option<String> {
    if updated.listed().is_empty() {
        return None;
    }

    let key = load.key.iter().map(KeyPart::as_written);
    Some(match load.updated_columns(updated) {
        Some(names) => {
            let read: BTreeSet<&str> = key.chain(names).collect();
            format!("lower(name) in ({})", lowercase_list(read))
        }
        None => format!(
            "(lower(name) not in ({})\n    or lower(name) in ({}))",
            lowercase_list(updated.listed()),
            lowercase_list(key)
        ),
    })
}
