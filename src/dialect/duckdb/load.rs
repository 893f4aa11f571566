//! Loading a batch into its table. The view `delsert_load` is the batch in the stored types.

use super::transaction::Transaction;
use super::values::condition_of;
use super::{DuckDb, keys, lowercase_list};
use crate::dialect::flat::and;
use crate::dialect::standard;
use crate::ir::{Condition, Load, NullKeys, Updated, WorkTable};
use crate::sql::edit::KeyPart;

impl Transaction<'_> {
    pub fn replace(&mut self, when: &[Condition], load: &Load) {
        let key = self.out.key(load);
        let replaced = load.predicate.as_ref().map(ToString::to_string);
        self.guard_null_keys(when, load, replaced.as_deref());

        // A key that the batch lacks must be an error, and not the stored row's column. Where NULL
        // keys are guarded, the guard has seen to that.
        if !load.null_keys.keeps_count() {
            let selected = &key.selected;
            self.count_if(&format!(
                "not exists (select {selected} from delsert_load limit 0)"
            ));
        }

        if let [part] = &key.parts[..] {
            self.delete_by_one_part(load, part);
        } else {
            let matching = keys::same_key(load, key.names.into_iter().zip(key.parts));
            let values = [
                ("keys", key.selected.as_str()),
                ("matching", &matching),
                ("narrowed", &and(replaced)),
            ];
            self.execute(&self.out.text("delete", &values));
        }
        self.insert(WorkTable::Load);
    }

    /// IN is faster than EXISTS, but only on one column is its treatment of NULL certain.
    fn delete_by_one_part(&mut self, load: &Load, part: &str) {
        let narrowed = and(load.predicate.as_ref());
        let mut exactly = narrowed.clone();
        if load.key.iter().all(keys::is_exact) {
            exactly += "\n  and ";
            exactly += &self.out.text("exactly_in", &[("key", part)]);
        }

        let values = [("key", part), ("narrowed", &exactly)];
        self.execute(&self.out.text("delete_by_one", &values));

        // This delete names nothing that the first does not, so it needs no PREPARE.
        if load.null_keys != NullKeys::Distinct {
            self.section("delete_null", &[("key", part), ("narrowed", &narrowed)]);
        }
    }

    pub fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        let same_key = keys::same_key(load, self.out.merge_pairs(load));
        let matching = same_key + &and(load.predicate.as_ref());
        self.check_merge(when, load, updated, &matching);

        let is_read = is_read_by_merge(load, updated);
        self.section(
            "find_new",
            &[("updated", &is_read), ("matching", &matching)],
        );

        // PREPARE does not take a MERGE, so its join is bound apart.
        let target = self.out.target();
        let source = self.out.text("merge_source", &[("matching", &matching)]);
        self.count_if(&format!(
            "not exists (from {target} as DBT_INTERNAL_DEST join {source} limit 0)"
        ));
        self.section("merge", &[("source", &source)]);

        self.insert(WorkTable::New);
        self.out.sql("drop table temp.delsert_new");
    }

    fn check_merge(&mut self, when: &[Condition], load: &Load, updated: &Updated, matching: &str) {
        let table = &self.out.plan.relation;

        // Where the compile knows the columns, it has checked the config's names itself.
        if !updated.listed().is_empty() && load.columns.is_none() {
            let batch = self.out.work_table(WorkTable::Batch);
            let check = standard::merged_columns_exist(&DuckDb, [table, &batch], updated.listed());
            self.refuse(when, &check);
        }

        // A merge's predicate may read the batch's row too.
        let mut replaced = None;
        if load.predicate.is_some() {
            let source = "delsert_load as DBT_INTERNAL_SOURCE";
            replaced = Some(format!("exists (from {source} where {matching})"));
        }
        self.guard_null_keys(when, load, replaced.as_deref());

        let loaded = self.out.work_table(WorkTable::Load);
        let check = standard::merge_is_unambiguous(&DuckDb, [table, &loaded], load, matching);
        self.refuse(when, &check);
    }

    /// Writes the checks that [`NullKeys`] describes. `replaced` narrows the stored rows to those
    /// that the load may change.
    fn guard_null_keys(&mut self, when: &[Condition], load: &Load, replaced: Option<&str>) {
        if load.null_keys == NullKeys::Guarded {
            let keyless = self.out.key(load).is_null();
            let values = [("keyless", keyless.as_str()), ("narrowed", &and(replaced))];
            self.refuse(&[], &self.out.text("keyless_rows", &values));

            // For a key of one part, the copies that were just asked for keep the count too.
            if load.key.len() == 1 {
                return;
            }
        }

        if load.null_keys.keeps_count() {
            let exact = Load {
                key: keys::with_letters(&load.key),
                predicate: None,
                columns: None,
                ..*load
            };
            let loaded = self.out.work_table(WorkTable::Load);
            let tables = [&self.out.plan.relation, &loaded];
            let check = standard::null_keys_keep_rows(&DuckDb, tables, &exact, replaced);
            self.refuse(when, &check);
        }
    }

    pub fn replace_all(&mut self, when: &[Condition]) {
        let target = self.out.target();
        let condition = condition_of(when);
        self.execute(&format!("delete from {target} where {condition}"));
        self.append(when);
    }

    pub fn append(&mut self, when: &[Condition]) {
        let target = self.out.target();
        let condition = condition_of(when);
        self.execute(&format!(
            "insert into {target} by name from delsert_load where {condition}"
        ));
    }

    pub fn insert(&mut self, source: WorkTable) {
        let target = self.out.target();
        let source = self.out.work(source);
        self.execute(&format!("insert into {target} by name from {source}"));
    }
}

/// A condition on a column's `name`: the merge updates it, or matches by it. This is
/// [`Updated::includes`] in SQL, since only the run knows which columns the table has.
fn is_read_by_merge(load: &Load, updated: &Updated) -> String {
    let operator = match updated {
        Updated::Only(_) => "in",
        Updated::AllBut(_) => "not in",
    };

    // The empty name keeps a list from being empty.
    let listed = lowercase_list(updated.listed().iter().map(String::as_str).chain([""]));
    let key = lowercase_list(load.key.iter().map(KeyPart::as_written).chain([""]));
    format!("lower(name) {operator} ({listed}) or lower(name) in ({key})")
}
