//! Post-hooks that call a routine on MySQL. A routine names the model's table, so it cannot be aimed at a build.
//!
//! One that changes the model's rows still has to run before the swap, or readers would see what it is to mask.
//! So a temporary table holds the new rows under the model's name, which hides the stored table from this session.
//! <https://dev.mysql.com/doc/refman/8.4/en/create-temporary-table.html>

use super::MySql;
use super::hooks;
use super::steps::{Session, slot, with_values};
use crate::dialect::Dialect;
use crate::ir::{Sql, Statement, Step, WorkTable};
use crate::sql::RelationKind;

impl<'a> Session<'a> {
    /// The step at `at`, if it calls a routine.
    pub(super) fn call_at(&self, at: usize) -> Option<&'a Statement> {
        match self.steps[at].item {
            Step::Run(call) if hooks::called_routine(call).is_some() => Some(call),
            _ => None,
        }
    }

    /// Runs the `first` calls ahead of the swap if they may change the build's rows, and then sets `@called`.
    /// Fails if a routine does change them and has to wait for the swap, as those among the `later` steps do.
    pub(super) fn call_before_swap(&mut self, first: &[usize], later: &[usize]) {
        let Some((when, _)) = self
            .waiting
            .filter(|(_, build)| build.kind == RelationKind::Table)
        else {
            return;
        };
        let calls: Vec<&Statement> = first
            .iter()
            .chain(later)
            .filter_map(|&at| self.call_at(at))
            .collect();
        if calls.is_empty() {
            return;
        }

        let can_run_early = calls.len() == first.len();
        self.judge_routines(&calls, can_run_early);
        self.out.sql("set @called = false");
        self.execute(when, "", "'set @called = @early, @problem = @late'");
        if !can_run_early {
            return;
        }

        let fresh = self.out.work(WorkTable::New);
        let stand_in = self.out.target();
        self.leftovers.insert(("temporary table", stand_in.clone()));
        self.list_stored_columns();

        let names = slot("@held");
        let move_out = [
            format!("create temporary table {stand_in} like {fresh}"),
            format!("insert into {stand_in} ({names}) select {names} from {fresh}"),
            format!("delete from {fresh}"),
        ];
        let move_back = [
            format!("insert into {fresh} ({names}) select {names} from {stand_in}"),
            format!("drop temporary table {stand_in}"),
        ];

        for statement in move_out {
            self.execute(&[], "@called", &with_values(&statement, &["@held"]));
        }
        for (&at, call) in first.iter().zip(calls) {
            let text = self.text_of_sql(&Sql::from(&call.sql));
            self.execute(&self.steps[at].when, "@called", &text);
        }
        for statement in move_back {
            self.execute(&[], "@called", &with_values(&statement, &["@held"]));
        }
        self.called_early = true;
    }

    /// Sets `@early` if the calls are to run before the swap, and `@late` to a message if they must and cannot.
    fn judge_routines(&mut self, calls: &[&Statement], can_run_early: bool) {
        let relation = &self.out.plan.relation;
        let names: Vec<String> = calls
            .iter()
            .filter_map(|call| hooks::called_routine(call))
            .map(|name| MySql.literal(&name))
            .collect();
        let message = format!(
            "a routine would change the rows of {relation} once readers see them; use an UPDATE hook"
        );

        let mut all_calls = Sql::default();
        for (at, call) in calls.iter().enumerate() {
            if at > 0 {
                all_calls = all_calls.then(" ");
            }
            all_calls = all_calls.then(&call.sql);
        }
        let values = [
            ("calls", &*self.text_of_sql(&all_calls)),
            ("names", &names.join(", ")),
            ("count", &calls.len().to_string()),
            ("can_run_early", &can_run_early.to_string()),
            ("target_text", &self.target_text()),
            ("message", &MySql.literal(&message)),
        ];
        self.out.section("routines", &values);
    }

    /// Runs the `first` calls in their own place, unless that is done.
    pub(super) fn call_after_swap(&mut self, first: &[usize]) {
        let also = if std::mem::take(&mut self.called_early) {
            "not @called"
        } else {
            ""
        };
        for &at in first {
            let Some(call) = self.call_at(at) else {
                continue;
            };
            let text = self.text_of_sql(&Sql::from(&call.sql));
            self.execute(&self.steps[at].when, also, &text);
        }
    }
}
