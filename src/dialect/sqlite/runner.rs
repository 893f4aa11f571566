//! What `sqlite3` is told around each node of a run. runner.sql defines the node's line, and
//! record.sql the record.

use super::Sqlite;
use crate::dialect::flat::runner::{NodeValues, SILENT, entries, progress, recording};
use crate::dialect::{Dialect, NodeInRun, RunRecord, Runner, Sequel};

pub(super) const RUNNER: Runner = Runner {
    open,
    list_nodes: Some(list_nodes),
    needs_kept_verdict: true,
    before_node,
    after_node: AFTER_NODE,
    around_nodes: ["", SUMMARY],
    failed_in_gate: "insert into delsert_verdict \
                     select 1, 'test ' || name || ': failures = %s' from delsert_node;\n",
    ..SILENT
};

const AFTER_NODE: &str = "\
update delsert_node set is_over = true;
select * from delsert_line; delete from delsert_node;
";

const SUMMARY: &str = "\
select succeeded || ' succeeded, 0 failed, 0 skipped' || iif(warned, ', ' || warned || ' warned', '')
from delsert_tally;
";

/// A UUID of version 4.
const NEW_ID: &str = "
  printf('%08x-%04x-4%03x-8%03x-%012x', random() & 0xffffffff, random() & 0xffff, random() & 0xfff, random() & 0xfff,
    random() & 0xffffffffffff)";

fn open(record: Option<&RunRecord>) -> String {
    let definitions = include_str!("runner.sql").to_owned();
    let Some(record) = record else {
        return definitions;
    };

    let id = match record.settled_id {
        Some(id) => format!(" {}", Sqlite.literal(id)),
        None => NEW_ID.to_owned(),
    };
    definitions + &recording(include_str!("record.sql"), &Sqlite, record).replace(" @id@", &id)
}

fn list_nodes(nodes: &[NodeInRun], status: &str) -> String {
    let entries = entries(nodes, status, &Sqlite, ["(", ")"]);
    format!("insert into delsert_entry values{entries};\n")
}

fn before_node(node: &NodeInRun) -> String {
    let NodeValues {
        id,
        name,
        next,
        is_skipped,
    } = NodeValues::of(node, &Sqlite);
    let progress = progress(node, &Sqlite);

    // A trigger of record.sql makes the row of a node that is alone in its session.
    let is_alone = node.sequel == Sequel::Alone;
    format!(
        "{progress}insert into delsert_node (id, name, next, is_skipped, is_alone)\n  \
         values ({id},\n    {name},\n    {next}, {is_skipped}, {is_alone});\n"
    )
}
