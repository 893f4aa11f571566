//! What the client of MySQL and MariaDB is told around each node of a run. runner.sql defines the node's line, and
//! record.sql the record.

use super::MySql;
use crate::dialect::flat::runner::{NodeValues, SILENT, entries, introduction, recording};
use crate::dialect::{NodeInRun, RunRecord, Runner};

pub(super) const RUNNER: Runner = Runner {
    open,
    list_nodes: Some(list_nodes),
    before_node,
    after_node: AFTER_NODE,
    around_nodes: ["", SUMMARY],
    ..SILENT
};

const AFTER_NODE: &str = "\
execute delsert_judge; execute delsert_settle; execute delsert_tally; execute delsert_record; execute delsert_line;
";

/// Only a client with `--force` gets here after a failure, and it has skipped nothing.
const SUMMARY: &str = "\
select concat(@delsert_succeeded, ' succeeded, ', @delsert_failed, ' failed, 0 skipped',
  if(@delsert_warned, concat(', ', @delsert_warned, ' warned'), '')) as ` `;
";

const NO_RECORD: &str = "prepare delsert_enter from 'do 0'; prepare delsert_record from 'do 0';\n";

fn open(record: Option<&RunRecord>) -> String {
    let definitions = include_str!("runner.sql").to_owned();
    let Some(record) = record else {
        return definitions + NO_RECORD;
    };

    // The schema's name has no character that a string or a quoted name would have to escape.
    let recording = recording(include_str!("record.sql"), &MySql, record);
    definitions + &recording.replace("@schema@", &record.schema.name)
}

fn list_nodes(nodes: &[NodeInRun], status: &str) -> String {
    let entries = entries(nodes, status, &MySql, ["json_array(", ")"]);
    format!("set @delsert_entries = json_array({entries});\nexecute delsert_enter;\n")
}

fn before_node(node: &NodeInRun) -> String {
    let NodeValues {
        id,
        name,
        next,
        is_skipped,
    } = NodeValues::of(node, &MySql);
    introduction(node, &MySql)
        + &format!(
            "set @delsert_id = {id},\n  @delsert_name = {name},\n  \
         @delsert_next = {next},\n  @delsert_is_skipped = {is_skipped}; execute delsert_start;\n"
        )
}
