//! The read-only script that prints a catalog, as JSON.

use super::filled;
use crate::dialect::{Dialect, Sorting};
use crate::ir::{CATALOG_FORMAT, ESCAPES, Place, Probe, RowOrder, escaped};
use crate::sql::Relation;

/// Some engines drop the order of a subquery that has no limit.
const NO_LIMIT: &str = "limit 2147483647";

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
        "select {} as {}\nfrom ({}) as listed order by col_position;\n",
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
    let types = json_array(dialect, &per_column(query, |at| format!("type_{at}")));
    let fields = dialect.concat(&[
        "'    \"types\": '",
        &types,
        "', \"rows\": ['",
        "coalesce(all_rows, '')",
        "']'",
    ]);
    let rows = answer(dialect, query, Sorting::AsGiven, "");
    let on_error =
        |message: &str| dialect.concat(&["'    \"error\": '", &json_text(dialect, message)]);

    let text = format!("(select {fields}\nfrom (\n{rows}\n) as answer)");
    if let Some(relation) = &query.only_with {
        let kind = dialect.kind_of(&relation.stored(dialect.syntax()));
        let absent = on_error(&dialect.literal(&format!("{relation} does not exist")));
        let [asking, instead] = [&text, &absent].map(|it| dialect.print(it, None));
        if let Some(guarded) = dialect.either(&format!("{kind} is not null"), &asking, &instead) {
            return guarded;
        }
    }
    dialect.print(&text, Some(&on_error))
}

/// A query for one row: `all_rows`, as JSON arrays with commas between, and a `type_N` for each
/// column. `figures` goes on with its select list, and may aggregate each row's `line`.
pub(super) fn answer(
    dialect: &dyn Dialect,
    query: &Probe,
    sorting: Sorting,
    figures: &str,
) -> String {
    let mut asked = query.sql.clone();
    if query.order == RowOrder::Ordered {
        asked = format!("{asked}\n{NO_LIMIT}");
    }
    let order = match sorting {
        Sorting::AsGiven => "",
        Sorting::ByBytes => " order by 1",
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
fn json_text(dialect: &dyn Dialect, text: &str) -> String {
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
