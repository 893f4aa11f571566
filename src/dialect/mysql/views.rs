//! The record of what the project granted on a view. It has no checks, so its query gains a filter that always holds.

use super::steps::Session;
use super::{MySql, hooks};
use crate::dialect::Dialect;
use crate::ir::{Build, Content, Query, Select, Step};
use crate::sql::{FilterPlace, RelationKind};

/// The arguments of a concatenation. What an earlier unit recorded is in `@made`.
const FILTER: &str = "if(@made = '', 'delsert made ', @made), @marks, ' '' is not null";

impl<'a> Session<'a> {
    /// The query of the model's view, if it can take a record and mean the same.
    pub(super) fn recordable_view(&self) -> Option<&'a Query> {
        let plan = self.out.plan;
        let mut found = None;
        for step in plan.leaves() {
            match step {
                Step::Build(Build {
                    kind: RelationKind::View,
                    content: Content::Query(query),
                    ..
                }) => {
                    found = Some(query);
                }
                Step::Run(hook) if found.is_some() && hooks::may_redefine(hook, &plan.relation) => {
                    return None;
                }
                _ => {}
            }
        }

        // The other way is a subquery, whose order MariaDB ignores.
        found.filter(|query| {
            filter_place(query).is_some() || !query.iter().any(|it| is_ordered(&it.item))
        })
    }

    /// As [`Session::record_traits`], for the model's view.
    pub(super) fn record_on_view(&mut self, query: &Query) {
        self.list_traits(&[]);
        if !self
            .steps
            .iter()
            .any(|step| matches!(step.item, Step::Build(_)))
        {
            self.out
                .section("view_options", &[("is_target", &self.is_target())]);
        }

        let text = self.chosen("", query);
        let (filtered, also) = match filter_place(query) {
            Some(FilterPlace {
                characters,
                has_where,
            }) => {
                let (before, after) = if has_where {
                    ("", " and")
                } else {
                    (" where", "")
                };
                // The text has a line break ahead of the query, and positions count from one.
                let position = characters + 2;
                (
                    format!(
                        "insert({text}, {position}, 0, concat('{before} ''', {FILTER}{after} ')), @checked"
                    ),
                    "",
                )
            }
            None => (
                format!("' select * from (', {text}, ') as model where ''', {FILTER}'"),
                " and @checked = ''",
            ),
        };

        let head = MySql.literal(&format!(" view {} as", self.out.target()));
        let statement = format!("concat('create or replace ', @options, {head}, {filtered})");
        self.execute_ddl(&[], &format!("@marks <> ''{also}"), &statement);
    }
}

/// Where a filter joins the query's own first SELECT. There it keeps the order, and the view stays writable.
fn filter_place(query: &Query) -> Option<FilterPlace> {
    let [only] = &query[..] else { return None };
    match &only.item {
        Select::User(sql) if sql.is_fixed() => sql.findings().filter_place,
        _ => None,
    }
}

fn is_ordered(query: &Select) -> bool {
    matches!(query, Select::User(sql) if sql.findings().is_ordered)
}
