//! Making tables on MySQL, and swapping a new relation in.
//!
//! DDL commits, so a work table is made and altered while it is empty. Its rows are then part of
//! the transaction, and a failed run leaves none behind.

use super::keys::{INDEXED_FROM, INDEXED_FROM_FOR_MERGE};
use super::session::{Leftover, Session};
use super::text::followed_by;
use super::{MySql, check_names};
use crate::dialect::flat::FlatStep;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Build, Check, ColumnDefinition, Condition, Constraint, Content, Guarded, Query, Rows, Step,
    WorkTable,
};
use crate::sql::RelationKind;

/// Where rows are first written, if a table is still to be made after that. Making it then would
/// commit them, so its DDL has to move ahead of this step.
pub(super) fn first_write(steps: &[FlatStep]) -> Option<usize> {
    let load = steps
        .iter()
        .position(|step| matches!(step.item, Step::Stage { .. } | Step::Build(_)))?;

    // The model's query may depend on what such a hook makes or sets, so no DDL moves ahead of it.
    let last_setup = steps[..load]
        .iter()
        .rposition(|step| is_hook(step, "create drop alter rename call set"));
    let start = last_setup.map_or(0, |at| at + 1);

    (start..load).find(|&at| {
        matches!(steps[at].item, Step::Fill { .. })
            || is_hook(&steps[at], "insert update delete replace with")
    })
}

fn is_hook(step: &FlatStep, verbs: &str) -> bool {
    matches!(step.item, Step::Run(hook) if hook.starts_with_any(verbs))
}

/// A work table can be temporary only if no check looks it up in `information_schema`.
pub(super) fn is_temporary(table: WorkTable) -> bool {
    matches!(table, WorkTable::Matched | WorkTable::Gone)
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
        if let Some(Guarded { when, item }) = self.steps.get(at)
            && let Step::Check(check @ (Check::Contract | Check::SeedFits { .. })) = item
            && !self.written.prepared.contains(&at)
        {
            self.written.prepared.insert(at);
            self.check(when, &self.out.standard.check(check).to_string());
        }
    }

    /// Writes the DDL that a step needs, unless that is done.
    pub(super) fn prepare(&mut self, at: usize) {
        if self.written.prepared.contains(&at) {
            return;
        }

        let Guarded { when, item } = &self.steps[at];
        match item {
            Step::Declare { table, columns } => self.declare(when, *table, columns, &[]),
            Step::Stage { table, query } if !is_temporary(*table) => {
                self.make_like(when, *table, query);
                if *table == WorkTable::Batch {
                    self.check_shape(at + 1);
                    self.prepare_load();
                }
            }
            Step::Build(build) if build.kind == RelationKind::Table => {
                self.prepare_build(when, build);
            }
            _ => return,
        }
        self.written.prepared.insert(at);
    }

    /// Writes the DDL on the stored table that a load needs.
    fn prepare_load(&mut self) {
        for Guarded { when, item } in self.steps {
            match item {
                Step::Reconcile(policy) => self.reconcile(when, *policy),
                Step::Replace(load) => self.index_key(when, load, INDEXED_FROM),
                Step::Merge(load, _) => self.index_key(when, load, INDEXED_FROM_FOR_MERGE),
                _ => {}
            }
        }
    }

    fn prepare_build(&mut self, when: &[Condition], build: &Build) {
        if let Some(table) = &build.definition {
            self.declare(when, WorkTable::New, &table.columns, &table.constraints);
        } else if let Content::Query(query) = &build.content {
            self.make_like(when, WorkTable::New, query);
        }
        self.carry_traits(when, build);

        let new = self.out.work(WorkTable::New);
        for index in &build.indexes {
            let kind = if index.unique { "unique" } else { "index" };
            let name = &index.name;
            let columns = standard::index_columns(&MySql, &index.columns);
            let add = format!("alter table {new} add {kind} {name} ({columns})");
            self.run(when, &add);
        }
    }

    /// Makes an empty work table with these columns.
    fn declare(
        &mut self,
        when: &[Condition],
        table: WorkTable,
        columns: &[ColumnDefinition],
        constraints: &[Constraint],
    ) {
        let name = self.work(Leftover::Table, table);
        let mut elements = standard::table_elements(&MySql, columns, constraints);

        // Only a rebuild can meet a stored table whose checks have the same names.
        if when.is_empty() {
            elements = check_names::hidden_in(&elements);
        }
        self.run(when, &format!("create table {name} ({elements})"));
    }

    /// Makes an empty work table with a query's columns. They pass through a union, so that none
    /// takes NOT NULL, a default or ON UPDATE from the table that it is read from.
    fn make_like(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        self.choose(query);
        let name = self.work(Leftover::Table, table);
        let head = MySql.literal(&format!("create table {name}"));
        self.execute(when, &self.out.text("empty", &[("head", &head)]));
    }

    /// Puts the branch that applies in `@query`.
    fn choose(&mut self, query: &Query) {
        let text = self.chosen("", query);
        if self.written.query.as_ref() != Some(&text) {
            self.out
                .statement("set @query = {{query}}", &[("query", &text)]);
            self.written.query = Some(text);
        }
    }

    /// Fills a work table with a query's rows.
    pub(super) fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        self.choose(query);
        if table == WorkTable::Batch {
            self.fill_batch(when);
        } else {
            let head = format!("insert into {}", self.out.work(table));
            self.execute(when, &followed_by(&head, "@query"));
        }
    }

    /// Fills a work table with a seed's rows.
    pub(super) fn insert_rows(&mut self, table: WorkTable, rows: &Rows) {
        let head = format!("insert into {} values", self.out.work(table));
        let tail = ";\nset @ok = @ok and row_count() >= 0";
        self.out.rows(rows, &head, tail);
    }

    /// Fills the new relation.
    pub(super) fn build(&mut self, when: &[Condition], build: &Build) {
        let is_view = build.kind == RelationKind::View;
        let table = if is_view {
            WorkTable::NewView
        } else {
            WorkTable::New
        };

        match &build.content {
            Content::Rows(rows) => self.insert_rows(table, rows),
            Content::Query(query) if is_view => self.make_view(when, query),
            Content::Query(query) => self.stage(when, table, query),
        }
        self.name_build(when, table);
    }

    /// Until the swap, `@this` names the new relation if this run builds one, and else the stored
    /// one. `@this_name` is the same name as the catalog has it.
    fn name_build(&mut self, when: &[Condition], table: WorkTable) {
        let new = MySql.literal(&self.out.work(table));
        let new_name = MySql.literal(&self.out.work_table(table).identifier);
        if when.is_empty() {
            self.out
                .sql(&format!("set @this = {new}, @this_name = {new_name}"));
            return;
        }

        let stored = self.target_text();
        let stored_name = self.identifier_text();
        self.out.sql(&format!(
            "set @this = if(@kind = 'table', {stored}, {new}),\n  \
             @this_name = if(@kind = 'table', {stored_name}, {new_name})"
        ));
    }

    /// Puts the waiting build in place of whatever has its name, which also commits its rows. One
    /// RENAME moves both, so no reader finds the name missing.
    /// <https://dev.mysql.com/doc/refman/8.4/en/rename-table.html>
    pub(super) fn swap(&mut self) {
        let Some((when, _)) = self.waiting.take() else {
            return;
        };

        let old_view = self.work(Leftover::View, WorkTable::OldView);
        let old_table = self.work(Leftover::Table, WorkTable::Old);
        let values = [
            ("target_text", &*self.target_text()),
            ("old_view", &MySql.literal(&old_view)),
            ("old_table", &MySql.literal(&old_table)),
        ];
        self.execute_ddl(when, &self.out.text("swap", &values));

        if when.is_empty() {
            self.revoke_stale_grants();
        }
    }
}
