//! Two sets of snapshots, compared: what changed, and what that means for the stored tables.

mod change;
mod downstream;
mod edits;
mod errors;
pub mod git;
mod hazards;
mod json;
mod likely_renames;
mod markdown;
pub mod migration;
mod own_edits;
mod reach;
mod report;
mod settings;
pub mod snapshot;
mod steps;
mod text;
mod words;

use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use errors::report_of_failure;
pub use reach::Versions;
pub use snapshot::{Record, Snapshot, Snapshots, other_target, recorded_targets};
pub use steps::Invocation;

use crate::diagnostic::Diagnostic;
use crate::manifest::{Manifest, NodeId};
use crate::select::{Selection, State};
use change::{Change, Status};
use reach::{Finding, Reach};
use report::Report;
use steps::Steps;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// For a pull-request comment
    Markdown,
    Json,
}

#[derive(Debug)]
pub struct Diff<'a> {
    /// In the order of their paths.
    pub changes: Vec<Change<'a>>,
    /// Why some nodes could not be compared, or cannot run.
    pub errors: Vec<Diagnostic>,
    /// The number of selected nodes that are as they were.
    unchanged: usize,
    manifest: &'a Manifest,
}

impl<'a> Diff<'a> {
    /// `new` holds the snapshots of `selection`.
    pub fn new(
        old: &'a Snapshots,
        new: &'a Snapshots,
        manifest: &'a Manifest,
        selection: &Selection,
        whole: Versions<'a>,
    ) -> Self {
        let findings = reach::find(whole, manifest, &selection.by_node(manifest));
        let ids = ids_of_scripts(manifest);
        let old_by_node = old.by_node();

        let is_regenerated = |snapshot: &&Snapshot| {
            let before = old_by_node.get(snapshot.header.node.as_str());
            before.is_some_and(|before| snapshot.only_regenerates(before))
        };
        let regenerated: Vec<&Snapshot> = new.all.par_iter().filter(is_regenerated).collect();

        let mut changes: Vec<Change> = new
            .all
            .par_iter()
            .filter_map(|snapshot| {
                let node = snapshot.header.node.as_str();
                let before = old_by_node.get(node).copied();
                let id = ids.get(node).copied();
                compare(
                    before,
                    snapshot,
                    id,
                    id.and_then(|id| findings.get(&id)),
                    manifest,
                )
            })
            .collect();

        let changed_nodes = changes.iter().filter(|it| !it.snapshot.is_routine());
        let unchanged = new.of_nodes().count() - changed_nodes.count();

        for snapshot in old.of_nodes() {
            let node = &snapshot.header.node;
            if !ids.contains_key(node) && selection.covers_removed(node, &snapshot.path) {
                changes.push(Change::new(Status::Removed, snapshot, None));
            }
        }

        hazards::conclude(&mut changes, &old_by_node, whole, manifest);
        changes.extend(generated_steps(&regenerated, old));
        changes.sort_by_key(|change| &change.snapshot.path);
        Self {
            changes,
            errors: vec![],
            unchanged,
            manifest,
        }
    }

    pub fn report(&self, format: Format, invocation: &Invocation) -> String {
        // Commands for a part of the project could leave the rest out of step.
        let mut steps = Steps::default();
        if self.errors.is_empty() {
            steps = Steps::of(self, invocation);
        }

        match format {
            Format::Text => text::write(&Report::of(self), &steps),
            Format::Markdown => markdown::write(&Report::of(self), &steps),
            Format::Json => json::write(self, &steps),
        }
    }

    /// The names, in lower case, of the removed columns of nodes that have a hazard.
    pub fn columns_with_hazard(&self) -> FxHashSet<String> {
        let with_hazard = self.changes.iter().filter(|it| !it.hazards.is_empty());
        let removed = with_hazard.flat_map(|change| {
            let lost = change.reach.lost_columns.iter().map(String::as_str);
            change.columns_removed.iter().copied().chain(lost)
        });
        removed.map(str::to_lowercase).collect()
    }

    pub fn hazard_count(&self) -> usize {
        self.changes.iter().map(|change| change.hazards.len()).sum()
    }

    fn count(&self, status: Status) -> usize {
        self.changes.iter().filter(|it| it.status == status).count()
    }
}

/// The one change that stands for all the snapshots which differ only by their release.
fn generated_steps(regenerated: &[&Snapshot], old: &Snapshots) -> Option<Change<'static>> {
    static STEPS: LazyLock<Snapshot> = LazyLock::new(Snapshot::of_generated_steps);
    if regenerated.is_empty() {
        return None;
    }

    let mut change = Change::new(Status::Changed, &STEPS, None);
    change.notes = vec![
        "another release of delsert wrote the snapshots: record them again with `delsert snapshot`"
            .into(),
        "until then, only `--base` is sure to show every change to hooks and config".into(),
    ];

    let rendered_anew = old.of_nodes().filter(|it| it.had_other_query);
    let names: Vec<&str> = rendered_anew.map(Snapshot::name).collect();
    if !names.is_empty() {
        change.notes.push(format!(
            "the snapshots had another query for {}: if vars and packages are as they were, \
             see CHANGELOG.md for whether stored rows differ",
            report::names(&names)
        ));
    }
    Some(change)
}

/// What became of one node, or `None` if there is nothing to tell.
fn compare<'a>(
    before: Option<&'a Snapshot>,
    snapshot: &'a Snapshot,
    id: Option<NodeId>,
    finding: Option<&Finding<'a>>,
    manifest: &Manifest,
) -> Option<Change<'a>> {
    let mut change = match before {
        Some(before) if before.has_same_file(snapshot) || snapshot.only_regenerates(before) => {
            finding.filter(|it| it.reach != Reach::default())?;
            Change::only_reached(snapshot, id)
        }
        Some(before) => Change::between(before, snapshot, id),
        // A routine comes with the first node that needs it, which is reported itself.
        None if snapshot.is_routine() => return None,
        None => Change::new(Status::Added, snapshot, id),
    };
    if let Some(finding) = finding {
        change.reach = finding.reach.clone();
        change.columns_renamed.clone_from(&finding.columns_renamed);
        change.renamed_from = finding.renamed_from;
    }
    change.hazards = hazards::find(&change, before, manifest);
    Some(change)
}

/// The nodes that have a script, by their unique ids.
fn ids_of_scripts(manifest: &Manifest) -> FxHashMap<String, NodeId> {
    manifest
        .ids()
        .filter(|&id| manifest[id].has_script())
        .map(|id| (manifest[id].unique_id(), id))
        .collect()
}

/// What `state:` selects.
pub fn state(old: &Snapshots, new: &Snapshots, manifest: &Manifest) -> State {
    let old = old.by_node();
    let new = new.by_node();

    let mut state = State::default();
    for (node, id) in ids_of_scripts(manifest) {
        let Some(before) = old.get(node.as_str()) else {
            state.new.insert(id);
            continue;
        };

        // A node has no new snapshot if it did not compile, which counts as a change.
        let is_same = new.get(node.as_str()).is_some_and(|now| {
            let has_same_script = now.body == before.body || now.only_regenerates(before);
            has_same_script
                && !before.had_other_query
                && now.header.columns == before.header.columns
        });
        if !is_same {
            state.modified.insert(id);
        }
    }
    state
}
