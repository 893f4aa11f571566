//! psql.

use crate::dialect::Client;

pub(super) const CLIENT: Client = Client {
    command: Some("psql -X"),
    shares_database: true,
    preamble: "\\set ON_ERROR_STOP on\n\\set QUIET on\n\\set SHOW_CONTEXT never\n\\encoding UTF8\n",
    announce: |text| format!("\\warn {}\n", argument(text)),
    include: Some(|path| format!("\\ir {}\n", argument(path))),
    begin_run: "select to_char(now() at time zone 'utc', 'YYYY-MM-DD HH24:MI:SS.US ') || gen_random_uuid() as delsert_run \\gset\n",
    new_id: "gen_random_uuid()",
    resume_run: "\\set delsert_run '%s'\n",
    // `\;` sends these with the next statement as one transaction, so a pooler cannot pass the setting on.
    pass_run: "set transaction isolation level read committed \\; set local delsert.run = :'delsert_run' \\;\n",
    probe: [
        "\\pset tuples_only on\n\\pset format unaligned\n\\pset expanded off\n\\timing off\nbegin read only;\n",
        "rollback;\n",
    ],
};

/// An argument of a psql command.
fn argument(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\n', "\\n").replace('\r', "\\r"))
}
