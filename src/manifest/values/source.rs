//! The members of a source's table, most of which it inherits from the source.
//!
//! <https://docs.getdbt.com/reference/source-properties>

use super::view::NodeView;
use super::{config, dict, distinct, empty_dict, merged, part, picked};
use crate::jinja::{Fields, Value, none};
use crate::manifest::settings::Layer;

const THRESHOLDS: [&str; 2] = ["warn_after", "error_after"];
const OF_EXTERNAL: [&str; 5] = [
    "location",
    "file_format",
    "row_format",
    "tbl_properties",
    "partitions",
];

pub(super) fn member(node: &NodeView, name: &str) -> Option<Value> {
    let source = &node.provenance.source;
    let written = &node.provenance.source_as_written;
    Some(match name {
        "source_name" => part(source, "name"),
        "source_description" => node.describe(source.text("description")).text,
        "source_meta" => meta_of(&levels(node)[..2]),
        "loader" => source.field(name).unwrap_or("".into()),
        "unrendered_database" => written.field("database").into(),
        "unrendered_schema" => written.field("schema").into(),
        "_event_status" => empty_dict(),

        "quoting" => {
            let given = merged([&part(source, name), &part(&node.entry, name)]);
            picked(["database", "schema", "identifier", "column"], &given)
        }
        "external" => {
            let given = node.entry.field(name)?;
            merged([&picked(OF_EXTERNAL, &given), &given])
        }

        "config" => whole_config(node),
        "unrendered_config" => {
            let mut declared =
                merged([&part(source, "config"), &part(&node.entry, "config")]).entries();
            declared.extend(inherited(node));
            config::unrendered(node, declared)
        }
        "loaded_at_field" | "loaded_at_query" | "freshness" | "tags" => {
            whole_config(node).field(name).into()
        }
        _ => return None,
    })
}

/// Where a property may be set, from the weakest place to the strongest.
fn levels(node: &NodeView) -> [Value; 4] {
    let source = &node.provenance.source;
    [
        source.clone(),
        part(source, "config"),
        node.entry.clone(),
        part(&node.entry, "config"),
    ]
}

/// What a level says under `key`, even if that is none.
fn stated(level: &Value, key: &str) -> Option<Value> {
    level.get_attr(key).ok().filter(|it| !it.is_undefined())
}

fn meta_of(levels: &[Value]) -> Value {
    dict(levels.iter().flat_map(|level| level.dict("meta")))
}

fn tags_of(levels: &[Value]) -> Vec<Value> {
    levels.iter().flat_map(|level| level.list("tags")).collect()
}

fn whole_config(node: &NodeView) -> Value {
    let inherited = dict(inherited(node));
    let mut tags = node.settings.tags_without(&tags_of(&levels(node)));
    tags.extend(inherited.list("tags"));

    let mut own = vec![("meta", node.setting("meta")), ("tags", tags.into())];
    if stated(&inherited, "freshness").is_none() {
        let of_project = node.setting("freshness");
        own.push(("freshness", laid_over(&blank_freshness(), &of_project)));
    }
    merged([&config::whole(node), &inherited, &dict(own)])
}

/// The config that the source and the table make up between them.
fn inherited(node: &NodeView) -> Layer {
    let levels = levels(node);
    let (of_source, of_table) = levels.split_at(2);
    let first = |levels: &[Value], key| levels.iter().find_map(|level| level.field(key));

    // A table that names a field, or sets it to none, does not inherit either way to find its time.
    let has_own_field = of_table
        .iter()
        .any(|level| stated(level, "loaded_at_field").is_some());
    let mut field = first(of_table, "loaded_at_field");
    let mut query = first(of_table, "loaded_at_query");
    if !has_own_field {
        field = first(of_source, "loaded_at_field");
        query = query.or_else(|| first(of_source, "loaded_at_query"));
    }

    let mut tags = distinct(tags_of(&levels));
    tags.sort();

    let mut layer = vec![
        ("loaded_at_field".into(), field.into()),
        ("loaded_at_query".into(), query.into()),
        ("meta".into(), meta_of(&levels)),
        ("tags".into(), tags.into()),
    ];
    let freshness = freshness(&levels);
    if freshness.is_none() || has_threshold(&freshness) {
        layer.push(("freshness".into(), freshness));
    }
    layer
}

/// None at one level switches the check off, until a later level sets a threshold.
fn freshness(levels: &[Value]) -> Value {
    let mut freshness = blank_freshness();
    for given in levels.iter().filter_map(|it| stated(it, "freshness")) {
        if given.is_none() {
            freshness = none();
        } else if !freshness.is_none() {
            freshness = laid_over(&freshness, &given);
        } else if has_threshold(&given) {
            freshness = laid_over(&blank_freshness(), &given);
        }
    }
    freshness
}

fn blank_freshness() -> Value {
    let time = picked(["count", "period"], &none());
    dict([
        ("warn_after", time.clone()),
        ("error_after", time),
        ("filter", none()),
    ])
}

fn has_threshold(freshness: &Value) -> bool {
    THRESHOLDS
        .iter()
        .any(|key| part(freshness, key).field("count").is_some())
}

fn laid_over(earlier: &Value, later: &Value) -> Value {
    let mut members = vec![];
    for key in THRESHOLDS {
        let time = match stated(later, key) {
            Some(time) if time.is_none() => time,
            Some(time) if time.field("count").is_some() => picked(["count", "period"], &time),
            // Only none switches a threshold off. One without a count leaves the earlier in force.
            _ => earlier.field(key).into(),
        };
        members.push((key, time));
    }

    let filter = later.field("filter").or_else(|| earlier.field("filter"));
    members.push(("filter", filter.into()));
    dict(members)
}
