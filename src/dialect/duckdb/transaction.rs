//! A DuckDB transaction, and what makes its commit depend on each of its steps.
//!
//! On DuckDB 1.5 a statement that cannot be parsed or bound leaves the transaction open, and a
//! runner may go on to the commit. So a statement that changes rows is prepared in place of one
//! that raises a run-time error, which does end the transaction. The other steps add to a count,
//! which is compared before the commit.

use std::{mem, ptr};

use super::effects::Effects;
use super::microbatch::Batches;
use super::values::{self, condition_of};
use super::{DuckDb, TEMPLATES, session, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{self, ColumnDefinition, Condition, Index, Plan, Step, Unit, WorkTable};
use crate::sql::Relation;

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    pub effects: Effects,
    /// Some statement reads the run's start time or its id.
    pub reads_run: bool,
    /// The microbatch window whose steps are being written.
    pub batches: Option<Batches<'a>>,
    /// The first build and later runs have the same query.
    pub shares_query: bool,
    pub is_snapshot: bool,
    /// The table has been made, empty, if it was missing.
    pub made_early: bool,
    /// The check for lost extras and broken views has been written.
    pub has_checked_harm: bool,
    /// The project's indexes, which a change of columns would lose.
    pub indexes: &'a [Index],
    /// The columns of the model's contract, with their types.
    pub declared: &'a [ColumnDefinition],
    /// How many steps have been written that add to the count.
    pub counted: usize,
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let earlier = earlier_units(plan, steps);
    let is_atomic = |unit: &Unit| matches!(unit, Unit::Atomic { .. });
    let is_build = |unit: &Unit| matches!(unit, Unit::Atomic { builds: true, .. });

    let mut body = Script::default();
    let mut transaction = Transaction::new(plan, steps, &mut body);
    if builds || earlier.iter().any(is_build) {
        transaction.effects = Effects::of(steps);
    }

    // What follows BEGIN depends on whether a step reads the run, so the opening is kept apart.
    transaction.out.section("begin", &[]);
    let mut opening = mem::take(transaction.out.script);

    if earlier.iter().any(is_atomic) {
        transaction.section("count_on", &[]);
    } else {
        transaction.section("count_from_zero", &[]);
    }
    transaction.body(builds, steps)?;

    if transaction.reads_run {
        opening.parts.insert(0, Part::ReadsRun);
        opening.push(&format!("; {}\n", values::OWN_RUN));
    }
    text::adapt_to_client(&mut body);
    script.append(opening);
    script.append(body);
    Ok(())
}

/// The units of the plan that come before the one with these steps.
fn earlier_units<'p>(plan: &'p Plan, own: &[Step]) -> &'p [Unit] {
    let is_own = |unit: &Unit| match unit {
        Unit::Atomic { steps, .. } => ptr::eq(steps.as_slice(), own),
        Unit::Bare(_) => false,
    };
    let position = plan.units.iter().position(is_own).unwrap_or(0);
    &plan.units[..position]
}

impl<'a> Transaction<'a> {
    fn new(plan: &'a Plan, steps: &[Step], script: &'a mut Script) -> Self {
        let leaves = ir::leaves(steps);
        Self {
            out: Writer::new(&DuckDb, &TEMPLATES, Layout::Leading, plan, script),
            effects: Effects::default(),
            reads_run: false,
            batches: None,
            shares_query: ir::shared_query(steps).is_some(),
            is_snapshot: leaves.iter().any(|step| step.stages(WorkTable::Matched)),
            made_early: false,
            has_checked_harm: false,
            indexes: &[],
            declared: &[],
            counted: 0,
        }
    }

    /// Writes everything from the profile's settings to the commit.
    fn body(&mut self, builds: bool, steps: &'a [Step]) -> Result<()> {
        let has_decoy = builds || self.effects.changes_extras();

        self.apply_settings();
        if builds {
            self.section("make_schema", &[]);
        }
        if has_decoy {
            self.section("make_decoy", &[]);
        }
        if builds || ir::asks_stored(steps) {
            let kind = DuckDb.kind_of(&self.out.plan.relation);
            self.out.section("inspect", &[("kind", &kind)]);
        }

        self.note_extras();
        self.steps(steps)?;
        self.refuse_harm();
        self.record_extras();

        // What a project hook sets up, such as a secret or a setting, is meant for the whole run.
        if builds {
            self.clean_up_after_hooks(steps);
        }
        if has_decoy {
            self.section("drop_decoy", &[]);
        }
        self.compare_count();
        self.out.commit();
        self.out.finish()
    }

    fn apply_settings(&mut self) {
        for setting in &self.out.plan.session {
            self.out.sql(&session::statement(setting));

            // An unknown setting fails here too.
            let name = &setting.name;
            self.count_if(&format!("typeof(current_setting('{name}')) <> ''"));
        }
    }

    /// The name of a schema that lives only inside the transaction. DDL cannot be conditional, so
    /// a statement that is not wanted is pointed at this schema through the search path.
    fn decoy(&self) -> String {
        let relation = &self.out.plan.relation;
        DuckDb.name_of(&Relation {
            schema: relation.work_name("decoy"),
            ..relation.sibling(String::new())
        })
    }

    /// Writes a section, with the values that those about the relation itself share.
    pub fn section(&mut self, name: &str, own_values: &[(&str, &str)]) {
        let relation = &self.out.plan.relation;
        let schema = DuckDb.name_of(&relation.sibling(String::new()));
        let decoy = self.decoy();

        let shared = [
            ("decoy", decoy.as_str()),
            ("decoy_path", &DuckDb.literal(&decoy)),
            ("schema_path", &DuckDb.literal(&schema)),
            ("target_text", &self.target_text()),
            ("is_target", &self.is_target()),
        ];
        self.out.section(name, &[own_values, &shared].concat());
    }

    /// The relation's name as a string.
    pub fn target_text(&self) -> String {
        DuckDb.literal(&self.out.target())
    }

    /// A condition that picks the relation's rows from `duckdb_columns()` and its like.
    pub fn is_target(&self) -> String {
        DuckDb.is_relation(&self.out.plan.relation, "table_name")
    }

    /// Lets the commit depend on a condition that shows that the statement before it worked.
    pub fn count_if(&mut self, condition: &str) {
        self.out.section("count_if", &[("condition", condition)]);
        self.counted += 1;
    }

    fn compare_count(&mut self) {
        let count = mem::take(&mut self.counted).to_string();
        self.section("commit", &[("count", &count)]);
    }

    /// Commits what has been done so far, and begins another transaction.
    pub fn commit_early(&mut self) {
        self.refuse_harm();
        self.compare_count();
        self.out.sql("commit");
        self.out.sql("begin");
        self.section("count_on", &[]);
    }

    /// Runs a statement that PREPARE takes, so that any error in it ends the transaction.
    pub fn execute(&mut self, statement: &str) {
        self.out.section("execute", &[("query", statement)]);
    }

    /// Fails with the `message` of the query's row, if it has one. The query is bound whether or
    /// not `when` holds.
    pub fn refuse(&mut self, when: &[Condition], query: &str) {
        let mut filter = String::new();
        if !when.is_empty() {
            filter = format!(" where {}", condition_of(when));
        }

        let query = format!("\n{query}\n");
        self.out
            .section("check", &[("query", &query), ("where", &filter)]);
        self.counted += 1;
    }
}
