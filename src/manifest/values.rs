//! Nodes as templates see them: `model`, `node` and `graph`.

use std::collections::BTreeMap;

use super::{Kind, Manifest, Node, NodeId, Resource};
use crate::dialect::Dialect;
use crate::jinja::{Fields, Map, RelationValue, Value, none, record};

/// Not a [`Map`], so that binding one to a name does not copy it.
fn frozen(entries: impl IntoIterator<Item = (String, Value)>) -> Value {
    Value::from(entries.into_iter().collect::<BTreeMap<_, _>>())
}

pub(super) fn of_node(node: &Node, parents: &[&Node], dialect: &dyn Dialect) -> Value {
    let (list, dict) = (
        || Value::from(Vec::<Value>::new()),
        || Value::from_object(Map::new()),
    );
    let setting = |key: &str, default: Value| node.settings.get(key).cloned().unwrap_or(default);
    let materialized = if node.kind() == Kind::Model {
        "view"
    } else {
        node.kind().name()
    };
    let defaults = [
        ("enabled", true.into()),
        ("materialized", materialized.into()),
        ("tags", list()),
        ("meta", dict()),
        ("on_schema_change", "ignore".into()),
    ];
    let unset = [
        "alias",
        "schema",
        "database",
        "unique_key",
        "incremental_strategy",
        "full_refresh",
        "group",
    ]
    .map(|key| (key, none()));
    let config: Map = defaults
        .into_iter()
        .chain(unset)
        .map(|(key, value)| (key.into(), value))
        .chain(node.settings.entries())
        .collect();
    let column = |column: Value| {
        let blanks = [
            ("description", "".into()),
            (
                "meta",
                column
                    .field("config")
                    .and_then(|c| c.field("meta"))
                    .unwrap_or_else(dict),
            ),
            ("tags", list()),
            (
                "config",
                record([
                    ("meta", column.field("meta").unwrap_or_else(dict)),
                    ("tags", list()),
                ]),
            ),
            ("data_type", none()),
            ("constraints", list()),
        ];
        let fields: Map = blanks
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .chain(column.entries())
            .collect();
        Some((column.field("name")?, Value::from_object(fields)))
    };
    let relation = RelationValue::new(
        node.relation.clone(),
        dialect.syntax(),
        dialect.facts().names_databases,
    );
    let folders = node
        .path
        .split_once('/')
        .map_or(node.path.as_str(), |(_, below)| below);
    let parent_ids: Vec<Value> = parents
        .iter()
        .map(|parent| parent.unique_id().into())
        .collect();
    let sources = parents.iter().filter_map(|parent| match &parent.resource {
        Resource::Source(source) => Some(Value::from(vec![source.clone(), parent.name.clone()])),
        _ => None,
    });
    let refs = parents
        .iter()
        .filter(|parent| parent.kind() != Kind::Source)
        .map(|parent| {
            record([
                ("name", parent.name.as_str().into()),
                ("package", none()),
                ("version", none()),
            ])
        });
    let mut fields = vec![
        ("name", node.name.as_str().into()),
        ("unique_id", node.unique_id().into()),
        ("resource_type", node.kind().name().into()),
        ("package_name", node.package.clone().into()),
        ("path", folders.into()),
        ("original_file_path", node.path.as_str().into()),
        ("fqn", node.fqn.clone().into()),
        (
            "database",
            Some(node.relation.database.as_str())
                .filter(|name| !name.is_empty())
                .into(),
        ),
        ("schema", node.relation.schema.as_str().into()),
        ("alias", node.relation.identifier.as_str().into()),
        ("identifier", node.relation.identifier.as_str().into()),
        (
            "relation_name",
            if node.is_ephemeral() {
                none()
            } else {
                relation.name().into()
            },
        ),
        ("config", Value::from_object(config)),
        (
            "unrendered_config",
            Value::from_object(node.settings.entries().collect::<Map>()),
        ),
        ("tags", setting("tags", list())),
        ("meta", setting("meta", dict())),
        ("group", setting("group", none())),
        ("access", setting("access", "protected".into())),
        (
            "description",
            node.properties.field("description").unwrap_or("".into()),
        ),
        (
            "columns",
            Value::from_object(
                node.properties
                    .list("columns")
                    .into_iter()
                    .filter_map(column)
                    .collect::<Map>(),
            ),
        ),
        (
            "depends_on",
            record([("nodes", parent_ids.into()), ("macros", list())]),
        ),
        ("refs", refs.collect::<Vec<_>>().into()),
        ("sources", sources.collect::<Vec<_>>().into()),
        (
            "version",
            node.version
                .as_ref()
                .map_or_else(none, |(number, _)| number.clone()),
        ),
        (
            "latest_version",
            node.properties.field("latest_version").unwrap_or_else(none),
        ),
        ("language", "sql".into()),
        (
            "raw_code",
            node.template()
                .map_or("", |template| template.source())
                .into(),
        ),
    ];
    match &node.resource {
        Resource::Source(source) => fields.push(("source_name", source.as_str().into())),
        Resource::GenericTest(test) => fields.extend([
            (
                "test_metadata",
                record([
                    ("name", test.test.as_str().into()),
                    ("namespace", test.namespace.clone().into()),
                    ("kwargs", Value::from_object(test.arguments.clone())),
                ]),
            ),
            (
                "column_name",
                test.arguments
                    .get(&Value::from("column_name"))
                    .cloned()
                    .unwrap_or_else(none),
            ),
            (
                "attached_node",
                parents.first().map(|parent| parent.unique_id()).into(),
            ),
        ]),
        _ => {}
    }
    frozen(
        fields
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value)),
    )
}

impl Manifest {
    pub fn node_value(&self, id: NodeId) -> Value {
        of_node(
            &self[id],
            &self[id]
                .parents
                .iter()
                .map(|&parent| &self[parent])
                .collect::<Vec<_>>(),
            self.dialect,
        )
    }

    pub fn graph_value(&self) -> Value {
        let of_kinds = |kinds: &[Kind]| {
            let ids = self
                .ids()
                .filter(|&id| self[id].enabled && kinds.contains(&self[id].kind()));
            frozen(ids.map(|id| (self[id].unique_id(), self.node_value(id))))
        };
        let nodes = [
            Kind::Model,
            Kind::Seed,
            Kind::Snapshot,
            Kind::Test,
            Kind::Operation,
        ];
        let sections: [(&str, &[Kind]); 6] = [
            ("nodes", &nodes),
            ("sources", &[Kind::Source]),
            ("exposures", &[Kind::Exposure]),
            ("metrics", &[]),
            ("groups", &[]),
            ("semantic_models", &[]),
        ];
        self.graph_value
            .get_or_init(|| {
                frozen(sections.map(|(name, kinds)| (name.to_owned(), of_kinds(kinds))))
            })
            .clone()
    }
}
