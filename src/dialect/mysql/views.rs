//! Views on MySQL, and the record of what the project granted on one.
//!
//! A table holds its record in a check. A view has no checks, so its query gains a filter that
//! always holds.

use super::session::{Leftover, Session};
use super::{MySql, catalog, hooks};
use crate::dialect::Dialect;
use crate::ir::{Build, Condition, Query, Select, Step, WorkTable};
use crate::sql::{FilterPlace, RelationKind};

/// The filter, as arguments of a CONCAT that has opened a string and has to close its own. What an
/// earlier unit recorded is in `@made`.
const FILTER: &str = "if(@made = '', 'delsert made ', @made), @marks, ' '' is not null";

impl<'a> Session<'a> {
    /// Makes the new view, with the stored one's definer, security and check option.
    pub(super) fn make_view(&mut self, when: &[Condition], query: &Query) {
        self.read_view_options();

        let view = self.work(Leftover::View, WorkTable::NewView);
        self.explain("Make the new view beside the stored one.");
        let name = MySql.literal(&format!(" view {view} as"));
        let text = self.variable_for(query);
        let create = format!("concat('create ', @options, {name},\n    {text}, @checked)");
        self.execute(when, &create);

        self.refuse_losses(RelationKind::View);
    }

    /// Sets `@options` and `@checked` to the clauses before and after the stored view's query.
    fn read_view_options(&mut self) {
        let is_target = self.is_target();
        self.out
            .section("view_options", &[("is_target", &is_target)]);
    }

    /// Sets `@is_same`, and tells whether it has. A hook may give the new view what the catalog
    /// does not show.
    pub(super) fn compare_views(&mut self, build: &Build) -> bool {
        let plan = self.out.plan;
        let has_hooks = plan.leaves().any(|step| matches!(step, Step::Run(_)));
        if build.kind != RelationKind::View || has_hooks {
            return false;
        }

        let is_target = self.is_target();
        let is_new = catalog::is_relation(&self.out.work_table(WorkTable::NewView));
        let values = [("is_target", &*is_target), ("is_new", &is_new)];
        self.out.section("same_view", &values);
        true
    }

    /// The query of the model's view, if it can take a record and mean the same.
    pub(super) fn recordable_view(&self) -> Option<&'a Query> {
        let plan = self.out.plan;
        let mut found = None;
        for step in plan.leaves() {
            match step {
                Step::Build(build) if build.kind == RelationKind::View => found = step.query(),
                Step::Run(hook) if found.is_some() && hooks::may_redefine(hook, &plan.relation) => {
                    return None;
                }
                _ => {}
            }
        }

        // With no place for a filter the query becomes a subquery, whose order MariaDB ignores.
        found.filter(|query| filter_place(query).is_some() || !is_ordered(query))
    }

    /// As [`Session::record_traits`], for the model's view.
    pub(super) fn record_on_view(&mut self, query: &Query) {
        self.explain("List the traits that are new since then.");
        self.list_traits(&[]);
        let has_read_options = self
            .steps
            .iter()
            .any(|it| matches!(it.item, Step::Build(_)));
        if !has_read_options {
            self.read_view_options();
        }

        let name = MySql.literal(&format!(" view {} as", self.out.target()));
        let head = format!("'create or replace ', @options, {name}");
        self.explain("Record what the project granted, in a filter that always holds.");
        let text = self.variable_for(query);

        if let Some(place) = filter_place(query) {
            let replace = format!(
                "concat({head},\n    {},\n    @checked)",
                with_filter(&text, place)
            );
            self.execute_ddl_if(&[], "@marks <> ''", &replace);
        } else {
            // A view on a subquery cannot have a check option.
            let replace = format!(
                "concat({head},\n    ' select * from (', {text}, ') as model where ''',\n    {FILTER}')"
            );
            self.execute_ddl_if(&[], "@marks <> '' and @checked = ''", &replace);
        }
    }
}

/// An expression for the query that `text` gives, with the filter in its place.
fn with_filter(text: &str, place: FilterPlace) -> String {
    let filter = if place.has_where {
        format!("concat(' ''', {FILTER} and ')")
    } else {
        format!("concat(' where ''', {FILTER} ')")
    };

    // The text has a line break ahead of the query, and positions count from one.
    let position = place.characters + 2;
    format!("insert({text}, {position}, 0,\n      {filter})")
}

/// Where a filter joins the query's own first SELECT. There it keeps the order, and the view stays
/// writable.
fn filter_place(query: &Query) -> Option<FilterPlace> {
    let [only] = &query[..] else { return None };
    match &only.item {
        Select::User(sql) if sql.is_fixed() => sql.findings().filter_place,
        _ => None,
    }
}

/// Whether any branch has an ORDER BY.
fn is_ordered(query: &Query) -> bool {
    query
        .iter()
        .any(|branch| matches!(&branch.item, Select::User(sql) if sql.findings().is_ordered))
}
