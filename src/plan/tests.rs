//! Data tests and unit tests.

use minijinja::value::ValueKind;

use super::Planner;
use crate::compile::{Fixture, UnitTest};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::standard::{self, Verdict};
use crate::ir::Literal;
use crate::ir::spec::{DataTest, FailureStorage};
use crate::ir::{self, Content, Guarded, Query, Step, Unit};
use crate::jinja::{Value, python};
use crate::sql::RelationKind;

impl Planner<'_> {
    pub(super) fn data_test(&mut self, test: &DataTest, query: &Query) -> Result<Vec<Unit>> {
        let node = self.node;
        let verdict = Verdict {
            count: self.fragment(&test.fail_calc)?,
            warn_if: self.fragment(&test.warn_if)?,
            error_if: test
                .error_if
                .as_ref()
                .map(|sql| self.fragment(sql))
                .transpose()?,
        };
        let mut query = match test.limit {
            Some(limit) => ir::mapped(query, |sql| standard::first_rows(sql, limit)),
            None => query.clone(),
        };
        let stored_as = match test.storage {
            FailureStorage::In(kind) => Some(kind),
            FailureStorage::OnRequest if self.options.store_failures => Some(RelationKind::Table),
            FailureStorage::OnRequest | FailureStorage::Nowhere => None,
        };
        let mut units = vec![];
        // The failing rows are committed first, or the failure would undo them.
        if let Some(kind) = stored_as {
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
