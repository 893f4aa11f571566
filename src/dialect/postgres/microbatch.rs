//! Microbatch models: the loop over a window's periods, and a transaction for each of them.
//!
//! The script is one statement, which loads the whole window when it runs alone. A run that may
//! commit sends it once for each batch, so that every commit comes from a living client.

use std::slice;

use super::Postgres;
use super::block::Block;
use super::pieces;
use super::routines::Name;
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{self, Step, Window};

const MAY_COMMIT: &str = "set local delsert.may_commit = :'delsert_alone';\n\
                          set local delsert.unloaded_batches = '{}';\n\
                          set local delsert.statement = '';\n";

/// The routine `choose_batches` does the same for the last block.
const KEEP_STATEMENT: &str = "perform set_config('delsert.statement', \
                              current_setting('delsert.statement', true) || current_query() || ';', true);";

/// The statement is not being sent again for a later batch.
const IS_FIRST: &str = "coalesce(current_setting('delsert.later_batch', true), '') = ''";

/// A unit's steps, cut at a window whose batches may each commit.
pub(super) struct Split<'s> {
    before: &'s [Step],
    /// The positions among those at which a block ends, so that a timeout takes effect.
    ends: Vec<usize>,
    window: &'s Window,
    each_batch: &'s [Step],
    after: &'s [Step],
}

impl<'s> Split<'s> {
    pub fn of(steps: &'s [Step]) -> Option<Self> {
        let at = steps
            .iter()
            .position(|it| matches!(it, Step::Batches(..)))?;
        let Step::Batches(window, each_batch) = &steps[at] else {
            return None;
        };

        let ends = pieces::ends_for_timeouts(steps)?;
        if !window.commits_each || ends.iter().any(|&end| end > at) {
            return None;
        }
        Some(Self {
            before: &steps[..at],
            ends,
            window,
            each_batch,
            after: &steps[at + 1..],
        })
    }
}

/// Writes the statement of a unit that has a [`Split`], with what a run puts around it.
pub(super) fn with_later_batches(script: &mut Script, statement: impl FnOnce(&mut Script)) {
    script.parts.push(Part::InRun(MAY_COMMIT.to_owned()));
    statement(script);
    script
        .parts
        .push(Part::InRun(include_str!("later_batches.sql").to_owned()));
}

impl Block<'_> {
    /// As in dbt, the pre-hooks go with the first batch, and the post-hooks with the last.
    pub fn split_steps(&mut self, split: &Split) {
        let mut start = 0;
        for &end in &split.ends {
            self.before_batches(&split.before[start..=end]);
            self.line(KEEP_STATEMENT);
            self.end_piece(None);
            start = end + 1;
        }
        self.before_batches(&split.before[start..]);
        self.batches(split.window, split.each_batch);

        let [_, end] = self.window_bounds(split.window);
        self.line(&format!("if batch_end < {end} then"));
        self.depth += 1;
        self.call(Name::Close, &["target"]);
        self.line("set constraints all immediate;  -- so that the commit cannot fail");
        self.depth -= 1;
        self.line("else");
        self.indented(split.after);
        self.line("end if;");
    }

    fn before_batches(&mut self, steps: &[Step]) {
        for alike in steps.chunk_by(|a, b| is_repeated(a) == is_repeated(b)) {
            if !is_repeated(&alike[0]) {
                self.branch(IS_FIRST, alike, &[]);
                continue;
            }
            for step in alike {
                self.repeated_step(step);
            }
        }
    }

    /// A branch may also hold steps that are only for the first batch.
    fn repeated_step(&mut self, step: &Step) {
        let Step::If {
            condition,
            then,
            otherwise,
        } = step
        else {
            return self.steps(slice::from_ref(step));
        };

        let opening = format!("if {} then", self.test(*condition));
        for (line, branch) in [(opening.as_str(), then), ("else", otherwise)] {
            self.line(line);
            self.depth += 1;
            self.before_batches(branch);
            self.depth -= 1;
        }
        self.line("end if;");
    }

    /// A loop that does the steps for each period of a microbatch window.
    pub fn batches(&mut self, window: &Window, steps: &[Step]) {
        self.declare("starts", "timestamp[]");
        self.declare("batch_start", "timestamp");
        self.declare("batch_end", "timestamp");
        if window.afresh {
            self.line("stored := false;");
        }
        self.list_batches(window);

        let period = window.period;
        let name = standard::batch_name(period);
        let name = super::values::formatted("batch_start", name);
        let model = Postgres.literal(&self.plan.name);
        self.line("foreach batch_start in array starts loop");
        self.line(&format!(
            "  batch_end := batch_start + interval '1 {period}';"
        ));
        self.line(&format!("  raise notice '%: batch %', {model},"));
        self.line(&format!("    {name};"));

        self.in_batches = true;
        self.indented(steps);
        self.in_batches = false;

        self.line("  stored := true;");
        self.line("end loop;");

        // DROP IF EXISTS would print a notice after each run of a single period.
        self.line("if to_regclass('pg_temp.delsert_batch') is not null then");
        self.line("  drop table pg_temp.delsert_batch;");
        self.line("end if;");
    }

    /// Sets `starts` to those of the periods to load.
    fn list_batches(&mut self, window: &Window) {
        let period = window.period;
        let [start, end] = self.window_bounds(window);

        // The series would include the window's end, which belongs to the next period.
        self.line("starts := array(select generate_series(");
        self.line(&format!("  date_trunc('{period}',"));
        self.line(&format!("    {start}),"));
        self.line(&format!("  {end} - interval '1 microsecond',"));
        self.line(&format!("  interval '1 {period}'));"));

        if window.commits_each {
            self.assign(
                "starts",
                Name::ChooseBatches,
                &["target", "stored", "starts"],
            );
        }
    }

    fn window_bounds(&mut self, window: &Window) -> [String; 2] {
        let now = if window.fixed.is_none() {
            self.run_start()
        } else {
            ""
        };
        standard::window_bounds(window, "stored", now)
    }
}

/// Whether each batch's transaction needs the step: it fetches a value, or changes a setting.
fn is_repeated(step: &Step) -> bool {
    ir::leaves(slice::from_ref(step))
        .into_iter()
        .any(|leaf| match leaf {
            Step::Fetch(_) => true,
            Step::Run(statement) => {
                statement.sets_timeout() || statement.scanned().setting().is_some()
            }
            _ => false,
        })
}
