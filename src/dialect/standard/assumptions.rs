//! Checks that the database is still as the compile took it to be.

use super::checks::{failure_if, failure_of, names_found};
use super::columns::{comparable, comparable_literal};
use super::filled;
use super::probe;
use crate::dialect::{Dialect, Sorting};
use crate::ir::{Answer, Assumption, Probe, RowOrder, Sql, UserSql};
use crate::sql::{Relation, RelationKind};

/// It comes before the details, which an engine may cut off.
const WAYS_OUT: &str = "use compile --staged or probe again";
/// How many characters of the catalog's rows a message quotes.
const QUOTED_ROWS: usize = 60;
/// Counting the new rows repeats the catalog's in the script, so a long answer goes without.
const MOST_ROWS_MATCHED: usize = 100;

/// How a script looks a relation up in the catalog.
pub struct Listing {
    /// See [`Dialect::kind_of`].
    pub kind: String,
    /// See [`Dialect::listed_columns`].
    pub columns: String,
}

impl Listing {
    pub fn of(dialect: &dyn Dialect, relation: &Relation) -> Self {
        Self {
            kind: dialect.kind_of(relation),
            columns: dialect.listed_columns(relation),
        }
    }
}

/// `look_up` is given a relation with its name as stored.
pub fn assumption_holds(
    dialect: &dyn Dialect,
    node: &str,
    assumption: &Assumption,
    look_up: impl Fn(&Relation) -> Listing,
) -> Sql {
    let listing = |relation: &Relation| look_up(&relation.stored(dialect.syntax()));
    let stale = |change: &str| format!("{node}: {change}; {WAYS_OUT}");

    match assumption {
        Assumption::Answer(query, answer, origin) => {
            let message = stale(&format!("the query at {origin} has another answer"));
            // The check holds the user's query, so the whole of it counts as theirs.
            let check = same_answer(dialect, &message, query, answer);
            Sql::from(&UserSql::new(check, dialect.syntax()))
        }
        Assumption::Names(query, answer, origin) => {
            let Some(any_columns) = dialect.any_columns() else {
                return failure_if(
                    dialect,
                    &format!("{node}: the catalog is another engine's"),
                    "true",
                )
                .into();
            };
            let found = probe::names(dialect, any_columns, &query.sql);
            let condition = dialect.differs(&found, &dialect.literal(&answer.printed_names()));
            let check = failure_if(
                dialect,
                &stale(&format!(
                    "the columns of the query at {origin} have changed"
                )),
                &condition,
            );
            Sql::from(&UserSql::new(check, dialect.syntax()))
        }
        Assumption::Kind(relation, kind) => {
            let change = match kind {
                Some(kind) => format!("{relation} is missing, or is no {}", kind.name()),
                None => format!("{relation} has appeared"),
            };
            let expected = kind.map_or("", RelationKind::name);
            let condition = format!("coalesce({}, '') <> '{expected}'", listing(relation).kind);
            failure_if(dialect, &stale(&change), &condition).into()
        }
        Assumption::Unbuilt(relation) => {
            let message = format!(
                "{node}: {relation} exists, so --defer prefers it; probe with the same flags and recompile, \
                 or pass --favor-state"
            );
            let condition = format!("coalesce({}, '') <> ''", listing(relation).kind);
            failure_if(dialect, &message, &condition).into()
        }
        Assumption::Columns(relation, names) => {
            let message = stale(&format!("the columns of {relation} have changed")) + ". Changes: ";
            let changes = changed_names(dialect, &listing(relation), names);
            names_found(dialect, [&message, ""], &changes).into()
        }
        Assumption::ColumnTypes(relation, types) => {
            let message = stale(&format!("the types of {relation} have changed")) + ". Changes: ";
            let changes = changed_types(dialect, &listing(relation), types);
            names_found(dialect, [&message, ""], &changes).into()
        }
    }
}

/// The database's rows are counted but not quoted, since logs have more readers than tables do.
fn same_answer(dialect: &dyn Dialect, message: &str, query: &Probe, answer: &Answer) -> String {
    let mut expected = answer.printed_rows();
    let mut sorting = Sorting::AsGiven;

    // A query with no order of its own may give the same rows in another order each time.
    if query.order == RowOrder::Unordered {
        expected.sort();
        sorting = Sorting::ByBytes;
    }

    let mut figures = ", count(*) as row_count".to_owned();
    let mut parts = vec![
        dialect.literal(message),
        dialect.literal(&format!(". The catalog has {}", rows_in_brief(&expected))),
        dialect.literal(". The database has "),
        dialect.as_text("row_count"),
    ];
    if (1..=MOST_ROWS_MATCHED).contains(&expected.len()) {
        let known = filled(expected.iter().map(|row| dialect.literal(row)), ", ");
        let line = dialect.to_the_letter("line");
        figures += &format!(",\n  count(case when {line} not in ({known}) then 1 end) as new_rows");
        parts.extend([
            dialect.literal(" ("),
            dialect.as_text("new_rows"),
            dialect.literal(" new)"),
        ]);
    }

    let failure = failure_of(dialect, &parts);
    let rows = probe::answer(dialect, query, sorting, &figures);
    let expected = dialect.literal(&expected.join(", "));
    let differs = dialect.differs("coalesce(all_rows, '')", &expected);
    format!("{failure}\nfrom (\n{rows}\n) as answer\nwhere {differs}")
}

fn rows_in_brief(rows: &[String]) -> String {
    let mut quoted = rows.join(" ");
    if let Some((end, _)) = quoted.char_indices().nth(QUOTED_ROWS) {
        quoted.replace_range(end.., "...");
    }
    match rows.len() {
        0 => "no rows".to_owned(),
        1 => format!("1 row: {quoted}"),
        count => format!("{count} rows: {quoted}"),
    }
}

/// A query with a `name` for each column that was added or removed, which says so.
fn changed_names(dialect: &dyn Dialect, listing: &Listing, names: &[String]) -> String {
    let found = format!(
        "select {} as col from ({}) as a",
        comparable(dialect, "a"),
        listing.columns
    );
    let added = dialect.concat(&["'added '", "col"]);
    if names.is_empty() {
        return format!("select {added} as name from ({found}) as listed");
    }

    let known: Vec<String> = names
        .iter()
        .map(|it| comparable_literal(dialect, it))
        .collect();
    let known = dialect.row_for_each(&known);
    let removed = dialect.concat(&["'removed '", "col"]);
    format!(
        "with known (col) as ({known}),
  listed as ({found})
select {added} as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then {removed} else 'it does not exist' end
  from known where col not in (select col from listed)"
    )
}

/// A query with a `name` for each column that has another type, which gives both types.
fn changed_types(dialect: &dyn Dialect, listing: &Listing, types: &[(String, String)]) -> String {
    let mut cases = vec![];
    for (column, data_type) in types {
        // A type's schema shows or not as the search path has it, so the last part decides.
        let last_part = data_type.rsplit('.').next().unwrap_or(data_type);
        cases.push(format!(
            "\n    when {} then {}",
            comparable_literal(dialect, column),
            dialect.literal(&last_part.to_lowercase())
        ));
    }

    let expected = format!("case {}{} end", comparable(dialect, "a"), cases.concat());
    let qualified = dialect.concat(&["'%.'", "expected"]);
    let change = dialect.concat(&["col_name", "' was '", "expected", "' and is '", "found"]);
    format!(
        "select {change} as name from (\n  \
         select a.col_name, lower(a.col_type) as found, {expected} as expected\n  \
         from ({}) as a) as types\n  where found <> expected and found not like {qualified}",
        listing.columns
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_answer_is_cut_between_characters() {
        assert_eq!(rows_in_brief(&[]), "no rows");
        assert_eq!(rows_in_brief(&["a".into(), "b".into()]), "2 rows: a b");

        let expected = format!("1 row: {}...", "é".repeat(QUOTED_ROWS));
        assert_eq!(rows_in_brief(&["é".repeat(99)]), expected);
    }
}
