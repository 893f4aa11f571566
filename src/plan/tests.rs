//! Data tests and unit tests.

use minijinja::value::ValueKind;

use super::Planner;
use crate::compile::{Fixture, UnitTest};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::standard::{self, Verdict};
use crate::ir::Literal;
use crate::ir::{self, Content, Guarded, Query, Step, Unit};
use crate::jinja::{Value, python};
use crate::manifest::config;
use crate::sql::RelationKind;

impl Planner<'_> {
    pub(super) fn data_test(&mut self, query: &Query) -> Result<Vec<Unit>> {
        let node = self.node;
        let piece = |key: &str, default: &str| {
            node.settings
                .text(key)
                .map_or(Ok(default.to_owned()), |sql| self.fragment(key, &sql))
        };
        let can_fail =
            config::choice(node, "severity", &[("error", true), ("warn", false)])?.unwrap_or(true);
        let verdict = Verdict {
            count: piece("fail_calc", "count(*)")?,
            warn_if: piece("warn_if", "!= 0")?,
            error_if: can_fail.then_some(piece("error_if", "!= 0")?),
        };
        let mut query = match config::whole_number(node, "limit")? {
            Some(limit) => ir::mapped(query, |sql| standard::first_rows(sql, limit)),
            None => query.clone(),
        };
        let kinds = [
            ("table", Some(RelationKind::Table)),
            ("view", Some(RelationKind::View)),
            ("ephemeral", None),
        ];
        let stores = config::flag(node, "store_failures")?.unwrap_or(self.options.store_failures);
        let mut units = vec![];
        // The failing rows are committed first, or the failure would undo them.
        if let Some(kind) = config::choice(node, "store_failures_as", &kinds)?
            .unwrap_or(stores.then_some(RelationKind::Table))
        {
            self.build(&[], kind, Content::Query(query), None)?;
            self.push(&[], Step::CarryOver);
            units.extend(self.atomic(true));
            query = vec![Guarded::always(standard::all_rows(
                self.dialect,
                &self.relation,
            ))];
        }
        let may_warn = verdict.error_if.as_ref() != Some(&verdict.warn_if);
        for Guarded { when, item } in query {
            self.push(
                &when,
                Step::Check {
                    query: standard::test_verdict(self.dialect, &node.name, &item, &verdict),
                    may_warn,
                },
            );
        }
        units.extend(self.atomic(false));
        Ok(units)
    }

    pub(super) fn unit_test(&mut self, test: &UnitTest) -> Result<()> {
        if !self.dialect.facts().coerces_literals {
            return Err(self
                .lacks("unit tests")
                .help("leave them out with `--exclude-resource-type unit_test`"));
        }
        for (table, fixture) in &test.given {
            self.fixture(table, fixture, None);
        }
        self.effects(&self.compiled.effects)?;
        self.push(
            &[],
            Step::Stage {
                table: "actual".into(),
                query: test.query.clone(),
            },
        );
        let (actual, expected) = (self.work_table("actual"), self.work_table("expected"));
        self.fixture(
            "expected",
            &test.expected,
            Some(standard::all_rows(self.dialect, &actual)),
        );
        let compared: indexmap::IndexSet<&str> = match &test.expected {
            Fixture::Rows(rows, _) => rows
                .iter()
                .flatten()
                .map(|(column, _)| column.as_str())
                .collect(),
            Fixture::Query(_, Some(columns)) => columns.names().collect(),
            Fixture::Query(_, None) => {
                return Err(Diagnostic::error(format!(
                    "the SQL that `{}` expects must name each of its columns",
                    self.node.name
                )));
            }
        };
        self.check(
            &[],
            standard::same_rows(
                self.dialect,
                &self.node.name,
                &actual,
                &expected,
                &compared.into_iter().collect::<Vec<_>>(),
            ),
        );
        for table in test
            .given
            .iter()
            .map(|(table, _)| table.as_str())
            .chain(["actual", "expected"])
        {
            self.push(&[], Step::Drop(table.into()));
        }
        Ok(())
    }

    fn fixture(&mut self, table: &str, fixture: &Fixture, shape: Option<String>) {
        let query = match (fixture, shape) {
            (Fixture::Query(sql, _), _) => vec![Guarded::always(sql.clone())],
            (Fixture::Rows(..), Some(shape)) => vec![Guarded::always(standard::shape_of(&shape))],
            (Fixture::Rows(_, shape), None) => ir::mapped(shape, standard::shape_of),
        };
        self.push(
            &[],
            Step::Stage {
                table: table.into(),
                query,
            },
        );
        if let Fixture::Rows(rows, _) = fixture {
            for row in rows {
                let cells: Vec<_> = row
                    .iter()
                    .map(|(column, value)| (column.clone(), literal(value)))
                    .collect();
                self.push(
                    &[],
                    Step::Run(standard::insert_row(
                        self.dialect,
                        &self.work_table(table),
                        &cells,
                    )),
                );
            }
        }
    }
}

fn literal(value: &Value) -> Literal {
    let json = || python::json(value, false, None).unwrap_or_default();
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => Literal::Null,
        ValueKind::Bool | ValueKind::Number => Literal::Bare(json()),
        ValueKind::String | ValueKind::Plain => Literal::Text(value.to_string()),
        _ => Literal::Text(json()),
    }
}
