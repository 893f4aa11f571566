//! The report for programs: every node in full, with nothing grouped or cut.

use serde_json::json;

use super::{Change, Diff, Status};

const FORMAT: u32 = 1;

pub(super) fn write(diff: &Diff) -> String {
    let node = |change: &Change| {
        let (snapshot, (kind, name)) = (change.snapshot, change.snapshot.kind_and_name());
        let hazards: Vec<_> = change
            .hazards
            .iter()
            .map(|it| json!({"name": it.name, "message": it.what, "advice": it.advice}))
            .collect();
        let line = |line: &super::edits::Line| json!({"sign": line.sign(), "old": line.numbers[0], "new": line.numbers[1], "text": line.text()});
        let edits: Vec<_> = change
            .edits
            .iter()
            .map(|edit| json!({"times": edit.times, "lines": edit.lines.iter().map(line).collect::<Vec<_>>()}))
            .collect();
        json!({
            "id": snapshot.header.node,
            "name": name,
            "resource_type": kind,
            "path": snapshot.path,
            "status": change.status.name(),
            "only_layout": change.only_layout,
            "columns_known": snapshot.header.columns.is_some(),
            "columns_added": change.columns_added,
            "columns_removed": change.columns_removed,
            "downstream": diff.downstream(&[change]),
            "hazards": hazards,
            "edits": edits,
        })
    };
    let count = |status: Status| {
        diff.changes
            .iter()
            .filter(|change| change.status == status)
            .count()
    };
    let hazards: usize = diff.changes.iter().map(|change| change.hazards.len()).sum();
    let counts = json!({"added": count(Status::Added), "changed": count(Status::Changed), "removed": count(Status::Removed), "unchanged": diff.unchanged, "hazards": hazards});
    format!(
        "{:#}\n",
        json!({"delsert_diff": FORMAT, "counts": counts, "nodes": diff.changes.iter().map(node).collect::<Vec<_>>()})
    )
}
