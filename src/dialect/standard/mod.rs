//! SQL that every engine reads alike, written once over the few words that each dialect supplies.

mod checks;
mod clock;
mod history;
mod probe;
mod tests;

pub(super) use checks::{
    column_changes, merge_is_unambiguous, merged_columns_exist, names_found, null_keys_keep_rows,
};
pub use checks::{contract_holds, failure, seed_fits, still_true};
pub use clock::{expired, expiry_of, not_expired};
pub use history::{Change, History};
pub use probe::probe;
pub use tests::{Verdict, insert_row, same_rows, test_verdict};

use super::Dialect;
use crate::ir::{Placeholder, Window};
use crate::sql::Relation;
use crate::sql::edit::KeyPart;

pub fn column_list<'a>(dialect: &dyn Dialect, names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .map(|name| dialect.column(name))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The inside of CREATE TABLE's brackets.
pub(super) fn table_elements(
    dialect: &dyn Dialect,
    columns: &[(String, String)],
    constraints: &[String],
) -> String {
    let columns = columns
        .iter()
        .map(|(name, written)| format!("{} {written}", dialect.column(name)));
    columns
        .chain(constraints.iter().cloned())
        .map(|element| format!("\n  {element}"))
        .collect::<Vec<_>>()
        .join(",")
        + "\n"
}

pub(super) fn index_columns(dialect: &dyn Dialect, parts: &[KeyPart]) -> String {
    let part = |part: &KeyPart| {
        if let KeyPart::Expression(sql) = part {
            sql.clone()
        } else {
            dialect.key_part(part)
        }
    };
    parts.iter().map(part).collect::<Vec<_>>().join(", ")
}

pub fn all_rows(dialect: &dyn Dialect, relation: &Relation) -> String {
    format!("select * from {}", dialect.name_of(relation))
}

pub fn first_rows(query: &str, count: u32) -> String {
    format!("select * from (\n{query}\n) as all_rows limit {count}")
}

/// A query's columns with no rows. The outer join lets each of them be NULL.
pub fn shape_of(query: &str) -> String {
    format!(
        "select shape.* from (select 1 as one) as one left join (\n{query}\n) as shape on false limit 0"
    )
}

/// The start and the end of a microbatch window, from expressions for "the table is stored" and for the run's start.
pub(super) fn window_bounds(window: &Window, stored: &str, now: &str) -> [String; 2] {
    let Window {
        period,
        begin,
        lookback,
        fixed,
        ..
    } = window;
    let time =
        |at: &jiff::civil::DateTime| format!("timestamp '{}'", at.strftime("%Y-%m-%d %H:%M:%S%.f"));
    match fixed {
        Some((start, end)) => [time(start), time(end)],
        None => [
            format!(
                "case when {stored} then {now} - interval '{lookback} {period}' else {} end",
                time(begin)
            ),
            now.to_owned(),
        ],
    }
}

/// The rows of an input that fall in the current microbatch.
pub fn rows_in_batch(input: &str, event_time: &str) -> String {
    let [start, end] = [Placeholder::BatchStart, Placeholder::BatchEnd]
        .map(|bound| bound("%Y-%m-%d %H:%M:%S+00:00".into()).marker());
    format!("select * from {input} where {event_time} >= '{start}' and {event_time} < '{end}'")
}
