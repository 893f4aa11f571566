//! A transaction that commits only if each of its statements succeeded, whatever the client does
//! after an error.
//!
//! SQLite undoes a failed statement and leaves the transaction open, and no SQL can ask whether
//! there was an error. So each step adds one to `delsert_run.ok` once there is evidence of its
//! success, and the transaction rolls itself back unless the count is full. The column
//! `delsert_run.seen` holds what one statement leaves for a later one.
//!
//! Each statement ends its line, and so is an input of its own. From 3.52 the client runs all of an
//! input whatever `.bail` says, and shows only the last of its errors.

use super::{Sqlite, TEMPLATES};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::{Dialect, Script};
use crate::ir::{Plan, Rows, WorkTable};

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    /// What the count has to be by now.
    steps: usize,
}

impl<'a> Transaction<'a> {
    pub fn begin(plan: &'a Plan, script: &'a mut Script) -> Self {
        let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script);

        // Every commit turns `defer_foreign_keys` off, so it outlasts a statement only inside a
        // transaction. If one is open already, such as a failed script's, the count starts below
        // zero. https://www.sqlite.org/pragma.html#pragma_defer_foreign_keys
        out.section("start_count", &[]);

        // If the script does not build its relation, that relation's schema may not be attached.
        let kind = if plan.builds() {
            Sqlite.kind_of(&plan.relation)
        } else {
            "null".to_owned()
        };
        let mut transaction = Self { out, steps: 0 };
        transaction.open(&kind);
        transaction
    }

    /// The same pragma shows that BEGIN succeeded. If it did not, the update of `kind` commits by
    /// itself, and so turns the pragma off before it is counted.
    fn open(&mut self, kind: &str) {
        let section = if self.out.plan.is_dry_run {
            "begin_in_dry_run"
        } else {
            "begin"
        };
        self.counted(section, &[("kind", kind)]);
    }

    fn roll_back_unless_full(&mut self) {
        self.out.script.push("\n");

        // A rollback may have taken delsert_run along, and the verdict must not fail for want of it.
        let steps = self.steps.to_string();
        self.out.section("verdict", &[("steps", &steps)]);
    }

    /// The count goes on, so nothing after a part that failed is committed either.
    pub fn commit_and_begin(&mut self) {
        self.roll_back_unless_full();
        self.out.sql("commit");

        // `is_incremental()` keeps the answer that it had when the script began.
        self.explain("Go on in a new transaction.");
        self.open("kind");
    }

    /// Has the run record the node's success in this transaction, which spares it a commit.
    pub fn record_success(&mut self) {
        let steps = self.steps.to_string();
        self.out.in_run("record_success", &[("steps", &steps)]);
    }

    pub fn commit(mut self) -> Result<()> {
        self.roll_back_unless_full();
        self.drop_table("temp.delsert_run");
        if !self.out.plan.is_dry_run {
            self.out.sql("commit");
        }
        self.out.finish()
    }

    /// Opens a paragraph of the script with a comment.
    pub fn explain(&mut self, comment: &str) {
        self.out.script.push(&format!("\n-- {comment}\n"));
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
        self.counted("count_if_readable", &[("table", name)]);
    }

    /// Fails with the `message` of the query's row, if it has one and the condition holds.
    pub fn check(&mut self, condition: Option<&str>, query: &str) {
        let narrowed = only_if(condition);
        self.counted("check", &[("query", query), ("narrowed", &narrowed)]);
    }

    pub fn remember(&mut self, value: &str) {
        let update = format!("update delsert_run set seen = {value}");
        self.out.sql(&update);
    }

    /// Goes before each statement that leaves something behind. Some errors roll the transaction
    /// back by themselves. A savepoint then opens another, so that the statement is not committed
    /// on its own. A statement that reads a work table needs none: a rollback takes that table
    /// along, and the statement fails.
    /// <https://www.sqlite.org/lang_transaction.html#response_to_errors_within_a_transaction>
    pub fn stay_open(&mut self) {
        self.out.sql("savepoint delsert");
    }

    /// Runs a statement whose evidence the caller goes on to require.
    pub fn run(&mut self, sql: &str) {
        self.stay_open();
        self.out.sql(sql);
    }

    /// Runs a statement that may rightly leave no trace. Its count shares its input, which a client
    /// drops as a whole if it cannot prepare the statement. `head` is ours, and `sql` the user's.
    pub fn run_without_evidence(&mut self, head: &str, sql: &str) {
        self.stay_open();
        self.counted("run_and_count", &[("head", head), ("query", sql)]);
    }

    /// Makes a work table with the query's rows.
    pub fn stage(&mut self, table: WorkTable, query: &str) {
        self.stay_open();
        stage(&mut self.out, table, query);
    }

    pub fn drop_table(&mut self, name: &str) {
        self.out.sql(&format!("drop table {name}"));
    }

    /// Runs a query to its end, and shows its rows.
    pub fn show(&mut self, query: &str) {
        let rows = self.out.work(WorkTable::Read);
        self.stage(WorkTable::Read, query);
        self.require_table(&rows);
        self.out.sql(&format!("select * from {rows}"));
        self.drop_table(&rows);
    }

    /// Prepares for [`Self::change`]. The event is `insert`, `update` or `delete`.
    pub fn watch(&mut self, event: &str, table: &str) {
        let values = [("event", event), ("table", table)];
        self.out.section("watch", &values);
    }

    pub fn unwatch(&mut self) {
        self.out.sql("drop trigger temp.delsert_watch");
    }

    /// Runs an INSERT, UPDATE or DELETE of the watched table. [`Self::if_marked`] then tells whether
    /// it succeeded.
    ///
    /// `changes()` is no evidence: it is 0 both for a statement that fails and for one that finds
    /// no rows. But a statement whose triggers could insert into an AUTOINCREMENT table gives that
    /// table its row in `sqlite_sequence`, as its very last act. The watch is such a trigger.
    /// <https://www.sqlite.org/autoinc.html>
    pub fn change(&mut self, sql: &str) {
        self.out.section("unmark", &[]);
        self.out.sql(sql);
    }

    /// The end of an UPDATE that is to apply only if the last [`Self::change`] succeeded.
    pub fn if_marked(&self) -> String {
        self.out.text("if_marked", &[])
    }

    /// Runs and counts a change of a table that is watched for this one statement.
    pub fn change_watched(&mut self, event: &str, table: &str, sql: &str) {
        self.stay_open();
        self.watch(event, table);
        self.stay_open();
        self.change(sql);
        self.counted("count_if_marked", &[("if_marked", &self.if_marked())]);
        self.unwatch();
    }

    /// Inserts a seed's rows into a table that this transaction made.
    ///
    /// The number of INSERTs is not known until they are written, so they are not counted. Instead
    /// one that changes no row spoils the count. Each update leaves `changes()` at 0, so an INSERT
    /// that never ran is noticed too.
    pub fn fill(&mut self, table: &str, rows: &Rows) {
        self.explain("Insert the seed's rows. An insert that changes none spoils the count.");
        let head = format!("insert or abort into {table} values");
        let tail = ";\nupdate delsert_run set ok = -1 where changes() = 0";
        self.out.sql("update delsert_run set ok = ok where false");
        self.out.rows(rows, &head, tail);
    }
}

/// Makes a work table with the query's rows, in a script that may have no count.
pub(super) fn stage(out: &mut Writer, table: WorkTable, query: &str) {
    out.section("stage", &[("name", &table.to_string()), ("query", query)]);
}

/// A WHERE clause for the condition, if there is one.
pub(super) fn only_if(condition: Option<&str>) -> String {
    match condition {
        Some(condition) => format!(" where {condition}"),
        None => String::new(),
    }
}
