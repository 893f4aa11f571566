//! Which stored columns and rows a change reaches.
//!
//! 1. Each node that changed is compared with its old self ([`difference`]), parents first, so that
//!    a child which follows a rename is seen to be the same.
//! 2. What differs is followed down the project's lineage ([`spread`]).
//! 3. Each table that keeps its rows is told what arrived there ([`history`]), and each node that
//!    lost a column is told what still reads it ([`readers`]).
//!
//! What cannot be compared or followed is taken to differ, and to reach.

mod difference;
mod former;
mod history;
mod mentions;
mod project;
mod readers;
mod spread;
mod writes;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) use mentions::relations_named;
pub use project::Versions;

use super::snapshot::Snapshot;
use crate::manifest::{Manifest, NodeId};
use project::Project;
use spread::Spread;

/// What the project's changes, a node's own among them, mean for that node. Each text is the
/// message of a hazard.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reach {
    /// How its stored rows will differ from those of a new build.
    pub stale_history: Option<String>,
    /// What still reads the columns that are gone.
    pub broken_readers: Option<String>,
    /// The names of those columns.
    pub lost_columns: Vec<String>,
    /// Columns may have come or gone unseen, and something depends on them.
    pub has_unknown_columns: bool,
}

/// How sure it is that every renamed column of a node was seen to be one.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum RenameProof {
    /// Its two queries could not be compared, or a rename upstream may have gone unseen.
    #[default]
    None,
    /// They select other rows, as with a new join, under which one value can look like another.
    Partial,
    Complete,
}

#[derive(Debug, Default)]
pub(super) struct Finding<'a> {
    pub reach: Reach,
    pub columns_renamed: Vec<(String, String)>,
    /// Those of a swap or a chain of names, which count as changed unless they are migrated.
    pub columns_shifted: Vec<(String, String)>,
    pub rename_proof: RenameProof,
    pub renamed_from: Option<&'a Snapshot>,
}

/// `selected` says by node which ones the report is about.
pub(super) fn find<'a>(
    versions: Versions<'a>,
    manifest: &'a Manifest,
    selected: &[bool],
) -> FxHashMap<NodeId, Finding<'a>> {
    let mut findings = FxHashMap::<NodeId, Finding>::default();
    let Some(project) = Project::compared(versions, manifest) else {
        return findings;
    };

    for &id in &project.order {
        let Some(difference) = project.difference(id) else {
            continue;
        };
        let finding = findings.entry(id).or_default();
        finding.columns_renamed.clone_from(&difference.renamed);
        finding.columns_shifted.clone_from(&difference.shifted);
        finding.rename_proof = project.rename_proof(id);
        finding.renamed_from = project.old(id).filter(|_| project.is_renamed(id));
        finding.reach.has_unknown_columns = readers::risks_unknown_columns(&project, id);
    }
    for loss in readers::of_lost_columns(&project, selected) {
        let reach = &mut findings.entry(loss.node).or_default().reach;
        reach.broken_readers = Some(loss.message);
        reach.lost_columns = loss.columns;
    }

    if let Some(spread) = Spread::of(&project) {
        let tables = project
            .order
            .par_iter()
            .filter(|&&id| project.keeps_rows(id));
        let describe = |&id: &NodeId| Some((id, history::describe(&project, &spread, id)?));
        let messages: Vec<_> = tables.filter_map(describe).collect();
        for (id, message) in messages {
            findings.entry(id).or_default().reach.stale_history = Some(message);
        }
    }
    findings
}
