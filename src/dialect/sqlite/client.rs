//! SQLite's client.

use crate::dialect::Client;

pub(super) const CLIENT: Client = Client {
    command: None,
    shares_database: true,
    // Left on, double-quoted strings would turn a misspelt column into text. https://www.sqlite.org/quirks.html
    preamble: ".bail on\n.timeout 3600000\n.mode list\n.headers off\n\
               .echo off\n.changes off\n.timer off\n.eqp off\n.stats off\n\
               .output /dev/null\n.dbconfig dqs_dml off\n.output\n",
    session: ["", ""],
    transaction: ["", ""],
    misreads: None,
    announce: |text| {
        format!(
            ".print \"{}\"\n",
            text.replace('\\', "\\\\").replace('"', "\\\"")
        )
    },
    include: None,
    begin_run: "",
    new_id: "",
    resume_run: "-- %s\n",
    pass_run: "",
    probe: ["pragma query_only = on;\nbegin;\n", "rollback;\n"],
};
