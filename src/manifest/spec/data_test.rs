//! Reading the settings of a data test.

use super::reader::Reader;
use crate::ir::spec::{DataTest, FailureStorage, Fragment, Origin};
use crate::sql::RelationKind;

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Error,
    Warn,
}

const SEVERITIES: [(&str, Severity); 2] = [("error", Severity::Error), ("warn", Severity::Warn)];

const STORAGES: [(&str, FailureStorage); 3] = [
    ("table", FailureStorage::In(RelationKind::Table)),
    ("view", FailureStorage::In(RelationKind::View)),
    ("ephemeral", FailureStorage::Nowhere),
];

pub(super) fn read(reader: &mut Reader) -> DataTest {
    let severity = reader.choice("severity", &SEVERITIES);
    let fail_calc = sql_or(reader, "fail_calc", DataTest::DEFAULT_FAIL_CALC);
    let warn_if = sql_or(reader, "warn_if", "!= 0");
    let error_if = sql_or(reader, "error_if", "!= 0");

    DataTest {
        fail_calc,
        warn_if,
        error_if: match severity {
            Some(Severity::Warn) => None,
            Some(Severity::Error) | None => Some(error_if),
        },
        limit: reader.whole_number("limit"),
        is_filtered: reader.value("where").is_some(),
        storage: storage(reader),
    }
}

fn sql_or(reader: &mut Reader, key: &'static str, default: &str) -> Fragment {
    reader.sql(key).unwrap_or_else(|| Fragment {
        value: default.to_owned(),
        origin: Origin(key),
    })
}

/// `store_failures_as` outranks `store_failures`, which outranks the flag.
fn storage(reader: &mut Reader) -> FailureStorage {
    let default = match reader.flag("store_failures") {
        Some(true) => FailureStorage::In(RelationKind::Table),
        Some(false) => FailureStorage::Nowhere,
        None => FailureStorage::OnRequest,
    };
    let chosen = reader.choice("store_failures_as", &STORAGES);
    chosen.unwrap_or(default)
}
