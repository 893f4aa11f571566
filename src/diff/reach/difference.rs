//! What one node does differently, if its inputs hold what they held.

use std::collections::BTreeSet;

use super::RenameProof;
use super::project::{Project, columns_of};
use crate::diff::snapshot::{Query, Runs, Snapshot};
use crate::manifest::{Kind, NodeId};
use crate::resolve::{self, Renames, RowChange, Stored};
use crate::sql::edit::essence;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Difference {
    /// Nothing could be compared, so any value and any row may differ.
    pub is_total: bool,
    /// A new build may have other rows.
    pub rows: bool,
    /// What becomes of the rows that a later run selects.
    pub batch: RowChange,
    /// A batch replaces other rows than before, so its readers get other rows.
    pub has_other_key: bool,
    pub changed: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub renamed: Vec<(String, String)>,
    /// See [`resolve::Difference::shifted`].
    pub shifted: Vec<(String, String)>,
    /// Columns whose names are not known may have changed, come or gone.
    pub unlisted: bool,
}

impl Difference {
    fn total() -> Self {
        Self {
            is_total: true,
            rows: true,
            unlisted: true,
            ..Self::default()
        }
    }

    pub fn changes_names(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty() && self.renamed.is_empty())
    }

    /// Whether a table of the old version could serve as one of the new, once it has the new names.
    pub fn keeps_values(&self) -> bool {
        let has_same_columns =
            self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty();
        has_same_columns && !self.rows && !self.unlisted
    }

    pub fn rename_proof(&self) -> RenameProof {
        if self.is_total {
            RenameProof::None
        } else if self.rows || self.batch != RowChange::Same {
            RenameProof::Partial
        } else {
            RenameProof::Complete
        }
    }

    /// The names that it no longer has.
    pub fn lost(&self) -> impl Iterator<Item = &String> {
        self.removed
            .iter()
            .chain(self.renamed.iter().map(|(old, _)| old))
    }

    /// Takes in what another branch does. A rename holds only if every branch makes it.
    fn add_branch(&mut self, branch: resolve::Difference, is_first: bool) {
        self.unlisted |= branch.unlisted;
        self.changed.extend(branch.changed);
        self.added.extend(branch.added);
        self.removed.extend(branch.removed);
        if is_first {
            self.shifted = branch.shifted;
            self.renamed = branch.renamed;
            return;
        }

        if self.shifted != branch.shifted {
            self.shifted.clear();
        }
        if self.renamed != branch.renamed {
            for (old, new) in self.renamed.drain(..).chain(branch.renamed) {
                self.removed.push(old);
                self.added.push(new);
            }
        }
    }

    /// The headers know of columns that came or went with a seed's file, or with the catalog.
    fn add_recorded_columns(&mut self, old: &Snapshot, new: &Snapshot) {
        if let (Some(was), Some(now)) = (&old.header.columns, &new.header.columns) {
            for name in now.keys().filter(|&name| !was.contains_key(name)) {
                if !self.renamed.iter().any(|(_, new)| new == name) {
                    self.added.push(name.clone());
                }
            }
            for name in was.keys().filter(|&name| !now.contains_key(name)) {
                if !self.renamed.iter().any(|(old, _)| old == name) {
                    self.removed.push(name.clone());
                }
            }
        }

        for names in [&mut self.changed, &mut self.added, &mut self.removed] {
            names.sort();
            names.dedup();
        }
    }
}

/// `None` if the node is as it was.
pub(super) fn of_node(project: &Project, id: NodeId) -> Option<Difference> {
    let node = &project.manifest[id];
    let is_function = node.kind() == Kind::Function;
    if !node.has_script() || node.builds().is_none() && !is_function {
        return None;
    }
    let (Some(old), Some(new)) = (project.old(id), project.new_of(id)) else {
        let is_on_one_side = project.old(id).is_some() || project.new_of(id).is_some();
        return is_on_one_side.then(Difference::total);
    };

    let is_same = old.has_same_file(new) || new.only_regenerates(old);
    if is_same && !project.reads_reshaped(id) {
        return None;
    }
    if is_function {
        return (!is_same && !has_same_body(project, old, new)).then(Difference::total);
    }

    // Where no history is at stake, only the names of its columns matter.
    let keeps_names = matches!((&old.header.columns, &new.header.columns),
        (Some(was), Some(now)) if was.keys().eq(now.keys()));
    if keeps_names && !project.feeds_history(id) {
        return Some(Difference::total());
    }

    let difference = between(project, id, old, new);
    (difference != Difference::default() || project.is_renamed(id)).then_some(difference)
}

fn has_same_body(project: &Project, old: &Snapshot, new: &Snapshot) -> bool {
    let body = |snapshot: &Snapshot| -> Option<Vec<String>> {
        let statements = snapshot.function_body()?;
        Some(
            statements
                .iter()
                .map(|it| essence(it, project.syntax))
                .collect(),
        )
    };
    body(old).is_some_and(|was| Some(was) == body(new))
}

/// `old` is, or may be, an earlier snapshot of the node `id`.
pub(super) fn between(project: &Project, id: NodeId, old: &Snapshot, new: &Snapshot) -> Difference {
    let compared = if project.manifest[id].kind() == Kind::Seed {
        of_seed(old, new)
    } else {
        Queries {
            project,
            id,
            old,
            new,
        }
        .difference()
    };
    let mut difference = compared.unwrap_or_else(Difference::total);
    difference
        .renamed
        .extend(old.header.renamed_history_columns(&new.header));
    difference.add_recorded_columns(old, new);

    if old.header.strategy.is_some() && new.header.strategy.is_some() {
        difference.has_other_key = has_other_key(old, new, &difference.renamed);
    } else if old.header.strategy.is_some() || new.header.strategy.is_some() {
        // Only one of the two has batches. `materialization-changed` tells of that.
        difference.batch = RowChange::Same;
    }
    difference
}

fn has_other_key(old: &Snapshot, new: &Snapshot, renamed: &[(String, String)]) -> bool {
    let mut followed = BTreeSet::new();
    for part in &old.header.key {
        let rename = renamed.iter().find(|(was, _)| was == part);
        followed.insert(rename.map_or(part, |(_, now)| now));
    }
    followed != new.header.key.iter().collect()
}

fn of_seed(old: &Snapshot, new: &Snapshot) -> Option<Difference> {
    let was = old.header.facts.as_ref()?.seed.as_ref()?;
    let now = new.header.facts.as_ref()?.seed.as_ref()?;
    let old_types = old.header.columns.as_ref()?;
    let new_types = new.header.columns.as_ref()?;
    let is_same = |old: &String, new: &String| {
        was.values.get(old) == now.values.get(new) && old_types.get(old) == new_types.get(new)
    };

    let mut difference = Difference {
        rows: was.rows != now.rows,
        ..Difference::default()
    };
    let mut gone: Vec<&String> = was.values.keys().collect();
    gone.retain(|&name| !now.values.contains_key(name));

    for name in now.values.keys() {
        if was.values.contains_key(name) {
            if !is_same(name, name) {
                difference.changed.push(name.clone());
            }
        } else if let Some(at) = gone.iter().position(|old| is_same(old, name)) {
            difference
                .renamed
                .push((gone.remove(at).clone(), name.clone()));
        }
    }
    Some(difference)
}

struct Queries<'a> {
    project: &'a Project<'a>,
    id: NodeId,
    old: &'a Snapshot,
    new: &'a Snapshot,
}

impl Queries<'_> {
    /// `None` if they cannot be compared.
    fn difference(&self) -> Option<Difference> {
        let has_same_words = self.has_same_words();
        if has_same_words && !self.project.reads_reshaped(self.id) {
            return Some(Difference::default());
        }
        let new = self.new.queries()?;
        let old = match self.old.queries() {
            None if has_same_words => new.clone(),
            recorded => recorded?,
        };
        if self.project.manifest[self.id].spec.skips_sql_check {
            return None;
        }

        let first_builds = side_by_side(&old, &new, Runs::First)?;
        let mut difference = Difference::default();
        for (position, &(old, new)) in first_builds.iter().enumerate() {
            let branch = self.compare(old, new, &difference.renamed)?;
            difference.rows |= branch.rows != RowChange::Same;
            difference.add_branch(branch, position == 0);
        }

        for (old, new) in side_by_side(&old, &new, Runs::Later)? {
            if first_builds.contains(&(old, new)) {
                continue;
            }
            let branch = self.compare(old, new, &difference.renamed)?;
            if branch.rows != RowChange::Same && difference.batch != RowChange::Other {
                difference.batch = branch.rows;
            }
            difference.add_branch(branch, false);
        }
        Some(difference)
    }

    /// The digest is of the branches' tokens, and does not say which runs take each.
    fn has_same_words(&self) -> bool {
        let (Some(was), Some(now)) = (&self.old.header.digests, &self.new.header.digests) else {
            return false;
        };
        was.logic == now.logic
    }

    /// `own_renames` are those of the node's own table, which a later run may read.
    fn compare(
        &self,
        old: &str,
        new: &str,
        own_renames: &[(String, String)],
    ) -> Option<resolve::Difference> {
        let project = self.project;
        let syntax = project.syntax;
        let own_key = project
            .old_relation(self.old, self.id)
            .map(|it| it.key(syntax));
        let old_builder = |name: &[String]| {
            let is_own = own_key == Some(project.relation_named(name).key(syntax));
            if is_own {
                Some(self.id)
            } else {
                project.old_builder(name)
            }
        };
        let old_columns = |id| {
            if id == self.id {
                columns_of(self.old)
            } else {
                project.old_columns(id)
            }
        };

        // Columns that only one side knows would look like a change.
        let old_stored = |name: &[String]| match old_builder(name) {
            Some(id) => Stored::from(project.new_columns(id).and_then(|_| old_columns(id))),
            None => Stored::from(project.listed_columns(name)),
        };
        let new_stored = |name: &[String]| match project.builder(name) {
            Some(id) if project.old(id).is_some() && old_columns(id).is_none() => Stored::default(),
            _ => Stored::from(project.columns_named(name)),
        };

        let relation = |name: &[String]| {
            let id = old_builder(name).filter(|&id| project.builder(name) != Some(id))?;
            let now = project.manifest[id].relation.stored(syntax);
            let parts = [now.database, now.schema, now.identifier];
            Some(parts[parts.len().saturating_sub(name.len())..].to_vec())
        };
        let column = |name: &[String], column: &str| {
            let renames = match old_builder(name)? {
                id if id == self.id => own_renames,
                id => &project.difference(id)?.renamed,
            };
            let (_, new) = renames
                .iter()
                .find(|(old, _)| syntax.same_name(old, column))?;
            Some(new.clone())
        };
        let renames = Renames {
            relation: &relation,
            column: &column,
        };

        project.resolved(old, &old_stored, |old| {
            project.resolved(new, &new_stored, |new| resolve::compare(old, new, renames))
        })?
    }
}

/// The branches that these runs take, of both versions side by side. `None` if their numbers differ.
fn side_by_side<'a>(
    old: &'a [Query],
    new: &'a [Query],
    runs: Runs,
) -> Option<Vec<(&'a str, &'a str)>> {
    let old = runs.branches(old);
    let new = runs.branches(new);
    if old.len() != new.len() || new.is_empty() {
        return None;
    }
    Some(old.into_iter().zip(new).collect())
}
