//! Config of one engine's dbt adapter that changes rows, or who sees them, and that our scripts lack.

use super::Dialect;
use crate::diagnostic::Result;
use crate::jinja::{Fields, Value};
use crate::manifest::{Kind, Materialization, Node, config};
use crate::sql::RelationKind;

/// Whether the adapter would act on this value of a key, for this node.
type Applies = fn(&Node, &Value) -> bool;

/// The engine, the keys, and when they count.
///
/// <https://github.com/duckdb/dbt-duckdb#readme>, <https://docs.getdbt.com/reference/resource-configs/trino-configs>
const UNSUPPORTED: [(&str, &[&str], Applies); 5] = [
    (
        "duckdb",
        &[
            "merge_clauses",
            "merge_insert_condition",
            "merge_on_using_columns",
            "merge_update_condition",
            "merge_update_set_expressions",
        ],
        |node, _| merges(node),
    ),
    ("duckdb", &["external_location", "plugin"], |node, _| {
        node.kind() == Kind::Source
    }),
    ("trino", &["properties"], |node, _| {
        node.builds().is_some_and(|kind| kind != RelationKind::View)
    }),
    ("trino", &["on_table_exists"], |node, value| {
        is_table_model(node) && is_word(value, "skip")
    }),
    ("trino", &["view_security"], |node, value| {
        node.builds() == Some(RelationKind::View) && !is_word(value, "definer")
    }),
];

pub fn refuse(node: &Node, dialect: &dyn Dialect) -> Result<()> {
    for (engine, keys, applies) in UNSUPPORTED {
        if engine != dialect.facts().name {
            continue;
        }
        for key in keys {
            if given(node, key).is_some_and(|value| value.is_true() && applies(node, &value)) {
                let message =
                    format!("changes what dbt does on {engine}, but delsert does not have it");
                return Err(
                    config::invalid(node, key, message).help("take it off, or leave this to dbt")
                );
            }
        }
    }
    Ok(())
}

/// A source may have the key in its `meta` too.
fn given(node: &Node, key: &str) -> Option<Value> {
    let configured = node.settings.get(key).cloned();
    if configured.is_some() || node.kind() != Kind::Source {
        return configured;
    }
    node.settings.get("meta")?.field(key)
}

fn merges(node: &Node) -> bool {
    node.materialization == Materialization::Incremental
        && node.settings.text("incremental_strategy").as_deref() == Some("merge")
}

fn is_table_model(node: &Node) -> bool {
    node.materialization == Materialization::Table
}

fn is_word(value: &Value, word: &str) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.eq_ignore_ascii_case(word))
}
