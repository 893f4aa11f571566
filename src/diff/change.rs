//! What happened to one node.

use super::edits::{self, Edit};
use super::hazards::{Hazard, Remedy};
use super::own_edits;
use super::reach::Reach;
use super::settings::{self, Altered};
use super::snapshot::{Columns, Header, Shown, Snapshot};
use crate::manifest::{Kind, NodeId};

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
    /// The settings that changed, and the columns whose type did. The notes have a line for each.
    pub settings: Vec<Altered>,
    pub types: Vec<Altered>,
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
    pub reach: Reach,
    /// The node is as it was, and is reported for what reaches it from upstream.
    pub is_only_reached: bool,
    pub hazards: Vec<Hazard>,
    pub remedy: Remedy,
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
            settings: vec![],
            types: vec![],
            columns_added: vec![],
            columns_removed: vec![],
            columns_renamed: vec![],
            renamed_from: None,
            notes: vec![],
            reach: Reach::default(),
            is_only_reached: false,
            hazards: vec![],
            remedy: Remedy::default(),
        }
    }

    pub fn only_reached(snapshot: &'a Snapshot, id: Option<NodeId>) -> Self {
        Self {
            is_only_reached: true,
            notes: vec![
                "its SQL is the same, but a change upstream reaches its stored rows".into(),
            ],
            ..Self::new(Status::Changed, snapshot, id)
        }
    }

    pub fn has_hazard(&self, name: &str) -> bool {
        self.hazards.iter().any(|hazard| hazard.name == name)
    }

    /// The name that an old column has now.
    pub fn new_name<'n>(&'n self, column: &'n str) -> &'n str {
        let renamed = self.columns_renamed.iter().find(|(was, _)| was == column);
        renamed.map_or(column, |(_, now)| now)
    }

    pub fn between(before: &'a Snapshot, after: &'a Snapshot, id: Option<NodeId>) -> Self {
        let old = &before.header;
        let new = &after.header;
        let mut change = Self::new(Status::Changed, after, id);

        if let (Some(old_columns), Some(new_columns)) = (&old.columns, &new.columns) {
            change.columns_added = missing_from(old_columns, new_columns);
            change.columns_removed = missing_from(new_columns, old_columns);
        }

        change.settings = settings::between(before, after);
        change.types = settings::types_between(old, new);
        change.find_edits(before);

        let altered = change.settings.iter().chain(&change.types);
        change.notes.extend(altered.map(Altered::to_string));
        change.notes.extend(seed_note(old, new));
        if change.only_layout {
            change.notes.push("only comments or layout changed".into());
        }

        if change.edits.is_empty()
            && change.notes.is_empty()
            && before.body == after.body
            && !old.agrees_with(new)
        {
            let what = if old.columns == new.columns {
                "config or parents"
            } else {
                "columns"
            };
            change
                .notes
                .push(format!("its SQL is the same, but its {what} changed"));
        }
        if before.path != after.path {
            change.notes.push(format!("moved from {}", before.path));
        }
        change
    }

    /// Finds the edits to the project's own texts, and those to the script that nothing explains.
    fn find_edits(&mut self, before: &'a Snapshot) {
        let after = self.snapshot;
        let digests = before
            .header
            .digests
            .as_ref()
            .zip(after.header.digests.as_ref());
        let has_same_logic = digests.is_some_and(|(was, now)| was.logic == now.logic);
        let has_same_frame = digests.is_some_and(|(was, now)| was.frame == now.frame);

        // A unit test is all script, since its fixtures are written into its model's query.
        let is_all_script = after.resource_type() == Kind::UnitTest.name();
        let (Some(old), Some(new), false) = (before.shown(), after.shown(), is_all_script) else {
            self.edits = edits::between(before, after);
            self.only_layout = has_same_logic && has_same_frame && !self.edits.is_empty();
            return;
        };

        self.edits = own_edits::of_queries(old, new);
        let is_query_edited = !self.edits.is_empty();
        let other_edits = own_edits::of_other_texts(old, new, &mut self.settings);
        self.edits.extend(other_edits);
        if before.body == after.body || self.explains_steps(before, old, new) {
            return;
        }

        let mut steps = vec![];
        if !is_query_edited || !has_same_frame {
            steps = edits::between(before, after);
        }
        if !self.edits.is_empty() {
            own_edits::keep_only_generated(&mut steps, old, new);
        }

        if steps.is_empty() {
            self.only_layout = is_query_edited && has_same_logic;
        } else {
            let note = "its script differs in a way that its query and config do not explain";
            self.notes.push(note.into());
            self.edits.extend(steps);
        }
    }

    /// Whether the report already shows a change, such as one of config, that accounts for other generated steps.
    fn explains_steps(&self, before: &Snapshot, old: &Shown, new: &Shown) -> bool {
        // A function's signature shows nowhere but in its generated steps.
        if self.snapshot.resource_type() == Kind::Function.name() {
            return false;
        }
        let is_edited = !self.edits.is_empty();
        let is_reordered = !column_names(before).eq(column_names(self.snapshot));
        let has_other_columns = !self.columns_added.is_empty()
            || !self.columns_removed.is_empty()
            || !self.types.is_empty()
            || is_edited && is_reordered;

        has_other_columns
            || self.settings.iter().any(Altered::may_change_script)
            || before.path != self.snapshot.path
            || old.texts != new.texts
            || !own_edits::have_same_shape(old, new)
    }
}

fn column_names(snapshot: &Snapshot) -> impl Iterator<Item = &String> {
    snapshot.header.columns.iter().flat_map(Columns::keys)
}

/// What became of a seed's rows, which a large seed's edit does not show.
fn seed_note(old: &Header, new: &Header) -> Option<String> {
    let was = old.facts.as_ref()?.seed.as_ref()?;
    let now = new.facts.as_ref()?.seed.as_ref()?;
    if was.rows != now.rows {
        return Some(format!("rows: {} -> {}", was.rows, now.rows));
    }

    let mut changed = vec![];
    for (column, digest) in &now.values {
        if was.values.get(column).is_some_and(|it| it != digest) {
            changed.push(column.as_str());
        }
    }
    if changed.is_empty() {
        return None;
    }
    Some(format!("values changed in: {}", changed.join(", ")))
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
