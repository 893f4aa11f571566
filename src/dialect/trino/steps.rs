//! Each step for Trino.
//!
//! Trino has neither IF nor variables. So a script first notes in a state table whether its
//! relation is stored, and each statement that depends on that reads it from there.

use super::{TEMPLATES, Trino, properties, session};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Script, standard};
use crate::ir::{
    self, Build, ColumnDefinition, Condition, Content, LATER_RUN, Plan, Query, Rows, Step,
    WorkTable,
};
use crate::sql::RelationKind;

pub(super) struct Statements<'a> {
    pub out: Writer<'a>,
    /// The columns of the work table that was last declared, with their types.
    pub declared: &'a [ColumnDefinition],
    /// The work tables that are no longer needed, and not yet dropped.
    spent: Vec<WorkTable>,
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Trino, &TEMPLATES, Layout::Trailing, plan, script).spaced();
    out.share("options", properties::of_relation(plan));
    out.share("like_target", properties::of_sample(plan));

    let flat_steps = flat::flatten(steps);
    if flat::early_build(&flat_steps).is_some() {
        return Err(out.lacks("a pre-hook that depends on `is_incremental()`"));
    }

    for setting in &plan.session {
        out.sql(&session::statement(setting));
    }
    if builds {
        out.section("make_schema", &[]);
    }

    // The state table also shows what properties a new table gets.
    let state = out.work(WorkTable::State);
    let asks_stored = ir::asks_stored(steps);
    let has_state = asks_stored || ir::leaves(steps).into_iter().any(builds_table);
    if asks_stored {
        let listed = Trino.listing("tables", &plan.relation);
        out.section("inspect", &[("state", &state), ("listed", &listed)]);
    } else if has_state {
        out.section("make_sample", &[("state", &state)]);
    }

    let mut statements = Statements {
        out,
        declared: &[],
        spent: vec![],
    };
    for step in flat_steps {
        statements.step(&step.when, step.item)?;
    }
    if has_state {
        statements.spent.push(WorkTable::State);
    }
    statements.drop_spent();
    statements.out.finish()
}

fn builds_table(step: &Step) -> bool {
    matches!(step, Step::Build(build) if build.kind == RelationKind::Table)
}

impl<'a> Statements<'a> {
    fn step(&mut self, when: &[Condition], step: &'a Step) -> Result<()> {
        if !matches!(step, Step::Drop(_) | Step::CarryOver | Step::Commit) {
            self.drop_spent();
        }
        if let Some(note) = flat::note_on(step) {
            self.out.note(note);
        }

        match step {
            Step::Run(statement) => {
                let condition = self.condition(when);
                let statement = self.out.conditional(statement, condition.as_deref())?;
                self.out.sql(statement.text());
            }
            Step::Check(check) => {
                let query = self.out.standard.check(check);
                let query = self.out.fixed_query(&query)?;
                if check.may_warn() {
                    self.report(when, &query);
                } else {
                    self.check(when, &query);
                }
            }
            Step::ShowFailures(test, limit) => {
                let rows = self.out.standard.failing_rows(test, *limit);
                let rows = self.out.fixed_query(&rows)?;
                let filter = self.filter(when);
                self.out.sql(&format!("select * from (\n{rows}\n){filter}"));
            }
            Step::Say { line, .. } => {
                let line = Trino.literal(&self.out.fixed_query(line)?);
                let filter = self.filter(when);
                self.out.sql(&format!("select {line} as message{filter}"));
            }
            Step::Protect(message) => self.check(&[LATER_RUN], &standard::failure(&Trino, message)),

            Step::MakeSchema(relation) => self.out.sql(&standard::make_schema(&Trino, relation)),
            Step::Define(function) => self.define(function)?,
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => self.stage(when, *table, query)?,
            Step::Declare { table, columns } => {
                self.declared = columns;
                self.declare(*table, columns);
            }
            Step::Fill { table, rows } => self.fill(*table, self.declared, rows),
            Step::Drop(table) => self.spent.push(*table),

            Step::Reconcile(policy) => self.refuse_column_changes(when, *policy),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(load, updated)?,
            Step::ReplaceAll => self.replace_all(),
            Step::Append(columns) => self.append(when, columns.as_ref()),

            Step::Comment(comments) => self.out.comment(comments),
            // Each statement commits by itself, and a flat list has no `If`.
            Step::CarryOver | Step::Commit | Step::If { .. } => {}

            // A node that needs one of these is refused before it is planned.
            Step::Fetch(_)
            | Step::Results(_)
            | Step::Batches(..)
            | Step::ReplaceWindow(_)
            | Step::InsertRow { .. }
            | Step::CloseVersions(_)
            | Step::Revoke
            | Step::Grant(_) => return Err(self.out.lacks("a step that needs dynamic SQL")),
        }
        Ok(())
    }

    /// The conditions as one, if there are any. With no fetches, each asks if the table is stored.
    pub fn condition(&self, when: &[Condition]) -> Option<String> {
        all_of(when, |condition| {
            let not = if condition.holds { "" } else { "not " };
            let state = self.out.work(WorkTable::State);
            format!("(select {not}stored from {state})")
        })
    }

    /// Fails with the `message` of the query's row, if it has one.
    pub fn check(&mut self, when: &[Condition], query: &str) {
        let query = format!("\n{query}\n");
        let filter = self.filter(when);
        self.out
            .section("check", &[("query", &query), ("where", &filter)]);
    }

    /// As [`Self::check`], but it only warns unless the row has `failed`.
    fn report(&mut self, when: &[Condition], query: &str) {
        let query = format!("\n{query}\n");
        let filter = self.filter(when);
        self.out
            .section("report", &[("query", &query), ("where", &filter)]);
    }

    fn filter(&self, when: &[Condition]) -> String {
        match self.condition(when) {
            Some(condition) => format!(" where {condition}"),
            None => String::new(),
        }
    }

    fn build(&mut self, when: &[Condition], build: &Build) -> Result<()> {
        let columns = match &build.definition {
            Some(definition) => definition.columns.as_slice(),
            None => &[],
        };

        let rows = match &build.content {
            Content::Rows(rows) => rows,
            Content::Query(query) => {
                self.create(when, build.kind, &self.out.only(query)?);
                return Ok(());
            }
        };

        self.out
            .note("The rows may take many statements, so they gather in a work table first.");
        self.declare(WorkTable::New, columns);
        self.fill(WorkTable::New, columns, rows);
        let gathered = format!("select * from {}", self.out.work(WorkTable::New));
        self.create(when, build.kind, &gathered);
        self.spent.push(WorkTable::New);
        Ok(())
    }

    /// Makes the relation anew, or with conditions only if it is missing.
    fn create(&mut self, when: &[Condition], kind: RelationKind, query: &str) {
        if !when.is_empty() {
            self.out.note("A first run builds the table.");
            self.out.section("create_if_missing", &[("query", query)]);
            return;
        }

        if kind == RelationKind::Table {
            self.out
                .note("Only a table that exists can be asked for its properties.");
            self.out.section("create_if_missing", &[("query", query)]);
        }
        let advice = "make it in the project, or drop it or the relation";
        properties::refuse_loss(&mut self.out, kind, advice);
        self.out
            .section("create_anew", &[("kind", kind.name()), ("query", query)]);
    }

    fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) -> Result<()> {
        let mut query = self.out.only(query)?;
        if let Some(condition) = self.condition(when) {
            query = format!("select * from (\n{query}\n) where {condition}");
        }

        let name = self.out.work(table);
        self.out
            .section("stage", &[("name", &name), ("query", &query)]);
        Ok(())
    }

    fn declare(&mut self, table: WorkTable, columns: &[ColumnDefinition]) {
        let name = self.out.work(table);
        let elements = standard::table_elements(&Trino, columns, &[]);
        self.out
            .sql(&format!("create or replace table {name} ({elements})"));
    }

    /// Trino does not take a string for a value of another type, so each cell is cast.
    fn fill(&mut self, table: WorkTable, columns: &[ColumnDefinition], rows: &Rows) {
        let mut names = vec![];
        let mut casts = vec![];
        for (at, column) in columns.iter().enumerate() {
            names.push(format!("c{at}"));
            casts.push(format!("cast(c{at} as {})", column.data_type));
        }

        let table = self.out.work(table);
        let casts = standard::filled(casts, ", ");
        let head = format!("insert into {table}\nselect {casts}\nfrom (values");
        let tail = format!("\n) as seed ({})", standard::filled(names, ", "));
        self.out.rows(rows, &head, &tail);
    }

    fn drop_spent(&mut self) {
        if !self.spent.is_empty() {
            self.out.note("Clean up.");
        }
        for table in std::mem::take(&mut self.spent) {
            let name = self.out.work(table);
            self.out.sql(&format!("drop table {name}"));
        }
    }
}
