//! Data tests and unit tests.

use indexmap::{IndexMap, IndexSet};

use super::{Planner, query_of};
use crate::compile::{Branch, Fixture, UnitTest};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::spec::DataTest;
use crate::ir::{
    Check, Condition, Content, Guarded, Query, Select, Step, Table, TestCheck, Verdict, WorkTable,
    wrapped,
};

impl Planner<'_> {
    pub(super) fn data_test(
        &mut self,
        test: &DataTest,
        branches: &[Guarded<Branch>],
    ) -> Result<()> {
        let verdicts = self.verdicts(test)?;
        let mut failures = failures_of(test, branches);
        let storage = test.storage.kind(self.options.store_failures);

        // The failing rows are committed first, or the failure would undo them.
        if let Some(kind) = storage {
            self.build(&[], kind, Content::Query(failures), None)?;
            self.steps.push(Step::CarryOver);
            self.end_building_unit();
            failures = all_rows(Table::Target);
        }

        let notes = self.notes_of_test(storage.is_some());
        for Guarded { when, item } in failures {
            let checks = self.checks_of_test(&item, &verdicts, &notes);
            self.show_failures(&when, &checks);
            for check in checks {
                self.steps.push_when(&when, Step::Check(Check::Test(check)));
            }
        }
        Ok(())
    }

    /// One check for each verdict.
    pub(super) fn checks_of_test(
        &self,
        failures: &Select,
        verdicts: &[Verdict],
        notes: &[String],
    ) -> Vec<TestCheck> {
        let check = |verdict: &Verdict| TestCheck {
            name: self.node.name.clone(),
            failures: failures.clone(),
            verdict: verdict.clone(),
            notes: notes.to_vec(),
        };
        verdicts.iter().map(check).collect()
    }

    /// Prints a test's rows if the user asks for them. That has to come before a failure.
    pub(super) fn show_failures(&mut self, when: &[Condition], checks: &[TestCheck]) {
        if let Some(limit) = self.options.show_failures
            && let Some(check) = checks.last()
        {
            self.steps
                .push_when(when, Step::ShowFailures(check.clone(), limit));
        }
    }

    /// Where a warning is to fail the run, `warn_if` is an `error_if` too. A test that has two
    /// different conditions is then judged by each.
    pub(super) fn verdicts(&self, test: &DataTest) -> Result<Vec<Verdict>> {
        let error_if = test.error_if.as_ref();
        let conditions = if !self.manifest.flags.fails_warning_tests(self.options) {
            vec![error_if]
        } else if error_if.is_some_and(|sql| sql.value != test.warn_if.value) {
            vec![Some(&test.warn_if), error_if]
        } else {
            vec![Some(&test.warn_if)]
        };

        let mut verdicts = vec![];
        for error_if in conditions {
            verdicts.push(Verdict {
                count: self.user_sql(&test.fail_calc)?,
                may_be_null: test.fail_calc.value != DataTest::DEFAULT_FAIL_CALC,
                warn_if: self.user_sql(&test.warn_if)?,
                error_if: error_if.map(|sql| self.user_sql(sql)).transpose()?,
            });
        }
        Ok(verdicts)
    }

    pub(super) fn unit_test(&mut self, test: &UnitTest) -> Result<()> {
        for given in &test.given {
            self.fixture(given.table, &given.fixture, &query_of(&given.real));
        }
        self.actions(&self.compiled.actions)?;

        self.steps.push(Step::Stage {
            table: WorkTable::Actual,
            query: query_of(&test.query),
        });
        let actual = all_rows(Table::Work(WorkTable::Actual));
        self.fixture(WorkTable::Expected, &test.expected, &actual);
        self.steps.push(Step::Check(Check::SameRows {
            name: self.node.name.clone(),
            columns: self.compared_columns(&test.expected)?,
        }));

        for given in &test.given {
            self.steps.push(Step::Drop(given.table));
        }
        self.steps.push(Step::Drop(WorkTable::Actual));
        self.steps.push(Step::Drop(WorkTable::Expected));
        Ok(())
    }

    /// As in dbt, only the columns that the expected rows name are compared.
    fn compared_columns(&self, expected: &Fixture) -> Result<Vec<String>> {
        let names: IndexSet<&str> = match expected {
            Fixture::Rows(rows) => rows
                .iter()
                .flatten()
                .map(|(name, _)| name.as_str())
                .collect(),
            Fixture::Query(_, Some(columns)) => columns.names().collect(),
            Fixture::Query(_, None) => {
                return Err(Diagnostic::error(format!(
                    "the SQL that `{}` expects must name each of its columns",
                    self.node.name
                )));
            }
        };

        // Rows may spell one column in different letter case.
        let mut by_comparable = IndexMap::new();
        for name in names {
            let comparable = self.dialect.syntax().comparable(name);
            by_comparable.entry(comparable).or_insert(name);
        }
        Ok(by_comparable.into_values().map(String::from).collect())
    }

    /// Makes a work table with the fixture's rows. Listed rows take the columns of `like`.
    fn fixture(&mut self, table: WorkTable, fixture: &Fixture, like: &Query) {
        match fixture {
            Fixture::Query(sql, _) => {
                let query = vec![Guarded::always(Select::User(sql.clone()))];
                self.steps.push(Step::Stage { table, query });
            }
            Fixture::Rows(rows) => {
                let query = wrapped(like, Select::Shape);
                self.steps.push(Step::Stage { table, query });
                for cells in rows.iter().cloned() {
                    self.steps.push(Step::InsertRow { table, cells });
                }
            }
        }
    }
}

/// The query for a test's failing rows, under its `limit`.
pub(super) fn failures_of(test: &DataTest, branches: &[Guarded<Branch>]) -> Query {
    let failures = query_of(branches);
    match test.limit {
        Some(limit) => wrapped(&failures, |inner| Select::FirstRows(inner, limit)),
        None => failures,
    }
}

fn all_rows(table: Table) -> Query {
    vec![Guarded::always(Select::AllRows(table))]
}
