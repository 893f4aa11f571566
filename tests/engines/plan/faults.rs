//! What went wrong in a run, judged from the database alone.

use std::collections::BTreeMap;

use super::project::{Kind, Model, Project};
use super::warehouse::{Relation, State};

/// What went wrong for each model, by its name before any change.
pub type Faults = BTreeMap<String, String>;

/// How a relation differs from the one that a build from nothing gives.
pub fn difference(actual: Option<&Relation>, expected: &Relation) -> Option<String> {
    let Some(actual) = actual else {
        return Some("is missing".into());
    };

    let columns = &actual.columns;
    if *columns != expected.columns {
        return Some(format!(
            "has the columns {columns:?}, not {:?}",
            expected.columns
        ));
    }

    let names: Vec<&str> = columns.keys().map(String::as_str).collect();
    if actual.rows_in(&names) != expected.rows_in(&names) {
        return Some(format!(
            "has other rows ({} for {})",
            actual.rows.len(),
            expected.rows.len()
        ));
    }
    if actual.guards != expected.guards {
        return Some(format!(
            "has {:?}, not {:?}",
            actual.guards, expected.guards
        ));
    }
    None
}

/// What the old project had stored and the run has dropped, or has left where nothing keeps it up.
pub fn losses(old: &Project, new: &Project, before: &State, after: &State) -> Faults {
    let mut faults = Faults::new();
    for model in old.models.iter().filter(|it| it.kind != Kind::Ephemeral) {
        let successor = new
            .models
            .iter()
            .find(|it| it.first_name == model.first_name);
        if let Some(loss) = loss(model, successor, before, after) {
            faults.insert(model.first_name.clone(), loss);
        }
    }
    faults
}

fn loss(model: &Model, successor: Option<&Model>, before: &State, after: &State) -> Option<String> {
    let name = model.relation();
    let Some(successor) =
        successor.filter(|it| it.kind != Kind::Ephemeral && it.relation() == name)
    else {
        return Some("is left behind".into());
    };
    if !model.is_stored() {
        return None;
    }
    if !successor.is_stored() {
        return Some("no longer keeps its history".into());
    }

    let dropped = before[name]
        .columns
        .keys()
        .find(|it| !after[name].columns.contains_key(*it))?;
    Some(format!("lost the column {dropped}"))
}

/// Whether each version that a snapshot held is still in `after`.
pub fn keeps_versions(before: &Relation, after: &Relation) -> bool {
    let version = ["id", "dbt_valid_from"];
    let kept = after.rows_in(&version);
    before.rows_in(&version).iter().all(|it| kept.contains(it))
}
