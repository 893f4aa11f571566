//! Finding the config that only some of dbt's adapters read.
//!
//! A key counts only on a node where such an adapter would act on it. The dialect knows whether it
//! matters for the engine.

use crate::ir::spec::{AdapterSetting, Configured, Origin, Spec, Strategy};
use crate::jinja::{Fields, Value};
use crate::manifest::{Kind, Node};
use crate::sql::RelationKind;

const KEYS: [(&str, AdapterSetting); 10] = [
    ("merge_clauses", AdapterSetting::MergeClauses),
    ("merge_insert_condition", AdapterSetting::MergeClauses),
    ("merge_on_using_columns", AdapterSetting::MergeClauses),
    ("merge_update_condition", AdapterSetting::MergeClauses),
    ("merge_update_set_expressions", AdapterSetting::MergeClauses),
    ("external_location", AdapterSetting::ExternalSource),
    ("plugin", AdapterSetting::ExternalSource),
    ("properties", AdapterSetting::TableProperties),
    ("on_table_exists", AdapterSetting::SkipExistingTable),
    ("view_security", AdapterSetting::InvokerView),
];

pub(super) fn read(node: &Node, spec: &Spec) -> Vec<Configured<AdapterSetting>> {
    let mut found = vec![];
    for (key, setting) in KEYS {
        if applies_to(setting, node, spec)
            && given(node, key).is_some_and(|value| turns_on(setting, &value))
        {
            found.push(Configured {
                value: setting,
                origin: Origin(key),
            });
        }
    }
    found
}

fn applies_to(setting: AdapterSetting, node: &Node, spec: &Spec) -> bool {
    match setting {
        AdapterSetting::MergeClauses => spec
            .incremental()
            .is_some_and(|model| model.strategy == Strategy::Merge),
        AdapterSetting::ExternalSource => node.kind() == Kind::Source,
        AdapterSetting::TableProperties => {
            spec.builds().is_some_and(|kind| kind != RelationKind::View)
        }
        AdapterSetting::SkipExistingTable => spec.is_table_model(),
        AdapterSetting::InvokerView => spec.builds() == Some(RelationKind::View),
    }
}

fn turns_on(setting: AdapterSetting, value: &Value) -> bool {
    let word = value.as_str().unwrap_or_default();
    match setting {
        AdapterSetting::SkipExistingTable => word.eq_ignore_ascii_case("skip"),
        AdapterSetting::InvokerView => value.is_true() && !word.eq_ignore_ascii_case("definer"),
        _ => value.is_true(),
    }
}

/// A source may have the key in its `meta` too.
fn given(node: &Node, key: &str) -> Option<Value> {
    let configured = node.settings.get(key).cloned();
    if configured.is_some() || node.kind() != Kind::Source {
        return configured;
    }
    node.settings.get("meta")?.field(key)
}
