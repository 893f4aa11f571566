//! The client of MySQL and MariaDB.

use super::MySql;
use crate::dialect::{Client, Dialect};

pub(super) const CLIENT: Client = Client {
    command: Some("mysql"),
    shares_database: true,
    preamble: "set names utf8mb4;\n",
    announce: |text| format!("select {} as ` `;\n", MySql.literal(text)),
    include: None,
    begin_run: "set @delsert_run = concat(date_format(utc_timestamp(6), '%Y-%m-%d %H:%i:%s.%f '), uuid());\n",
    new_id: "uuid()",
    resume_run: "set @delsert_run = '%s';\n",
    pass_run: "",
    probe: ["set session group_concat_max_len = 1073741824;\nstart transaction read only;\n", "rollback;\n"],
};
