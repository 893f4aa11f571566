//! A branch on whether a relation exists, which the script finds out with a query of ours.

use super::{Effect, Session, State};

impl Session {
    /// Whether a query of one column gives a row, on the current branch. `None` if the script
    /// cannot branch on that.
    pub fn gives_a_row(&self, sql: &str) -> Option<bool> {
        if !self.state().fills_placeholders {
            return None;
        }

        let asked = self.state().asked_before(sql);
        let fetch = asked.unwrap_or_else(|| self.record_own_query(sql));
        Some(!self.has_no_rows(fetch))
    }
}

impl State {
    /// The number under which this branch has already asked the query.
    fn asked_before(&self, sql: &str) -> Option<usize> {
        let when = self.branch.guards();
        let mut requests = self.requests[self.first_request..].iter();
        requests.find_map(|request| match &request.effect {
            Effect::Fetch(fetch)
                if fetch.sql == sql
                    && request.position < self.branch.request_count
                    && when.starts_with(&request.when) =>
            {
                Some(fetch.number)
            }
            _ => None,
        })
    }
}
