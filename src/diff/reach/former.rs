//! Which removed node an added one used to be, as after a file is renamed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::difference;
use super::project::Project;
use crate::diff::snapshot::Snapshot;
use crate::manifest::NodeId;

/// How many look-alikes are compared with one added node, for each thing that they have in common.
const MOST_CANDIDATES: usize = 8;

/// What a relation may keep through a rename. It only picks the candidates to compare.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Relation(&'a str),
    Logic(&'a str),
    Columns(Vec<&'a String>, &'a [String]),
    ColumnsAlone(Vec<&'a String>),
    Parents(&'a [String]),
}

pub(super) struct Removed<'a> {
    alike: FxHashMap<Likeness<'a>, Vec<&'a Snapshot>>,
    taken: FxHashSet<&'a str>,
}

impl<'a> Removed<'a> {
    pub fn new(removed: &[&'a Snapshot]) -> Self {
        let mut alike = FxHashMap::<_, Vec<_>>::default();
        // The lists are reversed, so that the candidate to try first is also the cheapest to remove.
        for &snapshot in removed.iter().rev() {
            for likeness in likenesses(snapshot) {
                alike.entry(likeness).or_default().push(snapshot);
            }
        }
        Self {
            alike,
            taken: FxHashSet::default(),
        }
    }

    /// The removed node that had the relation of `id`, or else one that gave the same values.
    pub fn take_former(&mut self, project: &Project<'a>, id: NodeId) -> Option<&'a Snapshot> {
        let new = project.new_of(id)?;
        for likeness in likenesses(new) {
            let Some(candidates) = self.alike.get_mut(&likeness) else {
                continue;
            };
            let is_taken = |old: &Snapshot| self.taken.contains(old.header.node.as_str());
            while candidates.pop_if(|old| is_taken(old)).is_some() {}

            let mut nearest = candidates.iter().rev().take(MOST_CANDIDATES);
            if let Some(&old) =
                nearest.find(|old| !is_taken(old) && is_former(project, id, old, new))
            {
                self.taken.insert(&old.header.node);
                return Some(old);
            }
        }
        None
    }
}

fn is_former(project: &Project, id: NodeId, old: &Snapshot, new: &Snapshot) -> bool {
    if old.header.relation == new.header.relation {
        return true;
    }
    old.header.materialization == new.header.materialization
        && difference::between(project, id, old, new).keeps_values()
}

fn likenesses(snapshot: &Snapshot) -> Vec<Likeness<'_>> {
    let header = &snapshot.header;
    let Some(relation) = &header.relation else {
        return vec![];
    };

    let mut all = vec![Likeness::Relation(relation)];
    if let Some(digests) = &header.digests {
        all.push(Likeness::Logic(&digests.logic));
    }
    if let Some(columns) = &header.columns {
        all.push(Likeness::Columns(columns.keys().collect(), &header.parents));
        all.push(Likeness::ColumnsAlone(columns.keys().collect()));
    }
    all.push(Likeness::Parents(&header.parents));
    all
}
