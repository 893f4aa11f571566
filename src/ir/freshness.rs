//! What `source freshness` checks of one table.

use jiff::SignedDuration;

#[derive(Debug)]
pub struct Freshness {
    /// As in `app.events`.
    pub name: String,
    /// A query for one value, the time of the last load. `None` if the project names no way to it.
    pub loaded_at: Option<String>,
    pub warn_after: Option<SignedDuration>,
    pub error_after: Option<SignedDuration>,
}
