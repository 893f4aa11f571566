//! Making tables and views on MySQL. DDL commits, so a work table is made and altered while it is empty.
//! Its rows are then part of the transaction, and a failed run leaves none behind.

use super::steps::{Session, followed_by};
use super::{MySql, hooks};
use crate::dialect::flat::FlatStep;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Build, Check, ColumnDefinition, Condition, Constraint, Content, Guarded, Query, Rows, Step,
    WorkTable,
};
use crate::sql::RelationKind;

/// Where rows are first written, if a table is still to be made after that. Making it then would commit them.
pub(super) fn first_write(steps: &[FlatStep]) -> Option<usize> {
    let load = steps
        .iter()
        .position(|step| matches!(step.item, Step::Stage { .. } | Step::Build(_)))?;
    let starts_with = |step: &FlatStep, words: &str| {
        step.item
            .statement()
            .is_some_and(|it| it.starts_with_any(words))
    };

    let last_ddl = steps[..load]
        .iter()
        .rposition(|step| starts_with(step, "create drop alter rename call set"));
    let writes = |step: &FlatStep| {
        matches!(step.item, Step::Fill { .. })
            || starts_with(step, "insert update delete replace with")
    };
    (last_ddl.map_or(0, |at| at + 1)..load).find(|&at| writes(&steps[at]))
}

/// Work tables that no check looks up in information_schema, and that can so be temporary.
pub(super) fn is_unlisted(table: WorkTable) -> bool {
    [WorkTable::Matched, WorkTable::Gone].contains(&table)
}

impl Session<'_> {
    /// Writes the DDL of every step from `start` on.
    pub(super) fn prepare_from(&mut self, start: usize) {
        for at in start..self.steps.len() {
            self.prepare(at);
            // A contract is checked before any column is altered.
            if matches!(self.steps[at].item, Step::Declare { .. }) {
                self.check_shape(at + 1);
            }
        }
    }

    /// Writes the step at `at` ahead of its turn, if it is a check of a work table's columns.
    fn check_shape(&mut self, at: usize) {
        let Some(Guarded {
            when,
            item: Step::Check(check @ (Check::Contract | Check::SeedFits { .. })),
        }) = self.steps.get(at)
        else {
            return;
        };
        if self.prepared.insert(at) {
            self.check(when, "", &self.out.standard.check(check).to_string());
        }
    }

    /// Writes the DDL that a step needs, unless that is done.
    pub(super) fn prepare(&mut self, at: usize) {
        let Guarded { when, item } = &self.steps[at];
        let makes_table = match item {
            Step::Stage { table, .. } => !is_unlisted(*table),
            Step::Build(build) => build.kind == RelationKind::Table,
            other => matches!(other, Step::Declare { .. }),
        };
        if !makes_table || !self.prepared.insert(at) {
            return;
        }

        match item {
            Step::Declare { table, columns } => self.declare(when, *table, columns, &[]),
            Step::Stage { table, query } => {
                self.make_like(when, *table, query);
                if *table == WorkTable::Batch {
                    self.check_shape(at + 1);
                    self.prepare_load();
                }
            }
            Step::Build(build) => self.prepare_build(when, build),
            _ => {}
        }
    }

    fn prepare_load(&mut self) {
        for Guarded { when, item } in self.steps {
            match item {
                Step::Reconcile(policy) => self.reconcile(when, *policy),
                Step::Replace(load) => self.index_key(when, load, false),
                Step::Merge(load, _) => self.index_key(when, load, true),
                _ => {}
            }
        }
    }

    fn prepare_build(&mut self, when: &[Condition], build: &Build) {
        match (&build.definition, &build.content) {
            (Some(definition), _) => self.declare(
                when,
                WorkTable::New,
                &definition.columns,
                &definition.constraints,
            ),
            (None, Content::Query(query)) => self.make_like(when, WorkTable::New, query),
            (None, Content::Rows(_)) => {}
        }
        self.carry_traits(when, build);

        for index in &build.indexes {
            let kind = if index.unique { "unique" } else { "index" };
            let columns = standard::index_columns(&MySql, &index.columns);
            self.run(
                when,
                &format!(
                    "alter table {} add {kind} {} ({columns})",
                    self.out.work(WorkTable::New),
                    index.name
                ),
            );
        }
    }

    fn declare(
        &mut self,
        when: &[Condition],
        purpose: WorkTable,
        columns: &[ColumnDefinition],
        constraints: &[Constraint],
    ) {
        let table = self.work("table", purpose);
        let mut elements = standard::table_elements(&MySql, columns, constraints);
        if when.is_empty() {
            elements = hooks::elements_without_check_names(&elements);
        }
        self.run(when, &format!("create table {table} ({elements})"));
    }

    /// Makes an empty work table with a query's columns.
    fn make_like(&mut self, when: &[Condition], purpose: WorkTable, query: &Query) {
        self.choose(query);
        // Through the union, a column takes no NOT NULL, default or ON UPDATE from the table that it is read from.
        let head = MySql.literal(&format!("create table {}", self.work("table", purpose)));
        self.execute(when, "", &self.out.text("empty", &[("head", &head)]));
    }

    /// Puts the alternative that applies in `@query`.
    fn choose(&mut self, query: &Query) {
        let text = self.chosen("", query);
        if self.chosen_query.as_ref() != Some(&text) {
            self.out
                .statement("set @query = {{query}}", &[("query", &text)]);
            self.chosen_query = Some(text);
        }
    }

    pub(super) fn stage(&mut self, when: &[Condition], purpose: WorkTable, query: &Query) {
        self.choose(query);
        if purpose == WorkTable::Batch {
            return self.fill_batch(when);
        }
        self.execute(
            when,
            "",
            &followed_by(&format!("insert into {}", self.out.work(purpose)), "@query"),
        );
    }

    pub(super) fn insert_rows(&mut self, table: &str, rows: &Rows) {
        self.out.rows(
            rows,
            &format!("insert into {table} values"),
            ";\nset @ok = @ok and row_count() >= 0",
        );
    }

    /// Fills the new relation. Until the swap, `@this` names it if this run builds one, and else the stored one.
    pub(super) fn build(&mut self, when: &[Condition], build: &Build) {
        let purpose = if build.kind == RelationKind::View {
            WorkTable::NewView
        } else {
            WorkTable::New
        };
        match &build.content {
            Content::Rows(rows) => self.insert_rows(&self.out.work(purpose), rows),
            Content::Query(query) if build.kind == RelationKind::View => {
                self.make_view(when, query)
            }
            Content::Query(query) => self.stage(when, purpose, query),
        }

        let fresh = MySql.literal(&self.out.work(purpose));
        let fresh_name = MySql.literal(&self.out.work_table(purpose).identifier);
        if when.is_empty() {
            return self
                .out
                .sql(&format!("set @this = {fresh}, @this_name = {fresh_name}"));
        }
        self.out.sql(&format!(
            "set @this = if(@kind = 'table', {}, {fresh}),\n  @this_name = if(@kind = 'table', {}, {fresh_name})",
            self.target_text(),
            MySql.literal(&self.out.plan.relation.identifier)
        ));
    }

    /// The new view keeps the stored one's definer, security and check option.
    fn make_view(&mut self, when: &[Condition], query: &Query) {
        self.out
            .section("view_options", &[("is_target", &self.is_target())]);
        let head = format!(" view {} as", self.work("view", WorkTable::NewView));
        let text = self.chosen(&head, query);
        self.execute(
            when,
            "",
            &format!("concat('create ', @options, {text}, @checked)"),
        );
        self.refuse_losses(&self.out.work_table(WorkTable::NewView), RelationKind::View);
    }

    /// Puts the waiting build in place of whatever has its name, which also commits its rows.
    pub(super) fn swap(&mut self) {
        let Some((when, _)) = self.waiting.take() else {
            return;
        };
        let values = [
            ("target_text", &*self.target_text()),
            (
                "old_view",
                &MySql.literal(&self.work("view", WorkTable::OldView)),
            ),
            (
                "old_table",
                &MySql.literal(&self.work("table", WorkTable::Old)),
            ),
        ];
        self.execute_ddl(when, "", &self.out.text("swap", &values));
        if when.is_empty() {
            self.revoke_stale_grants();
        }
    }
}
