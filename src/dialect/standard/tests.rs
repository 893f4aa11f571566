//! The SQL of data tests and unit tests.

use super::column_list;
use crate::dialect::Dialect;
use crate::ir::Literal;
use crate::sql::Relation;

/// How a test's rows become a pass, a warning or a failure.
#[derive(Debug)]
pub struct Verdict {
    pub count: String,
    /// Each goes after the count, as `> 10` does.
    pub warn_if: String,
    /// `None` for a test that only ever warns.
    pub error_if: Option<String>,
}

pub fn test_verdict(dialect: &dyn Dialect, name: &str, query: &str, verdict: &Verdict) -> String {
    let Verdict {
        count,
        warn_if,
        error_if,
    } = verdict;
    let (failed, reported) = match error_if {
        None => ("0".to_owned(), format!("failures {warn_if}")),
        Some(same) if same == warn_if => ("1".to_owned(), format!("failures {warn_if}")),
        Some(error_if) => (
            format!("case when failures {error_if} then 1 else 0 end"),
            format!("failures {error_if} or failures {warn_if}"),
        ),
    };
    let message = dialect.concat(&[
        &dialect.literal(&format!("test {name}: failures = ")),
        &dialect.as_text("failures"),
    ]);
    format!(
        "select {failed} as failed, {message} as message\nfrom (select {count} as failures from (\n{query}\n) as dbt_internal_test) as counted\nwhere {reported}"
    )
}

pub fn insert_row(dialect: &dyn Dialect, table: &Relation, row: &[(String, Literal)]) -> String {
    let literal = |(_, value): &(String, Literal)| match value {
        Literal::Null => "null".to_owned(),
        Literal::Bare(text) => text.clone(),
        Literal::Text(text) => dialect.literal(text),
    };
    let (table, values) = (
        dialect.name_of(table),
        row.iter().map(literal).collect::<Vec<_>>().join(", "),
    );
    match row {
        [] => format!(
            "insert into {table} select t.* from (select 1 as one) as one left join {table} as t on false"
        ),
        _ => format!(
            "insert into {table} ({}) values ({values})",
            column_list(dialect, row.iter().map(|(column, _)| column.as_str()))
        ),
    }
}

/// Fails, showing the rows, unless the two tables hold the same rows in these columns.
pub fn same_rows(
    dialect: &dyn Dialect,
    name: &str,
    actual: &Relation,
    expected: &Relation,
    columns: &[&str],
) -> String {
    const ROWS_SHOWN: usize = 20;
    let shown = |column: &&str| {
        [
            dialect.literal(&format!(" {column}=")),
            format!(
                "coalesce({}, 'NULL')",
                dialect.as_text(&dialect.column(column))
            ),
        ]
    };
    let side = "case when sum(delsert_side) > 0 then 'unexpected' else 'missing' end".to_owned();
    let parts: Vec<String> = [
        side,
        "' x'".into(),
        dialect.as_text("abs(sum(delsert_side))"),
    ]
    .into_iter()
    .chain(columns.iter().flat_map(shown))
    .collect();
    let line = dialect.concat(&parts.iter().map(String::as_str).collect::<Vec<_>>());
    let list = column_list(dialect, columns.iter().copied());
    let (selected, grouped) = if columns.is_empty() {
        (String::new(), String::new())
    } else {
        (
            format!("{list}, "),
            format!(
                "group by {} ",
                columns
                    .iter()
                    .map(|name| dialect.exactly(&dialect.column(name)))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        )
    };
    let query = format!(
        "  select {line} as name\n  from (select {selected}1 as delsert_side from {}\n    union all select {selected}-1 from {}) as both_sides\n  \
         {grouped}having sum(delsert_side) <> 0 order by 1 limit {ROWS_SHOWN}",
        dialect.name_of(actual),
        dialect.name_of(expected),
    );
    super::names_found(dialect, [&format!("unit test {name} failed: "), ""], &query)
}
