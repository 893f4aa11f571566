//! A DuckDB transaction, and what makes its commit depend on each of its steps.
//!
//! On DuckDB 1.5 a statement that cannot be parsed or bound leaves the transaction open, and a
//! runner may go on to the commit. So a statement that changes rows is prepared in place of one
//! that raises a run-time error, which does end the transaction. The other steps add to a count,
//! which is compared before the commit.

use std::{mem, ptr};

use super::effects::Effects;
use super::microbatch::Batches;
use super::values;
use super::{DuckDb, TEMPLATES, model, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{self, ColumnDefinition, Index, Plan, Select, Step, Unit, WorkTable};
use crate::sql::{Relation, WIDEST_LINE};

/// A query of ours that is no longer than this fits on the line of its CREATE.
const SHORT_QUERY: usize = 64;

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    pub effects: Effects,
    /// Some statement reads the run's start time or its id.
    pub reads_run: bool,
    /// The microbatch window whose steps are being written.
    pub batches: Option<Batches<'a>>,
    /// The first build and later runs have the same query.
    pub shares_query: bool,
    /// The query that the view `delsert_model` stands for, if the script has that.
    pub model: Option<&'a Select>,
    /// A merge's predicate may read any column of the batch, even one that the table lacks.
    pub reads_whole_batch: bool,
    /// The view `delsert_load` has such columns, which are not to be loaded.
    pub holds_ignored_columns: bool,
    /// The temporary objects that go before the commit, each as its kind and name.
    temporaries: Vec<String>,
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
    let mut effects = Effects::default();
    if builds || earlier.iter().any(is_build) {
        effects = Effects::of(steps);
    }
    let mut transaction = Transaction::new(plan, steps, effects, &mut body);

    if transaction.write_lone_test(steps) {
        transaction.out.finish()?;
        text::adapt_to_client(&mut body);
        script.append(body);
        return Ok(());
    }

    // What follows BEGIN depends on whether a step reads the run, so the opening is kept apart.
    if plan.is_dry_run {
        transaction.out.section("begin_in_dry_run", &[]);
    } else {
        transaction.out.section("begin", &[]);
    }
    let mut opening = mem::take(transaction.out.script);

    if earlier.iter().any(is_atomic) {
        transaction.out.section("count_on", &[]);
    } else {
        transaction.out.section("count_from_zero", &[]);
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
    fn new(plan: &'a Plan, steps: &'a [Step], effects: Effects, script: &'a mut Script) -> Self {
        let leaves = ir::leaves(steps);
        let has_predicate = |step: &&Step| match step {
            // UPDATE BY NAME takes no column that the table lacks.
            Step::Merge(load, _) => load.predicate.is_some() && load.clauses.is_empty(),
            _ => false,
        };

        let mut transaction = Self {
            out: Writer::new(&DuckDb, &TEMPLATES, Layout::Leading, plan, script).spaced(),
            effects,
            model: model::repeated(plan, steps),
            reads_whole_batch: leaves.iter().any(has_predicate),
            holds_ignored_columns: false,
            temporaries: vec![],
            reads_run: false,
            batches: None,
            shares_query: ir::shared_query(steps).is_some(),
            is_snapshot: leaves.iter().any(|step| step.stages(WorkTable::Matched)),
            made_early: false,
            has_checked_harm: false,
            indexes: &[],
            declared: &[],
            counted: 0,
        };
        transaction.share_names();
        transaction
    }

    /// Gives the templates the ways in which they name the relation and its decoy.
    fn share_names(&mut self) {
        let relation = &self.out.plan.relation;
        let schema = DuckDb.name_of(&relation.sibling(String::new()));
        let decoy = self.decoy();

        self.out
            .share("target_text", DuckDb.literal(&self.out.target()));
        self.out.share("is_target", self.is_target("table_name"));
        self.out.share("schema_path", DuckDb.literal(&schema));
        self.out.share("decoy_path", DuckDb.literal(&decoy));
        self.out.share("decoy", decoy);
    }

    /// Writes everything from the profile's settings to the commit.
    fn body(&mut self, builds: bool, steps: &'a [Step]) -> Result<()> {
        let has_decoy = builds || self.effects.changes_extras();

        self.apply_settings();
        if builds {
            self.out.section("make_schema", &[]);
        }
        if has_decoy {
            self.out.section("make_decoy", &[]);
        }
        if builds || ir::asks_stored(steps) {
            let kind = DuckDb.kind_of(&self.out.plan.relation);
            self.out.section("inspect", &[("kind", &kind)]);
        }

        self.note_extras(builds);
        self.steps(steps)?;
        self.refuse_harm();
        self.record_extras();

        // What a project hook sets up, such as a secret or a setting, is meant for the whole run.
        if builds {
            self.clean_up_after_hooks(steps);
        }
        self.out
            .note("Clean up, and commit only if every check has passed.");
        self.drop_temporaries();
        if has_decoy {
            self.out.section("drop_decoy", &[]);
        }
        self.compare_count();
        self.out.commit();
        self.out.finish()
    }

    /// Has a temporary object dropped before the commit. False if that was asked for already.
    pub fn drop_later(&mut self, object: &str) -> bool {
        let is_new = !self.temporaries.iter().any(|known| known == object);
        if is_new {
            self.temporaries.push(object.to_owned());
        }
        is_new
    }

    fn drop_temporaries(&mut self) {
        for object in mem::take(&mut self.temporaries) {
            self.out.sql(&format!("drop {object}"));
        }
    }

    /// Writes a section that makes a relation from a query. The user's text gets lines of its own.
    pub fn create_from(&mut self, section: &str, query: &str, own: &[(&str, &str)]) {
        let fits = self.model.is_some() && query.len() <= SHORT_QUERY;
        let values = [("gap", if fits { " " } else { "\n" }), ("query", query)];
        self.out.section(section, &[own, &values].concat());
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

    /// A condition that picks the relation's rows from `duckdb_columns()` and its like, where
    /// `column` holds its name. A script that needs it often has a macro for it.
    pub fn is_target(&self, column: &str) -> String {
        if self.effects.changes_extras() {
            format!("delsert_is_target(database_name, schema_name, {column})")
        } else {
            DuckDb.is_relation(&self.out.plan.relation, column)
        }
    }

    /// Lets the commit depend on a condition that shows that the statement before it worked.
    pub fn count_if(&mut self, condition: &str) {
        self.out.section("count_if", &[("condition", condition)]);
        self.counted += 1;
    }

    fn compare_count(&mut self) {
        let count = mem::take(&mut self.counted).to_string();
        self.out.section("commit", &[("count", &count)]);
    }

    /// Commits what has been done so far, and begins another transaction.
    pub fn commit_early(&mut self) {
        self.refuse_harm();

        // If what follows fails, the next script in the session must not find this one's batch.
        self.out
            .note("Commit, as a hook asks, if every check has passed.");
        self.drop_temporaries();
        self.compare_count();
        self.out.sql("commit");
        self.out.sql("begin");
        self.out.section("count_on", &[]);
    }

    /// Runs a statement that PREPARE takes, so that any error in it ends the transaction.
    pub fn execute(&mut self, statement: &str) {
        let first_line = statement.lines().next().unwrap_or_default();
        let fits = "; prepare delsert_step as ".len() + first_line.len() <= WIDEST_LINE;
        let gap = if fits { " " } else { "\n  " };
        self.out
            .section("execute", &[("gap", gap), ("query", statement)]);
    }

    /// Runs a query that raises an error if it has a row.
    pub fn refuse(&mut self, query: &str) {
        self.out.section("check", &[("query", query)]);
        self.counted += 1;
    }
}
