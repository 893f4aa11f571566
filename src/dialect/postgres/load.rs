//! Loading a staged batch into the stored table.

use super::Postgres;
use super::block::Block;
use super::values::array;
use crate::dialect::{Dialect, standard};
use crate::step::{EventRange, Guarded, Load, NullKeys, Step, Updated, Window};

impl Block<'_> {
    pub fn replace_window(&mut self, range: &EventRange) {
        self.execute(&standard::rows_in_batch(&self.target(), &range.column).replacen("select *", "delete", 1));
        self.append();
    }

    pub fn replace_all(&mut self) {
        self.execute(&format!("delete from {}", self.target()));
        self.append();
    }

    /// Readies the key, and gives its parts.
    fn key(&mut self, load: &Load) -> Vec<String> {
        let parts: Vec<String> = load.key.iter().map(|part| Postgres.key_part(part)).collect();
        self.line(&format!(
            "call pg_temp.delsert_prepare_key(target, {}, may_index => {});",
            array(&parts),
            load.indexes_key
        ));
        parts
    }

    pub fn replace(&mut self, load: &Load) {
        let parts = self.key(load);
        let (key, narrowed) =
            (parts.join(", "), load.predicate.as_ref().map_or(String::new(), |predicate| format!(" and {predicate}")));
        let (margin, alias) =
            ("  ".repeat(self.depth + 1), if load.predicate.is_some() { " as dbt_internal_dest" } else { "" });
        self.declare("deleted", "bigint");
        // In a CTE, unlike a subquery, a column that the batch lacks cannot be taken for the table's.
        self.execute(&format!(
            "\n{margin}with batch_keys as (select distinct {key} from pg_temp.delsert_batch)\n\
             {margin}delete from {}{alias} where ({key}) in (select * from batch_keys){narrowed}\n{}",
            self.target(),
            &margin[2..]
        ));
        self.line("get diagnostics deleted = row_count;");
        if load.null_keys != NullKeys::Distinct {
            let (predicate, guarded) =
                (Postgres.literal(load.predicate.as_deref().unwrap_or("true")), load.null_keys.keeps_count());
            self.line(&format!(
                "deleted := deleted + pg_temp.delsert_null_keys(target, {}, {predicate}, guarded => {guarded});",
                array(&parts)
            ));
        }
        self.append();
        self.line("raise notice '%: deleted %, inserted %', target, deleted, inserted;");
    }

    pub fn append(&mut self) {
        self.declare("inserted", "bigint");
        self.line(
            "execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',",
        );
        self.line("               target, array_to_string(columns, ', '));");
        self.line("get diagnostics inserted = row_count;");
    }

    pub fn merge(&mut self, load: &Load, updated: &Updated) {
        let parts = array(self.key(load));
        if load.null_keys.keeps_count() {
            self.line(&format!(
                "perform pg_temp.delsert_null_keys(target, {parts}, 'true', guarded => true, deletes => false);"
            ));
        }
        let (argument, names) = match updated {
            Updated::Only(names) => ("updated", names),
            Updated::AllBut(names) => ("spared", names),
        };
        let (predicate, nulls_match) =
            (Postgres.literal(load.predicate.as_deref().unwrap_or("true")), load.null_keys != NullKeys::Distinct);
        self.line(&format!("call pg_temp.delsert_merge(target, columns, {parts}, {predicate}, nulls_match => {nulls_match}, {argument} => {});", array(names)));
    }

    pub fn batches(&mut self, window: &Window, steps: &[Guarded<Step>]) {
        let Window { period, afresh, .. } = window;
        let [start, end] =
            standard::window_bounds(window, "stored", if window.fixed.is_none() { self.run_start() } else { "" });
        self.declare("batch_start", "timestamp");
        self.declare("batch_end", "timestamp");
        if *afresh {
            self.line("stored := false;");
        }
        self.line(&format!("for batch_start in select generate_series(date_trunc('{period}', {start}),"));
        self.line(&format!(
            "                                          {end} - interval '1 microsecond', interval '1 {period}') loop"
        ));
        self.line(&format!("  batch_end := batch_start + interval '1 {period}';"));
        self.in_batches = true;
        self.indented(steps, 0);
        self.in_batches = false;
        self.line("  stored := true;");
        self.line("end loop;");
        self.line("if to_regclass('pg_temp.delsert_batch') is not null then drop table pg_temp.delsert_batch; end if;");
    }
}
