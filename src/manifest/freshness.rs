//! A source's `freshness`, `loaded_at_field` and `loaded_at_query`, parsed when a command asks.
//!
//! <https://docs.getdbt.com/reference/resource-properties/freshness>

use std::sync::Arc;

use jiff::SignedDuration;

use super::{Kind, Manifest, Node, NodeId, Subject, engine};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Freshness;
use crate::jinja::{Fields, Host, Mode, Outcome, RefCall, RelationValue, Template, Value, fail};
use crate::sql::{CheckedQuery, Fault, Relation, RelationKind};

const FIELD: &str = "loaded_at_field";
const QUERY: &str = "loaded_at_query";

impl Manifest {
    /// `None` for a node that is no source, or has no threshold.
    pub fn freshness(self: &Arc<Self>, id: NodeId) -> Result<Option<Freshness>> {
        let node = &self[id];
        if node.kind() != Kind::Source {
            return Ok(None);
        }

        let source = self.node_value(id);
        let rules = source.field("freshness").unwrap_or_default();
        let warn_after = threshold(node, &rules, "warn_after")?;
        let error_after = threshold(node, &rules, "error_after")?;
        if warn_after.is_none() && error_after.is_none() {
            return Ok(None);
        }

        refuse_both_ways(node)?;
        let loaded_at = match (source.text(QUERY), source.text(FIELD)) {
            (Some(query), _) => Some(self.own_query(id, query)?),
            (None, Some(field)) => Some(self.latest_of(node, &field, rules.text("filter"))?),
            (None, None) => None,
        };
        Ok(Some(Freshness {
            name: node.label(),
            loaded_at,
            warn_after,
            error_after,
        }))
    }

    /// As in dbt, `filter` does not apply to it.
    fn own_query(self: &Arc<Self>, id: NodeId, query: String) -> Result<String> {
        let node = &self[id];
        let host = Arc::new(QueryHost {
            manifest: self.clone(),
            id,
        });
        let render = self.engine.with(host, &node.package, Mode::Execute);
        let sql = render.text(&Template::detached(query, node.place.clone()))?;
        self.checked(node, &sql, "`loaded_at_query`")
    }

    fn latest_of(&self, node: &Node, field: &str, filter: Option<String>) -> Result<String> {
        let table = Value::from(self.readable(node)?);

        // Either text may end in a comment, so each ends its line.
        let mut sql = format!("select max({field}\n) from {table}");
        if let Some(filter) = filter {
            let render = engine::for_settings(&self.engine, &node.package);
            let filter = render.text(&Template::detached(filter, node.place.clone()))?;
            if !filter.trim().is_empty() {
                sql += &format!("\nwhere {filter}");
            }
        }
        self.checked(node, &sql, "`loaded_at_field` or `filter`")
    }

    fn checked(&self, node: &Node, sql: &str, keys: &str) -> Result<String> {
        let unusable = |it: Fault| invalid(node, &format!("{keys} cannot be used: {}", it.message));
        let query = CheckedQuery::new(sql, self.dialect.syntax()).map_err(unusable)?;
        self.dialect
            .with_native_casts(query.text())
            .map_err(unusable)
    }

    /// The node's relation, or the file that stands for it.
    fn readable(&self, node: &Node) -> Result<RelationValue> {
        if node.is_ephemeral() {
            let why = "`loaded_at_query` cannot read an ephemeral model";
            return Err(Diagnostic::error(why));
        }
        node.config_faults.check_script()?;

        let relation = node.relation_value(self.dialect);
        Ok(match &node.spec.external_location {
            Some(location) => relation.printed_as(location.clone()),
            None => relation,
        })
    }
}

fn invalid(node: &Node, why: &str) -> Diagnostic {
    Diagnostic::error(format!("source `{}`: {why}", node.label())).at(node.place.clone())
}

fn threshold(node: &Node, rules: &Value, key: &str) -> Result<Option<SignedDuration>> {
    let Some(time) = rules.field(key) else {
        return Ok(None);
    };
    let Some(count) = time.text("count") else {
        return Ok(None);
    };

    let Ok(count) = count.parse::<i32>() else {
        let why = format!("the `count` of `{key}` must be a whole number, not `{count}`");
        return Err(invalid(node, &why));
    };
    let minutes = match time.text("period").as_deref() {
        Some("minute") => 1,
        Some("hour") => 60,
        Some("day") => 24 * 60,
        _ => {
            let why = format!("the `period` of `{key}` must be minute, hour or day");
            return Err(invalid(node, &why));
        }
    };
    Ok(Some(SignedDuration::from_mins(i64::from(count) * minutes)))
}

fn refuse_both_ways(node: &Node) -> Result<()> {
    for entry in [&node.provenance.source, &node.properties] {
        let config = entry.field("config").unwrap_or_default();
        let has = |key| entry.field(key).is_some() || config.field(key).is_some();
        if has(FIELD) && has(QUERY) {
            let why = "set `loaded_at_field` or `loaded_at_query`, not both";
            return Err(invalid(node, why));
        }
    }
    Ok(())
}

/// What a `loaded_at_query` sees.
struct QueryHost {
    manifest: Arc<Manifest>,
    id: NodeId,
}

impl QueryHost {
    fn relation_of(&self, subject: &Subject) -> Outcome {
        let manifest = &self.manifest;
        let id = manifest.resolve(subject, &manifest[self.id].package)?;
        Ok(manifest.readable(&manifest[id])?.into())
    }
}

impl Host for QueryHost {
    fn value(&self, name: &str) -> Option<Value> {
        match name {
            "this" => Some(match self.manifest.readable(&self.manifest[self.id]) {
                Ok(relation) => relation.into(),
                Err(error) => minijinja::Error::from(error).into(),
            }),
            "model" | "source_node" => Some(self.manifest.model_value(self.id)),
            "graph" => Some(self.manifest.graph_value()),
            _ => None,
        }
    }

    fn reference(&self, call: RefCall) -> Outcome {
        self.relation_of(&Subject::Ref(call))
    }

    fn source(&self, source: &str, table: &str) -> Outcome {
        self.relation_of(&Subject::Source(source.into(), table.into()))
    }

    fn kind_of(&self, _relation: &Relation) -> Outcome<Option<RelationKind>> {
        Err(fail("`loaded_at_query` cannot look a relation up"))
    }

    fn query(&self, _sql: &str) -> Outcome {
        Err(fail("`loaded_at_query` cannot run another query"))
    }
}
