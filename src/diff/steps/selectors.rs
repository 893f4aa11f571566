//! Selectors that take certain nodes, and no others but their tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parents_first;
use crate::manifest::{Kind, Manifest, Node, NodeId};

pub(super) struct Names<'a> {
    manifest: &'a Manifest,
    parents_first: Vec<NodeId>,
    /// How many nodes a bare word selects, as a name, a package or a top folder.
    meanings: FxHashMap<String, usize>,
}

impl<'a> Names<'a> {
    pub fn of(manifest: &'a Manifest) -> Self {
        let mut meanings = FxHashMap::default();
        for node in manifest
            .nodes
            .iter()
            .filter(|it| it.enabled && it.kind() != Kind::Source)
        {
            let mut words = FxHashSet::from_iter([node.name.clone()]);
            if let Some(version) = &node.version {
                words.insert(format!("{}_v{}", node.name, version.number));
            }
            if !node.kind().is_test() {
                for part in node.fqn.iter().take(2) {
                    words.extend(part.split('.').next().map(String::from));
                }
            }
            for word in words {
                *meanings.entry(word).or_default() += 1;
            }
        }

        Self {
            manifest,
            parents_first: parents_first(manifest),
            meanings,
        }
    }

    /// A node has a `+` where that takes only others of `nodes`, which are then left out.
    pub fn select(&self, nodes: &[NodeId]) -> Vec<String> {
        let manifest = self.manifest;
        let wanted: FxHashSet<NodeId> = nodes.iter().copied().collect();

        let mut is_above_wanted = vec![false; manifest.nodes.len()];
        let mut is_above_other = vec![false; manifest.nodes.len()];
        for &id in self.parents_first.iter().rev() {
            let node = &manifest[id];
            let is_wanted = wanted.contains(&id);
            let is_other = !is_wanted && node.has_script() && node.makes_object();
            for parent in &node.parents {
                is_above_wanted[parent.0] |= is_wanted || is_above_wanted[id.0];
                is_above_other[parent.0] |= is_other || is_above_other[id.0];
            }
        }

        let mut selectors = vec![];
        let mut takes_children = vec![false; manifest.nodes.len()];
        for &id in &self.parents_first {
            let node = &manifest[id];
            if node.parents.iter().any(|parent| takes_children[parent.0]) {
                takes_children[id.0] = true;
                continue;
            }
            if !wanted.contains(&id) {
                continue;
            }

            if !self.has_plain_name(node) {
                selectors.push(self.in_full(node));
            } else if is_above_wanted[id.0] && !is_above_other[id.0] {
                takes_children[id.0] = true;
                selectors.push(format!("{}+", node.name));
            } else {
                selectors.push(node.name.clone());
            }
        }
        selectors
    }

    fn has_plain_name(&self, node: &Node) -> bool {
        let name = &node.name;
        let is_word = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_word && self.meanings.get(name) == Some(&1)
    }

    /// An fqn also takes a folder of that name, and a file may hold several nodes.
    fn in_full(&self, node: &Node) -> String {
        let fqn = literally(&node.fqn.join("."));
        if *node.package == *self.manifest.engine.globals().library.root() {
            return format!("path:{},fqn:{fqn}", literally(&node.path));
        }
        let file = node.path.rsplit('/').next().unwrap_or_default();
        format!("file:{},fqn:{fqn}", literally(file))
    }
}

/// A pattern for the text, without the characters that mean something in a selector.
fn literally(text: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        match c {
            // No selector can hold these, so they are written as all that they are not.
            ' ' => pattern += "[!!-~]",
            ',' => pattern += "[!!-+.-~-]",
            '*' | '?' | '[' | ']' | '{' | '}' | '+' => pattern += &format!("[{c}]"),
            _ if c.is_whitespace() || c == '\\' => pattern.push('*'),
            _ => pattern.push(c),
        }
    }
    pattern
}
