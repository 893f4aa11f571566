//! A diff arranged for reading: what many nodes share is said once.

use indexmap::IndexMap;

use super::Diff;
use super::change::{Change, Status};
use super::edits::Edit;
use super::hazards::{HISTORY_NOT_RECOMPUTED, Hazard};
use crate::diagnostic::Diagnostic;

const NAMES_SHOWN: usize = 50;
/// If more nodes than this changed alike and have no edit to show, they share one section.
const LISTED_ONE_BY_ONE: usize = 5;
/// If a change reaches stored tables in more ways than this, only the first few are told in full.
const MOST_PATHS: usize = 10;
const PATHS_OF_MANY: usize = 3;

pub(super) struct Report<'a> {
    /// Each hazard, with the names of the nodes that have it.
    pub hazards: IndexMap<Hazard, Vec<&'a str>>,
    pub sections: Vec<Section<'a>>,
    pub errors: &'a [Diagnostic],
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

/// For each gist, the positions of the changes that have an edit with it.
type Gists<'a> = IndexMap<&'a str, Vec<usize>>;

impl<'a> Report<'a> {
    pub fn of(diff: &'a Diff<'a>) -> Self {
        let mut hazards = IndexMap::<&Hazard, Vec<&str>>::new();
        for change in &diff.changes {
            for hazard in &change.hazards {
                hazards
                    .entry(hazard)
                    .or_default()
                    .push(change.snapshot.name());
            }
        }

        let gists = gists(&diff.changes);
        let mut sections = shared_sections(diff, &gists);
        sections.extend(own_sections(diff, &gists));

        Self {
            hazards: with_few_paths(hazards),
            sections,
            errors: &diff.errors,
            counts: super::errors::after_counts(counts(diff), &diff.errors),
        }
    }
}

/// Each table that a change reaches has its own columns and path, so few share a message.
fn with_few_paths<'a>(hazards: IndexMap<&Hazard, Vec<&'a str>>) -> IndexMap<Hazard, Vec<&'a str>> {
    let has_path = |hazard: &Hazard| hazard.name == HISTORY_NOT_RECOMPUTED;
    let are_many = hazards.keys().filter(|it| has_path(it)).count() > MOST_PATHS;

    let mut shown = IndexMap::<Hazard, Vec<&str>>::new();
    let mut paths = 0;
    for (hazard, nodes) in hazards {
        let mut hazard = hazard.clone();
        if are_many && has_path(&hazard) {
            paths += 1;
            if paths > PATHS_OF_MANY {
                hazard.message =
                    "The change reaches their stored rows too. `--format json` tells how.".into();
            }
        }
        shown.entry(hazard).or_default().extend(nodes);
    }
    shown
}

/// Names with commas between. A long list ends with the number of those that are left out.
pub(super) fn names(all: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = all.iter().take(NAMES_SHOWN).map(AsRef::as_ref).collect();
    let mut list = shown.join(", ");
    if all.len() > NAMES_SHOWN {
        list += &format!(" and {} more", all.len() - NAMES_SHOWN);
    }
    list
}

fn gists<'a>(changes: &'a [Change]) -> Gists<'a> {
    let mut gists = Gists::new();
    for (at, change) in changes.iter().enumerate() {
        for edit in &change.edits {
            let positions = gists.entry(&edit.gist).or_default();
            if positions.last() != Some(&at) {
                positions.push(at);
            }
        }
    }
    gists
}

/// The edits that several nodes have, as after a change to a macro. Those that the very same nodes
/// share make one section, which shows them as the first of these nodes has them.
fn shared_sections<'a>(diff: &'a Diff<'a>, gists: &Gists) -> Vec<Section<'a>> {
    let mut by_nodes = IndexMap::<&[usize], Vec<&Edit>>::new();
    for (gist, positions) in gists {
        if let [first, _, ..] = positions[..]
            && let Some(edit) = diff.changes[first].edits.iter().find(|it| it.gist == *gist)
        {
            by_nodes.entry(positions).or_default().push(edit);
        }
    }

    let mut sections = vec![];
    for (positions, edits) in by_nodes {
        let changes: Vec<&Change> = positions.iter().map(|&at| &diff.changes[at]).collect();
        let path = &changes[0].snapshot.path;
        sections.push(Section {
            status: Status::Changed,
            title: format!("the same edit in {} nodes, shown in {path}", changes.len()),
            facts: facts(diff, &changes, vec![]),
            edits,
        });
    }
    sections
}

/// What nodes with no edit of their own must have in common to share a section.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    status: Status,
    resource_type: &'a str,
    notes: Vec<String>,
}

/// What is left to say of each node once the shared edits are shown.
fn own_sections<'a>(diff: &'a Diff<'a>, gists: &Gists) -> Vec<Section<'a>> {
    let is_own = |edit: &&Edit| gists[edit.gist.as_str()].len() == 1;
    let mut sections = vec![];
    let mut alike = IndexMap::<Likeness, Vec<&Change>>::new();

    for change in &diff.changes {
        let own_edits: Vec<&Edit> = change.edits.iter().filter(is_own).collect();
        let notes = notes(change);

        if !own_edits.is_empty() {
            sections.push(section_of_one(diff, change, notes, own_edits));
        } else if change.edits.is_empty() || !notes.is_empty() {
            let likeness = Likeness {
                status: change.status,
                resource_type: change.snapshot.resource_type(),
                notes,
            };
            alike.entry(likeness).or_default().push(change);
        }
    }

    for (likeness, changes) in alike {
        if changes.len() > LISTED_ONE_BY_ONE {
            sections.push(Section {
                status: likeness.status,
                title: format!("{} {}s", changes.len(), noun(likeness.resource_type)),
                facts: facts(diff, &changes, likeness.notes),
                edits: vec![],
            });
        } else {
            for change in changes {
                sections.push(section_of_one(diff, change, likeness.notes.clone(), vec![]));
            }
        }
    }
    sections
}

fn section_of_one<'a>(
    diff: &Diff,
    change: &Change,
    notes: Vec<String>,
    edits: Vec<&'a Edit<'a>>,
) -> Section<'a> {
    let snapshot = change.snapshot;
    let title = if snapshot.path.is_empty() {
        snapshot.name().to_owned()
    } else {
        let noun = noun(snapshot.resource_type());
        format!("{noun} {} ({})", snapshot.name(), snapshot.path)
    };

    Section {
        status: change.status,
        title,
        facts: facts(diff, &[change], notes),
        edits,
    }
}

fn noun(resource_type: &str) -> String {
    resource_type.replace('_', " ")
}

/// The change's notes, and what happened to its columns.
fn notes(change: &Change) -> Vec<String> {
    let mut notes = change.notes.clone();
    if !change.columns_added.is_empty() {
        notes.push(format!(
            "columns added: {}",
            change.columns_added.join(", ")
        ));
    }
    if !change.columns_removed.is_empty() {
        notes.push(format!(
            "columns removed: {}",
            change.columns_removed.join(", ")
        ));
    }
    notes
}

/// The lines below a section's title: its nodes, their notes, and what is downstream of them.
fn facts(diff: &Diff, changes: &[&Change], notes: Vec<String>) -> Vec<String> {
    let mut facts = vec![];
    if changes.len() > 1 {
        let labels: Vec<&str> = changes.iter().map(|it| it.snapshot.name()).collect();
        facts.push(names(&labels));
    }
    facts.extend(notes);

    let mut affecting = changes.to_vec();
    affecting.retain(|change| change.status == Status::Changed && !change.only_layout);
    facts.extend(diff.downstream_fact(&affecting));
    facts
}

fn counts(diff: &Diff) -> String {
    if diff.changes.is_empty() {
        return format!("No changes; {} unchanged.", diff.unchanged);
    }

    let hazards = match diff.hazard_count() {
        1 => "1 hazard".to_owned(),
        count => format!("{count} hazards"),
    };
    format!(
        "{} added, {} changed, {} removed, {} unchanged; {hazards}.",
        diff.count(Status::Added),
        diff.count(Status::Changed),
        diff.count(Status::Removed),
        diff.unchanged
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_of_names_is_cut() {
        assert_eq!(names(&["a", "b"]), "a, b");
        assert!(names(&["a"; NAMES_SHOWN]).ends_with("a, a"));
        assert!(names(&["a"; NAMES_SHOWN + 2]).ends_with("a, a and 2 more"));
    }
}
