//! The one node whose query `show` prints.

use super::pattern::Pattern;
use super::{Selection, State, matchable};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::manifest::{Kind, Manifest, Node, NodeId, Phase};
use crate::options::{Criteria, Indirect};

/// How many of several matches an error names.
const MATCHES_NAMED: usize = 10;

impl Selection {
    /// The node comes last. Before it stand the hooks that may fill a package's cache in `graph`.
    pub fn of_shown(
        manifest: &Manifest,
        criteria: &Criteria,
        state: Option<&State>,
    ) -> Result<Self> {
        let shown = match manifest.ids().find(|&id| manifest[id].is_inline()) {
            Some(inline) => inline,
            None => only_match(manifest, criteria, state)?,
        };

        let fills_cache = |node: &Node| node.is_hook(Phase::RunStart) && node.parents.is_empty();
        let mut nodes: Vec<NodeId> = manifest
            .ids()
            .filter(|&id| fills_cache(&manifest[id]))
            .collect();
        nodes.push(shown);
        Ok(Self::unordered(manifest, nodes))
    }
}

fn only_match(manifest: &Manifest, criteria: &Criteria, state: Option<&State>) -> Result<NodeId> {
    let written = criteria.select.join(" ");
    let mut matches = by_unique_id(manifest, &written);
    if matches.is_empty() {
        matches = by_selector(manifest, criteria, state)?;
    }

    // A name also matches the folder of that name, and the unit tests of that model.
    prefer(&mut matches, |id| manifest[id].name == written);
    prefer(&mut matches, |id| {
        let kind = manifest[id].kind();
        kind != Kind::UnitTest && !kind.is_definition()
    });

    match matches[..] {
        [only] => Ok(only),
        [] => Err(no_match(manifest, &written)),
        _ => Err(several_matches(manifest, &matches)),
    }
}

/// No selector tells apart two tests that have one name and one folder.
fn by_unique_id(manifest: &Manifest, written: &str) -> Vec<NodeId> {
    let Some((kind, _)) = written.split_once('.') else {
        return vec![];
    };
    let pattern = Pattern::new(written);
    let has_id = |node: &Node| node.kind().name() == kind && pattern.matches(&node.unique_id());
    matchable(manifest)
        .filter(|&id| has_id(&manifest[id]))
        .collect()
}

fn by_selector(
    manifest: &Manifest,
    criteria: &Criteria,
    state: Option<&State>,
) -> Result<Vec<NodeId>> {
    let criteria = Criteria {
        indirect: Some(Indirect::Empty),
        ..criteria.clone()
    };
    // That a term selects nothing is an error here, and needs no warning besides.
    let selection = Selection::new(manifest, &criteria, state, &Diagnostics::default())?;

    let mut matches = [&selection.nodes, selection.analyses()].concat();
    matches.retain(|&id| manifest[id].kind() != Kind::Operation);
    Ok(matches)
}

/// Keeps only the matches that pass a test, if any does.
fn prefer(matches: &mut Vec<NodeId>, test: impl Fn(NodeId) -> bool) {
    if matches.iter().any(|&id| test(id)) {
        matches.retain(|&id| test(id));
    }
}

fn no_match(manifest: &Manifest, written: &str) -> Diagnostic {
    let mut namesakes = manifest.nodes.iter().filter(|node| node.name == written);
    if let Some(disabled) = namesakes.find(|node| !node.enabled) {
        return Diagnostic::error(format!("`{written}` is disabled")).at(disabled.place.clone());
    }
    if written.is_empty() {
        return Diagnostic::error("the selector matches no node");
    }

    let names = matchable(manifest).map(|id| &manifest[id].name);
    Diagnostic::error(format!("`{written}` selects nothing")).suggest(written, names)
}

fn several_matches(manifest: &Manifest, matches: &[NodeId]) -> Diagnostic {
    let count = matches.len();
    let mut error = Diagnostic::error(format!(
        "`show` prints one query, but {count} nodes are selected"
    ));
    for &id in matches.iter().take(MATCHES_NAMED) {
        let node = &manifest[id];
        error = error.note(
            format!("{}, in {}", node.unique_id(), node.place.file.path),
            None,
        );
    }
    error.help("give --select one node's name, or its id as above")
}
