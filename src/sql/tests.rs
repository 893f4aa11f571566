//! What the tests of SQL share, and the two lists of queries that pass through every step.

use super::{CheckedQuery, Column, Columns, ParsedQuery, Syntax};
use crate::dialect;

pub fn syntax_of(engine: &str) -> &'static Syntax {
    dialect::named(engine).unwrap().syntax()
}

pub fn postgres() -> &'static Syntax {
    syntax_of("postgres")
}

pub fn parsed(sql: &str, syntax: &Syntax) -> ParsedQuery {
    CheckedQuery::new(sql, syntax).unwrap().parse().unwrap()
}

/// Each column as `name`, or as `name type` if its type is known.
pub fn shown(columns: &Columns) -> String {
    let show = |column: &Column| match &column.data_type {
        Some(data_type) => format!("{} {data_type}", column.name),
        None => column.name.to_string(),
    };
    columns.iter().map(show).collect::<Vec<_>>().join(", ")
}

/// Each line is a query that PostgreSQL accepts, with `⏎` for a line break.
#[test]
fn no_valid_query_is_refused_or_changed() {
    for line in include_str!("../../tests/cases/valid-postgres.txt").lines() {
        let sql = line.replace('⏎', "\n");
        let query =
            CheckedQuery::new(&sql, postgres()).unwrap_or_else(|fault| panic!("{sql}: {fault:?}"));
        assert_eq!(query.text(), sql);
        assert!(query.parse().is_ok(), "{sql}");
    }
}

fn verdict(sql: &str) -> &'static str {
    match CheckedQuery::new(sql, postgres()).and_then(|query| query.parse()) {
        Err(_) => "error",
        Ok(ParsedQuery::Unknown(_)) => "unparsed",
        Ok(ParsedQuery::Tree(_) | ParsedQuery::Misread) => "parsed",
    }
}

/// The head of the file explains its verdicts.
#[test]
fn each_broken_query_gets_its_verdict() {
    let mut surprises = vec![];
    for line in include_str!("../../tests/cases/broken-postgres.txt").lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }

        let (expected, sql) = line.split_once(": ").unwrap();
        let found = verdict(sql);
        if found != expected {
            surprises.push(format!("{found}, not {expected}: {sql}"));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}
