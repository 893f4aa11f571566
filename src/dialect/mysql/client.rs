//! The client of MySQL and MariaDB.

use super::MySql;
use crate::dialect::{Client, Dialect};

pub(super) const CLIENT: Client = Client {
    command: Some("mysql --skip-force"),
    opens_file: None,
    shares_database: true,
    // `safe-updates` in an option file cuts every result at 1,000 rows, and an `init-command` may
    // turn autocommit off.
    preamble: "set names utf8mb4;\nset autocommit = 1, sql_safe_updates = 0, sql_big_selects = 1, \
               sql_select_limit = 18446744073709551615;\n",
    session: ["", "set @delsert_run = null;\n"],
    transaction: ["", ""],
    statement_end: ";\n",
    runner: Some(super::runner::RUNNER),
    dry_run: None,
    misreads: None,
    announce: |text| format!("select {} as ` `;\n", MySql.literal(text)),
    include: None,
    begin_run: "set @delsert_run = concat(date_format(utc_timestamp(6), '%Y-%m-%d %H:%i:%s.%f '), uuid());\n",
    new_id: "uuid()",
    resume_run: "set @delsert_run = '%s';\n",
    pass_run: "",
    probe: [
        "set session group_concat_max_len = 1073741824;\nstart transaction read only;\n",
        "rollback;\n",
    ],
};
