//! What the next run does with a table that keeps its rows, once a change has reached it.

use super::difference::Difference;
use super::project::Project;
use super::spread::{Spread, batch_goes_wrong};
use crate::diff;
use crate::diff::report::names;
use crate::diff::snapshot::Runs;
use crate::ir::spec::{Incremental, Snapshot, SnapshotStrategy};
use crate::ir::{HardDeletes, SchemaChange};
use crate::lineage::{Part, Vertex};
use crate::manifest::NodeId;
use crate::resolve::RowChange;

/// What has arrived at one table.
struct Arrival<'a> {
    project: &'a Project<'a>,
    id: NodeId,
    own: &'a Difference,
    /// The stored columns that may get other values. [`Part::Others`] may be among them.
    changed: Vec<&'a Part>,
    has_other_rows: bool,
}

/// `None` if the stored rows stay right.
pub(super) fn describe(project: &Project, spread: &Spread, id: NodeId) -> Option<String> {
    let spec = &project.manifest[id].spec;
    let unchanged = Difference::default();
    let own = project.difference(id).unwrap_or(&unchanged);

    let mut changed = vec![];
    for part in spread.parts_of(id) {
        let is_stored = match part {
            Part::Column(name) => !is_new_or_gone(project, id, own, name),
            Part::Others => project.new_columns(id).is_none(),
            Part::All | Part::Rows | Part::Unknown => false,
        };
        if is_stored {
            changed.push(part);
        }
    }
    let chooser = spread.chooser_of_rows(id);
    let is_rewritten = spread.rewritten.contains(&id);
    let arrival = Arrival {
        project,
        id,
        own,
        changed,
        has_other_rows: own.rows || chooser.is_some(),
    };

    let mut sentences = if is_rewritten {
        vec![
            "A hook or macro that writes to its table changed, and what it wrote before stays."
                .into(),
        ]
    } else if let Some(snapshot) = spec.snapshot() {
        arrival.at_snapshot(snapshot)
    } else {
        arrival.at_model(spec.incremental()?)
    };
    if sentences.is_empty() {
        return None;
    }

    if let Some(path) = arrival.path(spread, chooser.as_ref()) {
        sentences.push(format!("Path: {path}."));
    }
    if project.is_renamed(id) {
        sentences
            .push("That holds if the old table is renamed, and not if a new one is built.".into());
    }
    Some(sentences.join(" "))
}

/// Also true of the columns that a dbt snapshot adds, which only follow from the others.
fn is_new_or_gone(project: &Project, id: NodeId, own: &Difference, name: &str) -> bool {
    let is_it = |other: &String| project.syntax.same_name(other, name);
    let snapshot = project.manifest[id].spec.snapshot();
    own.added.iter().chain(own.lost()).any(is_it)
        || snapshot.is_some_and(|it| it.added_columns.all().any(is_it))
}

impl Arrival<'_> {
    /// One way from a change upstream to this table: to a column if one changes, and else to its rows.
    fn path(&self, spread: &Spread, chooser: Option<&Vertex>) -> Option<String> {
        let vertex = |part: &Part| Vertex {
            table: self.id.into(),
            part: part.clone(),
        };
        if self.changed.is_empty()
            && let Some(path) = chooser.and_then(|it| spread.path(it, self.id))
        {
            return Some(format!("{path} -> {}", spread.label(&vertex(&Part::Rows))));
        }

        let parts = spread.parts_of(self.id).iter();
        let mut columns = parts.filter(|it| matches!(it, Part::Column(_) | Part::Others));
        columns.find_map(|part| spread.path(&vertex(part), self.id))
    }

    fn at_model(&self, model: &Incremental) -> Vec<String> {
        let mut sentences = vec![];
        if self.own.is_total {
            sentences
                .push("Its logic changed, but the rows that are already stored will not.".into());
            return sentences;
        }

        if !self.changed.is_empty() {
            let outcome = if self.changes_key() {
                "That includes its key, so the next run may store a row beside its old self."
            } else if !model.key.is_empty() && self.selects_all_each_run() {
                "The next run replaces the rows that its inputs still have, and the others keep the old values."
            } else {
                "The next run gives them to the rows that it loads, and the other stored rows keep the old ones."
            };
            sentences.push(format!(
                "{} may get other values. {outcome}",
                self.changed_names()
            ));
        }
        if self.has_other_rows {
            sentences.push(
                "Its query may select other rows. The next run leaves those that no longer belong, \
                 and adds only those of its batch."
                    .into(),
            );
        } else if batch_goes_wrong(self.project, self.id, self.own) {
            let outcome = if self.own.batch == RowChange::Wider {
                "Later runs select more rows, and will store again those that no key replaces."
            } else {
                "Later runs may select fewer rows, and miss some that a full refresh would store."
            };
            sentences.push(outcome.into());
        }

        // Under any other policy a rename stops the run or drops the column, which other hazards tell.
        let keeps_old_name = model.on_schema_change == SchemaChange::AppendNewColumns;
        sentences.extend(self.of_new_columns("rows", keeps_old_name));
        sentences
    }

    fn at_snapshot(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut sentences = vec![];
        if !self.changed.is_empty() {
            let outcome = if self.changes_key() {
                "That includes its key, so the next run may start a new history for each row."
            } else if self.changes_compared(snapshot) {
                "The next run may record that as a change in the data, with a new version of each row. \
                 Older versions keep the old values."
            } else {
                "The next run makes no new version for that, so even the current ones keep the old values."
            };
            sentences.push(format!(
                "{} may get other values. {outcome}",
                self.changed_names()
            ));
        }

        if self.has_other_rows {
            let of_missing = match snapshot.added_columns.hard_deletes {
                HardDeletes::Ignore => "leaves the missing ones current",
                HardDeletes::Invalidate | HardDeletes::NewRecord => {
                    "records the missing ones as deleted"
                }
            };
            sentences.push(format!(
                "Its query may select other rows. The next run starts a history for the new ones, and {of_missing}."
            ));
        }

        if let Some(sentence) = self.of_new_columns("versions", true) {
            sentences.push(sentence);
            if snapshot.strategy == SnapshotStrategy::CheckAll {
                sentences.push(
                    "As it checks all columns, the next run makes a new version of each row."
                        .into(),
                );
            }
        }
        sentences
    }

    fn of_new_columns(&self, stored: &str, with_renamed: bool) -> Option<String> {
        // No run adds the columns that date a snapshot's versions. It fails instead.
        let snapshot = self.project.manifest[self.id].spec.snapshot();
        let is_own = |name: &String| {
            snapshot.is_some_and(|it| it.added_columns.all().any(|own| own == name))
        };
        let renamed = self.own.renamed.iter().map(|(_, new)| new);
        let renamed = renamed.filter(|name| with_renamed && !is_own(name));
        let new: Vec<String> = self
            .own
            .added
            .iter()
            .chain(renamed)
            .map(|it| format!("`{it}`"))
            .collect();
        if new.is_empty() {
            return None;
        }
        Some(format!(
            "Once the table has {}, the {stored} that no run loads again have NULL there.",
            names(&new)
        ))
    }

    fn changed_names(&self) -> String {
        let shown = self.changed.iter().map(|part| match part {
            Part::Column(name) => format!("`{name}`"),
            _ => "Columns whose names are unknown".to_owned(),
        });
        names(&shown.collect::<Vec<_>>())
    }

    /// A name that is no known column, such as an expression, may read any.
    fn may_change(&self, name: &str) -> bool {
        let syntax = self.project.syntax;
        let columns = self.project.new_columns(self.id);
        let is_listed = columns.is_none_or(|it| it.find(name, syntax).is_some());
        !is_listed || self.changed.contains(&&Part::Others) || self.changes(name)
    }

    fn changes(&self, name: &str) -> bool {
        let is_it = |part: &&Part| matches!(part, Part::Column(it) if self.project.syntax.same_name(it, name));
        self.changed.iter().any(is_it)
    }

    fn changes_key(&self) -> bool {
        let key = self.project.manifest[self.id].spec.key();
        key.iter().any(|part| self.changes(part.as_written()))
    }

    fn changes_compared(&self, snapshot: &Snapshot) -> bool {
        match &snapshot.strategy {
            SnapshotStrategy::Timestamp => snapshot
                .updated_at
                .iter()
                .any(|it| self.may_change(&it.value)),
            SnapshotStrategy::Check(columns) => columns.iter().any(|it| self.may_change(it)),
            SnapshotStrategy::CheckAll => true,
        }
    }

    fn selects_all_each_run(&self) -> bool {
        let queries = self
            .project
            .new_of(self.id)
            .and_then(diff::Snapshot::queries);
        let has_one_form = queries.is_some_and(|all| all.iter().all(|it| it.runs == Runs::All));
        has_one_form && !self.project.manifest[self.id].spec.is_microbatch()
    }
}
