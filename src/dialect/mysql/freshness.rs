//! Checking sources on MySQL, whose client cannot be told to go on after one error.

use crate::dialect::standard::{FreshnessWords, STALE};

pub(super) const WORDS: FreshnessWords = FreshnessWords {
    // A TIMESTAMP is read in the session's zone, and a DATETIME has none.
    begin: "set @delsert_stale = false, @delsert_zone = @@time_zone, time_zone = '+00:00';\n\
            start transaction read only;\n",
    age: "timestampdiff(second, loaded_at, utc_timestamp())",
    report,
    end,
};

/// `unread` is for a client with `--force`.
fn report(line: &str, unread: &str) -> String {
    format!(
        "set @delsert_line = {unread};
set @delsert_line = {line};
select @delsert_line as ` `;
set @delsert_stale = @delsert_stale or @delsert_line like 'error%';
"
    )
}

/// The error for a bad mode quotes the mode.
fn end() -> String {
    format!(
        "rollback;
set time_zone = @delsert_zone;
set sql_mode = if(@delsert_stale, '{STALE}', @@sql_mode);
"
    )
}
