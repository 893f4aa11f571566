//! The check that a time which the compile computed is still fresh.

use jiff::{SignedDuration, Timestamp};

use super::checks::failure_if;
use crate::dialect::Dialect;
use crate::ir::Sql;

/// The last moment at which a run may start.
pub fn expiry_of(compiled_at: Timestamp) -> Timestamp {
    compiled_at
        .saturating_add(SignedDuration::from_hours(1))
        .unwrap_or(compiled_at)
}

pub fn expired(node: &str) -> String {
    let advice = "compile again, or pin the clock with --clock";
    format!("{node} holds a time computed from the compile's clock, over an hour ago; {advice}")
}

pub(super) fn not_expired(dialect: &dyn Dialect, node: &str, compiled_at: Timestamp) -> Sql {
    let limit = expiry_of(compiled_at).strftime("%Y-%m-%d %H:%M:%S");
    let failure_where = failure_if(dialect, &expired(node), "");
    Sql::from(failure_where).then(dialect.is_past(&limit.to_string()))
}
