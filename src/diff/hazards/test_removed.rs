//! A test that is gone while what it tested is still there. An added test may have taken its place.

use rustc_hash::FxHashMap;

use super::test_weakened::{RULE, of_test, test_of};
use crate::diff::change::{Change, Status};
use crate::diff::snapshot::Snapshot;
use crate::manifest::Node;
use crate::sql::Syntax;

/// Gives the hazard to each such test, or to its successor if that lets more pass.
pub(super) fn find(changes: &mut [Change], nodes: &FxHashMap<String, &Node>, syntax: &Syntax) {
    let changed = Changed::of(changes);

    // The positions of the added tests, with the first of each list last.
    let mut added = FxHashMap::<Purpose, Vec<usize>>::default();
    for (at, change) in changes.iter().enumerate().rev() {
        if change.status == Status::Added
            && is_test(change)
            && let Some(purpose) = purpose(change.snapshot)
        {
            added.entry(purpose).or_default().push(at);
        }
    }

    let mut found = vec![];
    for (at, change) in changes.iter().enumerate() {
        let old = change.snapshot;
        if change.status != Status::Removed || !is_test(change) || !changed.has_parents(old, nodes)
        {
            continue;
        }
        let purpose = purpose(old).map(|it| changed.under_new_names(it));
        if purpose
            .as_ref()
            .is_some_and(|it| changed.has_lost_column(it))
        {
            continue;
        }

        if let Some(successor) = purpose.and_then(|it| added.get_mut(&it)?.pop()) {
            let new = changes[successor].snapshot;
            let mut message = of_test(old, new, syntax);
            if !changed.renames_in_parents(new) {
                message = message.or_else(|| of_arguments(old, new));
            }
            found.extend(message.map(|it| (successor, it)));
        } else if nodes.contains_key(&old.header.node) {
            found.push((at, "It is disabled, so no run checks this any more.".into()));
        } else {
            found.push((at, "It is removed, so no run checks this any more.".into()));
        }
    }

    for (at, message) in found {
        changes[at].hazards.push(RULE.hazard(message));
    }
}

/// What became of the nodes that tests read. Both maps are by unique id.
struct Changed<'a> {
    by_node: FxHashMap<&'a str, &'a Change<'a>>,
    new_ids: FxHashMap<&'a str, &'a str>,
}

impl<'a> Changed<'a> {
    fn of(changes: &'a [Change<'a>]) -> Self {
        let mut by_node = FxHashMap::default();
        let mut new_ids = FxHashMap::default();
        for change in changes {
            let id = change.snapshot.header.node.as_str();
            by_node.insert(id, change);
            if let Some(former) = change.renamed_from {
                new_ids.insert(former.header.node.as_str(), id);
            }
        }
        Self { by_node, new_ids }
    }

    /// Whether all that the test read is still there. A generic test follows a renamed node.
    fn has_parents(&self, test: &Snapshot, nodes: &FxHashMap<String, &Node>) -> bool {
        let is_generic = test_of(test).is_some_and(|it| it.generic.is_some());
        test.header.parents.iter().all(|id| {
            let is_enabled = nodes.get(id).is_some_and(|node| node.enabled);
            is_enabled || is_generic && self.new_ids.contains_key(id.as_str())
        })
    }

    fn under_new_names(&self, purpose: Purpose<'a>) -> Purpose<'a> {
        let Purpose::Generic {
            name,
            node: Some(node),
            mut column,
        } = purpose
        else {
            return purpose;
        };
        let node = self.new_ids.get(node).copied().unwrap_or(node);
        if let Some(&tested) = self.by_node.get(node) {
            column = column.map(|it| tested.new_name(it));
        }
        Purpose::Generic {
            name,
            node: Some(node),
            column,
        }
    }

    fn has_lost_column(&self, purpose: &Purpose) -> bool {
        let Purpose::Generic {
            node: Some(node),
            column: Some(column),
            ..
        } = *purpose
        else {
            return false;
        };
        let tested = self.by_node.get(node);
        tested.is_some_and(|it| it.columns_removed.contains(&column))
    }

    /// Such a rename changes the test's arguments by itself.
    fn renames_in_parents(&self, test: &Snapshot) -> bool {
        let ids = test.header.parents.iter();
        let mut parents = ids.filter_map(|id| self.by_node.get(id.as_str()));
        parents.any(|it| it.renamed_from.is_some() || !it.columns_renamed.is_empty())
    }
}

/// What a test keeps when its name changes, as a generic test's does with its arguments.
#[derive(PartialEq, Eq, Hash)]
enum Purpose<'a> {
    Generic {
        name: &'a str,
        node: Option<&'a str>,
        column: Option<&'a str>,
    },
    Query(&'a str),
    UnitTest(&'a [String]),
}

fn purpose(snapshot: &Snapshot) -> Option<Purpose<'_>> {
    if snapshot.resource_type() == "unit_test" {
        return Some(Purpose::UnitTest(&snapshot.header.parents));
    }
    if let Some(test) = test_of(snapshot)
        && let Some(name) = &test.generic
    {
        return Some(Purpose::Generic {
            name,
            node: test.attached_to.as_deref(),
            column: test.column.as_deref(),
        });
    }
    Some(Purpose::Query(&snapshot.header.digests.as_ref()?.logic))
}

fn is_test(change: &Change) -> bool {
    matches!(change.snapshot.resource_type(), "test" | "unit_test")
}

/// `after` took the place of `before` under another id, as a generic test does with other arguments.
fn of_arguments(before: &Snapshot, after: &Snapshot) -> Option<String> {
    let old = test_of(before)?;
    let new = test_of(after)?;
    let is_understood = matches!(
        new.generic.as_deref()?,
        "accepted_values" | "not_null" | "unique"
    );
    let has_same_query =
        before.header.digests.as_ref()?.logic == after.header.digests.as_ref()?.logic;
    if is_understood || has_same_query || old.filter != new.filter {
        return None;
    }
    Some("Its arguments changed, so it may let rows pass that it stopped before.".into())
}
