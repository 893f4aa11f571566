//! The read-only script that prints a catalog, as JSON.

use super::filled;
use crate::dialect::{Dialect, Sorting};
use crate::ir::{CATALOG_FORMAT, ESCAPES, Place, Probe, RowOrder, escaped};
use crate::sql::Relation;

/// Some engines drop the order of a subquery that has no limit.
const NO_LIMIT: &str = "limit 2147483647";

/// Makes the text to print from an expression for an error's message.
pub type OnError<'a> = &'a dyn Fn(&str) -> String;

/// How an engine answers a query whose columns only it knows.
#[derive(Debug)]
pub struct AnyColumns {
    /// A query for the `col_name` of each column, in order, which needs no rows.
    pub names: fn(query: &str) -> String,
    /// Prints `text`, which aggregates the query's rows. Each has two JSON arrays: `line` of its
    /// cells, and `types`.
    pub print: fn(text: &str, query: &str, OnError) -> String,
}

/// Both lists are sorted, and the relations have their stored names.
pub fn probe(
    dialect: &dyn Dialect,
    relations: &[Relation],
    queries: &[Probe],
    versions: &[u64],
    places: &[Place],
) -> String {
    let line = |text: &str| dialect.print(&dialect.literal(text), None);
    let comma = |at: usize, count: usize| if at + 1 < count { "," } else { "" };

    let mut script = line(&format!(
        "{{\"delsert_catalog\": {CATALOG_FORMAT}, \"relations\": ["
    ));
    for (at, relation) in relations.iter().enumerate() {
        script += &print_kind(dialect, relation);
        script += &print_columns(dialect, relation);
        script += &print_end(dialect, relation, comma(at, relations.len()));
    }

    if !places.is_empty() {
        script += &line("], \"nodes\": [");
    }
    for (at, place) in places.iter().enumerate() {
        script += &line(&format!(
            "  {}{}",
            node_entry(place),
            comma(at, places.len())
        ));
    }

    if !versions.is_empty() {
        script += &line("], \"versions\": [");
    }
    for (at, version) in versions.iter().enumerate() {
        script += &line(&format!(
            "  \"{version:016x}\"{}",
            comma(at, versions.len())
        ));
    }

    script += &line("], \"answers\": [");
    for (at, query) in queries.iter().enumerate() {
        script += &line(&format!("  {{\"query\": \"{}\",", escaped(&query.sql)));
        script += &print_answer(dialect, query);
        script += &line(&format!("  }}{}", comma(at, queries.len())));
    }
    script + &line("]}")
}

fn node_entry(place: &Place) -> String {
    format!(
        "{{\"id\": \"{}\", \"database\": \"{}\", \"schema\": \"{}\", \"name\": \"{}\"}}",
        escaped(&place.id),
        escaped(&place.relation.database),
        escaped(&place.relation.schema),
        escaped(&place.relation.identifier)
    )
}

fn print_kind(dialect: &dyn Dialect, relation: &Relation) -> String {
    let head = dialect.literal(&format!(
        "  {{\"schema\": \"{}\", \"name\": \"{}\", \"kind\": ",
        escaped(&relation.schema),
        escaped(&relation.identifier)
    ));
    let kind = quoted_or_null(dialect, &dialect.kind_of(relation));
    dialect.print(&dialect.concat(&[&head, &kind, "', \"columns\": ['"]), None)
}

fn print_columns(dialect: &dyn Dialect, relation: &Relation) -> String {
    let pair = json_array(dialect, &["col_name".into(), "col_type".into()]);
    let comma = "case when col_position < max(col_position) over () then ',' else '' end";
    format!(
        "select {} as {}\nfrom ({}) as listed order by col_position asc;\n",
        dialect.concat(&["'    '", &pair, comma]),
        dialect.syntax().quoted(" "),
        dialect.listed_columns(relation)
    )
}

/// Closes a relation's columns and then its entry, with its user-defined types between if it has any.
fn print_end(dialect: &dyn Dialect, relation: &Relation, comma: &str) -> String {
    let Some(types) = dialect.user_types(relation) else {
        return dialect.print(&dialect.literal(&format!("  ]}}{comma}")), None);
    };

    let pair = json_array(dialect, &["type_name".into(), "base_type".into()]);
    let pairs = dialect.joined("line", ", ", Sorting::ByBytes);
    let field = dialect.concat(&["', \"types\": ['", &pairs, "']'"]);
    let optional = format!(
        "(select case when count(*) > 0 then {field} else '' end\n\
         from (select {pair} as line\nfrom ({types}) as types order by 1) as pairs)"
    );
    dialect.print(
        &dialect.concat(&["'  ]'", &optional, &format!("'}}{comma}'")]),
        None,
    )
}

fn print_answer(dialect: &dyn Dialect, query: &Probe) -> String {
    let on_error =
        |message: &str| dialect.concat(&["'    \"error\": '", &json_text(dialect, message)]);
    let asking = print_rows(dialect, query, &on_error);
    let Some(relation) = &query.only_with else {
        return asking;
    };

    let kind = dialect.kind_of(&relation.stored(dialect.syntax()));
    let absent = on_error(&dialect.literal(&format!("{relation} does not exist")));
    let instead = dialect.print(&absent, None);
    dialect
        .either(&format!("{kind} is not null"), &asking, &instead)
        .unwrap_or(asking)
}

fn print_rows(dialect: &dyn Dialect, query: &Probe, on_error: OnError) -> String {
    let opening = match query.untied {
        Some(_) => "'    \"untied\": true, ",
        None => "'    ",
    };

    if let Some(any_columns) = dialect.any_columns()
        && query.asks_names
    {
        let fields = dialect.concat(&[
            &format!("{opening}\"names\": ['"),
            &names(dialect, any_columns, &query.sql),
            "'], \"types\": '",
            "coalesce(max(types), '[]')",
            "', \"rows\": ['",
            &format!(
                "coalesce({}, '')",
                dialect.joined("line", ", ", Sorting::AsGiven)
            ),
            "']'",
        ]);
        return (any_columns.print)(&fields, &asked(query), on_error);
    }

    let types = json_array(dialect, &per_column(query, |at| format!("type_{at}")));
    let fields = dialect.concat(&[
        &format!("{opening}\"types\": '"),
        &types,
        "', \"rows\": ['",
        "coalesce(all_rows, '')",
        "']'",
    ]);
    let rows = answer(dialect, query, Sorting::AsGiven, "");

    let text = format!("(select {fields}\nfrom (\n{rows}\n) as answer)");
    dialect.print(&text, Some(on_error))
}

/// An expression for the names of a query's columns, as JSON strings with commas between.
pub(super) fn names(dialect: &dyn Dialect, any_columns: &AnyColumns, sql: &str) -> String {
    let all_names = dialect.joined(&json_text(dialect, "col_name"), ", ", Sorting::AsGiven);
    format!(
        "(select {all_names}\nfrom ({}) as named)",
        (any_columns.names)(sql)
    )
}

/// The query in a form that keeps its order as a subquery.
fn asked(query: &Probe) -> String {
    let sql = query.untied.as_ref().unwrap_or(&query.sql);
    match query.order {
        RowOrder::Ordered => format!("{sql}\n{NO_LIMIT}"),
        _ => sql.clone(),
    }
}

/// A query for one row: `all_rows`, as JSON arrays with commas between, and a `type_N` for each
/// column. `figures` goes on with its select list, and may aggregate each row's `line`.
pub(super) fn answer(
    dialect: &dyn Dialect,
    query: &Probe,
    sorting: Sorting,
    figures: &str,
) -> String {
    let asked = asked(query);
    let order = match sorting {
        Sorting::AsGiven => "",
        Sorting::ByBytes => " order by 1 asc",
    };

    let names = filled(per_column(query, |at| format!("c{at}")), ", ");
    let cells = per_column(query, |at| dialect.as_text(&format!("c{at}")));
    let line = json_array(dialect, &cells);
    let types = per_column(query, |at| {
        let data_type = dialect.type_of(&format!("c{at}"));
        format!("case when c{at} is not null then {data_type} end as type_{at}")
    });
    let types = types.join(",\n  ");

    let all_rows = dialect.joined("line", ", ", sorting);
    let any_types = per_column(query, |at| format!("max(type_{at}) as type_{at}"));
    let any_types = filled(any_types, ", ");
    format!(
        "select {all_rows} as all_rows{figures},
  {any_types} from (
with asked ({names}) as (
{asked}
)
select {line} as line,
  {types}
from asked{order} {NO_LIMIT}
) as answer_rows"
    )
}

/// A text for each column of the query, counted from 1.
fn per_column(query: &Probe, text: impl Fn(usize) -> String) -> Vec<String> {
    (1..=query.width).map(text).collect()
}

fn quoted_or_null(dialect: &dyn Dialect, text: &str) -> String {
    format!(
        "coalesce({}, 'null')",
        dialect.concat(&["'\"'", text, "'\"'"])
    )
}

/// An expression for a JSON string, or for `null`.
pub fn json_text(dialect: &dyn Dialect, text: &str) -> String {
    let opening = "replace(".repeat(ESCAPES.len() - 1);
    let closings = ESCAPES.map(|(plain, code)| format!("{}, '{code}')", dialect.character(plain)));
    let escaped = format!(
        "replace(\n  {opening}{text},\n    {}",
        filled(closings, ", ")
    );
    quoted_or_null(dialect, &escaped)
}

/// An expression for a JSON array of strings, from an expression for each.
fn json_array(dialect: &dyn Dialect, texts: &[String]) -> String {
    let items: Vec<String> = texts.iter().map(|text| json_text(dialect, text)).collect();

    let mut parts = vec!["'['"];
    for (at, item) in items.iter().enumerate() {
        if at > 0 {
            parts.push("', '");
        }
        parts.push(item);
    }
    parts.push("']'");
    dialect.concat(&parts)
}
