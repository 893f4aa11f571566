//! Checking sources on SQLite. Only a temporary table is written, which a read-only file allows.

use super::client::defuse_terminators;
use crate::dialect::standard::{FreshnessWords, STALE};

pub(super) const WORDS: FreshnessWords = FreshnessWords {
    // The client goes on to the next source after an error, and still exits with 1.
    begin: "create temp table delsert_lines (line);\n.bail off\n",
    age: "(julianday('now') - julianday(loaded_at)) * 86400",
    report,
    end,
};

fn report(line: &str, unread: &str) -> String {
    let mut measure =
        format!("update temp.delsert_lines set line = {line}\nwhere rowid = last_insert_rowid()");
    defuse_terminators(&mut measure);
    format!(
        "insert into temp.delsert_lines values ({unread});
{measure};
select line from temp.delsert_lines where rowid = last_insert_rowid();
"
    )
}

/// The error for a bad JSON path quotes the path.
fn end() -> String {
    format!(
        "select json_extract('{{}}', '! {STALE}')
from temp.delsert_lines where line like 'error%';
drop table temp.delsert_lines;
"
    )
}
