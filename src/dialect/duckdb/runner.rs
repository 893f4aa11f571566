//! What DuckDB's client is told around each node of a run. runner.sql defines the node's line, and
//! record.sql the record.

use super::DuckDb;
use crate::dialect::flat::runner::{NodeValues, SILENT, entries, introduction, recording};
use crate::dialect::{Dialect, NodeInRun, RunRecord, Runner};
use crate::sql::{Quoting, Relation};

pub(super) const RUNNER: Runner = Runner {
    open,
    list_nodes: Some(list_nodes),
    needs_kept_verdict: true,
    before_node,
    after_node: AFTER_NODE,
    around_nodes: ["", SUMMARY],
    failed_in_gate: "set variable delsert_verdict = (select {status: 'fail', failures: n,\n  \
                     message: 'test ' || getvariable('delsert_node').name || ': failures = ' || n}\n  \
                     from (select %s as n));\n",
    ..SILENT
};

const AFTER_NODE: &str = "\
execute delsert_record(delsert_outcome()); select delsert_line();
reset variable delsert_deleted; reset variable delsert_inserted; reset variable delsert_verdict;
";

const SUMMARY: &str = "\
select (getvariable('delsert_node').number - getvariable('delsert_warned')) || ' succeeded, 0 failed, 0 skipped'
  || ifnull(', ' || nullif(getvariable('delsert_warned'), 0) || ' warned', '');
";

const NO_RECORD: &str = "\
create or replace temp macro delsert_outcome() as 0;
prepare delsert_enter as select $1 limit 0;
prepare delsert_record as select $1 limit 0;
";

fn open(record: Option<&RunRecord>) -> String {
    let definitions = include_str!("runner.sql").to_owned();
    let Some(record) = record else {
        return definitions + NO_RECORD;
    };

    let schema = DuckDb.name_of(&Relation {
        database: record.database.to_owned(),
        schema: record.schema.name.clone(),
        identifier: String::new(),
        quoting: Quoting::default(),
    });
    definitions
        + &recording(include_str!("record.sql"), &DuckDb, record).replace("@schema@", &schema)
}

fn list_nodes(nodes: &[NodeInRun], status: &str) -> String {
    let entries = entries(nodes, status, &DuckDb, ["[", "]"]);
    format!("execute delsert_enter([{entries}]);\n")
}

fn before_node(node: &NodeInRun) -> String {
    let NodeValues {
        id,
        name,
        next,
        is_skipped,
    } = NodeValues::of(node, &DuckDb);

    // A test that does not pass leaves a verdict, which takes the place of this status.
    let status = if is_skipped {
        "skipped"
    } else if node.is_test {
        "pass"
    } else {
        "success"
    };
    introduction(node, &DuckDb)
        + &format!(
            "set variable delsert_node = {{id: {id},\n  name: {name}, status: '{status}',\n  \
         next: {next},\n  number: getvariable('delsert_node').number + 1, started: delsert_clock()}};\n"
        )
}
