//! The members in which a generic test differs from other nodes.

use minijinja::value::ValueKind;

use super::view::NodeView;
use super::{checksum, config, dict, distinct, merged};
use crate::jinja::{Fields, Value, python};
use crate::manifest::provenance::TestProvenance;

pub(super) fn member(node: &NodeView, test: &TestProvenance, name: &str) -> Option<Value> {
    Some(match name {
        "test_metadata" => test.declared.metadata(),
        "column_name" => test.column.clone().into(),
        "file_key_name" => test.file_key.as_str().into(),
        "attached_node" => node.links.attached.clone().into(),
        "group" if node.links.attached.is_some() => node.links.attached_group.clone().into(),

        "path" => format!("{}.sql", test.short_name.as_ref().unwrap_or(&node.name)).into(),
        "checksum" => checksum::named("none", ""),
        "raw_code" => raw_code(test).into(),
        "description" => node.describe(test.description.clone()).text,
        "doc_blocks" => node.describe(test.description.clone()).blocks,

        "tags" => tags(node, test).into(),
        // The inherited tags are the node's, but not its config's.
        "config" => {
            let tags = node.settings.tags_without(&test.inherited_tags);
            merged([&config::whole(node), &dict([("tags", tags.into())])])
        }
        _ => return None,
    })
}

/// Those from its YAML entry come first, in order of their names.
fn tags(node: &NodeView, test: &TestProvenance) -> Vec<Value> {
    let mut tags = test.inherited_tags.clone();
    tags.extend(dict(test.config.clone()).list("tags"));
    tags.sort();

    tags.extend(node.settings.list("tags"));
    distinct(tags)
}

/// The template that dbt makes up for the test.
fn raw_code(test: &TestProvenance) -> String {
    let mut called = format!("test_{}", test.declared.test);
    if let Some(namespace) = &test.declared.namespace {
        called = format!("{namespace}.{called}");
    }
    let code = format!("{{{{ {called}(**_dbt_generic_test_kwargs) }}}}");
    if test.config.is_empty() {
        return code;
    }

    let mut arguments = vec![];
    for (key, value) in &test.config {
        let printed = python::text(value).unwrap_or_default();
        arguments.push(match value.kind() {
            ValueKind::String => format!("{key}=\"{}\"", printed.replace('"', "\\\"")),
            _ => format!("{key}={printed}"),
        });
    }
    format!("{code}{{{{ config({}) }}}}", arguments.join(","))
}
