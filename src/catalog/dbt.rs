//! The catalog.json that `dbt docs generate` writes.
//!
//! It lists only the project's own relations, so it never shows that one is absent.
//! <https://docs.getdbt.com/reference/artifacts/catalog-json>

use serde_json::Value as Json;

use super::{Catalog, Listed};
use crate::sql::{Column, Columns, Relation, RelationKind, Syntax};

/// `None` if the JSON does not have the shape of dbt's catalog.
pub(super) fn read(json: &Json, syntax: &Syntax) -> Option<Catalog> {
    let nodes = json["nodes"].as_object()?;
    let sources = json["sources"].as_object()?;

    let mut catalog = Catalog::default();
    for (id, entry) in nodes.iter().chain(sources) {
        let metadata = &entry["metadata"];
        let schema = metadata["schema"].as_str()?;
        let name = metadata["name"].as_str()?;
        let listed = Listed {
            kind: Some(kind(metadata["type"].as_str()?)),
            columns: Some(columns(&entry["columns"])?),
        };
        catalog.add(schema, name, listed, syntax);

        let relation = Relation {
            database: metadata["database"].as_str().unwrap_or_default().into(),
            schema: schema.into(),
            identifier: name.into(),
            ..Relation::default()
        };
        catalog.places.insert(id.clone(), relation);
    }
    Some(catalog)
}

/// Each adapter has its own words for a table, such as `BASE TABLE`.
fn kind(written: &str) -> RelationKind {
    match written.to_lowercase().as_str() {
        "view" => RelationKind::View,
        "materialized view" => RelationKind::MaterializedView,
        _ => RelationKind::Table,
    }
}

fn columns(by_name: &Json) -> Option<Columns> {
    let mut entries: Vec<&Json> = by_name.as_object()?.values().collect();
    entries.sort_by_key(|entry| entry["index"].as_u64());
    entries.into_iter().map(column).collect()
}

fn column(entry: &Json) -> Option<Column> {
    Some(Column::new(entry["name"].as_str()?, entry["type"].as_str()))
}

#[cfg(test)]
mod tests {
    use crate::catalog::tests::{described, parse};

    #[test]
    fn columns_come_in_the_order_of_their_index() {
        let text = r#"{"nodes": {}, "sources": {"source.shop.app.orders": {
            "metadata": {"schema": "app", "name": "orders", "type": "VIEW"},
            "columns": {
                "b": {"name": "b", "type": "text", "index": 2},
                "z": {"name": "z", "type": "integer", "index": 1}
            }
        }}}"#;
        let catalog = parse(text).unwrap();

        assert_eq!(
            described(&catalog, "app", "orders"),
            "view (z integer, b text)"
        );
        assert_eq!(described(&catalog, "app", "other"), "unknown");
    }
}
