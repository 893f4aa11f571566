//! Changing a table's rows on MySQL. The batch has the stored types by now, so keys compare in those.

use super::MySql;
use super::session::{Leftover, Session, besides_later_run};
use super::text::{lower_case_list, slot};
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, Load, Updated, WorkTable};

impl Session<'_> {
    /// Deletes the batch's keys, and inserts the batch.
    pub(super) fn replace(&mut self, when: &[Condition], load: &Load) {
        self.check_keys(when, load, None);

        // An alias in a DELETE needs a current database, so there is one only for predicates.
        let target = self.out.target();
        let mut table = target.clone();
        let mut deleted = target.as_str();
        if load.predicate.is_some() {
            deleted = "DBT_INTERNAL_DEST";
            table = format!("{target} as {deleted}");
        }
        let matched = format!("from {table}\n  {}", self.join_to_batch_keys(load));
        let matched = self.text_of(&matched);
        self.explain("The rows to replace. Text must match exactly.");
        self.out.sql(&format!("set @matched = {matched}"));

        let matched = slot("@matched");
        self.refuse_cascades(when, &format!("select {deleted}.* {matched}"));
        self.explain("Delete them and insert the batch.");
        self.run_counting(when, &format!("delete {deleted} {matched}"), "deleted");
        self.insert(when, WorkTable::Batch);
    }

    /// A join that leaves the stored rows whose keys the batch has.
    fn join_to_batch_keys(&self, load: &Load) -> String {
        let key = self.out.key(load);

        // DISTINCT goes by the collation, so each key's bytes are selected too.
        let mut selected = vec![key.selected];
        for (number, part) in (1..).zip(&key.parts) {
            selected.push(format!("cast({part} as binary) as delsert_bytes_{number}"));
        }

        let selected = standard::filled(selected, ", ");
        let batch = self.named(WorkTable::Batch);
        let matching = self.out.matching(load, key.parts.iter().zip(&key.names));
        format!(
            "join (select distinct {selected}\n    from {batch}) as batch_keys\n  on {matching}"
        )
    }

    /// Deletes every row, and inserts the batch.
    pub(super) fn replace_all(&mut self, when: &[Condition]) {
        let target = self.out.target();
        self.refuse_cascades(when, &format!("select * from {target}"));
        self.explain("Delete every row, and insert the batch.");
        self.run_counting(when, &format!("delete from {target}"), "deleted");
        self.insert(when, WorkTable::Batch);
    }

    /// Fails if deleting the rows of the query `doomed` would change others through a foreign key.
    /// Where the key restricts the delete instead, the server would fail too, so its rule is not read.
    fn refuse_cascades(&mut self, when: &[Condition], doomed: &str) {
        self.seek_foreign_keys("cascades");

        let relation = &self.out.plan.relation;
        let start = MySql.literal(&format!(
            "deleting from {relation} would cascade or fail in "
        ));
        let cases = slot("@cascades");
        let check = format!(
            "set @problem = (with doomed as ({doomed})\n  select concat({start},\n    \
             case{cases} end, '; an incremental model can merge'))"
        );
        self.run_if(&besides_later_run(when), "@cascades <> ''", &check);
    }

    /// Inserts a work table's rows into the model's table.
    pub(super) fn insert(&mut self, when: &[Condition], source: WorkTable) {
        let target = self.out.target();
        let is_of_merge = source == WorkTable::Unmatched;
        let source = self.named(source);
        let columns = slot("@columns");
        let insert = format!("insert into {target} ({columns}) select {columns} from {source}");
        // A merge counts its whole batch, as that is filled.
        if is_of_merge {
            self.run(when, &insert);
        } else {
            self.run_counting(when, &insert, "inserted");
        }
    }

    /// MySQL has no MERGE. The rows to insert are set aside first, since the update may change
    /// which rows match.
    pub(super) fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        self.check_keys(when, load, Some(updated));
        let target = self.out.target();
        let source = format!("{} as DBT_INTERNAL_SOURCE", self.named(WorkTable::Batch));
        let matching = self.out.merge_condition(load);

        self.explain("Set aside the rows that match none.");
        // MariaDB caches a subquery's answers by the collation, so `á` would get the answer for `a`.
        let unmatched = self.work(Leftover::Temporary, WorkTable::Unmatched);
        let set_aside = format!(
            "/*M! set statement optimizer_switch = 'subquery_cache=off' for */\n  \
             create temporary table {unmatched} as\n  select * from {source}\n  \
             where not exists (select 1 from {target} as DBT_INTERNAL_DEST\n    where {matching})"
        );
        self.run(when, &set_aside);

        let values = [
            ("brought", &*self.work_columns(WorkTable::Batch)),
            ("is_updated", &is_updated(updated)),
        ];
        self.out.section("assignments", &values);

        let head = MySql.update_from(&target, "DBT_INTERNAL_DEST", &[], &source, &matching);
        let update = head + &slot("@changes");
        self.run_if(when, "@changes <> ''", &update);

        self.explain("Insert the others.");
        self.insert(when, WorkTable::Unmatched);
    }
}

/// What narrows a list of columns, by their `id`, to those that the merge updates.
fn is_updated(updated: &Updated) -> String {
    let names = lower_case_list(updated.listed().iter().map(String::as_str));
    match updated {
        Updated::Only(_) if names.is_empty() => " and false".to_owned(),
        Updated::AllBut(_) if names.is_empty() => String::new(),
        Updated::Only(_) => format!("\n    and id in ({names})"),
        Updated::AllBut(_) => format!("\n    and id not in ({names})"),
    }
}
