//! Each step of a plan on MySQL.

use super::build::is_temporary;
use super::session::{Leftover, Session};
use super::{MySql, check_names, frame, hooks, variables};
use crate::diagnostic::Result;
use crate::dialect::standard;
use crate::ir::{Condition, Guarded, LATER_RUN, Query, Sql, Statement, Step, WorkTable};

impl Session<'_> {
    /// Writes the step at this position.
    pub(super) fn step(&mut self, at: usize) -> Result<()> {
        let Guarded { when, item } = &self.steps[at];
        let is_users = matches!(item, Step::Run(_) | Step::Fetch(_) | Step::Check(_));
        self.redirects = is_users && self.waiting.is_some() && !when.contains(&LATER_RUN);

        match item {
            Step::Run(statement) => self.hook(when, statement),
            // Only an engine that reads `results` gets this.
            Step::Results(_) => {}
            Step::Say { line, .. } => self.say(when, line),
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check(_) if self.written.prepared.contains(&at) => {}
            Step::Check(check) => self.plan_check(when, check),
            Step::ShowFailures(test, limit) => self.show_failures(when, test, *limit),
            Step::Protect(message) => {
                self.explain("A stored table must not be replaced.");
                self.check(&[LATER_RUN], &standard::failure(&MySql, message));
            }

            Step::MakeSchema(relation) => frame::make_schema(&mut self.out, &relation.schema),
            Step::Define(_) => return Err(self.out.lacks("SQL functions")),
            Step::Build(build) => {
                self.prepare(at);
                self.build(at, build);
                self.waiting = Some((when, build));
            }
            Step::Stage { table, query } if is_temporary(*table) => {
                self.stage_temporarily(when, *table, query);
            }
            Step::Stage { table, query } => {
                self.prepare(at);
                self.stage(when, *table, query);
            }
            Step::Declare { .. } => self.prepare(at),
            Step::Fill { table, rows } => self.insert_rows(*table, rows),
            Step::InsertRow { table, cells } => {
                self.explain("Add a row.");
                self.run(when, &self.out.standard.insert_row(*table, cells));
            }
            Step::Drop(table) => self.empty_work_table(when, *table),

            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceAll => self.replace_all(when),
            Step::Append(_) => {
                self.explain("Insert the batch.");
                self.insert(when, WorkTable::Batch);
            }
            Step::CloseVersions(history) => {
                self.explain(
                    "Close the versions that have ended, and leave only new ones in the batch.",
                );
                for change in self.out.standard.close_versions(history, None) {
                    self.run_sql(when, &change.sql);
                }
            }
            Step::ReplaceWindow(_) | Step::Batches(..) => {
                return Err(self.out.lacks("the microbatch strategy"));
            }

            Step::Revoke => self.revoke(),
            Step::Grant(grants) => self.grant(grants),
            Step::Comment(comments) => self.comment(comments),
            Step::Commit => self.run(&[], "commit"),
            // Columns were fitted and traits carried over while the work tables were empty, and a
            // flat list has no `If`.
            Step::Reconcile(_) | Step::CarryOver | Step::If { .. } => {}
        }

        self.redirects = false;
        Ok(())
    }

    fn hook(&mut self, when: &[Condition], statement: &Statement) {
        let sql = Sql::from(&statement.sql);
        let text = if self.is_rebuild() && hooks::alters(statement, &self.out.plan.relation) {
            self.edited_text_of(&sql, |theirs| check_names::hide(&theirs.tokens()))
        } else {
            self.text_of_sql(&sql)
        };

        self.explain("A statement of the project's, such as a hook.");
        if hooks::locks_readers(statement) {
            self.execute_ddl(when, &text);
        } else if hooks::has_no_row_count(statement) {
            self.execute_query(when, &text);
        } else {
            self.execute(when, &text);
        }

        // The steps that follow still have to apply whole or not at all.
        if variables::sets_autocommit(&statement.scanned()) {
            self.out.sql("set autocommit = 0");
        }
    }

    fn stage_temporarily(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        let name = self.work(Leftover::Temporary, table);
        self.explain("Compare the current versions with the batch.");
        let text = self.chosen(&format!("create temporary table {name} as"), query);
        self.execute(when, &text);
    }

    /// A DROP would commit, so it waits for the end of the script. Until then a post-hook may
    /// commit, and must not leave behind a copy of the rows that it masks.
    fn empty_work_table(&mut self, when: &[Condition], table: WorkTable) {
        if !is_temporary(table) && self.has_post_hooks() {
            self.explain(
                "A post-hook may commit, and must leave no copy of the rows that it masks.",
            );
            self.run(when, &format!("delete from {}", self.out.work(table)));
        }
    }
}
