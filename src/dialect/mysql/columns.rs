//! Fitting a table and its batch to each other on MySQL.
//!
//! ALTER commits, so the batch is still empty at that point. In the queries on the catalog, `t` is
//! a column of the stored table, and `b` the column of that name in the work table.

use super::MySql;
use super::catalog::{self, NO_HIDDEN_KEY};
use super::session::{Leftover, Session};
use super::text::slot;
use crate::dialect::standard::NewColumns;
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, SchemaChange, WorkTable};

impl Session<'_> {
    /// A subquery for the columns of the table in the model's schema whose name `table` gives.
    pub(super) fn columns_named(&self, table: &str) -> String {
        let is_table = catalog::is_named(&self.out.plan.relation.schema, table);
        let values = [("is_table", &*is_table), ("visible", NO_HIDDEN_KEY)];
        self.out.text("columns", &values)
    }

    pub(super) fn work_columns(&self, table: WorkTable) -> String {
        self.columns_named(&MySql.literal(&self.out.work_table(table).identifier))
    }

    pub(super) fn stored_columns(&self) -> String {
        self.columns_named(&self.identifier_text())
    }

    /// The columns of the model's table and of a work table, joined by name.
    pub(super) fn pairs(&self, join: &str, table: WorkTable) -> String {
        let values = [
            ("stored", &*self.stored_columns()),
            ("join", join),
            ("brought", &self.work_columns(table)),
        ];
        self.out.text("pairs", &values)
    }

    /// What follows the type in the definition of the column `t`. MODIFY forgets whatever it does
    /// not repeat. <https://dev.mysql.com/doc/refman/8.4/en/alter-table.html>
    pub(super) fn attributes(&self, table: &str, comment: &str) -> String {
        let check = self
            .out
            .text("column_check", &[("table", table), ("of", "t")]);
        let values = [
            ("default", &*self.out.text("default", &[])),
            ("extra", &self.out.text("extra", &[])),
            ("comment", comment),
            ("column_check", &check),
        ];
        self.out.text("attributes", &values)
    }

    /// Sets `@held` to the columns of the new table that take a value.
    pub(super) fn list_writable_columns(&mut self) {
        let values = [
            ("columns", &*self.work_columns(WorkTable::New)),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("writable_columns", &values);
    }

    /// Sets `@lost` to the stored columns that the work table lacks, and `@dropped` to the clauses
    /// that drop them.
    pub(super) fn find_lost_columns(&mut self, table: WorkTable) {
        let pairs = self.pairs("left join", table);
        self.out.section("lose", &[("left_pairs", &pairs)]);
    }

    /// Fails if a view that this run does not build again reads a column in `@lost`.
    pub(super) fn refuse_broken_views(&mut self, when: &[Condition]) {
        self.needs.asks_rebuilt = true;
        let values = [
            ("stored", &*self.stored_columns()),
            ("target_text", &self.target_text()),
        ];
        self.refuse_dependents(when, &self.out.text("broken_views", &values));
    }

    /// Fails if a column is lost, and `dependents` names something that needs it.
    fn refuse_dependents(&mut self, when: &[Condition], dependents: &str) {
        let start = format!("{} cannot lose a column under ", self.out.plan.relation);
        let check = standard::names_found(&MySql, [&start, "; change that first"], dependents);
        self.check_if(when, "@lost <> ''", &check);
    }

    /// Alters the table as the policy allows, and then gives the batch the table's types.
    pub(super) fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        self.refuse_other_engines(when);
        self.refuse_misfits(when, policy);
        if policy == SchemaChange::SyncAllColumns {
            self.plan_dropped_columns(when);
        }

        self.fit_table(when, policy);
        self.fit_batch(when);
    }

    fn refuse_other_engines(&mut self, when: &[Condition]) {
        let is_target = self.is_target();
        let engine = self
            .out
            .text("not_transactional", &[("is_target", &is_target)]);

        let start = format!("{} is a table of ", self.out.plan.relation);
        let end = " and not of InnoDB, so a failure could not be undone";
        self.check(when, &standard::names_found(&MySql, [&start, end], &engine));
    }

    /// Fails on a difference between the table and the batch that the policy does not allow.
    fn refuse_misfits(&mut self, when: &[Condition], policy: SchemaChange) {
        let batch = self.out.work_table(WorkTable::Batch);
        let tables = [&self.out.plan.relation, &batch];
        let other_type = MySql.breaks_contract("a.col_type", "b.col_type");
        let retyped = (policy == SchemaChange::Fail).then_some(other_type.as_str());

        let check = standard::column_changes(&MySql, tables, policy, NewColumns::Altered, retyped);
        if let Some(check) = check {
            self.check(when, &check);
        }
    }

    /// Finds the columns to drop after the commit, and fails if something needs one of them.
    fn plan_dropped_columns(&mut self, when: &[Condition]) {
        self.drops_columns = true;
        self.find_lost_columns(WorkTable::Batch);
        self.refuse_broken_views(when);

        // A unique index that loses one of its columns would refuse rows that it took before.
        let is_target = self.is_target();
        let indexes = self.out.text("narrowed_keys", &[("is_target", &is_target)]);
        self.refuse_dependents(when, &indexes);
    }

    /// Widens the stored columns that are too small for the batch, and adds those that it lacks.
    fn fit_table(&mut self, when: &[Condition], policy: SchemaChange) {
        let mut rules = vec![self.out.text("wider_text", &[])];
        if policy == SchemaChange::SyncAllColumns {
            rules.push(self.out.text("wider_number", &[]));
        }

        let attributes = self.attributes(&self.identifier_text(), "t.column_comment");
        let values = [
            ("pairs", &*self.pairs("join", WorkTable::Batch)),
            ("right_pairs", &self.pairs("right join", WorkTable::Batch)),
            ("rules", &rules.join("\n    ")),
            ("attributes", &attributes),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("widen", &values);
        if let SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns = policy {
            self.out.section("add", &values);
        }
        self.alter_target(when);
    }

    /// Gives the batch the stored types. Where one differs, the query's rows first go to a table
    /// that has a column of each type, so that the two values can be compared.
    fn fit_batch(&mut self, when: &[Condition]) {
        let values = [
            ("pairs", &*self.pairs("join", WorkTable::Batch)),
            ("right_pairs", &self.pairs("right join", WorkTable::Batch)),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("retype", &values);

        let fit = self.work(Leftover::Temporary, WorkTable::Fit);
        let batch = self.out.work(WorkTable::Batch);
        let retyped = slot("@retyped");
        let create = format!("create temporary table {fit} ({retyped}) as select * from {batch}");
        self.run_if(when, "@retyped <> ''", &create);
        self.alter(when, WorkTable::Batch);
    }

    /// Fills the batch from `@query`. Fails if the stored types would change a value.
    pub(super) fn fill_batch(&mut self, when: &[Condition]) {
        let fit = self.out.work(WorkTable::Fit);
        let batch = self.out.work(WorkTable::Batch);

        // With a list of columns, MariaDB would pass over a cast that fails. So there is no list,
        // and the extra columns are invisible.
        let insert = format!(
            "concat('insert into ', if(@retyped <> '', {}, {}), @query)",
            MySql.literal(&fit),
            MySql.literal(&batch)
        );
        self.execute(when, &insert);

        let relation = &self.out.plan.relation;
        let advice = MySql.literal(&format!(
            " in {relation} would be changed by its type; alter the column or cast it"
        ));
        let copied = slot("@copied");
        let changed = slot("@changed");
        let statements = [
            format!("update ignore {fit} set {copied}"),
            format!(
                "set @problem = (select concat('a value of ', max(case {changed} end), {advice}) from {fit})"
            ),
            format!("insert into {batch} select * from {fit}"),
        ];
        for statement in statements {
            self.run_if(when, "@retyped <> ''", &statement);
        }
    }
}
