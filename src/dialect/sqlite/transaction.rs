//! A transaction that commits only if each of its statements succeeded, whatever the client does after an error.
//!
//! SQLite undoes a failed statement and leaves the transaction open, and no SQL can ask whether there was an error. So
//! each step adds one to `delsert_run.ok` once there is evidence of its success, and the transaction rolls itself back
//! unless the count is full.
//!
//! Each statement ends its line, and so is an input of its own. From 3.52 the client runs all of an input whatever
//! `.bail` says, and shows only the last of its errors.

use super::{Sqlite, TEMPLATES};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::{Dialect, Script};
use crate::ir::{Plan, Rows};

/// The session's record of the run. Its `seen` holds what one statement leaves for a later one.
const RUN: &str = "temp.delsert_run";

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    /// What the count has to be by now.
    steps: usize,
}

impl<'a> Transaction<'a> {
    pub fn begin(plan: &'a Plan, script: &'a mut Script) -> Self {
        let mut transaction = Self {
            out: Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script),
            steps: 0,
        };

        // Every commit turns this pragma off, so it outlasts a statement only inside a transaction. If one is open
        // already, such as a failed script's, the count starts below zero.
        // https://www.sqlite.org/pragma.html#pragma_defer_foreign_keys
        transaction.out.section("before_run", &[]);
        transaction.out.section("run", &[]);
        transaction.out.section("start_count", &[]);
        transaction.open();
        transaction
    }

    /// The same pragma shows that BEGIN succeeded.
    fn open(&mut self) {
        let kind = if self.has_relation() {
            Sqlite.kind_of(&self.out.plan.relation)
        } else {
            "null".to_owned()
        };
        self.counted("begin", &[("kind", &kind)]);
    }

    /// Whether the script builds its relation. If it does not, that relation's schema may not be attached.
    pub fn has_relation(&self) -> bool {
        self.out.plan.builds()
    }

    fn verdict(&mut self) {
        // A rollback may have taken the table along, and the verdict must not fail for want of it.
        self.out.section("run", &[]);
        self.out
            .section("verdict", &[("steps", &self.steps.to_string())]);
    }

    /// The count goes on, so nothing after a part that failed is committed either.
    pub fn commit_and_begin(&mut self) {
        self.verdict();
        self.out.sql("commit");
        self.open();
    }

    pub fn commit(mut self) -> Result<()> {
        self.verdict();
        self.out.sql(&format!("drop table {RUN}"));
        self.out.sql("commit");
        self.out.finish()
    }

    /// Writes a section that adds one to the count if it succeeds.
    pub fn counted(&mut self, section: &str, values: &[(&str, &str)]) {
        self.out.section(section, values);
        self.steps += 1;
    }

    /// Nothing is committed unless the condition holds here.
    pub fn require(&mut self, succeeded: &str) {
        self.counted("count", &[("succeeded", succeeded)]);
    }

    /// Nothing is committed unless the table can be read here.
    pub fn require_table(&mut self, name: &str) {
        self.require(&format!(
            "(select count(*) from (select * from {name} limit 0)) = 0"
        ));
    }

    /// Fails with the `message` of the query's row, if it has one. A bad JSON path is the one error whose message a
    /// query can choose.
    pub fn check(&mut self, condition: Option<&str>, query: &str) {
        let narrowed = condition.map_or(String::new(), |condition| format!(" where {condition}"));
        self.counted("check", &[("query", query), ("narrowed", &narrowed)]);
    }

    pub fn remember(&mut self, value: &str) {
        self.out
            .sql(&format!("update delsert_run set seen = {value}"));
    }

    /// Goes before each statement that leaves something behind. Some errors roll the transaction back by themselves,
    /// and then a savepoint opens another, so that the statement is not committed on its own.
    /// <https://www.sqlite.org/lang_transaction.html#response_to_errors_within_a_transaction>
    pub fn stay_open(&mut self) {
        self.out.sql("savepoint delsert");
    }

    /// Runs a statement that may rightly leave no trace. Its count shares its input, which a client drops as a whole
    /// if it cannot prepare the statement.
    pub fn run_without_evidence(&mut self, head: &str, sql: &str) {
        self.stay_open();
        self.counted("run_and_count", &[("head", head), ("query", sql)]);
    }

    /// Prepares for [`Self::change`].
    pub fn watch(&mut self, event: &str, table: &str) {
        self.stay_open();
        self.out
            .section("watch", &[("event", event), ("table", table)]);
    }

    pub fn unwatch(&mut self) {
        self.out.sql("drop trigger temp.delsert_watch");
    }

    /// Runs an INSERT, UPDATE or DELETE of the watched table. `also` has more assignments for when it succeeds.
    ///
    /// `changes()` is 0 both for a statement that fails and for one that finds no rows. But a statement whose triggers
    /// could insert into an AUTOINCREMENT table gives that table its row in sqlite_sequence, as its very last act.
    pub fn change(&mut self, sql: &str, also: &str) {
        self.stay_open();
        self.out.section("unmark", &[]);
        self.out.sql(sql);
        self.counted("count_marked", &[("also", also)]);
    }

    /// As [`Self::change`], for a table that is watched for this one statement.
    pub fn change_watched(&mut self, event: &str, table: &str, sql: &str) {
        self.watch(event, table);
        self.change(sql, "");
        self.unwatch();
    }

    /// As [`Self::change`], and adds to `seen` the rows that triggers and foreign keys changed.
    /// `total_changes()` counts those, and `changes()` does not. <https://www.sqlite.org/c3ref/total_changes.html>
    pub fn change_counting_effects(&mut self, sql: &str) {
        self.stay_open();
        self.out.section("unmark", &[]);
        self.remember("seen - total_changes() - 1");
        self.out.sql(sql);
        self.counted(
            "count_marked",
            &[("also", ", seen = seen + total_changes() - changes()")],
        );
    }

    /// Inserts a seed's rows into a table that this transaction made.
    pub fn fill(&mut self, table: &str, rows: &Rows) {
        // This leaves `changes()` at 0 unless it spoils the count, so an insert that does not run is noticed too.
        let spoil = "update delsert_run set ok = -1 where changes() = 0";
        self.out.sql("update delsert_run set ok = ok where false");
        self.out.rows(
            rows,
            &format!("insert or abort into {table} values"),
            &format!(";\n{spoil}"),
        );
    }
}
