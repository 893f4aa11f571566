//! The commands for psql that stand around the scripts of a run.

use memchr::memchr2;

use crate::dialect::{Client, DryRun};
use crate::sql::hexadecimal;

/// Each of these undoes something that a psqlrc may have set.
const PREAMBLE: &str = r"\set ECHO none
\set ON_ERROR_STOP on
\set QUIET on
\set SHOW_CONTEXT never
\set ON_ERROR_ROLLBACK off
\set FETCH_COUNT 0
\set SINGLELINE off
\set SINGLESTEP off
\encoding UTF8
";

/// The server commits a lone statement even if its client has died, so each one gets a COMMIT that
/// only a living client sends. Where the server can, it also looks for the client meanwhile, so
/// that a dead one does not keep its locks.
/// <https://www.postgresql.org/docs/current/runtime-config-connection.html#GUC-CLIENT-CONNECTION-CHECK-INTERVAL>
///
/// A transaction that is already open is the caller's to end, as under `psql -1`. With AUTOCOMMIT
/// off, though, any statement in a psqlrc opens one that nobody would commit.
///
/// `psql -1` commits wherever its input ends, which may be halfway through a node. So until the
/// last line a cursor WITH HOLD is open whose query fails: a commit has to run that query.
/// <https://www.postgresql.org/docs/current/sql-declare.html>
///
/// `alone` says that no transaction was open. Only in a transaction's first statement are the two
/// times the same.
/// <https://www.postgresql.org/docs/current/functions-datetime.html#FUNCTIONS-DATETIME-CURRENT>
const OPEN_SESSION: &str = r"\set delsert_autocommit :AUTOCOMMIT
\set AUTOCOMMIT on
select case when alone then 'begin isolation level read committed;' || watch else '' end as begin,
       case when alone then 'commit;' else '' end as commit,
       alone, true as ok, '' as try, ';' as send, '' as check, '' as settle, '' as ending,
       case when alone or :'delsert_autocommit'::boolean then '' else 'commit;' end as end,
       case when alone then '' else $$declare delsert_unfinished cursor with hold for
         select ('the input ended early, so nothing is committed' || left(random()::text, 0))::int;$$ end as bar_commit,
       case when alone then '' else $$select 'close ' || name from pg_cursors where name = 'delsert_unfinished'
         \gexec \\$$ end as allow_commit
from (select now() = statement_timestamp() as alone,
             case when version() ~ 'linux' and current_setting('server_version_num')::int >= 140000
                  then 'set local client_connection_check_interval = 1000;' else '' end as watch) as session
\gset delsert_
:delsert_bar_commit
";

const CLOSE_SESSION: &str = r":delsert_allow_commit
:delsert_end
\set AUTOCOMMIT :delsert_autocommit
";

const OPEN_PROBE: &str = r"\o
\pset tuples_only on
\pset format unaligned
\pset expanded off
\pset recordsep '\n'
\timing off
begin read only;
";

pub(super) const CLIENT: Client = Client {
    command: Some("psql -X"),
    opens_file: None,
    shares_database: true,
    preamble: PREAMBLE,
    session: [OPEN_SESSION, CLOSE_SESSION],
    transaction: [":delsert_begin\n", ":delsert_try\n:delsert_commit\n"],
    statement_end: " :delsert_try\n:delsert_send\n",
    runner: Some(super::runner::RUNNER),
    dry_run: Some(DryRun {
        locks: "Until then it keeps every lock: others cannot read what it replaces or alters, \
                nor change the rows that it loads.",
        open: include_str!("dry_run.sql"),
        roll_back: include_str!("end_dry_run.sql"),
    }),
    misreads: Some(misreads),
    announce: |text| format!("\\warn {}\n", argument(text)),
    include: Some(|path| format!("\\ir {}\n", argument(path))),
    begin_run: "select to_char(now() at time zone 'utc', 'YYYY-MM-DD HH24:MI:SS.US ') || gen_random_uuid() \
                as delsert_run \\gset\n",
    new_id: "gen_random_uuid()",
    resume_run: "\\set delsert_run '%s'\n",
    // The setting ends with the transaction, so a pooler cannot pass it on.
    pass_run: "set local delsert.run = :'delsert_run';\n",
    probe: [OPEN_PROBE, "rollback;\n"],
};

/// A condition: the server took this letter for another.
pub(super) fn misreads(letter: char) -> String {
    let bytes = hexadecimal(letter.to_string().as_bytes());
    format!("convert_to('{letter}', 'UTF8') <> decode('{bytes}', 'hex')")
}

/// An argument of a psql command.
pub(super) fn argument(text: &str) -> String {
    let bytes = text.as_bytes();
    if memchr2(b'\\', b'\'', bytes).is_none() && memchr2(b'\n', b'\r', bytes).is_none() {
        return ["'", text, "'"].concat();
    }

    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('\'');
    for character in text.chars() {
        match character {
            '\\' => quoted.push_str(r"\\"),
            '\'' => quoted.push_str("''"),
            '\n' => quoted.push_str(r"\n"),
            '\r' => quoted.push_str(r"\r"),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}
