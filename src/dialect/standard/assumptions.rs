//! Checks that the database is still as the compile took it to be.

use super::checks::failure_if;
use super::columns::comparable;
use super::filled;
use super::probe;
use crate::dialect::{Dialect, Sorting};
use crate::ir::{Answer, Assumption, Probe, RowOrder, Sql, UserSql};
use crate::sql::{Relation, RelationKind};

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
    let stale_if = |change: &str, condition: &str| {
        let message = format!("{node}: {change} since the compile; probe again and recompile");
        failure_if(dialect, &message, condition)
    };

    match assumption {
        Assumption::Answer(query, answer) => {
            // The comparison may repeat the user's query, so the whole of it counts as theirs.
            let condition = answer_differs(dialect, query, answer);
            let check = stale_if("the answer to a query has changed", &condition);
            Sql::from(&UserSql::new(check, dialect.syntax()))
        }
        Assumption::Kind(relation, kind) => {
            let change = match kind {
                Some(_) => format!("{relation} has gone or changed its kind"),
                None => format!("{relation} has appeared"),
            };
            let expected = kind.map_or("", RelationKind::name);
            let condition = format!("coalesce({}, '') <> '{expected}'", listing(relation).kind);
            stale_if(&change, &condition).into()
        }
        Assumption::Columns(relation, names) => {
            let change = format!("the columns of {relation} have changed");
            stale_if(&change, &names_differ(dialect, &listing(relation), names)).into()
        }
        Assumption::ColumnTypes(relation, types) => {
            let change = format!("a column of {relation} has changed its type");
            stale_if(&change, &types_differ(dialect, &listing(relation), types)).into()
        }
    }
}

fn answer_differs(dialect: &dyn Dialect, query: &Probe, answer: &Answer) -> String {
    let mut expected = answer.printed_rows();
    let mut sorting = Sorting::AsGiven;

    // A query with no order of its own may give the same rows in another order each time.
    if query.order == RowOrder::Unordered {
        expected.sort();
        sorting = Sorting::ByBytes;
    }

    let rows = probe::answer(dialect, query, sorting);
    let found = format!("(select coalesce(all_rows, '') from (\n{rows}\n) as answer)");
    dialect.differs(&found, &dialect.literal(&expected.join(", ")))
}

fn name_literal(dialect: &dyn Dialect, name: &str) -> String {
    dialect.literal(&dialect.syntax().comparable(name))
}

fn names_differ(dialect: &dyn Dialect, listing: &Listing, names: &[String]) -> String {
    let mut known: Vec<String> = names.iter().map(|it| name_literal(dialect, it)).collect();
    if known.is_empty() {
        known.push("''".to_owned());
    }

    let count = names.len();
    let matching = format!(
        "count(case when {} in ({}) then 1 end)",
        comparable(dialect, "a"),
        filled(known, ", ")
    );
    format!(
        "(select count(*) <> {count}\n  or {matching} <> {count}\n  from ({}) as a)",
        listing.columns
    )
}

fn types_differ(dialect: &dyn Dialect, listing: &Listing, types: &[(String, String)]) -> String {
    let mut cases = vec![];
    for (column, data_type) in types {
        // A type's schema shows or not as the search path has it, so the last part decides.
        let last_part = data_type.rsplit('.').next().unwrap_or(data_type);
        cases.push(format!(
            "\n    when {} then {}",
            name_literal(dialect, column),
            dialect.literal(&last_part.to_lowercase())
        ));
    }

    let expected = format!("case {}{} end", comparable(dialect, "a"), cases.concat());
    let qualified = dialect.concat(&["'%.'", "expected"]);
    format!(
        "exists (select 1 from (\n  select lower(a.col_type) as found, {expected} as expected\n  \
         from ({}) as a) as types\n  where found <> expected and found not like {qualified})",
        listing.columns
    )
}
