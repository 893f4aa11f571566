//! Nodes as templates see them: `model`, `node` and `graph`.
//!
//! <https://docs.getdbt.com/reference/dbt-jinja-functions/graph>

use std::collections::BTreeMap;

use super::settings::default_of;
use super::{GenericTest, Kind, Manifest, Node, NodeId, Resource};
use crate::dialect::Dialect;
use crate::jinja::{Fields, Map, RelationValue, Template, Value, none, record};
use crate::sql::Relation;

type Field = (&'static str, Value);

/// The keys that every node's `config` has, with dbt's default for a model or else as none.
const ALWAYS_IN_CONFIG: [&str; 12] = [
    "enabled",
    "materialized",
    "tags",
    "meta",
    "on_schema_change",
    "alias",
    "schema",
    "database",
    "unique_key",
    "incremental_strategy",
    "full_refresh",
    "group",
];

const SECTIONS_OF_GRAPH: [(&str, &[Kind]); 7] = [
    (
        "nodes",
        &[
            Kind::Model,
            Kind::Seed,
            Kind::Snapshot,
            Kind::Test,
            Kind::Operation,
        ],
    ),
    ("sources", &[Kind::Source]),
    ("exposures", &[Kind::Exposure]),
    ("functions", &[Kind::Function]),
    ("metrics", &[]),
    ("groups", &[]),
    ("semantic_models", &[]),
];

impl Manifest {
    pub fn node_value(&self, id: NodeId) -> Value {
        let node = &self[id];
        let parents: Vec<&Node> = node.parents.iter().map(|&parent| &self[parent]).collect();
        of_node(node, &parents, self.dialect)
    }

    pub fn graph_value(&self) -> Value {
        let graph = self.graph_value.get_or_init(|| {
            frozen(SECTIONS_OF_GRAPH.map(|(name, kinds)| (name, self.section_of_graph(kinds))))
        });
        graph.clone()
    }

    fn section_of_graph(&self, kinds: &[Kind]) -> Value {
        let mut nodes = vec![];
        for id in self.ids() {
            if self[id].enabled && kinds.contains(&self[id].kind()) {
                nodes.push((self[id].unique_id(), self.node_value(id)));
            }
        }
        frozen(nodes)
    }
}

pub(super) fn of_relation(relation: Relation, dialect: &dyn Dialect) -> RelationValue {
    let value = RelationValue::new(relation, dialect.syntax());
    if dialect.facts().names_databases {
        return value;
    }
    value.without_database()
}

impl Node {
    /// Its relation, as templates see it.
    pub fn relation_value(&self, dialect: &dyn Dialect) -> RelationValue {
        of_relation(self.relation.clone(), dialect)
    }
}

pub(super) fn of_node(node: &Node, parents: &[&Node], dialect: &dyn Dialect) -> Value {
    let mut fields = identity_fields(node);
    fields.extend(relation_fields(node, dialect));
    fields.extend(config_fields(node));
    fields.extend(entry_fields(node));
    fields.extend(parent_fields(parents));

    match &node.resource {
        Resource::Source(source) => fields.push(("source_name", source.as_str().into())),
        Resource::GenericTest(test) => fields.extend(test_fields(test, parents)),
        _ => {}
    }
    frozen(fields)
}

fn identity_fields(node: &Node) -> Vec<Field> {
    // dbt's `path` starts below `models/` or its like.
    let path = node
        .path
        .split_once('/')
        .map_or(&*node.path, |(_, below)| below);
    let version = node.version.as_ref().map(|version| version.number.clone());
    vec![
        ("name", node.name.as_str().into()),
        ("unique_id", node.unique_id().into()),
        ("resource_type", node.kind().name().into()),
        ("package_name", node.package.clone().into()),
        ("path", path.into()),
        ("original_file_path", node.path.as_str().into()),
        ("fqn", node.fqn.clone().into()),
        ("version", version.unwrap_or_else(none)),
        ("language", "sql".into()),
        (
            "raw_code",
            node.template().map_or("", Template::source).into(),
        ),
    ]
}

fn relation_fields(node: &Node, dialect: &dyn Dialect) -> [Field; 5] {
    let relation = &node.relation;
    let database = Some(relation.database.as_str()).filter(|name| !name.is_empty());
    let relation_name = if node.is_ephemeral() {
        none()
    } else {
        of_relation(relation.clone(), dialect).name().into()
    };

    [
        ("database", database.into()),
        ("schema", relation.schema.as_str().into()),
        ("alias", relation.identifier.as_str().into()),
        ("identifier", relation.identifier.as_str().into()),
        ("relation_name", relation_name),
    ]
}

fn config_fields(node: &Node) -> [Field; 6] {
    let default = |key| {
        let kind = if key == "materialized" {
            node.kind()
        } else {
            Kind::Model
        };
        default_of(key, kind).unwrap_or_else(none)
    };
    let setting = |key| {
        node.settings
            .get(key)
            .cloned()
            .unwrap_or_else(|| default(key))
    };
    let defaults = ALWAYS_IN_CONFIG.map(|key| (key, default(key)));

    [
        ("config", with_defaults(defaults, node.settings.entries())),
        (
            "unrendered_config",
            with_defaults([], node.settings.entries()),
        ),
        ("tags", setting("tags")),
        ("meta", setting("meta")),
        ("group", setting("group")),
        ("access", setting("access")),
    ]
}

/// What comes from the node's YAML entry.
fn entry_fields(node: &Node) -> [Field; 3] {
    let entry = &node.properties;
    let mut columns = Map::new();
    for column in entry.list("columns") {
        if let Some(name) = column.field("name") {
            columns.insert(name, of_column(&column));
        }
    }

    [
        (
            "description",
            entry.field("description").unwrap_or("".into()),
        ),
        ("columns", Value::from_object(columns)),
        (
            "latest_version",
            entry.field("latest_version").unwrap_or_else(none),
        ),
    ]
}

/// A column's `meta` may stand in its `config` or beside it, and templates look in either place.
fn of_column(entry: &Value) -> Value {
    let meta_beside = entry.field("meta").unwrap_or_else(empty_dict);
    let meta_inside = entry
        .field("config")
        .and_then(|config| config.field("meta"));

    let defaults = [
        ("description", "".into()),
        ("meta", meta_inside.unwrap_or_else(empty_dict)),
        ("tags", empty_list()),
        (
            "config",
            record([("meta", meta_beside), ("tags", empty_list())]),
        ),
        ("data_type", none()),
        ("constraints", empty_list()),
    ];
    with_defaults(defaults, entry.entries())
}

fn parent_fields(parents: &[&Node]) -> [Field; 3] {
    let mut ids = vec![];
    let mut refs = vec![];
    let mut sources = vec![];
    for parent in parents {
        ids.push(Value::from(parent.unique_id()));
        let name = Value::from(parent.name.as_str());
        match &parent.resource {
            Resource::Source(source) => sources.push(Value::from(vec![source.into(), name])),
            _ => refs.push(record([
                ("name", name),
                ("package", none()),
                ("version", none()),
            ])),
        }
    }

    let depends_on = record([("nodes", ids.into()), ("macros", empty_list())]);
    [
        ("depends_on", depends_on),
        ("refs", refs.into()),
        ("sources", sources.into()),
    ]
}

fn test_fields(test: &GenericTest, parents: &[&Node]) -> [Field; 3] {
    let metadata = record([
        ("name", test.test.as_str().into()),
        ("namespace", test.namespace.clone().into()),
        ("kwargs", Value::from_object(test.arguments.clone())),
    ]);
    let column = test.arguments.get(&Value::from("column_name")).cloned();
    let attached = parents.first().map(|parent| parent.unique_id());

    [
        ("test_metadata", metadata),
        ("column_name", column.unwrap_or_else(none)),
        ("attached_node", attached.into()),
    ]
}

fn with_defaults(
    defaults: impl IntoIterator<Item = Field>,
    given: impl IntoIterator<Item = (Value, Value)>,
) -> Value {
    let defaults = defaults.into_iter().map(|(key, value)| (key.into(), value));
    Value::from_object(defaults.chain(given).collect::<Map>())
}

/// A mapping that templates cannot change. Unlike a [`Map`], it is not copied when it is bound to
/// a name.
fn frozen<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
    Value::from(entries.collect::<BTreeMap<String, Value>>())
}

fn empty_list() -> Value {
    Value::from(Vec::<Value>::new())
}

fn empty_dict() -> Value {
    Value::from_object(Map::new())
}
