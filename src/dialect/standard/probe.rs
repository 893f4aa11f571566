//! The read-only script that prints a catalog.

use crate::dialect::Dialect;
use crate::ir::CATALOG_FORMAT;
use crate::ir::ESCAPES;
use crate::ir::Probe;
use crate::ir::escaped;
use crate::sql::{CheckedQuery, Form, Relation};

/// An expression for a JSON string, or for `null`.
fn json_text(dialect: &dyn Dialect, text: &str) -> String {
    let replace = |text: String, (plain, code): &(char, &str)| {
        format!("replace({text}, {}, '{code}')", dialect.character(*plain))
    };
    format!(
        "coalesce({}, 'null')",
        dialect.concat(&[
            "'\"'",
            &ESCAPES.iter().fold(text.to_owned(), replace),
            "'\"'"
        ])
    )
}

/// An expression for a JSON array of expressions.
fn json_array(dialect: &dyn Dialect, items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    let inner = items.iter().flat_map(|item| ["', '", item]).skip(1);
    dialect.concat(
        &["'['"]
            .into_iter()
            .chain(inner)
            .chain(["']'"])
            .collect::<Vec<_>>(),
    )
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowOrder {
    AsGiven,
    ByBytes,
}

fn form(dialect: &dyn Dialect, query: &Probe) -> Option<Form> {
    CheckedQuery::new(&query.sql, dialect.syntax()).ok()?.form()
}

/// Whether the query is known to have no order of its own.
pub(super) fn is_unordered(dialect: &dyn Dialect, query: &Probe) -> bool {
    form(dialect, query).is_some_and(|form| !form.is_ordered)
}

/// A query for one row: `all_rows`, as JSON arrays with commas between, and a `type_N` for each column.
pub(super) fn answer(dialect: &dyn Dialect, query: &Probe, order: RowOrder) -> String {
    let form = form(dialect, query);
    let ordered = order == RowOrder::AsGiven;
    // Some engines drop the order of a subquery that has no limit.
    let limit = if form.is_some_and(|form| form.is_ordered && !form.is_limited) {
        "\nlimit 2147483647"
    } else {
        ""
    };
    let each =
        |part: &dyn Fn(usize) -> String| (1..=query.width).map(part).collect::<Vec<_>>().join(", ");
    let line = json_array(
        dialect,
        (1..=query.width).map(|at| json_text(dialect, &dialect.as_text(&format!("c{at}")))),
    );
    format!(
        "select {} as all_rows, {} from (\nwith asked ({}) as (\n{}{limit}\n)\nselect {line} as line, {} from asked{}\n) as answer_rows",
        dialect.joined("line", ", ", !ordered),
        each(&|at| format!("max(type_{at}) as type_{at}")),
        each(&|at| format!("c{at}")),
        query.sql,
        each(&|at| format!(
            "case when c{at} is not null then {} end as type_{at}",
            dialect.type_of(&format!("c{at}"))
        )),
        if ordered {
            " limit 2147483647"
        } else {
            " order by 1 limit 2147483647"
        },
    )
}

/// Both lists are sorted, and the relations have their stored names.
pub fn probe(dialect: &dyn Dialect, relations: &[Relation], queries: &[Probe]) -> String {
    let line = |text: &str| dialect.print(&dialect.literal(text), None);
    let comma = |at: usize, count: usize| if at + 1 < count { "," } else { "" };
    let mut script = line(&format!(
        "{{\"delsert_catalog\": {CATALOG_FORMAT}, \"relations\": ["
    ));
    for (at, relation) in relations.iter().enumerate() {
        let head = format!(
            "  {{\"schema\": \"{}\", \"name\": \"{}\", \"kind\": ",
            escaped(&relation.schema),
            escaped(&relation.identifier)
        );
        let kind = format!(
            "coalesce({}, 'null')",
            dialect.concat(&["'\"'", &dialect.kind_of(relation), "'\"'"])
        );
        script += &dialect.print(
            &dialect.concat(&[&dialect.literal(&head), &kind, "', \"columns\": ['"]),
            None,
        );
        let pair = json_array(
            dialect,
            ["col_name", "col_type"]
                .into_iter()
                .map(|text| json_text(dialect, text)),
        );
        let column = dialect.concat(&[
            "'    '",
            &pair,
            "case when col_position < max(col_position) over () then ',' else '' end",
        ]);
        let (blank, columns) = (
            dialect.syntax().quoted(" "),
            dialect.listed_columns(relation),
        );
        script += &format!(
            "select {column} as {blank}\nfrom ({columns}) as listed order by col_position;\n"
        );
        script += &line(&format!("  ]}}{}", comma(at, relations.len())));
    }
    script += &line("], \"answers\": [");
    for (at, query) in queries.iter().enumerate() {
        script += &line(&format!("  {{\"query\": \"{}\",", escaped(&query.sql)));
        let types = json_array(
            dialect,
            (1..=query.width).map(|at| json_text(dialect, &format!("type_{at}"))),
        );
        let fields = dialect.concat(&[
            "'    \"types\": '",
            &types,
            "', \"rows\": ['",
            "coalesce(all_rows, '')",
            "']'",
        ]);
        let failed =
            |message: &str| dialect.concat(&["'    \"error\": '", &json_text(dialect, message)]);
        script += &dialect.print(
            &format!(
                "(select {fields} from ({}) as answer)",
                answer(dialect, query, RowOrder::AsGiven)
            ),
            Some(&failed),
        );
        script += &line(&format!("  }}{}", comma(at, queries.len())));
    }
    script + &line("]}")
}
