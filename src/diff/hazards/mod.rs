//! What a change will do to stored tables and to the models downstream, and what to do about it.

mod readers;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub(super) use readers::Project;

use super::change::{Change, Status};
use super::report::names;
use super::snapshot::{Columns, Header, Snapshot};
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::ir::SchemaChange;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hazard {
    pub name: &'static str,
    pub message: String,
    pub advice: &'static str,
}

/// One kind of hazard that a change to a relation can have.
struct Rule {
    name: &'static str,
    /// Says what will happen, if the case has this hazard.
    test: fn(&Case) -> Option<String>,
    advice: &'static str,
}

const RULES: [Rule; 7] = [
    Rule {
        name: "needs-full-refresh",
        test: needs_full_refresh,
        advice: "Run it once with --full-refresh, or alter the table first.",
    },
    Rule {
        name: "column-removed",
        test: column_removed,
        advice: "Keep the column, or change what reads it.",
    },
    Rule {
        name: "key-changed",
        test: key_changed,
        advice: "Check that the stored rows fit the new key, or run it once with --full-refresh.",
    },
    Rule {
        name: "materialization-changed",
        test: materialization_changed,
        advice: "Check that the stored relation may be replaced or adopted.",
    },
    RELATION_RENAMED,
    Rule {
        name: "history-not-recomputed",
        test: history_not_recomputed,
        advice: "If the old rows must follow, run it once with --full-refresh.",
    },
    Rule {
        name: "columns-unknown",
        test: columns_unknown,
        advice: "Check its columns yourself, or describe what it reads with --catalog.",
    },
];

const RELATION_RENAMED: Rule = Rule {
    name: "relation-renamed",
    test: |case| relation_renamed(case.old, case.new),
    advice: "Rename the old relation before the next run, or drop it afterwards.",
};

impl Rule {
    fn hazard(&self, message: String) -> Hazard {
        Hazard {
            name: self.name,
            message,
            advice: self.advice,
        }
    }
}

/// A change to one node, as a rule sees it.
struct Case<'a> {
    change: &'a Change<'a>,
    old: &'a Header,
    new: &'a Header,
    /// The engine's scripts can add and drop the columns of a stored table.
    can_alter: bool,
    /// Gives the nodes downstream that name a column of this one.
    readers: &'a dyn Fn(&str) -> Vec<String>,
}

impl Case<'_> {
    fn hazards(&self) -> Vec<Hazard> {
        let mut hazards = vec![];
        for rule in &RULES {
            if let Some(message) = (rule.test)(self) {
                hazards.push(rule.hazard(message));
            }
        }
        hazards
    }

    /// The next run adds to the relation that is stored, and does not build it again.
    fn loads_stored_relation(&self) -> bool {
        self.new.strategy.is_some() && self.old.relation == self.new.relation
    }

    /// The node was incremental and still is, so its stored rows outlive the change.
    fn keeps_rows(&self) -> bool {
        self.old.strategy.is_some() && self.loads_stored_relation()
    }

    fn logic_changed(&self) -> bool {
        logic(self.old) != logic(self.new)
    }
}

fn logic(header: &Header) -> Option<&String> {
    header.digests.as_ref().map(|digests| &digests.logic)
}

/// The hazards of a changed node, or of an added one if there is no snapshot from `before`.
pub(super) fn find(change: &Change, before: Option<&Snapshot>, project: &Project) -> Vec<Hazard> {
    let new = &change.snapshot.header;
    let mut hazards = vec![];

    if let (Some(before), Some(id)) = (before, change.id)
        && new.relation.is_some()
    {
        let case = Case {
            change,
            old: &before.header,
            new,
            can_alter: project.manifest.dialect.has(Feature::AlteringColumns),
            readers: &|column| project.readers(id, column),
        };
        hazards = case.hazards();
    }

    if new.reads_clock && !change.only_layout {
        hazards.push(Hazard {
            name: "compile-clock",
            message: "Its SQL holds a time computed from the compile's clock, \
                      so its script expires after an hour."
                .into(),
            advice: "Compile before each run, or compute the time in SQL.",
        });
    }
    hazards
}

fn needs_full_refresh(case: &Case) -> Option<String> {
    let was_table = case.old.materialization.as_deref() == Some("table");
    let adopts_table = was_table && case.loads_stored_relation();
    if !case.keeps_rows() && !adopts_table {
        return None;
    }

    let policy = schema_change(case.new);
    let on_added = match policy {
        SchemaChange::Ignore => Some("will not get"),
        SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns if case.can_alter => None,
        _ => Some("will reject the new"),
    };
    let on_removed = match policy {
        SchemaChange::AppendNewColumns => None,
        SchemaChange::SyncAllColumns if case.can_alter => None,
        _ => Some("will reject a batch without"),
    };
    let on_retyped = match policy {
        SchemaChange::Ignore | SchemaChange::AppendNewColumns => Some("will keep the old type of"),
        SchemaChange::Fail => Some("will reject the new type of"),
        SchemaChange::SyncAllColumns => None,
    };

    let retyped = retyped(case.old.columns.as_ref()?, case.new.columns.as_ref()?);
    let mut outcomes = vec![];
    for (outcome, columns) in [
        (on_added, &case.change.columns_added),
        (on_removed, &case.change.columns_removed),
        (on_retyped, &retyped),
    ] {
        if let Some(outcome) = outcome
            && !columns.is_empty()
        {
            outcomes.push(format!("{outcome} {}", listed(columns)));
        }
    }

    if outcomes.is_empty() {
        return None;
    }
    let policy = policy.name();
    let outcomes = outcomes.join(", and ");
    Some(format!(
        "With on_schema_change={policy}, the stored table {outcomes}."
    ))
}

/// A header names its `on_schema_change` only if the model sets one.
fn schema_change(header: &Header) -> SchemaChange {
    for (name, policy) in SchemaChange::NAMES {
        if header.on_schema_change.as_deref() == Some(name) {
            return policy;
        }
    }
    SchemaChange::Ignore
}

/// The columns whose type is known on both sides, and differs.
fn retyped<'a>(old: &Columns, new: &'a Columns) -> Vec<&'a str> {
    let mut retyped = vec![];
    for (name, now) in new {
        if old
            .get(name)
            .is_some_and(|was| was.is_string() && now.is_string() && was != now)
        {
            retyped.push(name.as_str());
        }
    }
    retyped
}

fn column_removed(case: &Case) -> Option<String> {
    let mut findings = vec![];
    for column in &case.change.columns_removed {
        let readers = (case.readers)(column);
        if !readers.is_empty() {
            findings.push(format!("`{column}` is still read by {}", names(&readers)));
        }
    }

    if findings.is_empty() {
        return None;
    }
    Some(findings.join("; ") + ".")
}

fn key_changed(case: &Case) -> Option<String> {
    let old_parts: BTreeSet<&String> = case.old.key.iter().collect();
    let new_parts: BTreeSet<&String> = case.new.key.iter().collect();
    if old_parts == new_parts || case.old.materialization != case.new.materialization {
        return None;
    }

    let was = describe_key(&case.old.key);
    let now = describe_key(&case.new.key);
    Some(format!(
        "The key was {was} and is now {now}, so a batch replaces other rows."
    ))
}

fn describe_key(key: &[String]) -> String {
    if key.is_empty() {
        return "none".into();
    }
    format!("({})", key.join(", "))
}

fn materialization_changed(case: &Case) -> Option<String> {
    let was = describe_materialization(case.old);
    let now = describe_materialization(case.new);

    // A strategy that only follows from gaining or losing a key is the key's hazard.
    let follows_key = case.keeps_rows() && case.old.key.is_empty() != case.new.key.is_empty();
    if was == now || follows_key {
        return None;
    }

    let mut message = format!("It was {was} and is now {now}.");
    if case.old.strategy.is_some() && case.new.strategy.is_none() {
        message += " Rows that its inputs no longer have will be lost.";
    }
    Some(message)
}

fn describe_materialization(header: &Header) -> String {
    let name = header.materialization.as_deref().unwrap_or_default();
    match &header.strategy {
        Some(strategy) => format!("{name} ({strategy})"),
        None => name.to_owned(),
    }
}

fn relation_renamed(old: &Header, new: &Header) -> Option<String> {
    let was = old.relation.as_ref()?;
    let now = new.relation.as_ref()?;
    if was == now {
        return None;
    }
    Some(format!(
        "{now} is built from nothing, and {was} stays behind with its rows, no longer updated."
    ))
}

fn history_not_recomputed(case: &Case) -> Option<String> {
    if !case.keeps_rows() || !case.logic_changed() {
        return None;
    }
    Some("Its logic changed, but the rows that are already stored will not.".into())
}

fn columns_unknown(case: &Case) -> Option<String> {
    let are_known = case.old.columns.is_some() && case.new.columns.is_some();
    if are_known || !case.logic_changed() {
        return None;
    }
    Some("Its columns are unknown, so the change may add or remove some.".into())
}

/// A model whose file was renamed looks like one that is removed and one that is added. This gives
/// the added one the hazard of the rename.
pub(super) fn find_renames(changes: &mut [Change]) {
    let mut removed = FxHashMap::default();
    for change in changes.iter().filter(|it| it.status == Status::Removed) {
        let old = &change.snapshot.header;
        if let Some(fingerprint) = fingerprint(old) {
            removed.insert(fingerprint, old);
        }
    }

    for change in changes.iter_mut().filter(|it| it.status == Status::Added) {
        let new = &change.snapshot.header;
        if let Some(fingerprint) = fingerprint(new)
            && let Some(old) = removed.remove(&fingerprint)
            && let Some(message) = relation_renamed(old, new)
        {
            change.hazards.push(RELATION_RENAMED.hazard(message));
        }
    }
}

/// What a relation keeps through a rename: its kind, parents and columns, or else its logic.
fn fingerprint(header: &Header) -> Option<String> {
    if let Some(columns) = &header.columns {
        let names: Vec<&String> = columns.keys().collect();
        return Some(format!(
            "{:?} {:?} {names:?}",
            header.materialization, header.parents
        ));
    }
    if header.relation.is_some() {
        return logic(header).cloned();
    }
    None
}
