//! Matching the YAML entries of models, seeds, snapshots, functions and singular tests to their nodes.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::across::Stray;
use super::entries::Entry;
use super::versions::{self, Variant};
use super::{Declarer, Described, script_beside};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Fields, Template};
use crate::machine::ITEMS_PER_TASK;
use crate::manifest::{Kind, Node, Resource};

const SECTIONS: &[(Kind, &str)] = &[
    (Kind::Analysis, "analyses"),
    (Kind::Model, "models"),
    (Kind::Seed, "seeds"),
    (Kind::Snapshot, "snapshots"),
    (Kind::Test, "data_tests"),
    (Kind::Function, "functions"),
];

/// The position of each node, by its kind and the name of its file or block.
type Positions = FxHashMap<(Kind, String), usize>;

impl<'a> Declarer<'a> {
    /// Gives each node its YAML entry, and adds the snapshots that have nothing but an entry.
    pub(super) fn describe(
        &'a self,
        nodes: &mut Vec<Node>,
        strays: &mut Vec<Stray<'a>>,
    ) -> Vec<Described<'a>> {
        let mut positions = Positions::default();
        for (at, node) in nodes.iter().enumerate() {
            positions.insert((node.kind(), node.name.clone()), at);
        }

        let mut described = vec![];
        let mut first_entries = FxHashMap::default();
        let mut second_entries = vec![];
        for &(kind, key) in SECTIONS {
            for entry in self.section(self.package, key) {
                if kind == Kind::Snapshot
                    && let Some(relation) = entry.value.text("relation")
                {
                    positions.insert((kind, entry.name.clone()), nodes.len());
                    nodes.push(self.snapshot_of(&relation, &entry));
                }

                for variant in versions::variants(&entry) {
                    let Some(at) = position_of(&variant, kind, &positions) else {
                        strays.push(Stray {
                            declarer: self,
                            kind,
                            entry: entry.clone(),
                            variant,
                        });
                        continue;
                    };
                    if first_entries.contains_key(&at) {
                        second_entries.push((at, entry.clone()));
                        continue;
                    }
                    let version = variant.item.clone();
                    first_entries.insert(at, (entry.clone(), variant));
                    described.push(Described {
                        at,
                        file: entry.file,
                        version,
                    });
                }
            }
        }

        self.attach_all(nodes, first_entries);
        for (at, entry) in second_entries {
            refuse_second_entry(&mut nodes[at], &entry);
        }
        described
    }

    /// Rendering the entries can be a sixth of a compile, so it is done in parallel.
    fn attach_all(&self, nodes: &mut [Node], mut entries: FxHashMap<usize, (Entry, Variant)>) {
        let mut pairs = Vec::with_capacity(entries.len());
        for (at, node) in nodes.iter_mut().enumerate() {
            if let Some((entry, variant)) = entries.remove(&at) {
                pairs.push((node, entry, variant));
            }
        }
        let pairs = pairs.into_par_iter().with_max_len(ITEMS_PER_TASK);
        pairs.for_each(|(node, entry, variant)| self.attach(node, &entry, variant));
    }

    /// `relation` is a call of `ref` or `source`.
    fn snapshot_of(&self, relation: &str, entry: &Entry) -> Node {
        let sql = format!("select * from {{{{ {relation} }}}}");
        let resource = Resource::Snapshot(Template::detached(sql, entry.place.key("relation")));
        let script = script_beside(entry.file, &entry.name);
        self.node(
            &entry.name,
            resource,
            entry.file,
            entry.place.clone(),
            &script,
        )
    }

    pub(super) fn warn_unmatched(&self, entry: &Entry, kind: Kind, name: &str) {
        let warning = Diagnostic::warning(format!(
            "there is no {} named `{name}` for this entry to describe",
            kind.name()
        ));
        self.diagnostics
            .push(warning.at(entry.place.clone()).event("NoNodeForYamlKey"));
    }

    pub(super) fn attach(&self, node: &mut Node, entry: &Entry, variant: Variant) {
        node.properties_place = Some(entry.place.clone());
        node.properties_path = Some(entry.file.path.clone());
        node.properties = self.rendered(&variant.value, &entry.place, &mut node.errors);
        node.settings.note_entry(&node.properties, &entry.place);
        if let Some(item) = &variant.item {
            node.settings.note_entry(&item.value, &item.place);
        }

        // So far the node was named after its file, but all versions go by the model's name.
        if let Some(version) = variant.version {
            node.name.clone_from(&entry.name);
            node.fqn.pop();
            node.fqn.push(entry.name.clone());
            node.fqn.push(format!("v{}", version.number));
            node.version = Some(version);
        }
    }
}

fn position_of(variant: &Variant, kind: Kind, positions: &Positions) -> Option<usize> {
    let named = |name: &String| {
        // dbt lets `models:` describe a seed or a snapshot too.
        let mut kinds = [kind, Kind::Seed, Kind::Snapshot].into_iter();
        kinds.find_map(|kind| positions.get(&(kind, name.clone())).copied())
    };
    named(&variant.file_stem).or_else(|| named(variant.other_file_stem.as_ref()?))
}

pub(super) fn refuse_second_entry(node: &mut Node, entry: &Entry) {
    let earlier = node.properties_place.replace(entry.place.clone());
    let error = Diagnostic::error(format!("`{}` is described twice", entry.name))
        .at(entry.place.clone())
        .note("first described here", earlier);
    node.errors.push(error);
}
