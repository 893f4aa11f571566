//! Microbatch models. DuckDB has no loop, so the batches are one union of each batch's query.

use super::DuckDb;
use super::transaction::Transaction;
use super::values::{condition_of, run_start, test};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, and_below};
use crate::dialect::{Dialect, standard};
use crate::ir::{self, Condition, EventRange, FIRST_BUILD, LATER_RUN, Period, Step, Window};

/// The window that a query is part of.
#[derive(Clone, Copy)]
pub(super) struct Batches<'a> {
    period: Period,
    event_time: Option<&'a str>,
    /// The query is that of the table's first build.
    pub makes_table: bool,
}

impl<'a> Transaction<'a> {
    pub fn in_batches(&mut self, window: &Window, steps: &'a [Step]) -> Result<()> {
        self.list_batches(window);
        self.batches = Some(Batches {
            period: window.period,
            event_time: event_time(steps),
            makes_table: false,
        });

        if window.afresh {
            for step in flat::flatten(steps) {
                if step.when.contains(&FIRST_BUILD) {
                    self.step(&[], step.item)?;
                }
            }
        } else {
            self.steps(steps)?;
        }
        self.batches = None;
        Ok(())
    }

    /// Sets the variable `delsert_batches` to the start of each batch.
    fn list_batches(&mut self, window: &Window) {
        self.reads_run |= window.fixed.is_none();
        let resumes = if window.afresh {
            "false".to_owned()
        } else {
            test(LATER_RUN)
        };

        let [start, end] = standard::window_bounds(window, &resumes, &run_start());
        let period = window.period.name();
        self.out.section(
            "window",
            &[("period", period), ("start", &start), ("end", &end)],
        );

        let model = DuckDb.literal(&self.out.plan.name);
        let format = standard::batch_name(window.period);
        self.out
            .section("name_batches", &[("model", &model), ("format", format)]);
    }

    /// An expression for the text of the union, from one for the text of a batch's query.
    pub fn union_of_batches(&self, batches: Batches, text: &str) -> String {
        let period = batches.period.name();
        let kept = self.rows_of_batch(batches);
        self.out.text(
            "each_batch",
            &[("text", text), ("period", period), ("kept", &kept)],
        )
    }

    /// An expression for the text of a condition: the row is one that its own batch loads.
    fn rows_of_batch(&self, batches: Batches) -> String {
        let Some(event_time) = batches.event_time else {
            return "'true'".into();
        };
        let column = DuckDb.literal(event_time);
        let between = |start: &str, end: &str| {
            let values = [("column", column.as_str()), ("start", start), ("end", end)];
            self.out.text("between", &values)
        };

        let own = between("batch_start", "batch_end");
        if !batches.makes_table {
            return own;
        }

        // As in dbt, the batch that makes the table keeps every row that no later batch replaces.
        let period = batches.period;
        let window_end = format!("getvariable('delsert_batches')[-1] + interval 1 {period}");
        let later = between("batch_end", &window_end);
        let is_first = "batch_start = getvariable('delsert_batches')[1]";
        format!("if({is_first},\n  '(' || {later} || ') is not true',\n  {own})")
    }

    /// Each batch has been cut to its own period as it was staged.
    pub fn replace_window(&mut self, when: &[Condition], range: &EventRange) {
        // dbt gives the table no alias here, so a predicate may use the table's own name.
        let alias = if range.uses_alias {
            " as DBT_INTERNAL_DEST"
        } else {
            ""
        };
        let period = self.batches.map_or(Period::Day, |batches| batches.period);

        let values = [
            ("alias", alias),
            ("column", &range.column),
            ("period", period.name()),
            ("when", &condition_of(when)),
            ("narrowed", &and_below(range.predicate.as_ref())),
        ];
        self.out.note("Delete the stored rows of the window.");
        self.before_delete();
        self.execute(&self.out.text("delete_window", &values));
        self.after_delete();
        self.insert_batch(&[]);
    }
}

fn event_time(steps: &[Step]) -> Option<&str> {
    ir::leaves(steps).into_iter().find_map(|step| match step {
        Step::ReplaceWindow(range) => Some(range.column.as_str()),
        _ => None,
    })
}
