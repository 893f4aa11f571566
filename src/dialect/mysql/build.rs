//! Making tables on MySQL, and swapping a new relation in.
//!
//! DDL commits, so a work table is made and altered while it is empty. Its rows are then part of
//! the transaction, and a failed run leaves none behind.

use super::keys::{INDEXED_FROM, INDEXED_FROM_FOR_MERGE};
use super::session::{Leftover, Session, applies, choose_step};
use super::text::{followed_by, slot};
use super::{MySql, check_names};
use crate::dialect::flat::FlatStep;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Build, Check, ColumnDefinition, Condition, Constraint, Content, Guarded, Query, Rows, Step,
    WorkTable,
};
use crate::sql::{RelationKind, folded};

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
            self.plan_check(when, check);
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
            Step::Stage {
                table: WorkTable::Batch,
                query,
            } => {
                let (when, query) = self.batch_of(when, query);
                self.make_like(when, WorkTable::Batch, &query);
                self.check_shape(at + 1);
                self.prepare_load();
            }
            Step::Stage { table, query } if !is_temporary(*table) => {
                self.make_like(when, *table, query);
                self.fit_fixture(when, *table);
            }
            Step::Build(build)
                if build.kind == RelationKind::Table && self.first_build.is_none() =>
            {
                self.prepare_build(when, build);
            }
            _ => return,
        }
        self.written.prepared.insert(at);
    }

    /// When the batch's table is filled, and by which query. A first build may use it too.
    fn batch_of<'w>(&self, when: &'w [Condition], query: &Query) -> (&'w [Condition], Query) {
        match self.first_build {
            Some(first_build) => (&[], first_build.or_later(query)),
            None => (when, query.clone()),
        }
    }

    /// Fits the stored table and the batch to each other, with one ALTER of each.
    fn prepare_load(&mut self) {
        for Guarded { when, item } in self.steps {
            match item {
                Step::Reconcile(policy) => self.reconcile(when, *policy),
                Step::Replace(load) => self.index_key(load, INDEXED_FROM),
                Step::Merge(load, _) => self.index_key(load, INDEXED_FROM_FOR_MERGE),
                _ => {}
            }
        }

        if self.needs.pairs.is_some() {
            self.alter_target(&[]);
            self.fit_batch();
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
            self.explain("Add an index of the config.");
            let kind = if index.unique { "unique" } else { "index" };
            let name = &index.name;
            let columns = standard::index_columns(&MySql, &index.columns);
            let add = format!("alter table {new}\n  add {kind} {name} ({columns})");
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
        self.explain("Make an empty table with the declared columns.");
        self.run(when, &format!("create table {name} ({elements})"));
    }

    /// Makes an empty work table with a query's columns. They pass through a union, so that none
    /// takes NOT NULL, a default or ON UPDATE from the table that it is read from.
    fn make_like(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        self.explain("An empty table. The union sheds NOT NULL and defaults.");
        let model = slot(&self.variable_for(query));
        let (kind, or_replace) = match when {
            [] => (Leftover::Replaced, "/*M! or replace */ "),
            _ => (Leftover::Table, ""),
        };
        self.work(kind, table);

        let values = [
            ("or_replace", or_replace),
            ("table", &self.named(table)),
            ("model", &model),
        ];
        let create = self.out.text("shape", &values);
        self.run(when, &create);
    }

    /// Fills a work table with a query's rows.
    pub(super) fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        self.explain("Run the query.");
        if table == WorkTable::Batch {
            let (filled_when, query) = self.batch_of(when, query);
            let variable = self.variable_for(&query);
            self.fill_batch(filled_when, &variable);
        } else {
            let variable = self.variable_for(query);
            let head = format!("insert into {}", self.out.work(table));
            let insert = followed_by(&head, &variable);
            if table == WorkTable::New {
                choose_step(&mut self.out, &applies(when), &insert);
                self.step_counting(when, "inserted");
            } else {
                self.execute(when, &insert);
            }
        }
    }

    /// Fills a work table with a seed's rows.
    pub(super) fn insert_rows(&mut self, table: WorkTable, rows: &Rows) {
        let head = format!("insert into {} values", self.out.work(table));
        self.explain("Load the file's rows.");
        self.out.rows(rows, &head, ";\nexecute verify");
    }

    /// The work table that a build fills.
    fn table_of(&self, build: &Build) -> WorkTable {
        match build.kind {
            RelationKind::View => WorkTable::NewView,
            _ => self.new_table(),
        }
    }

    /// Fills the new relation, for the step at this position.
    pub(super) fn build(&mut self, at: usize, build: &Build) {
        let when = &self.steps[at].when;
        let table = self.table_of(build);
        match &build.content {
            Content::Rows(rows) => {
                self.insert_rows(table, rows);
                self.out.count_inserted(&self.out.work(table));
            }
            Content::Query(query) if table == WorkTable::NewView => self.make_view(when, query),
            // The step that stages the batch fills it.
            Content::Query(_) if table == WorkTable::Batch => {}
            Content::Query(query) => self.stage(when, table, query),
        }

        let may_name_it = |step: &FlatStep| {
            matches!(
                step.item,
                Step::Run(_) | Step::Fetch(_) | Step::Check(_) | Step::Comment(_)
            )
        };
        if self.steps[at..].iter().any(may_name_it) {
            self.name_build(when, table);
        }
    }

    /// Until the swap, `@this` names the new relation if this run builds one, and else the stored
    /// one. `@this_name` is the same name as the catalog has it.
    fn name_build(&mut self, when: &[Condition], table: WorkTable) {
        let new = MySql.literal(&self.out.work(table));
        let new_name = MySql.literal(&self.out.work_table(table).identifier);
        self.explain("Until the swap, later steps find the relation under this name.");
        if when.is_empty() {
            self.out
                .sql(&format!("set @this = {new},\n  @this_name = {new_name}"));
            return;
        }

        let stored = self.target_text();
        let stored_name = self.identifier_text();
        self.out.sql(&format!(
            "set @this = if(@later, {stored},\n    {new}),\n  \
             @this_name = if(@later, {stored_name}, {new_name})"
        ));
    }

    /// Puts the waiting build in place of whatever has its name, which also commits its rows. One
    /// RENAME moves both, so no reader finds the name missing.
    /// <https://dev.mysql.com/doc/refman/8.4/en/rename-table.html>
    pub(super) fn swap(&mut self) {
        let Some((when, build)) = self.waiting.take() else {
            return;
        };

        let is_compared = self.compare_views(build);
        let target = self.out.target();
        let old_view = self.work(Leftover::View, WorkTable::OldView);
        let view_aside = moving(&target, &old_view);
        let aside = if when.is_empty() {
            self.explain("Swap the new relation in. This commits its rows.");
            let old_table = self.work(Leftover::Table, WorkTable::Old);
            let table_aside = moving(&target, &old_table);
            format!(
                "case\n    when @later then {table_aside}\n    \
                 when @exists then {view_aside}\n    else '' end"
            )
        } else {
            self.explain("A first build takes the name, even from a view.");
            format!("if(@exists,\n    {view_aside}, '')")
        };

        let new = self.named(self.table_of(build));
        let rename = format!("rename table {}{new} to {target}", slot(&aside));
        let text = self.text_of(&rename);
        if is_compared {
            self.execute_ddl_if(when, "@is_same is not true", &text);
        } else {
            self.execute_ddl(when, &text);
        }

        if when.is_empty() {
            self.revoke_stale_grants();
        }
    }
}

/// A string with one move of a RENAME, for another to follow.
fn moving(from: &str, to: &str) -> String {
    // It stands after a WHEN.
    const ROOM: usize = 90;
    MySql.literal(&folded(&format!("{from} to {to}, "), MySql.syntax(), ROOM))
}
