//! Trino's client.

use crate::dialect::Client;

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
    announce: |_| String::new(),
    include: None,
    begin_run: "",
    new_id: "",
    resume_run: "-- %s\n",
    pass_run: "",
    probe: ["", ""],
};
