//! The selected nodes, as `delsert ls` prints them.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::arguments::Listing;
use crate::emit::{escape_for_mermaid, on_one_line};
use crate::manifest::{Kind, Manifest, Node, NodeId};
use crate::select::Selection;

pub(super) fn write(
    out: &mut dyn Write,
    manifest: &Manifest,
    selection: &Selection,
    format: Listing,
) -> io::Result<()> {
    let mut ids = selection.nodes.clone();
    ids.retain(|&id| manifest[id].kind() != Kind::Operation);
    ids.sort_by_cached_key(|&id| manifest[id].unique_id());

    let line_of: fn(&Node, &Manifest) -> String = match format {
        Listing::Selector => |node, _| selector(node),
        Listing::Name => |node, _| node.label(),
        Listing::Path => |node, _| node.place.file.path.clone(),
        Listing::Json => |node, manifest| to_json(node, manifest).to_string(),
        Listing::Mermaid => return write_flowchart(out, manifest, &ids),
    };
    for id in ids {
        writeln!(out, "{}", on_one_line(&line_of(&manifest[id], manifest)))?;
    }
    Ok(())
}

/// The text that `--select` takes for this node.
fn selector(node: &Node) -> String {
    let kind = node.kind().name();
    match node.kind() {
        Kind::Source => format!("{kind}:{}.{}", node.package, node.label()),
        other if other.is_definition() => format!("{kind}:{}.{}", node.package, node.name),
        Kind::UnitTest => format!("{kind}:{}.{}", node.package, node.name),
        _ => node.fqn.join("."),
    }
}

fn to_json(node: &Node, manifest: &Manifest) -> Json {
    let relation = if node.makes_object() || node.kind() == Kind::Source {
        Some(node.relation.to_string())
    } else {
        None
    };
    let parents: Vec<String> = node
        .parents
        .iter()
        .map(|&id| manifest[id].unique_id())
        .collect();

    json!({
        "unique_id": node.unique_id(),
        "name": node.name,
        "resource_type": node.kind().name(),
        "package_name": &*node.package,
        "original_file_path": node.path,
        "relation": relation,
        "tags": node.spec.tags,
        "depends_on": {"nodes": parents},
    })
}

/// The nodes and the edges between them. See <https://mermaid.js.org/syntax/flowchart.html>.
fn write_flowchart(out: &mut dyn Write, manifest: &Manifest, ids: &[NodeId]) -> io::Result<()> {
    let numbers: FxHashMap<NodeId, usize> = ids.iter().copied().zip(1..).collect();
    writeln!(out, "flowchart LR")?;

    for &id in ids {
        let label = escape_for_mermaid(&manifest[id].label());
        // The brackets choose the shape: a cylinder, a hexagon or a box.
        let (open, close) = match manifest[id].kind() {
            Kind::Source | Kind::Seed => ("[(", ")]"),
            Kind::Test | Kind::UnitTest => ("{{", "}}"),
            _ => ("[", "]"),
        };
        writeln!(out, "  n{}{open}\"{label}\"{close}", numbers[&id])?;
    }

    for &id in ids {
        for parent in &manifest[id].parents {
            if let Some(parent_number) = numbers.get(parent) {
                writeln!(out, "  n{parent_number} --> n{}", numbers[&id])?;
            }
        }
    }
    Ok(())
}
