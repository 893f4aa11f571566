//! Two sets of snapshots, compared: what changed, and what that means for the stored tables.

mod edits;
pub mod git;
mod hazards;
mod json;
mod markdown;
mod report;
pub mod snapshot;
mod text;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use hazards::Hazard;
pub use snapshot::{Snapshot, Snapshots};

use crate::emit::Emitted;
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::select::{Selection, State};
use edits::Edit;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Added,
    Changed,
    Removed,
}

impl Status {
    fn name(self) -> &'static str {
        ["added", "changed", "removed"][self as usize]
    }
}

#[derive(Debug)]
pub struct Change<'a> {
    pub status: Status,
    /// The new snapshot, or for a removed node the old one.
    pub snapshot: &'a Snapshot,
    pub id: Option<NodeId>,
    pub edits: Vec<Edit<'a>>,
    pub only_layout: bool,
    pub columns_added: Vec<&'a str>,
    pub columns_removed: Vec<&'a str>,
    /// What else there is to say, such as that its file moved.
    pub notes: Vec<String>,
    pub hazards: Vec<Hazard>,
}

#[derive(Debug)]
pub struct Diff<'a> {
    pub changes: Vec<Change<'a>>,
    pub unchanged: usize,
    manifest: &'a Manifest,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// For a pull-request comment
    Markdown,
    Json,
}

impl<'a> Diff<'a> {
    /// `new` holds the snapshots of `scripts`, which are those of `selection`.
    pub fn new(
        old: &'a Snapshots,
        new: &'a Snapshots,
        manifest: &'a Manifest,
        selection: &Selection,
        scripts: &[Emitted],
    ) -> Self {
        let ids: FxHashMap<String, NodeId> = manifest
            .ids()
            .filter(|&id| manifest[id].has_script())
            .map(|id| (manifest[id].unique_id(), id))
            .collect();
        let judge = hazards::Judge {
            manifest,
            scripts: scripts
                .iter()
                .map(|it| (it.compiled.id, &it.compiled))
                .collect(),
        };
        let earlier = old.by_node();
        let compared = |snapshot: &'a Snapshot| {
            let (before, id) = (
                earlier.get(snapshot.header.node.as_str()).copied(),
                ids.get(&snapshot.header.node).copied(),
            );
            // The routines of a new node are no news.
            let is_news = before.map_or(!snapshot.is_routine(), |before| before != snapshot);
            is_news.then(|| judge.judged(Change::between(before, snapshot, id), before))
        };
        let mut changes: Vec<Change> = new.0.par_iter().filter_map(compared).collect();
        let unchanged = new.0.iter().filter(|it| !it.is_routine()).count()
            - changes
                .iter()
                .filter(|it| !it.snapshot.is_routine())
                .count();
        let is_gone = |it: &&Snapshot| {
            !it.is_routine()
                && !ids.contains_key(&it.header.node)
                && selection.covers_removed(&it.header.node, &it.path)
        };
        let removed = old.0.iter().filter(is_gone).map(|snapshot| Change {
            status: Status::Removed,
            ..Change::between(None, snapshot, None)
        });
        changes.extend(removed);
        hazards::find_renames(&mut changes);
        changes.sort_by_key(|change| &change.snapshot.path);
        Self {
            changes,
            unchanged,
            manifest,
        }
    }

    pub fn has_hazards(&self) -> bool {
        self.changes.iter().any(|change| !change.hazards.is_empty())
    }

    pub fn report(&self, format: Format) -> String {
        match format {
            Format::Text => text::write(&report::Report::of(self)),
            Format::Markdown => markdown::write(&report::Report::of(self)),
            Format::Json => json::write(self),
        }
    }

    /// The models and snapshots downstream of any of these, nearest first.
    fn downstream(&self, changes: &[&Change]) -> Vec<String> {
        let below = Graph::reach(
            changes.iter().filter_map(|change| change.id),
            usize::MAX,
            |id| self.manifest.graph.children(id),
        );
        below
            .into_iter()
            .map(|id| &self.manifest[id])
            .filter(|node| matches!(node.kind(), Kind::Model | Kind::Snapshot))
            .map(|node| node.label())
            .collect()
    }
}

impl<'a> Change<'a> {
    fn between(before: Option<&'a Snapshot>, snapshot: &'a Snapshot, id: Option<NodeId>) -> Self {
        let mut change = Self {
            status: Status::Added,
            snapshot,
            id,
            edits: vec![],
            only_layout: false,
            columns_added: vec![],
            columns_removed: vec![],
            notes: vec![],
            hazards: vec![],
        };
        let Some(before) = before else { return change };
        let (old, new) = (&before.header, &snapshot.header);
        change.status = Status::Changed;
        change.edits = edits::between(before, snapshot);
        change.only_layout =
            !change.edits.is_empty() && old.digests.is_some() && old.digests == new.digests;
        if let (Some(old), Some(new)) = (&old.columns, &new.columns) {
            change.columns_added = new
                .keys()
                .filter(|name| !old.contains_key(*name))
                .map(String::as_str)
                .collect();
            change.columns_removed = old
                .keys()
                .filter(|name| !new.contains_key(*name))
                .map(String::as_str)
                .collect();
        }
        change.notes.extend(
            change
                .only_layout
                .then(|| "only comments or layout changed".to_owned()),
        );
        change
            .notes
            .extend((before.path != snapshot.path).then(|| format!("moved from {}", before.path)));
        if change.edits.is_empty() && old != new {
            change.notes.push(format!(
                "its SQL is the same, but its {} changed",
                if old.columns != new.columns {
                    "columns"
                } else {
                    "config or parents"
                }
            ));
        }
        change
    }
}

/// What `state:` selects. A node that is in neither set of snapshots did not compile, and counts as modified.
pub fn state(old: &Snapshots, new: &Snapshots, manifest: &Manifest) -> State {
    let (old, new, mut state) = (old.by_node(), new.by_node(), State::default());
    for id in manifest.ids().filter(|&id| manifest[id].has_script()) {
        let node = manifest[id].unique_id();
        match (old.get(node.as_str()), new.get(node.as_str())) {
            (None, _) => state.new.insert(id),
            (Some(old), new) => {
                new.is_none_or(|new| {
                    new.body != old.body || new.header.columns != old.header.columns
                }) && state.modified.insert(id)
            }
        };
    }
    state
}
