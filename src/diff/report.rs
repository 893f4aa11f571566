//! A diff arranged for reading: what many nodes share is said once.

use indexmap::IndexMap;

use super::edits::Edit;
use super::{Change, Diff, Hazard, Status};

const NAMES_SHOWN: usize = 50;

pub(super) struct Report<'a> {
    /// Each with the nodes that have it.
    pub hazards: Vec<(&'a Hazard, Vec<String>)>,
    pub sections: Vec<Section<'a>>,
    /// The closing line.
    pub counts: String,
}

/// One node, or several that changed in the same way.
pub(super) struct Section<'a> {
    pub status: Status,
    pub title: String,
    pub facts: Vec<String>,
    pub edits: Vec<&'a Edit<'a>>,
}

pub(super) fn names(all: &[String]) -> String {
    let more = all.len().saturating_sub(NAMES_SHOWN);
    all[..all.len() - more].join(", ")
        + &if more > 0 {
            format!(" and {more} more")
        } else {
            String::new()
        }
}

fn name(change: &Change) -> String {
    change.snapshot.kind_and_name().1.to_owned()
}

impl<'a> Report<'a> {
    pub fn of(diff: &'a Diff<'a>) -> Self {
        let mut hazards = IndexMap::<&Hazard, Vec<String>>::new();
        let mut by_gist = IndexMap::<&str, Vec<usize>>::new();
        for (at, change) in diff.changes.iter().enumerate() {
            change
                .hazards
                .iter()
                .for_each(|hazard| hazards.entry(hazard).or_default().push(name(change)));
            for edit in &change.edits {
                let sharing = by_gist.entry(&edit.gist).or_default();
                sharing.extend((sharing.last() != Some(&at)).then_some(at));
            }
        }
        // Edits that the very same nodes share make one section.
        let mut shared = IndexMap::<&[usize], Vec<&Edit>>::new();
        for (gist, sharing) in by_gist.iter().filter(|(_, sharing)| sharing.len() > 1) {
            shared.entry(sharing).or_default().extend(
                diff.changes[sharing[0]]
                    .edits
                    .iter()
                    .find(|edit| edit.gist == *gist),
            );
        }
        let mut sections = vec![];
        for (sharing, edits) in shared {
            let changes: Vec<&Change> = sharing.iter().map(|&at| &diff.changes[at]).collect();
            let title = format!(
                "the same edit in {} nodes, shown in {}",
                changes.len(),
                changes[0].snapshot.path
            );
            sections.push(Section {
                status: Status::Changed,
                title,
                facts: facts(diff, &changes, vec![]),
                edits,
            });
        }

        let mut alike = IndexMap::<(&str, &str, Vec<String>), Vec<&Change>>::new();
        for change in &diff.changes {
            let own: Vec<&Edit> = change
                .edits
                .iter()
                .filter(|edit| by_gist[edit.gist.as_str()].len() == 1)
                .collect();
            let columns = [
                ("added", &change.columns_added),
                ("removed", &change.columns_removed),
            ]
            .into_iter()
            .filter(|(_, names)| !names.is_empty());
            let said: Vec<String> = change
                .notes
                .iter()
                .cloned()
                .chain(columns.map(|(verb, names)| format!("columns {verb}: {}", names.join(", "))))
                .collect();
            if !own.is_empty() {
                sections.push(Section {
                    status: change.status,
                    title: title(change),
                    facts: facts(diff, &[change], said),
                    edits: own,
                });
            } else if change.edits.is_empty() || !said.is_empty() {
                alike
                    .entry((
                        change.status.name(),
                        change.snapshot.kind_and_name().0,
                        said,
                    ))
                    .or_default()
                    .push(change);
            }
        }
        const LISTED_ONE_BY_ONE: usize = 5;
        for ((_, kind, said), changes) in alike {
            for changes in changes.chunks(if changes.len() > LISTED_ONE_BY_ONE {
                changes.len()
            } else {
                1
            }) {
                let title = if let [only] = changes {
                    title(only)
                } else {
                    format!("{} {}s", changes.len(), kind.replace('_', " "))
                };
                sections.push(Section {
                    status: changes[0].status,
                    title,
                    facts: facts(diff, changes, said.clone()),
                    edits: vec![],
                });
            }
        }
        Self {
            hazards: hazards.into_iter().collect(),
            sections,
            counts: counts(diff),
        }
    }
}

fn title(change: &Change) -> String {
    format!(
        "{} {} ({})",
        change.snapshot.kind_and_name().0.replace('_', " "),
        name(change),
        change.snapshot.path
    )
}

fn facts(diff: &Diff, changes: &[&Change], mut said: Vec<String>) -> Vec<String> {
    if changes.len() > 1 {
        said.insert(
            0,
            names(
                &changes
                    .iter()
                    .map(|change| name(change))
                    .collect::<Vec<_>>(),
            ),
        );
    }
    let affecting: Vec<&Change> = changes
        .iter()
        .copied()
        .filter(|change| change.status == Status::Changed && !change.only_layout)
        .collect();
    said.extend(
        Some(diff.downstream(&affecting))
            .filter(|below| !below.is_empty())
            .map(|below| format!("downstream: {}", names(&below))),
    );
    said
}

fn counts(diff: &Diff) -> String {
    let count = |status: Status| {
        format!(
            "{} {}",
            diff.changes
                .iter()
                .filter(|change| change.status == status)
                .count(),
            status.name()
        )
    };
    let hazards: usize = diff.changes.iter().map(|change| change.hazards.len()).sum();
    let [added, changed, removed] = [Status::Added, Status::Changed, Status::Removed].map(count);
    match (diff.changes.len(), hazards) {
        (0, _) => format!("No changes; {} unchanged.", diff.unchanged),
        (_, 1) => format!(
            "{added}, {changed}, {removed}, {} unchanged; 1 hazard.",
            diff.unchanged
        ),
        _ => format!(
            "{added}, {changed}, {removed}, {} unchanged; {hazards} hazards.",
            diff.unchanged
        ),
    }
}
