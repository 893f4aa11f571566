//! The config that dbt_project.yml gives to nodes, by their package and their folders.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::{SECTIONS, configured_as, shapes};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::jinja::{Engine, Fields, Host, Mode, Outcome, Value, python};
use crate::manifest::discover::much_later;
use crate::manifest::settings::{self, Layer, Written};
use crate::manifest::{Kind, Node};
use crate::project::Package;

/// A section of dbt_project.yml, rendered: config by package and folder for one kind of node.
pub(super) struct ConfigTree {
    kind: Kind,
    top: Written,
    /// The section as a much later compile would render it, if it reads the clock.
    later: Option<Value>,
}

/// A host that has nothing but a clock.
struct Clock {
    now: Timestamp,
    was_read: AtomicBool,
}

impl Host for Clock {
    fn value(&self, name: &str) -> Option<Value> {
        if name != "run_started_at" {
            return None;
        }
        Some(python::datetime::instant(self.clock().ok()?))
    }

    fn clock(&self) -> Outcome<Timestamp> {
        self.was_read.store(true, Ordering::Relaxed);
        Ok(self.now)
    }
}

pub(super) fn of_package(
    package: &Package,
    engine: &Engine,
    now: Timestamp,
) -> Result<Vec<ConfigTree>> {
    let clock_at = |now| {
        Arc::new(Clock {
            now,
            was_read: AtomicBool::new(false),
        })
    };
    let render = |key, clock: Arc<Clock>| {
        package.setting(key, &engine.with(clock, &package.name, Mode::Setting))
    };

    let mut trees = vec![];
    for &(kind, key) in SECTIONS {
        let clock = clock_at(now);
        let Some(value) = render(key, clock.clone())? else {
            continue;
        };
        let place = package.place_of(key);
        if value.kind() != ValueKind::Map {
            return Err(shapes::not_a_mapping(key, &value, place));
        }
        shapes::check_mapping(&value, &package.name, &place)?;
        shapes::check_tree(key, &value, &place)?;

        let mut later = None;
        if clock.was_read.load(Ordering::Relaxed) {
            later = render(key, clock_at(much_later(now)))?;
        }
        let top = Written { value, place };
        trees.push(ConfigTree { kind, top, later });
    }
    Ok(trees)
}

/// The config that the trees give to a node, and the levels of them that set it.
pub(super) fn config_for(trees: &[ConfigTree], node: &mut Node) -> (Layer, Vec<Written>) {
    let kind = configured_as(node.kind());
    let mut layer = vec![];
    let mut levels = vec![];

    for tree in trees.iter().filter(|tree| tree.kind == kind) {
        let given = settings::from_tree(&tree.top.value, &node.fqn);
        if let Some(later) = &tree.later {
            node.reads_clock |= given != settings::from_tree(later, &node.fqn);
        }
        if !given.is_empty() {
            levels.extend(levels_above(&tree.top, &node.fqn));
        }
        layer.extend(given);
    }
    (layer, levels)
}

/// The top of a tree, and each level of it down to the node with this fqn.
fn levels_above(top: &Written, fqn: &[String]) -> Vec<Written> {
    let mut levels = vec![];
    let mut level = top.clone();
    for name in fqn {
        let Some(value) = level.value.field(name) else {
            break;
        };
        let place = level.place.key(name);
        levels.push(level);
        level = Written { value, place };
    }
    levels.push(level);
    levels
}

/// Warns of each package or folder that has config and no node, since its name may be misspelt.
pub(in crate::manifest) fn warn_of_unused_config(
    root: &Package,
    engine: &Engine,
    now: Timestamp,
    nodes: &[Node],
    diagnostics: &Diagnostics,
) -> Result<()> {
    for tree in of_package(root, engine, now)? {
        // As in dbt, a disabled node counts in every section.
        let of_kind = nodes
            .iter()
            .filter(|node| configured_as(node.kind()) == tree.kind || !node.enabled);
        let fqns: Vec<&[String]> = of_kind.map(|node| &node.fqn[..]).collect();
        warn_of_unused_below(&tree.top, &fqns, diagnostics);
    }
    Ok(())
}

/// `fqns` has what is left of the fqn of each node below this level.
fn warn_of_unused_below(level: &Written, fqns: &[&[String]], diagnostics: &Diagnostics) {
    let mut by_name = FxHashMap::<&str, Vec<&[String]>>::default();
    for (name, rest) in fqns.iter().filter_map(|fqn| fqn.split_first()) {
        by_name.entry(name).or_default().push(rest);
    }

    for (key, value) in level.value.entries() {
        let name = key.to_string();
        if name.starts_with('+') || value.entries().is_empty() {
            continue;
        }
        let place = level.place.key(&name);
        if let Some(below) = by_name.get(name.as_str()) {
            warn_of_unused_below(&Written { value, place }, below, diagnostics);
            continue;
        }

        let warning = Diagnostic::warning(format!("the config under `{name}` applies to no node"))
            .event("UnusedResourceConfigPath")
            .at(place)
            .help("a key without `+` that holds other keys names a package, a folder or a node");
        diagnostics.push(warning.suggest(&name, by_name.keys()));
    }
}

#[cfg(test)]
mod tests {
    use crate::manifest::Manifest;

    #[test]
    fn only_a_node_whose_config_depends_on_the_clock_reads_it() {
        let project = r#"
name: shop
vars: {year: 2031}
models:
  shop:
    dated: {+alias: "dated_{{ run_started_at.year }}"}
    fixed: {+alias: "fixed_{{ var('year', run_started_at.year) }}"}"#;
        let manifest = Manifest::sample(&[
            ("dbt_project.yml", project),
            ("models/dated.sql", "select 1"),
            ("models/fixed.sql", "select 1"),
        ]);

        assert!(manifest.labelled("dated").reads_clock);
        assert!(!manifest.labelled("fixed").reads_clock);
    }
}
