//! A node's config as templates see it: with dbt's defaults, as it was written, or by one key.
//!
//! <https://docs.getdbt.com/reference/dbt-jinja-functions/config>

use super::view::NodeView;
use super::{dict, filled, part, picked};
use crate::ir::spec::Origin;
use crate::jinja::{Fields, Map, Value, none};
use crate::manifest::declare::{entry_config, sections_of};
use crate::manifest::settings::{self, Layer, Settings};
use crate::manifest::{Kind, read_hook};

const EVERY_NODE: &str =
    "enabled alias schema database tags meta group static_analysis materialized";
const BUILT: &str = "incremental_strategy batch_size lookback begin persist_docs post_hook pre_hook \
    quoting column_types full_refresh unique_key on_schema_change on_configuration_change grants \
    packages docs contract event_time concurrent_batches";
const SNAPSHOT: &str = "strategy target_schema target_database updated_at check_cols \
    snapshot_meta_column_names dbt_valid_to_current";
const TEST: &str =
    "severity store_failures store_failures_as where limit fail_calc warn_if error_if";
const SOURCE: &str =
    "enabled event_time freshness loaded_at_field loaded_at_query meta tags static_analysis";

const SNAPSHOT_COLUMNS: [&str; 5] = [
    "dbt_valid_to",
    "dbt_valid_from",
    "dbt_scd_id",
    "dbt_updated_at",
    "dbt_is_deleted",
];

/// The keys that the config of this kind of node always has.
fn keys(kind: Kind) -> impl Iterator<Item = &'static str> {
    let groups: &[&str] = match kind {
        Kind::Model => &[EVERY_NODE, BUILT, "access freshness"],
        Kind::Seed => &[EVERY_NODE, BUILT, "delimiter quote_columns"],
        Kind::Snapshot => &[EVERY_NODE, BUILT, SNAPSHOT],
        Kind::Operation | Kind::UnitTest | Kind::Analysis => &[EVERY_NODE, BUILT],
        Kind::Function => &[
            EVERY_NODE,
            BUILT,
            "type volatility runtime_version entry_point",
        ],
        Kind::Test => &[EVERY_NODE, TEST],
        Kind::Source => &[SOURCE],
        Kind::Exposure => &["enabled tags meta"],
        Kind::Group => &["meta"],
        Kind::Metric | Kind::SemanticModel => &["enabled group meta"],
        Kind::SavedQuery => &["enabled group meta export_as schema cache"],
    };
    groups.iter().flat_map(|group| group.split(' '))
}

/// `None` for a key that is neither set nor one of dbt's own for this kind of node.
pub(in crate::manifest) fn get(settings: &Settings, kind: Kind, key: &str) -> Option<Value> {
    let given = settings.or_default(key, kind);
    if !keys(kind).any(|known| known == key) {
        let mut entries = settings.entries();
        return entries.find_map(|(name, value)| (name.as_str() == Some(key)).then_some(value));
    }

    let given = given.unwrap_or_else(none);
    Some(match key {
        "pre_hook" | "post_hook" => given.items().iter().map(hook).collect::<Vec<_>>().into(),
        "cache" => filled([("enabled", false.into())], &given),
        "docs" => docs(&given),
        "contract" => contract(&given),
        "snapshot_meta_column_names" => picked(SNAPSHOT_COLUMNS, &given),
        // Each of these two follows from the other, and `store_failures_as` has the last word.
        "store_failures" => match settings.text("store_failures_as") {
            Some(kept_as) => (kept_as != "ephemeral").into(),
            None => given,
        },
        "store_failures_as" if given.is_none() => match settings.get("store_failures") {
            Some(is_stored) if is_stored.is_true() => "table".into(),
            Some(_) => "ephemeral".into(),
            None => given,
        },
        _ => given,
    })
}

impl NodeView {
    pub(super) fn setting(&self, key: &str) -> Value {
        get(&self.settings, self.kind, key).unwrap_or_else(none)
    }

    /// Without dbt's defaults.
    pub(super) fn written_setting(&self, key: &str) -> Value {
        self.settings.get(key).cloned().unwrap_or_default()
    }
}

pub(super) fn whole(node: &NodeView) -> Value {
    let mut config = Map::new();
    for key in keys(node.kind) {
        config.insert(shown_key(key.into()), node.setting(key));
    }
    for (key, value) in node.settings.entries() {
        config.entry(shown_key(key)).or_insert(value);
    }
    Value::from_object(config)
}

/// In a dict, dbt spells the keys of hooks with a hyphen.
fn shown_key(key: Value) -> Value {
    match key.as_str() {
        Some("pre_hook") => "pre-hook".into(),
        Some("post_hook") => "post-hook".into(),
        _ => key,
    }
}

fn hook(given: &Value) -> Value {
    let hook = read_hook(given, Origin("hook"));
    dict([
        ("sql", hook.template.into()),
        ("transaction", hook.in_transaction.into()),
        ("index", none()),
    ])
}

pub(super) fn docs(given: &Value) -> Value {
    filled([("show", true.into()), ("node_color", none())], given)
}

pub(super) fn contract(given: &Value) -> Value {
    let defaults = [("enforced", false.into()), ("alias_types", true.into())];
    filled(defaults, given)
}

/// What the node's calls of `config` add up to. A value that is set once stays as it was given.
pub(super) fn of_calls(node: &NodeView) -> Value {
    // A generic test's own config outranks what its macro sets.
    let mut given = match &node.provenance.test {
        Some(test) => test.config.clone(),
        None => vec![],
    };
    let own = given.len();
    for (key, value) in &node.provenance.config_calls {
        if !given[..own].iter().any(|(name, _)| name == key) {
            given.push((shown_key(key.clone()), value.clone()));
        }
    }

    let mut combined = Settings::default();
    combined.apply(given.iter().cloned());
    let mut calls = vec![];
    for (key, value) in combined.entries() {
        let key = shown_key(key);
        let mut settings = given.iter().filter(|(name, _)| *name == key);
        match (settings.next(), settings.next()) {
            (Some(only), None) => calls.push(only.clone()),
            _ => calls.push((key, value)),
        }
    }
    dict(calls)
}

/// Each layer replaces the keys of those below, and those of dbt_project.yml are not rendered.
/// `declared` is laid over the node's entry.
pub(super) fn unrendered(node: &NodeView, declared: Layer) -> Value {
    let mut layers = project_layer(node, &node.package);
    layers.extend(entry_config(&part_with_config(node)));
    layers.extend(declared);
    layers.extend(of_calls(node).entries());

    if let Some(root) = node.surroundings.packages.first()
        && root.name != *node.package
    {
        layers.extend(project_layer(node, &root.name));
    }
    dict(layers)
}

/// dbt moves some keys of an entry into its `config`, but not its `tags`.
fn part_with_config(node: &NodeView) -> Value {
    if node.kind == Kind::Source || node.kind.is_definition() {
        return dict([("config", part(&node.entry, "config"))]);
    }
    let entries = node.entry.entries().into_iter();
    dict(entries.filter(|(key, _)| key.as_str() != Some("tags")))
}

/// What a package's dbt_project.yml says of the node, as it is written.
fn project_layer(node: &NodeView, package: &str) -> Layer {
    let mut packages = node.surroundings.packages.iter();
    let Some(files) = packages.find(|files| files.name == package) else {
        return vec![];
    };

    let mut layer = vec![];
    for section in sections_of(node.kind) {
        let tree = part(&files.settings, section);
        layer.extend(settings::from_tree(&tree, &node.fqn));
    }
    layer
}
