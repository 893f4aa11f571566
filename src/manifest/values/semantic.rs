//! The members of metrics, semantic models and saved queries.
//!
//! <https://docs.getdbt.com/docs/build/about-metricflow>

use super::view::NodeView;
use super::{config, dict, empty_list, filled, merged, metric, part, picked};
use crate::jinja::{Fields, Value, fail, none};
use crate::manifest::Kind;

pub(super) fn member(node: &NodeView, name: &str) -> Option<Value> {
    let entry = &node.entry;
    Some(match (node.kind, name) {
        (_, "metadata") => none(),
        (Kind::SemanticModel | Kind::SavedQuery | Kind::Group, "description") => {
            description(node, entry)
        }

        (Kind::Metric, "type_params") => metric::type_params(node),
        (Kind::Metric, "filter") => metric::filter(entry, name),
        (Kind::Metric, "tags") => entry.list(name).into(),
        (Kind::Metric, "config") => without(&config::whole(node), "tags"),

        (Kind::SemanticModel, "node_relation") => node.links.model_relation.clone().into(),
        (Kind::SemanticModel, "defaults") => picked(["agg_time_dimension"], &entry.field(name)?),
        (Kind::SemanticModel, "entities") => elements(node, name, entity),
        (Kind::SemanticModel, "measures") => elements(node, name, measure),
        (Kind::SemanticModel, "dimensions") => elements(node, name, dimension),

        (Kind::SavedQuery, "query_params") => query_params(&part(entry, name)),
        (Kind::SavedQuery, "exports") => exports(node),
        _ => return None,
    })
}

fn without(given: &Value, key: &str) -> Value {
    let entries = given.entries().into_iter();
    dict(entries.filter(|(name, _)| name.as_str() != Some(key)))
}

/// Unlike a model's, it is none where there is none.
fn description(node: &NodeView, entry: &Value) -> Value {
    match entry.text("description") {
        Some(written) => node.describe(Some(written)).text,
        None => none(),
    }
}

/// The entities, measures or dimensions, each of which inherits the semantic model's `meta`.
fn elements(node: &NodeView, key: &str, shape: fn(&Value) -> Value) -> Value {
    let mut elements = vec![];
    for given in node.entry.list(key) {
        let meta = merged([
            &node.setting("meta"),
            &part(&part(&given, "config"), "meta"),
        ]);
        let common = dict([
            ("description", description(node, &given)),
            ("config", dict([("meta", meta)])),
        ]);
        elements.push(merged([&shape(&given), &common]));
    }
    elements.into()
}

fn entity(given: &Value) -> Value {
    let keys = ["name", "type", "description", "label", "role", "expr"];
    picked(keys, given)
}

fn measure(given: &Value) -> Value {
    let parameters = given.field("agg_params").map(|it| {
        let defaults = [
            ("percentile", none()),
            ("use_discrete_percentile", false.into()),
            ("use_approximate_percentile", false.into()),
        ];
        filled(defaults, &it)
    });
    let non_additive = given.field("non_additive_dimension").map(|it| {
        let groupings = ("window_groupings", empty_list());
        filled(
            [("name", none()), ("window_choice", none()), groupings],
            &it,
        )
    });

    let rest = dict([
        // dbt does not keep what was written.
        ("create_metric", false.into()),
        ("expr", given.text("expr").into()),
        ("agg_params", parameters.into()),
        ("non_additive_dimension", non_additive.into()),
        (
            "agg_time_dimension",
            given.field("agg_time_dimension").into(),
        ),
    ]);
    merged([
        &picked(["name", "agg", "description", "label"], given),
        &rest,
    ])
}

fn dimension(given: &Value) -> Value {
    let parameters = given.field("type_params").map(|it| {
        let validity = it.field("validity_params");
        let ends = || [("is_start", false.into()), ("is_end", false.into())];
        dict([
            ("time_granularity", it.field("time_granularity").into()),
            (
                "validity_params",
                validity.map(|it| filled(ends(), &it)).into(),
            ),
        ])
    });

    let rest = dict([
        ("is_partition", part(given, "is_partition").is_true().into()),
        ("type_params", parameters.into()),
        ("expr", given.field("expr").into()),
        ("metadata", none()),
    ]);
    merged([
        &picked(["name", "type", "description", "label"], given),
        &rest,
    ])
}

fn query_params(given: &Value) -> Value {
    dict([
        ("metrics", given.list("metrics").into()),
        ("group_by", given.list("group_by").into()),
        ("where", metric::filter(given, "where")),
        ("order_by", given.list("order_by").into()),
        ("limit", given.field("limit").into()),
    ])
}

fn exports(node: &NodeView) -> Value {
    let mut exports = vec![];
    for export in node.entry.list("exports") {
        let written = merged([&part(&export, "config")]);
        let setting = |key| written.field(key).unwrap_or_else(|| node.setting(key));
        let name = part(&export, "name");
        let home = &node.surroundings.home;

        // dbt asks the project's macros for the parts that the export does not give.
        let default = |generator: &str, default: Value| {
            let library = node.surroundings.docs.library();
            match library.replacement(&node.package, generator) {
                Some(_) => fail(format!("`{generator}` is not asked about an export")).into(),
                None => default,
            }
        };
        let mut schema = setting("schema");
        if schema.is_none() {
            schema = default("generate_schema_name", home.schema.as_str().into());
        }
        let alias = written.field("alias");
        let alias = alias.unwrap_or_else(|| default("generate_alias_name", name.clone()));
        let database = default("generate_database_name", home.database.as_str().into());

        let config = dict([
            ("export_as", setting("export_as")),
            ("schema_name", schema),
            ("alias", alias),
            ("database", database),
        ]);
        exports.push(dict([
            ("name", name),
            ("config", config),
            ("unrendered_config", written),
        ]));
    }
    exports.into()
}
