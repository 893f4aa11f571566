//! The check that a time which the compile computed is still fresh.

use super::checks::failure_if;
use crate::dialect::Dialect;

pub fn not_expired(dialect: &dyn Dialect, node: &str, compiled_at: jiff::Timestamp) -> String {
    let limit = compiled_at.saturating_add(jiff::SignedDuration::from_hours(1)).unwrap_or(compiled_at);
    let message = format!(
        "{node} holds a time computed from the compile's clock, over an hour ago; compile again, or pin the clock with --clock"
    );
    failure_if(dialect, &message, &dialect.is_past(&limit.strftime("%Y-%m-%d %H:%M:%S").to_string()))
}
