//! Fitting a table and its batch to each other on MySQL. ALTER commits, so the batch is still empty at that point.

use super::steps::{Session, slot, with_values};
use super::{MySql, NO_HIDDEN_KEY};
use crate::dialect::standard::NewColumns;
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, SchemaChange, WorkTable};
use crate::sql::Relation;

impl Session<'_> {
    /// A subquery for the columns of the table in the model's schema whose name `table` gives.
    pub(super) fn columns_named(&self, table: &str) -> String {
        let schema = MySql.literal(&self.out.plan.relation.schema);
        let is_table = format!("table_schema = {schema} and table_name = {table}");
        self.out.text(
            "columns",
            &[("is_table", &is_table), ("visible", NO_HIDDEN_KEY)],
        )
    }

    pub(super) fn columns_of(&self, relation: &Relation) -> String {
        self.columns_named(&MySql.literal(&relation.identifier))
    }

    pub(super) fn stored_columns(&self) -> String {
        self.columns_of(&self.out.plan.relation)
    }

    /// The columns of the model's table `t` and of the work table `b`, joined by name.
    pub(super) fn pairs(&self, join: &str, work: &Relation) -> String {
        let values = [
            ("stored", &*self.stored_columns()),
            ("join", join),
            ("brought", &self.columns_of(work)),
        ];
        self.out.text("pairs", &values)
    }

    /// What follows the type in the definition of the column `t`, since MODIFY forgets whatever it does not repeat.
    pub(super) fn attributes(&self, table: &str, comment: &str) -> String {
        let values = [
            ("default", &*self.out.text("default", &[])),
            ("extra", &self.out.text("extra", &[])),
            ("comment", comment),
            (
                "column_check",
                &self
                    .out
                    .text("column_check", &[("table", table), ("of", "t")]),
            ),
        ];
        self.out.text("attributes", &values)
    }

    /// Sets `@lost` to the stored columns that the work table lacks, and `@dropped` to the clauses that drop them.
    pub(super) fn find_lost_columns(&mut self, work: &Relation) {
        self.out
            .section("lose", &[("left_pairs", &self.pairs("left join", work))]);
    }

    /// Fails if a view that this run does not build again reads a column in `@lost`.
    pub(super) fn refuse_broken_views(&mut self, when: &[Condition]) {
        self.asks_rebuilt = true;
        let values = [
            ("stored", &*self.stored_columns()),
            ("target_text", &self.target_text()),
        ];
        self.refuse_loss(when, &self.out.text("broken_views", &values));
    }

    fn refuse_loss(&mut self, when: &[Condition], query: &str) {
        let start = format!("{} cannot lose a column under ", self.out.plan.relation);
        self.check(
            when,
            "@lost <> ''",
            &standard::names_found(&MySql, [&start, "; change that first"], query),
        );
    }

    /// Alters the table as the policy allows, and then gives the batch the table's types.
    pub(super) fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        let batch = self.out.work_table(WorkTable::Batch);
        let syncs = policy == SchemaChange::SyncAllColumns;
        self.refuse_misfits(when, policy);

        let mut rules = self.out.text("wider_text", &[]);
        if syncs {
            rules = format!("{rules}\n    {}", self.out.text("wider_number", &[]));
        }
        let name = MySql.literal(&self.out.plan.relation.identifier);
        let values = [
            ("pairs", &*self.pairs("join", &batch)),
            ("right_pairs", &self.pairs("right join", &batch)),
            ("rules", &rules),
            ("attributes", &self.attributes(&name, "t.column_comment")),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("widen", &values);
        if syncs || policy == SchemaChange::AppendNewColumns {
            self.out.section("add", &values);
        }
        self.alter_target(when);

        // Where types differ, the query's rows first go to a table that has a column of each type.
        self.out.section("retype", &values);
        let fit = self.work("temporary table", WorkTable::Fit);
        let create = format!(
            "create temporary table {fit} ({}) as select * from {}",
            slot("@retyped"),
            self.out.work(WorkTable::Batch)
        );
        self.execute(when, "@retyped <> ''", &with_values(&create, &["@retyped"]));
        self.alter(when, &self.out.work(WorkTable::Batch));
    }

    fn refuse_misfits(&mut self, when: &[Condition], policy: SchemaChange) {
        let relation = &self.out.plan.relation;
        let batch = self.out.work_table(WorkTable::Batch);

        let engine = self
            .out
            .text("not_transactional", &[("is_target", &self.is_target())]);
        let start = format!("{relation} is a table of ");
        let end = " and not of InnoDB, so a failure could not be undone";
        self.check(
            when,
            "",
            &standard::names_found(&MySql, [&start, end], &engine),
        );

        let retyped = (policy == SchemaChange::Fail)
            .then(|| MySql.breaks_contract("a.col_type", "b.col_type"));
        if let Some(query) = standard::column_changes(
            &MySql,
            [relation, &batch],
            policy,
            NewColumns::Altered,
            retyped.as_deref(),
        ) {
            self.check(when, "", &query);
        }

        if policy == SchemaChange::SyncAllColumns {
            self.drops_columns = true;
            self.find_lost_columns(&batch);
            self.refuse_broken_views(when);
            self.refuse_loss(
                when,
                &self
                    .out
                    .text("narrowed_keys", &[("is_target", &self.is_target())]),
            );
        }
    }

    /// Fills the batch from `@query`. Fails if the stored types would change a value.
    pub(super) fn fill_batch(&mut self, when: &[Condition]) {
        let fit = self.out.work(WorkTable::Fit);
        let batch = self.out.work(WorkTable::Batch);
        let table = format!(
            "if(@retyped <> '', {}, {})",
            MySql.literal(&fit),
            MySql.literal(&batch)
        );
        // With a list of columns, MariaDB would pass over a cast that fails. So the extra ones are invisible.
        self.execute(
            when,
            "",
            &format!("concat('insert into ', {table}, @query)"),
        );

        let message = format!(
            " in {} would be changed by its type; alter the column or cast it",
            self.out.plan.relation
        );
        let variables = ["@copied", "@changed"];
        let [copied, changed] = variables.map(slot);
        let statements = [
            format!("update ignore {fit} set {copied}"),
            format!(
                "set @problem = (select concat('a value of ', max(case {changed} end), {}) from {fit})",
                MySql.literal(&message)
            ),
            format!("insert into {batch} select * from {fit}"),
        ];
        for statement in statements {
            self.execute(when, "@retyped <> ''", &with_values(&statement, &variables));
        }
    }
}
