//! YAML entries that describe a node of another package.
//!
//! dbt gives an entry to any enabled node of its name, if its own package has none. So a project
//! may describe a package's model, and a seed that replaces a package's inherits its column types.

use rustc_hash::FxHashMap;

use super::describe::refuse_second_entry;
use super::entries::Entry;
use super::versions::Variant;
use super::{Declarer, Described, entry_config};
use crate::jinja::{Fields, Value};
use crate::manifest::{Kind, Node};

/// An entry for which its own package has no node.
pub(super) struct Stray<'a> {
    pub declarer: &'a Declarer<'a>,
    pub kind: Kind,
    pub entry: Entry<'a>,
    pub variant: Variant,
}

/// `nodes` are those of all packages, with their config from YAML.
pub(super) fn describe(nodes: &mut Vec<Node>, strays: Vec<Stray>) {
    let replaced = (0..nodes.len())
        .filter(|&at| may_be_replaced(&nodes[at]))
        .collect::<Vec<_>>();
    if strays.is_empty() && replaced.is_empty() {
        return;
    }

    let mut undescribed = FxHashMap::default();
    let mut described = FxHashMap::default();
    for (at, node) in nodes.iter().enumerate() {
        if !is_referable(node) || is_switched_off(node) {
            continue;
        }
        let key = (node.kind(), node.name.clone());
        if node.properties_place.is_none() {
            undescribed.insert(key, at);
        } else if node.version.is_none() {
            described.insert(key, at);
        }
    }

    for stray in strays {
        let name = &stray.variant.file_stem;
        let key = (stray.kind, name.clone());
        let is_unversioned = stray.variant.version.is_none();
        if is_unversioned && let Some(at) = undescribed.remove(&key) {
            adopt(nodes, at, stray);
            described.insert(key, at);
        } else if is_unversioned && let Some(&at) = described.get(&key) {
            refuse_second_entry(&mut nodes[at], &stray.entry);
        } else {
            stray
                .declarer
                .warn_unmatched(&stray.entry, stray.kind, name);
        }
    }
    for from in replaced {
        if let Some(heir) = undescribed.remove(&(nodes[from].kind(), nodes[from].name.clone())) {
            inherit(nodes, from, heir);
        }
    }
}

fn is_referable(node: &Node) -> bool {
    matches!(node.kind(), Kind::Model | Kind::Seed | Kind::Snapshot)
}

/// As far as YAML tells. The node's own call of `config` has not been seen yet.
fn is_switched_off(node: &Node) -> bool {
    let mut by_root = node.settings.from_root.iter();
    let by_root = by_root.rfind(|(key, _)| key.as_str() == Some("enabled"));
    let enabled = by_root.map(|(_, value)| value);
    enabled.or(node.settings.get("enabled")) == Some(&Value::from(false))
}

/// Whether it is described, but was switched off before dbt came to its entry.
fn may_be_replaced(node: &Node) -> bool {
    let config = node.properties.field("config").unwrap_or_default();
    is_referable(node)
        && node.properties_place.is_some()
        && node.version.is_none()
        && is_switched_off(node)
        && config.field("enabled").is_none()
}

/// The entry's tests belong to the entry's package.
fn adopt(nodes: &mut Vec<Node>, at: usize, stray: Stray) {
    let declarer = stray.declarer;
    let node = &mut nodes[at];
    declarer.attach(node, &stray.entry, stray.variant);
    node.provenance.entry_package = Some(declarer.name.clone());
    node.settings.apply(entry_config(&node.properties));

    let described = Described {
        at,
        file: stray.entry.file,
        version: None,
    };
    let tests = declarer.generic_tests(nodes, &[described]);
    for mut test in tests.into_iter().flatten() {
        declarer.configure(&mut test);
        nodes.push(test);
    }
}

/// The entry's tests are there already, and their `ref` finds the heir.
fn inherit(nodes: &mut [Node], from: usize, heir: usize) {
    let Ok([from, heir]) = nodes.get_disjoint_mut([from, heir]) else {
        return;
    };
    heir.properties = from.properties.clone();
    heir.properties_place.clone_from(&from.properties_place);
    heir.properties_path.clone_from(&from.properties_path);
    heir.provenance.entry_package = Some(from.package.clone());

    heir.settings.apply(entry_config(&heir.properties));
    if let Some(place) = &heir.properties_place {
        heir.settings.note_entry(&heir.properties, place);
    }
}
