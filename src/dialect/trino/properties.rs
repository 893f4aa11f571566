//! What `CREATE OR REPLACE` would lose: it keeps a table's history, and none of its properties.

use super::Trino;
use crate::dialect::flat::Writer;
use crate::dialect::{Dialect, standard};
use crate::ir::{Plan, Step, WorkTable};
use crate::sql::scan::{self, Kind, Token};
use crate::sql::{Relation, RelationKind};

/// A check that names what the relation has and the project does not make again. A table must exist.
pub(super) fn lost(out: &Writer, kind: RelationKind, advice: &str) -> String {
    let relation = &out.plan.relation;
    let catalog = match relation.database.as_str() {
        "" => "current_catalog".to_owned(),
        name => Trino.literal(&name.to_lowercase()),
    };
    let columns = Trino.listing("columns", relation);
    let schema = Trino.literal(&relation.schema.to_lowercase());
    let identifier = Trino.literal(&relation.identifier.to_lowercase());

    let mut found = out.text(
        "comments",
        &[
            ("catalog", &catalog),
            ("columns", &columns),
            ("schema_text", &schema),
            ("identifier_text", &identifier),
        ],
    );
    if kind == RelationKind::Table {
        // https://trino.io/docs/current/connector/iceberg.html#metadata-tables
        let metadata =
            |table: &Relation, name: &str| table.sibling(format!("{}${name}", table.identifier));
        let state = out.work_table(WorkTable::State);
        found.push('\n');
        found += &out.text(
            "properties",
            &[
                ("columns", &columns),
                ("identifier_text", &identifier),
                (
                    "partitions",
                    &Trino.listing("columns", &metadata(relation, "partitions")),
                ),
                (
                    "properties",
                    &Trino.name_of(&metadata(relation, "properties")),
                ),
                (
                    "default_properties",
                    &Trino.name_of(&metadata(&state, "properties")),
                ),
                (
                    "snapshots",
                    &Trino.name_of(&metadata(relation, "snapshots")),
                ),
                (
                    "default_snapshots",
                    &Trino.name_of(&metadata(&state, "snapshots")),
                ),
            ],
        );
    }

    let remade: Vec<String> = remade(out.plan)
        .iter()
        .map(|name| Trino.literal(name))
        .collect();
    if !remade.is_empty() {
        found = format!(
            "  select name from (\n{found}\n  ) where name not in ({})",
            remade.join(", ")
        );
    }
    standard::names_found(
        &Trino,
        [
            &format!("writing {relation} anew would lose "),
            &format!("; {advice}"),
        ],
        &found,
    )
}

/// What `persist_docs` and the hooks give the relation on every run, by the names that [`lost`] uses.
fn remade(plan: &Plan) -> Vec<String> {
    let mut names = vec![];
    for step in plan.leaves() {
        match step {
            Step::Comment(comments) => {
                if comments.relation.is_some() {
                    names.push("its comment".to_owned());
                }
                for (column, _) in &comments.columns {
                    names.push(format!("the comment on {}", column.to_lowercase()));
                }
            }
            Step::Run(statement) => names.extend(made_by(&statement.sql.tokens(), &plan.relation)),
            _ => {}
        }
    }
    names
}

/// Reads `COMMENT ON ... IS` and `ALTER TABLE ... SET PROPERTIES`, where they are about this relation.
fn made_by(tokens: &[Token], relation: &Relation) -> Vec<String> {
    let name = |token: &Token| {
        token
            .name(Trino.syntax())
            .unwrap_or_default()
            .to_lowercase()
    };
    let is_relation = |token: &Token| name(token) == relation.identifier.to_lowercase();
    let Some(verb) = tokens.iter().position(|token| token.is_any("is set")) else {
        return vec![];
    };

    match (&tokens[..verb], &tokens[verb + 1..]) {
        ([comment, _, kind, .., table, _, column], _)
            if comment.is("comment") && kind.is("column") =>
        {
            if is_relation(table) {
                vec![format!("the comment on {}", name(column))]
            } else {
                vec![]
            }
        }
        ([comment, .., table], _) if comment.is("comment") && is_relation(table) => {
            vec!["its comment".into()]
        }
        ([alter, .., table], [properties, assignments @ ..])
            if alter.is("alter") && properties.is("properties") && is_relation(table) =>
        {
            let mut names = vec![];
            for assignment in scan::split(assignments, Kind::Comma) {
                names.push(match name(&assignment[0]).as_str() {
                    "partitioning" => "how it is partitioned".to_owned(),
                    "format" => "the property write.format.default".to_owned(),
                    other => format!("the property {}", other.replace('_', ".")),
                });
            }
            names
        }
        _ => vec![],
    }
}
