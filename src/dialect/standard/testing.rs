//! The SQL of data tests and unit tests.

use super::checks::failure_of;
use super::layout::{concat_filled, literals};
use super::{Standard, filled, names_found};
use crate::dialect::Sorting;
use crate::ir::{Literal, Sql, TestCheck, WorkTable};

/// How many of the rows that differ a failed unit test shows.
const ROWS_SHOWN: usize = 20;

impl Standard<'_> {
    /// `notes` are the lines of the message after its first.
    pub fn test_verdict(&self, test: &TestCheck, notes: &[String]) -> Sql {
        let verdict = &test.verdict;
        let warns = Sql::from("failures ").then(&verdict.warn_if);
        let (mut failed, mut is_reported) = match &verdict.error_if {
            None => (Sql::from("0"), warns),
            Some(same) if *same == verdict.warn_if => (Sql::from("1"), warns),
            Some(error_if) => {
                let fails = Sql::from("failures ").then(error_if);
                let failed = fails.clone().between("case when ", " then 1 else 0 end");
                (failed, fails.then(" or ").then(warns))
            }
        };

        let mut count = self.dialect.as_text("failures");
        if verdict.may_be_null {
            failed = failed.between("case when failures is null then 1 else ", " end");
            is_reported = Sql::from("failures is null or ").then(is_reported);
            count = format!("coalesce({count}, 'NULL, but fail_calc must give a number')");
        }

        let start = format!("test {}: failures = ", test.name);
        let mut parts = vec![self.dialect.literal(&start), count];
        for note in notes {
            parts.push(self.dialect.character('\n'));
            parts.extend(literals(self.dialect, note));
        }
        let message = concat_filled(self.dialect, &parts);

        Sql::from("select ")
            .then(failed)
            .then(format!(
                " as failed,\n  {message} as message\nfrom (select "
            ))
            .then(&verdict.count)
            .then(" as failures from (\n")
            .then(self.select(&test.failures))
            .then("\n) as dbt_internal_test) as counted\nwhere ")
            .then(is_reported)
    }

    /// One query for all the tests, so that its message can name each that fails.
    pub(super) fn gate(&self, tests: &[TestCheck], advice: &str) -> Sql {
        let dialect = self.dialect;
        let line_break = dialect.character('\n');
        let line = format!("({})", dialect.concat(&[&line_break, "message"]));
        let parts = [
            dialect.literal(&format!("{} fails its tests, ", self.plan.name)),
            dialect.literal("and is left as it was"),
            dialect.joined(&line, "", Sorting::ByBytes),
            line_break,
            dialect.literal(advice),
        ];

        let mut query = Sql::from(failure_of(dialect, &parts)).then("\nfrom (\n");
        for (at, test) in tests.iter().enumerate() {
            if at > 0 {
                query = query.then("\nunion all\n");
            }
            query = query.then(self.test_verdict(test, &test.notes));
        }
        query.then("\n) as verdicts having count(message) > 0")
    }

    /// A query for the first rows of a test that does not pass, each after the test's name.
    pub fn failing_rows(&self, test: &TestCheck, limit: u32) -> Sql {
        let label = self.dialect.literal(&format!("row of {}", test.name));
        let items = format!("{label} as failing, delsert_row.*");
        self.of_failing_rows(&items, test, limit)
    }

    /// As [`Self::failing_rows`], with a select list that reads `delsert_row`.
    pub fn of_failing_rows(&self, items: &str, test: &TestCheck, limit: u32) -> Sql {
        Sql::from(format!("select {items} from "))
            .then(self.source(&test.failures))
            .then(" as delsert_row\nwhere exists (\n")
            .then(self.test_verdict(test, &[]))
            .then(format!("\n) limit {limit}"))
    }

    pub fn insert_row(&self, table: WorkTable, cells: &[(String, Literal)]) -> String {
        let table = self.work(table);
        if cells.is_empty() {
            // An outer join with nothing gives one row of NULLs.
            return format!(
                "insert into {table}\n\
                 select t.* from (select 1 as one) as one left join {table} as t on false"
            );
        }

        let columns = filled(
            cells.iter().map(|(name, _)| self.dialect.column(name)),
            ", ",
        );
        let mut values = vec![];
        for (_, value) in cells {
            values.push(match value {
                Literal::Null => "null".to_owned(),
                Literal::Bare(text) => text.clone(),
                Literal::Text(text) => self.dialect.literal(text),
            });
        }
        format!(
            "insert into {table} ({columns})\n  values ({})",
            filled(values, ", ")
        )
    }

    /// Actual rows count as 1 and expected rows as -1, so equal rows must add up to nothing.
    pub(super) fn same_rows(&self, name: &str, columns: &[String]) -> String {
        let dialect = self.dialect;
        let mut selected = String::new();
        let mut grouped = String::new();
        if !columns.is_empty() {
            let exact: Vec<String> = columns
                .iter()
                .map(|name| dialect.exactly(&dialect.column(name)))
                .collect();
            selected = filled(columns.iter().map(|name| dialect.column(name)), ", ") + ", ";
            grouped = format!("\n  group by {}", filled(exact, ", "));
        }

        let line = self.differing_row(columns);
        let actual = self.work(WorkTable::Actual);
        let expected = self.work(WorkTable::Expected);
        let query = format!(
            "  select {line} as name
  from (select {selected}1 as delsert_side
    from {actual}
    union all select {selected}-1
    from {expected}) as both_sides{grouped}
  having sum(delsert_side) <> 0 order by 1 limit {ROWS_SHOWN}"
        );
        names_found(dialect, [&format!("unit test {name} failed: "), ""], &query)
    }

    /// An expression for a text such as `missing x2 id=7`.
    fn differing_row(&self, columns: &[String]) -> String {
        let dialect = self.dialect;
        let mut parts = vec![
            "case when sum(delsert_side) > 0 then 'unexpected' else 'missing' end".to_owned(),
            "' x'".to_owned(),
            dialect.as_text("abs(sum(delsert_side))"),
        ];
        for column in columns {
            let value = dialect.as_text(&dialect.column(column));
            parts.push(dialect.literal(&format!(" {column}=")));
            parts.push(format!("coalesce({value}, 'NULL')"));
        }
        concat_filled(dialect, &parts)
    }
}
