//! The properties that the project gives a table, and those that `CREATE OR REPLACE` would lose. It
//! keeps a table's history, and none of its properties.

use super::Trino;
use crate::dialect::flat::Writer;
use crate::dialect::{Dialect, standard};
use crate::ir::{Build, Plan, Step, WorkTable};
use crate::sql::scan::{self, Kind, Token};
use crate::sql::{Relation, RelationKind};

const ITS_COMMENT: &str = "its comment";

fn build_of(plan: &Plan) -> Option<&Build> {
    plan.leaves().find_map(|step| match step {
        Step::Build(build) => Some(build),
        _ => None,
    })
}

/// What follows the relation's name in its CREATE.
pub(super) fn of_relation(plan: &Plan) -> String {
    match build_of(plan) {
        Some(build) if build.reads_as_invoker => " security invoker".to_owned(),
        Some(build) if build.kind == RelationKind::Table => with(build.properties.iter()),
        _ => String::new(),
    }
}

/// The same for the new table that the stored one is compared with. That has its own columns and place.
pub(super) fn of_sample(plan: &Plan) -> String {
    let suits_any_table = |(name, _): &&(String, String)| {
        !["partition", "sorted", "bucket", "bloom", "location"]
            .iter()
            .any(|word| name.contains(word))
    };
    let properties = build_of(plan).map_or(&[][..], |build| &build.properties);
    with(properties.iter().filter(suits_any_table))
}

fn with<'a>(properties: impl Iterator<Item = &'a (String, String)>) -> String {
    let set: Vec<String> = properties
        .map(|(name, value)| format!("{} = {value}", Trino.column(name)))
        .collect();
    if set.is_empty() {
        return String::new();
    }
    format!("\nwith ({})", standard::filled(set, ", "))
}

/// Writes a check that names what the relation has and the project does not make again. A table
/// must exist before it is checked.
pub(super) fn refuse_loss(out: &mut Writer, kind: RelationKind, advice: &str) {
    let relation = &out.plan.relation;
    let catalog = match relation.database.as_str() {
        "" => "current_catalog".to_owned(),
        name => Trino.stored_name(name),
    };

    let mut of_a_table = String::new();
    if kind == RelationKind::Table {
        of_a_table = format!("\n{}", properties(out));
    }

    let mut unless_remade = String::new();
    let remade = remade(out.plan);
    if !remade.is_empty() {
        let names = standard::filled(remade.iter().map(|name| Trino.literal(name)), ", ");
        unless_remade = format!(" where name not in ({names})");
    }

    out.section(
        "lost",
        &[
            ("advice", advice),
            ("catalog", &catalog),
            ("columns", &Trino.listing("columns", relation)),
            ("schema_text", &Trino.stored_name(&relation.schema)),
            ("identifier_text", &Trino.stored_name(&relation.identifier)),
            ("properties", &of_a_table),
            ("unless_remade", &unless_remade),
        ],
    );
}

/// More branches of that check's query, for what the table has and a new one lacks. The state table is a
/// new one.
fn properties(out: &Writer) -> String {
    let table = &out.plan.relation;
    let state = out.work_table(WorkTable::State);
    let partitions = Trino.listing("columns", &metadata(table, "partitions"));
    let metadata_of = |table, name| Trino.name_of(&metadata(table, name));

    out.text(
        "properties",
        &[
            ("columns", &Trino.listing("columns", table)),
            ("identifier_text", &Trino.stored_name(&table.identifier)),
            ("partitions", &partitions),
            ("properties", &metadata_of(table, "properties")),
            ("default_properties", &metadata_of(&state, "properties")),
            ("snapshots", &metadata_of(table, "snapshots")),
            ("default_snapshots", &metadata_of(&state, "snapshots")),
        ],
    )
}

/// <https://trino.io/docs/current/connector/iceberg.html#metadata-tables>
fn metadata(table: &Relation, name: &str) -> Relation {
    table.sibling(format!("{}${name}", table.identifier))
}

/// What the config and the hooks give the relation on every run, by the names that [`refuse_loss`]
/// uses.
fn remade(plan: &Plan) -> Vec<String> {
    let mut names = vec![];
    for step in plan.leaves() {
        match step {
            Step::Comment(comments) => {
                if comments.relation.is_some() {
                    names.push(ITS_COMMENT.to_owned());
                }
                for (column, _) in &comments.columns {
                    names.push(comment_on(column));
                }
            }
            Step::Build(build) => {
                for (name, _) in &build.properties {
                    names.push(property(name));
                    names.extend(
                        companions(name)
                            .iter()
                            .map(|it| format!("the property {it}")),
                    );
                }
            }
            Step::Run(statement) => {
                names.extend(made_by(&statement.sql.tokens(), &plan.relation.identifier));
            }
            _ => {}
        }
    }
    names
}

fn comment_on(column: &str) -> String {
    format!("the comment on {}", column.to_lowercase())
}

/// Reads `COMMENT ON ... IS` and `ALTER TABLE ... SET PROPERTIES`, where they are about the relation
/// with this identifier.
fn made_by(tokens: &[Token], identifier: &str) -> Vec<String> {
    let is_relation = |token: &Token| name_of(token) == identifier.to_lowercase();
    let Some(verb) = tokens.iter().position(|token| token.is_any("is set")) else {
        return vec![];
    };

    match (&tokens[..verb], &tokens[verb + 1..]) {
        ([comment, _, kind, .., table, _, column], _)
            if comment.is("comment") && kind.is("column") =>
        {
            if is_relation(table) {
                vec![comment_on(&name_of(column))]
            } else {
                vec![]
            }
        }
        ([comment, .., table], _) if comment.is("comment") && is_relation(table) => {
            vec![ITS_COMMENT.to_owned()]
        }
        ([alter, .., table], [properties, assignments @ ..])
            if alter.is("alter") && properties.is("properties") && is_relation(table) =>
        {
            let assignments = scan::split(assignments, Kind::Comma);
            let names = assignments.iter().filter_map(|tokens| tokens.first());
            names.map(|name| property(&name_of(name))).collect()
        }
        _ => vec![],
    }
}

fn name_of(token: &Token) -> String {
    let name = token.name(Trino.syntax()).unwrap_or_default();
    name.to_lowercase()
}

/// The metadata tables have Iceberg's names for the properties, and not Trino's.
/// <https://trino.io/docs/current/connector/iceberg.html#table-properties>
/// <https://iceberg.apache.org/docs/latest/configuration/#table-properties>
fn property(name: &str) -> String {
    let key = match name {
        "partitioning" => return "how it is partitioned".to_owned(),
        "location" => return "its location".to_owned(),
        "compression_codec" => "write.parquet.compression-codec",
        "data_location" => "write.data.path",
        "delete_after_commit_enabled" => "write.metadata.delete-after-commit.enabled",
        "format" => "write.format.default",
        "format_version" => "format-version",
        "max_commit_retry" => "commit.retry.num-retries",
        "max_previous_versions" => "write.metadata.previous-versions-max",
        "object_store_layout_enabled" => "write.object-storage.enabled",
        // There is one for each column, whose name the check cuts off.
        "parquet_bloom_filter_columns" => "write.parquet.bloom-filter-enabled",
        "parquet_writer_row_group_size" => "write.parquet.row-group-size-bytes",
        "sorted_by" => "sort-order",
        "target_max_file_size" => "write.target-file-size-bytes",
        other => &other.replace('_', "."),
    };
    format!("the property {key}")
}

/// What else Iceberg stores for a property, or may store for an earlier value of it.
fn companions(name: &str) -> &'static [&'static str] {
    match name {
        "format" | "compression_codec" => &[
            "write.avro.compression-codec",
            "write.parquet.compression-codec",
            "write.orc.compression-codec",
        ],
        "orc_bloom_filter_columns" => &[
            "orc.bloom.filter.fpp",
            "write.orc.bloom.filter.columns",
            "write.orc.bloom.filter.fpp",
        ],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made(sql: &str) -> Vec<String> {
        made_by(&scan::scan(sql, Trino.syntax()).unwrap(), "Orders")
    }

    #[test]
    fn a_comment_counts_only_on_the_relation_itself() {
        assert_eq!(made("comment on table db.orders is 'x'"), ["its comment"]);
        assert_eq!(
            made(r#"comment on column db."orders".ID is 'x'"#),
            ["the comment on id"]
        );
        assert!(made("comment on column db.items.orders is 'x'").is_empty());
    }

    #[test]
    fn each_property_that_a_hook_sets_is_named() {
        let sql =
            "alter table orders set properties partitioning = array['a', 'b'], format = 'ORC'";
        assert_eq!(
            made(sql),
            ["how it is partitioned", "the property write.format.default"]
        );
        assert_eq!(
            made("alter table orders set properties sorted_by = array['a']"),
            ["the property sort-order"]
        );
        assert!(made("alter table items set properties format = 'ORC'").is_empty());
    }
}
