//! The selected nodes, as `delsert ls` prints them.

use std::io::{self, Write};

use serde_json::json;

use super::arguments::Listing;
use crate::emit::on_one_line;
use crate::manifest::{Kind, Manifest, Node, NodeId};
use crate::select::Selection;

pub fn write(
    out: &mut dyn Write,
    manifest: &Manifest,
    selection: &Selection,
    format: Listing,
) -> io::Result<()> {
    let mut ids: Vec<NodeId> = selection
        .nodes
        .iter()
        .copied()
        .filter(|&id| manifest[id].kind() != Kind::Operation)
        .collect();
    ids.sort_by_cached_key(|&id| manifest[id].unique_id());
    let line = |node: &Node| {
        match (format, node.kind()) {
        (Listing::Name, _) => node.label(),
        (Listing::Path, _) => node.place.file.path.clone(),
        (Listing::Json, kind) => json!({
            "unique_id": node.unique_id(),
            "name": node.name,
            "resource_type": kind.name(),
            "package_name": &*node.package,
            "original_file_path": node.path,
            "relation": (node.builds().is_some() || kind == Kind::Source).then(|| node.relation.to_string()),
            "tags": node.spec.tags,
            "depends_on": {"nodes": node.parents.iter().map(|&parent| manifest[parent].unique_id()).collect::<Vec<_>>()},
        })
        .to_string(),
        (_, kind @ (Kind::Source | Kind::Exposure)) => format!("{}:{}.{}", kind.name(), node.package, node.label()),
        (_, Kind::UnitTest) => format!("unit_test:{}.{}", node.package, node.name),
        _ => node.fqn.join("."),
    }
    };
    if format == Listing::Mermaid {
        mermaid(out, manifest, &ids)
    } else {
        ids.iter()
            .try_for_each(|&id| writeln!(out, "{}", on_one_line(&line(&manifest[id]))))
    }
}

fn mermaid(out: &mut dyn Write, manifest: &Manifest, ids: &[NodeId]) -> io::Result<()> {
    let numbers: rustc_hash::FxHashMap<NodeId, usize> = ids.iter().copied().zip(1..).collect();
    writeln!(out, "flowchart LR")?;
    for &id in ids {
        let plain = |c: char| {
            if c.is_alphanumeric() || "_. -".contains(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        let [open, close] = match manifest[id].kind() {
            Kind::Source | Kind::Seed => ["[(", ")]"],
            Kind::Test | Kind::UnitTest => ["{{", "}}"],
            _ => ["[", "]"],
        };
        writeln!(
            out,
            "  n{}{open}\"{}\"{close}",
            numbers[&id],
            manifest[id].label().chars().map(plain).collect::<String>()
        )?;
    }
    let mut edges = ids.iter().flat_map(|id| {
        manifest[*id]
            .parents
            .iter()
            .filter_map(|parent| Some((numbers.get(parent)?, numbers[id])))
    });
    edges.try_for_each(|(parent, child)| writeln!(out, "  n{parent} --> n{child}"))
}
