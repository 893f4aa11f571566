//! Trino's client.

use super::Trino;
use crate::dialect::{Client, Dialect};

pub(super) const CLIENT: Client = Client {
    command: Some("trino"),
    opens_file: None,
    shares_database: true,
    preamble: "",
    session: ["", ""],
    transaction: ["", ""],
    statement_end: ";\n",
    runner: None,
    dry_run: None,
    misreads: None,
    announce: |text| format!("select {} as progress;\n", Trino.literal(text)),
    include: None,
    begin_run: "",
    new_id: "",
    resume_run: "-- %s\n",
    pass_run: "",
    probe: ["", ""],
};
