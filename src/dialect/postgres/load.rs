//! Loading a staged batch into the stored table.

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use super::values::array;
use crate::dialect::{Dialect, standard};
use crate::ir::{EventRange, Load, NullKeys, Sql, Step, Updated, Window};

impl Block<'_> {
    pub fn replace_window(&mut self, range: &EventRange) {
        let delete = Sql::from(format!("delete from {} where ", self.target()));
        self.execute_sql(&delete.then(standard::is_in_batch(&range.column)));
        self.append();
    }

    pub fn replace_all(&mut self) {
        self.before_delete();
        self.execute(&format!("delete from {}", self.target()));
        self.line("get diagnostics deleted = row_count;");
        self.insert_after_delete();
    }

    pub fn replace(&mut self, load: &Load) {
        let parts = self.ready_key(load);
        self.before_delete();

        // `delsert_ready_key` has seen that the batch has the key, so the subquery cannot take a name for the table's.
        let key = parts.join(", ");
        let margin = "  ".repeat(self.depth);
        let mut delete = format!(
            "\n{margin}  delete from {} as dbt_internal_dest\n",
            self.target()
        );
        delete += &format!(
            "{margin}  where ({key}) in (select distinct {key} from pg_temp.delsert_batch)"
        );
        if let Some(predicate) = &load.predicate {
            delete += &format!(" and {predicate}");
        }
        self.start("execute ");
        self.text(
            "sql",
            &standard::quoting_config(&Postgres, &format!("{delete}\n{margin}")),
        );
        self.more(" || narrowing;\n");
        self.line("get diagnostics deleted = row_count;");

        if let Some(rule) = null_rule(load.null_keys) {
            let arguments = format!(
                "target, columns, {}, {}, '{rule}'",
                array(&parts),
                predicate_text(load)
            );
            self.line(&format!(
                "deleted := deleted + {match_nulls}({arguments});",
                match_nulls = self.routine(Name::MatchNulls)
            ));
        }
        self.insert_after_delete();
    }

    /// Gives the parts of the key.
    fn ready_key(&mut self, load: &Load) -> Vec<String> {
        let parts: Vec<String> = load
            .key
            .iter()
            .map(|part| Postgres.key_part(part))
            .collect();
        let arguments = format!(
            "target, {}, may_index => {}",
            array(&parts),
            load.indexes_key
        );
        self.declare("narrowing", "text");
        self.line(&format!(
            "narrowing := {ready_key}({arguments});",
            ready_key = self.routine(Name::ReadyKey)
        ));
        parts
    }

    fn before_delete(&mut self) {
        self.declare("cascades", "jsonb");
        self.declare("deleted", "bigint");
        self.line(&format!(
            "cascades := {before_delete}(target);",
            before_delete = self.routine(Name::BeforeDelete)
        ));
    }

    fn insert_after_delete(&mut self) {
        self.line(&format!(
            "call {after_delete}(target, cascades, deleted);",
            after_delete = self.routine(Name::AfterDelete)
        ));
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
        let parts = array(self.ready_key(load));

        // The predicate of a merge may name the batch's columns, so the check looks at every stored row.
        if let Some(rule) = null_rule(load.null_keys).filter(|_| load.null_keys.keeps_count()) {
            let arguments = format!("target, columns, {parts}, 'true', '{rule}', deletes => false");
            self.line(&format!(
                "perform {match_nulls}({arguments});",
                match_nulls = self.routine(Name::MatchNulls)
            ));
        }

        let updated = match updated {
            Updated::Only(names) => format!("updated => {}", array(names)),
            Updated::AllBut(names) => format!("spared => {}", array(names)),
        };
        let predicate = predicate_text(load);
        let nulls_match = load.null_keys != NullKeys::Distinct;
        self.line(&format!(
            "call {merge_batch}(target, columns, {parts}, narrowing, {predicate},",
            merge_batch = self.routine(Name::MergeBatch)
        ));
        self.line(&format!(
            "                                 nulls_match => {nulls_match}, {updated});"
        ));
    }

    pub fn batches(&mut self, window: &Window, steps: &[Step]) {
        let Window { period, afresh, .. } = window;
        let [start, end] = standard::window_bounds(
            window,
            "stored",
            if window.fixed.is_none() {
                self.run_start()
            } else {
                ""
            },
        );
        self.declare("batch_start", "timestamp");
        self.declare("batch_end", "timestamp");
        if *afresh {
            self.line("stored := false;");
        }
        self.line(&format!(
            "for batch_start in select generate_series(date_trunc('{period}', {start}),"
        ));
        self.line(&format!(
            "                                          {end} - interval '1 microsecond', interval '1 {period}') loop"
        ));
        self.line(&format!(
            "  batch_end := batch_start + interval '1 {period}';"
        ));
        self.in_batches = true;
        self.indented(steps);
        self.in_batches = false;
        self.line("  stored := true;");
        self.line("end loop;");
        self.line("if to_regclass('pg_temp.delsert_batch') is not null then drop table pg_temp.delsert_batch; end if;");
    }
}

/// The rule as `delsert_match_nulls` takes it, or `None` where NULL matches nothing.
fn null_rule(null_keys: NullKeys) -> Option<&'static str> {
    match null_keys {
        NullKeys::Guarded => Some("guarded"),
        NullKeys::Grouped => Some("grouped"),
        NullKeys::Match => Some("match"),
        NullKeys::Distinct => None,
    }
}

fn predicate_text(load: &Load) -> String {
    match &load.predicate {
        Some(predicate) => Postgres.literal(&predicate.to_string()),
        None => Postgres.literal("true"),
    }
}
