//! Checking sources on DuckDB.

use crate::dialect::standard::{FreshnessWords, STALE};

pub(super) const WORDS: FreshnessWords = FreshnessWords {
    // The client goes on to the next source after an error, and still exits with 1.
    begin: "set variable delsert_stale = false;\n.bail off\n",
    age: "epoch(now()) - epoch(loaded_at)",
    report,
    end,
};

/// An error ends a transaction, so each source has its own.
fn report(line: &str, unread: &str) -> String {
    format!(
        "set variable delsert_line = {unread};
begin transaction read only;
set variable delsert_line = {line};
rollback;
select getvariable('delsert_line');
set variable delsert_stale = getvariable('delsert_stale') or getvariable('delsert_line') like 'error%';
"
    )
}

fn end() -> String {
    format!("select error('{STALE}') where getvariable('delsert_stale');\n")
}
