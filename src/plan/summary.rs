//! The line at the top of a script that says what it does.

use crate::ir::{Check, Step, Unit, leaves};
use crate::manifest::{Kind, Node, Resource};
use crate::sql::Relation;
use crate::sql::edit::KeyPart;

pub(super) fn of(node: &Node, relation: &Relation, units: &[Unit]) -> String {
    let mut steps = units.iter().flat_map(|unit| leaves(unit.steps()));
    let mut summary = of_work(node, relation, units);
    if steps.any(|step| matches!(step, Step::Check(Check::Gate { .. }))) {
        summary += " It commits only if its own tests pass.";
    }
    summary
}

fn of_work(node: &Node, relation: &Relation, units: &[Unit]) -> String {
    let mut steps = units.iter().flat_map(|unit| leaves(unit.steps()));
    if let Some(sentence) = steps.find_map(|step| of_load(step, node, relation)) {
        return sentence;
    }

    match node.builds() {
        Some(_) if node.spec.external().is_some() => {
            format!("Writes a file, and builds the view {relation} on it.")
        }
        Some(_) if node.spec.skips_existing => {
            format!("Builds the table {relation}, unless it exists.")
        }
        Some(kind) => format!("Builds the {} {relation}.", kind.name().replace('_', " ")),
        None if node.kind() == Kind::Function => format!("Makes the function {relation}."),
        None if matches!(node.resource, Resource::Operation(_)) => {
            format!("Runs the macro {}.", node.label())
        }
        None if node.kind() == Kind::Operation => format!("Runs the hook {}.", node.label()),
        None => format!("Runs the test {}.", node.label()),
    }
}

/// The summary of a script with this step, if the step changes stored rows.
fn of_load(step: &Step, node: &Node, relation: &Relation) -> Option<String> {
    let later_run = match step {
        Step::Batches(window, _) => {
            return Some(format!("Loads {relation} one {} at a time.", window.period));
        }
        Step::CloseVersions(_) => "adds the new versions of its rows".to_owned(),
        Step::Replace(_) => format!("replaces the rows whose key ({}) the batch has", key(node)),
        Step::Merge(load, _) if load.key.is_empty() => "merges the batch".to_owned(),
        Step::Merge(..) => format!("merges the batch by its key ({})", key(node)),
        Step::Append(_) => "appends the batch".to_owned(),
        _ => return None,
    };
    Some(format!("Builds {relation}, or {later_run}."))
}

/// The key as the config has it. In a step, a cast may have grown to many lines.
fn key(node: &Node) -> String {
    let key = node.spec.incremental().map_or(&[][..], |model| &model.key);
    let parts: Vec<&str> = key.iter().map(KeyPart::as_written).collect();
    parts.join(", ")
}
