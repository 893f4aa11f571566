//! Post-hooks that call a routine on MySQL.
//!
//! A routine names the model's table itself, so it cannot be aimed at a build. One that changes the
//! model's rows still has to run before the swap, or readers would see what it is to mask. So a
//! temporary table holds the new rows under the model's name, which hides the stored table from
//! this session. <https://dev.mysql.com/doc/refman/8.4/en/create-temporary-table.html>

use super::session::{Leftover, Session, applies};
use super::text::slot;
use super::{MySql, hooks};
use crate::dialect::Dialect;
use crate::ir::{Condition, Sql, Statement};
use crate::sql::RelationKind;

/// A step that calls a routine.
struct Call<'a> {
    when: &'a [Condition],
    statement: &'a Statement,
    routine: String,
}

impl<'a> Session<'a> {
    fn calls_among(&self, positions: &[usize]) -> Vec<Call<'a>> {
        let mut calls = vec![];
        for &at in positions {
            let step = &self.steps[at];
            if let Some(statement) = step.item.statement()
                && let Some(routine) = hooks::called_routine(statement)
            {
                calls.push(Call {
                    when: &step.when,
                    statement,
                    routine,
                });
            }
        }
        calls
    }

    /// Runs the `first` calls ahead of the swap if they may change the build's rows, and then sets
    /// `@called`. Fails if a routine does change them and has to wait for the swap, as those among
    /// the `later` steps do.
    pub(super) fn call_before_swap(&mut self, first: &[usize], later: &[usize]) {
        let Some((when, build)) = self.waiting else {
            return;
        };
        let calls = self.calls_among(&[first, later].concat());
        if build.kind != RelationKind::Table || calls.is_empty() {
            return;
        }

        self.judge_routines(when, &calls, first.len());
        self.refuse(&applies(when), "@late");
        if calls.len() == first.len() {
            self.call_on_copy(&calls);
        }
    }

    /// Sets `@called` if the calls are to run before the swap, and `@late` to a message if they must
    /// and cannot. Only the first `movable` of them could.
    fn judge_routines(&mut self, when: &[Condition], calls: &[Call], movable: usize) {
        let mut statements = Sql::default();
        let mut names = vec![];
        for call in calls {
            if !names.is_empty() {
                statements = statements.then(" ");
            }
            statements = statements.then(&call.statement.sql);
            names.push(MySql.literal(&call.routine));
        }

        let values = [
            ("calls", &*self.text_of_sql(&statements)),
            ("names", &names.join(", ")),
            ("count", &calls.len().to_string()),
            ("can_run_early", &(movable == calls.len()).to_string()),
            ("stored_target", &self.stored_target()),
            ("applies", &applies(when)),
        ];
        self.out.section("routines", &values);
    }

    /// If `@called`, moves the new rows into a temporary table, runs the calls, and moves them back.
    fn call_on_copy(&mut self, calls: &[Call]) {
        let new = self.out.work(self.new_table());
        let copy = self.out.target();
        let leftover = (Leftover::Temporary, copy.clone());
        self.needs.leftovers.insert(leftover);
        self.explain("Move the new rows to a temporary table that hides the stored one, call, and move them back.");
        self.list_writable_columns();

        let columns = slot("@held");
        let move_out = [
            format!("create temporary table {copy}\n  like {new}"),
            format!("insert into {copy} ({columns}) select {columns} from {new}"),
            format!("delete from {new}"),
        ];
        let move_back = [
            format!("insert into {new} ({columns}) select {columns} from {copy}"),
            format!("drop temporary table {copy}"),
        ];

        for statement in move_out {
            self.run_if(&[], "@called", &statement);
        }
        for call in calls {
            let text = self.text_of_sql(&Sql::from(&call.statement.sql));
            self.execute_if(call.when, "@called", &text);
        }
        for statement in move_back {
            self.run_if(&[], "@called", &statement);
        }
        self.called_early = true;
    }

    /// Runs the calls in their own place, unless that was done before the swap.
    pub(super) fn call_after_swap(&mut self, positions: &[usize]) {
        for call in self.calls_among(positions) {
            let text = self.text_of_sql(&Sql::from(&call.statement.sql));
            self.explain("A post-hook calls a routine.");
            if self.called_early {
                self.execute_if(call.when, "not @called", &text);
            } else {
                self.execute(call.when, &text);
            }
        }
        self.called_early = false;
    }
}
