//! What happened to one node.

use super::edits::{self, Edit};
use super::hazards::Hazard;
use super::snapshot::{Columns, Snapshot};
use crate::manifest::NodeId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    Added,
    Changed,
    Removed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

#[derive(Debug)]
pub struct Change<'a> {
    pub status: Status,
    /// The new snapshot, or for a removed node the old one.
    pub snapshot: &'a Snapshot,
    /// `None` for a removed node and for a routine.
    pub id: Option<NodeId>,
    pub edits: Vec<Edit<'a>>,
    /// The edits touch nothing but comments and white space.
    pub only_layout: bool,
    pub columns_added: Vec<&'a str>,
    pub columns_removed: Vec<&'a str>,
    /// The old and the new name of each column whose value is the same. They are among the removed
    /// and the added ones too.
    pub columns_renamed: Vec<(String, String)>,
    /// The old snapshot of the same model, if its relation had another name. For an added node it
    /// is that of a removed one.
    pub renamed_from: Option<&'a Snapshot>,
    /// What else there is to say, such as that its file moved.
    pub notes: Vec<String>,
    pub hazards: Vec<Hazard>,
}

impl<'a> Change<'a> {
    /// A change with no details, as that of a node which only one side has.
    pub fn new(status: Status, snapshot: &'a Snapshot, id: Option<NodeId>) -> Self {
        Self {
            status,
            snapshot,
            id,
            edits: vec![],
            only_layout: false,
            columns_added: vec![],
            columns_removed: vec![],
            columns_renamed: vec![],
            renamed_from: None,
            notes: vec![],
            hazards: vec![],
        }
    }

    pub fn between(before: &'a Snapshot, after: &'a Snapshot, id: Option<NodeId>) -> Self {
        let old = &before.header;
        let new = &after.header;
        let mut change = Self::new(Status::Changed, after, id);

        change.edits = edits::between(before, after);
        let has_same_tokens = old.digests.is_some() && old.digests == new.digests;
        change.only_layout = has_same_tokens && !change.edits.is_empty();

        if let (Some(old_columns), Some(new_columns)) = (&old.columns, &new.columns) {
            change.columns_added = missing_from(old_columns, new_columns);
            change.columns_removed = missing_from(new_columns, old_columns);
        }

        if change.only_layout {
            change.notes.push("only comments or layout changed".into());
        }
        if before.path != after.path {
            change.notes.push(format!("moved from {}", before.path));
        }
        if change.edits.is_empty() && old != new {
            let what = if old.columns == new.columns {
                "config or parents"
            } else {
                "columns"
            };
            change
                .notes
                .push(format!("its SQL is the same, but its {what} changed"));
        }
        change
    }
}

/// The names that `others` has and `columns` lacks.
fn missing_from<'a>(columns: &Columns, others: &'a Columns) -> Vec<&'a str> {
    others
        .keys()
        .filter(|name| !columns.contains_key(*name))
        .map(String::as_str)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_columns_under_the_same_sql_are_told() {
        let before = Snapshot::example(r#"columns: {"id": null, "old": null}"#, "select *");
        let after = Snapshot::example(r#"columns: {"id": null, "new": null}"#, "select *");
        let change = Change::between(&before, &after, None);

        assert_eq!(change.columns_added, ["new"]);
        assert_eq!(change.columns_removed, ["old"]);
        assert_eq!(
            change.notes,
            ["its SQL is the same, but its columns changed"]
        );
    }

    #[test]
    fn only_equal_digests_prove_a_change_of_layout() {
        let only_layout = |fields: &str| {
            let before = Snapshot::example(fields, "select 1");
            let after = Snapshot::example(fields, "select  1");
            Change::between(&before, &after, None).only_layout
        };

        assert!(only_layout(r#"digests: ["a", "b"]"#));
        assert!(!only_layout(""));
    }
}
