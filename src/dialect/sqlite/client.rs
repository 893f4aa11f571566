//! The `sqlite3` command-line client. <https://www.sqlite.org/cli.html>

use super::Sqlite;
use crate::dialect::flat::runner::print_command;
use crate::dialect::{Client, Dialect, DryRun};
use crate::sql::scan::Scanner;

pub(super) const CLIENT: Client = Client {
    command: None,
    opens_file: Some(("sqlite3", &["schemas_and_paths", "main"])),
    shares_database: true,
    preamble: PREAMBLE,
    session: ["", ""],
    transaction: ["", ""],
    statement_end: ";\n",
    runner: Some(super::runner::RUNNER),
    dry_run: Some(DryRun {
        locks: "Until then others cannot write to the database, and without WAL they may be unable to read it.",
        open: "begin immediate;\n",
        roll_back: "rollback;\n",
    }),
    misreads: None,
    announce: print_command,
    include: None,
    begin_run: "",
    new_id: "",
    resume_run: "create temp table delsert_resumed as select substr('%s', 28) as invocation;\n",
    pass_run: "",
    probe: ["pragma query_only = on;\nbegin;\n", "rollback;\n"],
};

/// Left on, `dqs_dml` would turn a misspelt column in double quotes into text.
/// <https://www.sqlite.org/quirks.html#dblquote>
const PREAMBLE: &str = "\
.bail on
.timeout 3600000
.mode list
.headers off
.echo off
.changes off
.timer off
.eqp off
.stats off
.output /dev/null
.dbconfig dqs_dml off
.output
";

/// The client takes a line that is only `/` or `go` for a semicolon. An empty comment before the
/// word keeps it part of its statement.
pub(super) fn defuse_terminators(sql: &mut String) {
    if !sql.lines().any(may_be_terminator) {
        return;
    }

    let mut defused = String::new();
    let mut copied = 0;
    for token in Scanner::new(sql, Sqlite.syntax()).flatten() {
        let before = sql[..token.start].trim_end_matches([' ', '\t']);
        if before.ends_with('\n') && (token.text == "/" || token.is("go")) {
            defused.push_str(&sql[copied..token.start]);
            defused.push_str("/**/ ");
            copied = token.start;
        }
    }
    defused.push_str(&sql[copied..]);
    *sql = defused;
}

/// A quick look that spares most scripts the scan.
fn may_be_terminator(line: &str) -> bool {
    let line = line.trim_start();
    let first_two = line.get(..2).unwrap_or_default();
    line.starts_with('/') || first_two.eq_ignore_ascii_case("go")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defused(sql: &str) -> String {
        let mut sql = sql.to_owned();
        defuse_terminators(&mut sql);
        sql
    }

    #[test]
    fn a_line_that_would_end_the_statement_gets_a_comment() {
        assert_eq!(defused("select 4\n  /\n2"), "select 4\n  /**/ /\n2");
        assert_eq!(defused("select 1 as\nGO\n"), "select 1 as\n/**/ GO\n");
    }

    #[test]
    fn strings_comments_and_longer_words_stay_as_they_are() {
        for sql in ["select '\ngo\n'", "select\n/* go */ 1", "select\ngoods"] {
            assert_eq!(defused(sql), sql);
        }
    }
}
