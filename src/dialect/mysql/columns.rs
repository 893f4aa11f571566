//! Fitting a table and its batch to each other on MySQL.
//!
//! ALTER commits, so the batch is still empty at that point. The catalog is read once, into a
//! temporary table of pairs: each stored column, with its namesake in the batch. That table is empty
//! where the load does not apply, so the steps that it feeds need no condition of their own.

use super::MySql;
use super::catalog::{self, IS_SELECTABLE};
use super::session::{Session, applies, besides_later_run, choose_step};
use super::text::slot;
use super::values::test;
use crate::dialect::Dialect;
use crate::ir::{Condition, FIRST_BUILD, SchemaChange, Step, WorkTable};

impl Session<'_> {
    /// A subquery for the columns of the table in the model's schema whose name `table` gives.
    pub(super) fn columns_named(&self, table: &str) -> String {
        let is_table = catalog::is_named(&self.out.plan.relation.schema, table);
        let values = [("is_table", &*is_table), ("is_selectable", IS_SELECTABLE)];
        self.out.text("columns", &values)
    }

    pub(super) fn work_columns(&self, table: WorkTable) -> String {
        self.columns_named(&MySql.literal(&self.out.work_table(table).identifier))
    }

    pub(super) fn stored_columns(&self) -> String {
        self.columns_named(&self.identifier_text())
    }

    /// The name of the table of pairs. Only this session sees it, so all models can use one name.
    pub(super) fn pairs(&self) -> String {
        let schema = MySql.syntax().quoted(&self.out.plan.relation.schema);
        format!("{schema}.delsert_pairs")
    }

    /// What follows the collation in the definition of the column `t`, as arguments of CONCAT_WS.
    /// MODIFY forgets whatever it does not repeat.
    /// <https://dev.mysql.com/doc/refman/8.4/en/alter-table.html>
    pub(super) fn attributes(&self, table: &str, default: &str, comment: &str) -> String {
        let check = self
            .out
            .text("column_check", &[("table", table), ("of", "t")]);
        let values = [
            ("default", default),
            ("extra", &self.out.text("extra", &[])),
            ("comment", comment),
            ("column_check", &check),
        ];
        self.out.text("attributes", &values)
    }

    /// Sets `@held` to the columns of the new table that take a value.
    pub(super) fn list_writable_columns(&mut self) {
        let values = [
            ("columns", &*self.work_columns(self.new_table())),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("writable_columns", &values);
    }

    /// Sets `@columns` to the columns to load, and `@changes` to the clauses that alter the table
    /// as the policy allows. Fails on a difference that it does not allow.
    pub(super) fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        self.pair_columns(when, policy);

        self.explain("The table must fit the batch, and roll back.");
        let mut problems = vec![self.other_engine(when)];
        if let SchemaChange::Ignore | SchemaChange::Fail = policy {
            problems.push(self.misfits(when, policy));
        }
        self.refuse_any(&problems);
        if policy == SchemaChange::SyncAllColumns {
            self.plan_dropped_columns();
        }

        self.widen(policy);
        if let SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns = policy {
            let new_columns = self.new_columns(when);
            self.out.section("add", &[("new_columns", &new_columns)]);
        }
    }

    fn pair_columns(&mut self, when: &[Condition], policy: SchemaChange) {
        let rules = match policy {
            SchemaChange::SyncAllColumns => self.out.text("wider_number", &[]),
            _ => String::new(),
        };
        // Under the other policies, a column that the batch lacks has stopped the run.
        let is_selected = match policy {
            SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns => {
                "b.column_name is not null and "
            }
            SchemaChange::Ignore | SchemaChange::Fail => "",
        };

        let batch = self.out.work_table(WorkTable::Batch);
        let values = [
            ("is_selected", is_selected),
            ("pairs", &*self.pairs()),
            ("batch_name", &MySql.literal(&batch.identifier)),
            ("rules", &rules),
            ("is_selectable", IS_SELECTABLE),
            ("applies", &applies(when)),
        ];
        self.out.section("pair", &values);
        self.needs.pairs = Some(self.pairs());
    }

    /// What follows FROM in a query for the columns that only the batch has.
    fn new_columns(&self, when: &[Condition]) -> String {
        let values = [
            ("brought", &*self.work_columns(WorkTable::Batch)),
            ("pairs", &self.pairs()),
            ("applies", &applies(when)),
        ];
        self.out.text("new_columns", &values)
    }

    /// A message if the table is not of InnoDB, and else NULL.
    fn other_engine(&self, when: &[Condition]) -> String {
        let mut tests = vec!["@engine <> 'InnoDB'".to_owned()];
        tests.extend(besides_later_run(when).into_iter().map(test));
        let relation = &self.out.plan.relation;
        let message = format!("{relation} is not of InnoDB, so it cannot roll back");
        format!(
            "if({}, {}, null)",
            tests.join(" and "),
            MySql.literal(&message)
        )
    }

    /// A message if the batch lacks a column, and else NULL. Under `fail`, a new column or another
    /// type counts too.
    fn misfits(&mut self, when: &[Condition], policy: SchemaChange) -> String {
        let start = format!("{} does not fit its model: ", self.out.plan.relation);
        let advice = format!(
            " (on_schema_change is {}); alter the table, or use --full-refresh",
            policy.name()
        );
        let values = [
            ("start", &*MySql.literal(&start)),
            ("advice", &MySql.literal(&advice)),
            ("pairs", &self.pairs()),
            (
                "is_retyped",
                &MySql.breaks_contract("column_type", "batch_type"),
            ),
        ];

        if policy == SchemaChange::Fail {
            let new_columns = self.new_columns(when);
            self.out
                .section("name_new", &[("new_columns", &new_columns)]);
            self.out.text("any_difference", &values)
        } else {
            self.out.text("no_longer_selected", &values)
        }
    }

    /// Finds the columns to drop after the commit, and fails if something needs one of them.
    fn plan_dropped_columns(&mut self) {
        self.drops_columns = true;
        let pairs = self.pairs();
        self.out.section("lose", &[("pairs", &pairs)]);
        self.refuse_broken_views(&pairs);
        self.refuse_narrowed_keys();
    }

    fn widen(&mut self, policy: SchemaChange) {
        // Only `sync_all_columns` widens other types than text.
        let mut default = self.out.text("text_default", &[]);
        let mut collation = "collation_name";
        if policy == SchemaChange::SyncAllColumns {
            default = self.out.text("default", &[]);
            collation = "coalesce(collation_name, batch_collation)";
        }

        let attributes = self.attributes(&self.identifier_text(), &default, "column_comment");
        let values = [
            ("pairs", &*self.pairs()),
            ("collation", collation),
            ("attributes", &attributes),
        ];
        self.out.section("loaded_columns", &values);
        self.out.section("widen", &values);
    }

    /// Gives the batch the stored types. Where that may change a value, the batch gains a column of
    /// the query's own type, so that the two can be compared. An integer's display width changes no
    /// value, and is not worth an ALTER.
    pub(super) fn fit_batch(&mut self) {
        let pairs = self.pairs();
        self.out.section("retype", &[("pairs", &pairs)]);
        self.alter(&[], WorkTable::Batch);
    }

    /// Fills the batch from the query in `variable`. Fails if the stored types would change a value.
    pub(super) fn fill_batch(&mut self, when: &[Condition], variable: &str) {
        let batch = self.named(WorkTable::Batch);

        // The LIMIT makes the server compute each value once, though it is selected twice. With a
        // list of columns, MariaDB would pass over a cast that fails, so there is none.
        let query = slot(&format!(
            "ifnull(concat(' select *, ', @originals,\n  \
             ' from (select * from (', {variable}, ') as model limit {}) as once'), {variable})",
            u64::MAX
        ));
        let insert = self.text_of(&format!("insert into {batch}{query}"));
        choose_step(&mut self.out, &applies(when), &insert);

        // The batch of a first build becomes the table, and an UPDATE counts only rows that differ.
        let merges = self
            .steps
            .iter()
            .any(|it| matches!(it.item, Step::Merge(..)));
        let counted_when = if merges { when } else { &[FIRST_BUILD] };
        self.step_counting(counted_when, "inserted");

        let cases = slot("@changed");
        let advice = MySql.literal(&format!(
            " in {} would be changed by its type; cast it",
            self.out.plan.relation
        ));
        let check = format!(
            "set @problem = (select concat(max(case{cases} end),\n  {advice}) from {batch})"
        );
        self.run_if(&[], "@changed <> ''", &check);
    }
}
