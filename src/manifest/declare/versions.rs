//! The versions of a model, each of which is a node with an entry of its own.
//!
//! <https://docs.getdbt.com/reference/resource-properties/versions>

use super::entries::Entry;
use crate::jinja::{Fields, Map, Value};
use crate::manifest::node::Version;
use crate::manifest::settings::Written;

/// The key under which a version's entry keeps the version's own `config`. That is laid over the
/// model's, and so must not replace it.
pub(super) const VERSION_CONFIG: &str = "version_config";

/// What an entry says of one node: of a version, or of a model that has none.
pub(super) struct Variant {
    /// The name of the node's file, without its extension.
    pub file_stem: String,
    /// The file of the latest version may also have the model's plain name.
    pub other_file_stem: Option<String>,
    /// Not yet rendered.
    pub value: Value,
    pub version: Option<Version>,
    /// The version's own item of `versions`.
    pub item: Option<Written>,
}

pub(super) fn variants(entry: &Entry) -> Vec<Variant> {
    let listed = entry.value.list("versions");
    let numbers = listed.iter().filter_map(|version| version.field("v"));
    let Some(highest) = numbers.max_by_key(rank) else {
        return vec![Variant {
            file_stem: entry.name.clone(),
            other_file_stem: None,
            value: entry.value.clone(),
            version: None,
            item: None,
        }];
    };
    let latest = entry.value.field("latest_version").unwrap_or(highest);

    let mut variants = vec![];
    for (position, version) in listed.iter().enumerate() {
        let Some(number) = version.field("v") else {
            continue;
        };
        let is_latest = number.to_string() == latest.to_string();
        let defined_in = version.text("defined_in");

        variants.push(Variant {
            file_stem: defined_in.unwrap_or_else(|| format!("{}_v{number}", entry.name)),
            other_file_stem: if is_latest {
                Some(entry.name.clone())
            } else {
                None
            },
            value: entry_of_version(&entry.value, version, &latest),
            version: Some(Version { number, is_latest }),
            item: Some(Written {
                value: version.clone(),
                place: entry.place.key("versions").item(position),
            }),
        });
    }
    variants
}

/// Versions compare as numbers where they can, so that `'10'` comes after `'9'`.
fn rank(number: &Value) -> Value {
    match number.to_string().parse::<f64>() {
        Ok(parsed) => parsed.into(),
        Err(_) => number.clone(),
    }
}

/// The model's entry, with the version's changes.
fn entry_of_version(model: &Value, version: &Value, latest: &Value) -> Value {
    let mut entry: Map = model.entries().into_iter().collect();
    // Each version has a date of its own, or none.
    entry.shift_remove(&Value::from("deprecation_date"));
    entry.insert("latest_version".into(), latest.clone());
    for (key, value) in version.entries() {
        if !matches!(key.as_str(), Some("config" | "meta" | "tags")) {
            entry.insert(key, value);
        }
    }

    let own_config = version.field("config").unwrap_or_default();
    entry.insert("columns".into(), columns_of_version(model, version).into());
    entry.insert(VERSION_CONFIG.into(), own_config);
    Value::from_object(entry)
}

/// The columns that the version inherits from the model, and then its own.
fn columns_of_version(model: &Value, version: &Value) -> Vec<Value> {
    // An item without a name is a rule, with `include` or `exclude`.
    let listed = version.list("columns").into_iter();
    let (rules, own): (Vec<_>, Vec<_>) = listed.partition(|item| item.field("name").is_none());
    let own_names: Vec<String> = own
        .iter()
        .filter_map(|column| column.text("name"))
        .collect();

    let mut columns = vec![];
    for column in model.list("columns") {
        let name = column.text("name").unwrap_or_default();
        if !own_names.contains(&name) && rules.iter().all(|rule| admits(rule, &name)) {
            columns.push(column);
        }
    }
    columns.extend(own);
    columns
}

fn admits(rule: &Value, column: &str) -> bool {
    let covers = |name: &String| name == column || name == "all" || name == "*";
    let is_included = rule.field("include").is_none() || rule.texts("include").iter().any(covers);
    let is_excluded = rule.texts("exclude").iter().any(|name| name == column);
    is_included && !is_excluded
}
