//! The record of what the project granted on a view. It has no checks, so its query gains a filter that always holds.

use super::steps::Session;
use super::{MySql, hooks};
use crate::dialect::Dialect;
use crate::ir::{self, Build, Content, Query, Step, Unit};
use crate::sql::RelationKind;
use crate::sql::scan::{self, Kind};

/// The arguments of a concatenation. What an earlier unit recorded is in `@made`.
const FILTER: &str = "if(@made = '', 'delsert made ', @made), @marks, ' '' is not null";

impl<'a> Session<'a> {
    /// The query of the model's view, if it can take a record and mean the same.
    pub(super) fn recordable_view(&self) -> Option<&'a Query> {
        let plan = self.out.plan;
        let mut found = None;
        for unit in &plan.units {
            let Unit::Atomic { steps, .. } = unit else {
                continue;
            };
            for step in steps {
                match &step.item {
                    Step::Build(Build {
                        kind: RelationKind::View,
                        content: Content::Query(query),
                        ..
                    }) => {
                        found = Some(query);
                    }
                    Step::Run(sql)
                        if found.is_some() && hooks::may_redefine(sql, &plan.relation) =>
                    {
                        return None;
                    }
                    _ => {}
                }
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
            Some(Place {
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
struct Place {
    characters: usize,
    has_where: bool,
}

fn filter_place(query: &Query) -> Option<Place> {
    let [only] = &query[..] else { return None };
    let sql = &only.item;
    if ir::has_placeholders(sql) || sql.contains("/*!") || sql.contains("/*M!") {
        return None;
    }

    let tokens = scan::scan(sql, MySql.syntax()).ok()?;
    let mut has_from = false;
    let mut end = tokens.last()?.end();
    for (at, token) in scan::outermost(&tokens) {
        if at > 0 && tokens[at - 1].kind == Kind::Dot {
            continue;
        }
        if !has_from {
            has_from = token.is("from");
        } else if token.is("where") {
            return Some(Place {
                characters: sql[..token.end()].chars().count(),
                has_where: true,
            });
        } else if token.is_any("for lock window offset fetch minus") {
            // Each of these can be a part of the FROM clause as well as its end.
            return None;
        } else if token.is_any("group having order limit union except intersect") {
            end = tokens[at - 1].end();
            break;
        }
    }
    has_from.then(|| Place {
        characters: sql[..end].chars().count(),
        has_where: false,
    })
}

fn is_ordered(sql: &str) -> bool {
    let tokens = scan::scan(sql, MySql.syntax()).unwrap_or_default();
    scan::outermost(&tokens).any(|(_, token)| token.is("order"))
}
