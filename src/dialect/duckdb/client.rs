//! DuckDB's client.

use crate::dialect::flat::runner::print_command;
use crate::dialect::{Client, DryRun};

pub(super) const CLIENT: Client = Client {
    command: None,
    opens_file: Some(("duckdb", &["path"])),
    shares_database: false,
    preamble: ".bail on\n.mode list\n.headers off\n.echo off\n.changes off\n.timer off\n.output\n",
    session: ["", "reset variable delsert_run;\n"],
    transaction: ["", ""],
    statement_end: ";\n",
    runner: Some(super::runner::RUNNER),
    dry_run: Some(DryRun {
        locks: "Until then no other process can open the database.",
        open: "begin;\n",
        roll_back: "rollback;\n",
    }),
    misreads: None,
    announce: print_command,
    include: None,
    begin_run: "set variable delsert_run = \
        strftime(make_timestamp(epoch_us(now())), '%Y-%m-%d %H:%M:%S.%f ') || uuid();\n",
    new_id: "uuid()",
    resume_run: "set variable delsert_run = '%s';\n",
    pass_run: "",
    probe: ["begin transaction read only;\n", "rollback;\n"],
};
