//! The report for programs: every node in full, with nothing grouped. docs/review.md
//! describes the format.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Diff;
use super::change::{Change, Status};
use super::downstream::Downstream;
use super::edits::{Edit, Line};
use super::hazards::Hazard;
use super::settings::Altered;
use super::steps::Steps;
use crate::diagnostic::Diagnostic;

const FORMAT: u32 = 1;

#[derive(Default, Serialize)]
struct Report<'a> {
    delsert_diff: u32,
    compared: bool,
    counts: Counts,
    errors: Vec<Json>,
    nodes: Vec<Json>,
    by_hand: &'a [String],
    commands: &'a [String],
}

#[derive(Default, Serialize)]
struct Counts {
    added: usize,
    changed: usize,
    removed: usize,
    unchanged: usize,
    hazards: usize,
    errors: usize,
}

impl Report<'_> {
    fn of_errors(errors: &[Diagnostic]) -> Self {
        let mut report = Self {
            delsert_diff: FORMAT,
            errors: errors.iter().map(Diagnostic::to_json).collect(),
            ..Self::default()
        };
        report.counts.errors = errors.len();
        report
    }

    fn text(&self) -> String {
        // Only a map whose keys are not strings could fail.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

pub(super) fn write(diff: &Diff, steps: &Steps) -> String {
    let limit = diff.downstream_limit();
    let changes = diff.changes.par_iter();
    let nodes = changes.map(|change| node(change, &diff.downstream(change, limit)));

    let report = Report {
        compared: true,
        counts: Counts {
            added: diff.count(Status::Added),
            changed: diff.count(Status::Changed),
            removed: diff.count(Status::Removed),
            unchanged: diff.unchanged,
            hazards: diff.hazard_count(),
            errors: diff.errors.len(),
        },
        nodes: nodes.collect(),
        by_hand: &steps.by_hand,
        commands: &steps.commands,
        ..Report::of_errors(&diff.errors)
    };
    report.text()
}

/// The report of a diff that its errors kept from comparing anything.
pub(super) fn of_failure(errors: &[Diagnostic]) -> String {
    Report::of_errors(errors).text()
}

fn node(change: &Change, downstream: &Downstream) -> Json {
    let snapshot = change.snapshot;
    json!({
        "id": snapshot.header.node,
        "name": snapshot.name(),
        "resource_type": snapshot.resource_type(),
        "path": snapshot.path,
        "status": change.status.name(),
        "only_layout": change.only_layout,
        "columns_known": snapshot.header.columns.is_some(),
        "columns_added": change.columns_added,
        "columns_removed": change.columns_removed,
        "config": change.settings.iter().map(altered).collect::<Json>(),
        "types": change.types.iter().map(altered).collect::<Json>(),
        "notes": change.notes,
        "downstream": downstream.labels,
        "downstream_complete": downstream.is_complete,
        "hazards": change.hazards.iter().map(hazard).collect::<Json>(),
        "edits": change.edits.iter().map(edit).collect::<Json>(),
    })
}

fn hazard(hazard: &Hazard) -> Json {
    json!({
        "name": hazard.name,
        "message": hazard.message,
        "advice": hazard.advice,
    })
}

fn altered(altered: &Altered) -> Json {
    json!({
        "name": altered.name,
        "old": altered.old,
        "new": altered.new,
    })
}

fn edit(edit: &Edit) -> Json {
    json!({
        "of": edit.of,
        "times": edit.times,
        "lines": edit.lines.iter().map(line).collect::<Json>(),
    })
}

fn line(line: &Line) -> Json {
    json!({
        "sign": line.sign(),
        "old": line.old_number,
        "new": line.new_number,
        "text": line.text(),
    })
}
