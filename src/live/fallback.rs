//! Replacing an inspected placeholder with a real value: the probe's answer for a query, and the
//! compile's clock for the run's start or id.

use std::mem;

use super::request::{Access, Request};
use super::{Effect, Session, State};
use crate::diagnostic::Diagnostic;
use crate::ir::{Placeholder, Probe, has_placeholders};

/// Why a placeholder cannot be replaced.
pub(super) struct Refusal {
    /// The query that the error is about, if it is about one.
    pub query: Option<String>,
    pub error: Diagnostic,
}

impl Refusal {
    fn of_query(sql: &str, why: &str, help: &str) -> Self {
        let message = format!("the result of `run_query` shapes this SQL, but {why}");

        // A macro leaves its own indentation in the query, and a blank line for each of its tags.
        let lines = sql.lines().map(str::trim).filter(|line| !line.is_empty());
        let shown = lines.collect::<Vec<_>>().join("\n");
        let error = Diagnostic::error(message)
            .note(format!("the query is: {shown}"), None)
            .help(help);
        Self {
            query: Some(sql.to_owned()),
            error,
        }
    }

    fn needing_probe(mut self) -> Self {
        self.error = self.error.needing_probe();
        self
    }

    /// For a value that nothing can supply beforehand, such as the bound of a batch.
    fn of_run_time_value() -> Self {
        let message = "a value that only the run knows is compared, measured or cut here";
        let help = "paste it into the SQL, and let the database do that";
        Self {
            query: None,
            error: Diagnostic::error(message).help(help),
        }
    }
}

impl Session {
    /// Arranges that the next render gets real values for the placeholders that this one inspected.
    ///
    /// One replacement is enough to try again, because the others may have been inspected only as
    /// a consequence of that one.
    pub(super) fn replace_inspected(&self) -> Result<(), Refusal> {
        let mut state = self.state();
        let mut pending = mem::take(&mut state.branch.inspected);
        let mut replaced_any = false;
        let mut unanswered = None;

        while let Some(placeholder) = pending.pop() {
            if matches!(placeholder, Placeholder::RunId | Placeholder::RunStart(_)) {
                replaced_any |= !state.clock_frozen;
                state.clock_frozen = true;
                continue;
            }
            if state.give_up_type(&placeholder) {
                replaced_any = true;
                continue;
            }
            let Some((request, probe)) = state.query_behind(&placeholder) else {
                continue;
            };

            // The probe needs the query's whole text, so the values in it are replaced first.
            if has_placeholders(&probe.sql) {
                pending.extend(Placeholder::all_in(&probe.sql).map(|(_, inner)| inner));
                continue;
            }

            if let Err(refusal) = state.check_can_be_probed(request, &probe.sql) {
                // The columns of what it reads may show its own.
                if request.facts.access == Access::Reads && !state.follows_a_write(request) {
                    state.inquiry.is_open = true;
                    return Err(refusal.needing_probe());
                }
                return Err(refusal);
            }
            match self.check_is_answered(&probe.sql, state.frozen_id.as_deref()) {
                Ok(()) => replaced_any |= state.answered.insert(probe.sql.clone()),
                Err(refusal) => unanswered = Some(refusal.needing_probe()),
            }
            state.probes.push(probe);
        }

        if replaced_any {
            return Ok(());
        }
        state.inquiry.is_open |= unanswered.is_some();
        state.branch.lacks_answer = unanswered.is_some();
        Err(unanswered.unwrap_or_else(Refusal::of_run_time_value))
    }

    fn check_is_answered(&self, sql: &str, run_id: Option<&str>) -> Result<(), Refusal> {
        let holds_run_id = run_id.is_some_and(|id| sql.contains(id));
        match self.catalog.answer(sql) {
            Some(Ok(_)) => Ok(()),
            Some(Err(cause)) => Err(Refusal::of_query(
                sql,
                &format!("the probe could not run the query: {cause}"),
                "build what it reads, then probe again",
            )),
            // No number of rounds would answer it.
            None if self.catalog.is_probed && holds_run_id && !self.clock.pinned => {
                Err(Refusal::of_query(
                    sql,
                    "the query holds `invocation_id`, which is new in every compile",
                    "give each round of the probe and the compile the same --clock",
                ))
            }
            None if self.catalog.is_probed => Err(Refusal::of_query(
                sql,
                "the catalog has no answer to it",
                "run one more round, into a new file: \
                 `delsert probe --catalog CATALOG | CLIENT > NEW`, \
                 then compile with `--catalog NEW`",
            )),
            None => Err(Refusal::of_query(
                sql,
                "delsert has no connection to ask",
                "run `delsert probe | CLIENT > delsert-catalog.json` and compile again, \
                 or --exclude this node",
            )),
        }
    }
}

impl State {
    /// The query whose result a placeholder holds, also in the form in which the probe asks it.
    fn query_behind(&self, placeholder: &Placeholder) -> Option<(&Request, Probe)> {
        let Placeholder::Fetched { fetch, .. } = placeholder else {
            return None;
        };
        let request = self.requests.get(*fetch)?;
        let Effect::Fetch(query) = &request.effect else {
            return None;
        };

        let probe = Probe {
            sql: query.sql.clone(),
            width: query.width,
            order: query.order,
            asks_names: self.probes_any_columns && !request.facts.has_all_names(),
            untied: request.facts.untied.clone(),
            only_with: None,
        };
        Some((request, probe))
    }

    fn check_can_be_probed(&self, request: &Request, sql: &str) -> Result<(), Refusal> {
        const MOVE_THE_STATEMENT: &str =
            "move the statement to a hook or a model, and query what it leaves";

        let (why, help) = match request.facts.access {
            Access::Unknown => (
                "delsert cannot parse the query, and so cannot tell that it only reads",
                "move it to a model, and query that",
            ),
            Access::Writes => (
                "the query changes the database, which a probe never does",
                MOVE_THE_STATEMENT,
            ),
            Access::Reads if self.follows_a_write(request) => (
                "it may depend on a statement before it, which a probe never runs",
                MOVE_THE_STATEMENT,
            ),
            Access::Reads if request.facts.labels.is_none() && !self.probes_any_columns => (
                "its columns are not known, and on this engine a probe has to know them",
                "list the columns in the query, or probe once to describe the tables that it names with their schema, \
                 and again with `--catalog` to ask it",
            ),
            Access::Reads => return Ok(()),
        };
        Err(Refusal::of_query(sql, why, help))
    }

    /// Whether the template may change the database earlier on the same branch.
    fn follows_a_write(&self, request: &Request) -> bool {
        self.requests[self.first_request..].iter().any(|other| {
            other.facts.access != Access::Reads
                && other.position < request.position
                && request.when.starts_with(&other.when)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The message for a template that runs these queries and inspects the result of the last.
    fn refusal(queries: &[&str]) -> String {
        let session = Session::for_test();
        for sql in queries {
            session.query(sql, &|_| None).unwrap();
        }
        session.inspect(queries.len() - 1);
        let refusal = session.replace_inspected().unwrap_err();
        refusal.error.message.clone()
    }

    #[test]
    fn a_refusal_says_what_keeps_the_probe_from_answering() {
        assert!(refusal(&["select 1 as a"]).contains("no connection"));
        assert!(refusal(&["select * from t"]).contains("columns are not known"));
        assert!(refusal(&["delete from t"]).contains("changes the database"));
        assert!(refusal(&["delete from t", "select a from t"]).contains("statement before it"));
    }

    #[test]
    fn the_clock_is_frozen_only_once() {
        let session = Session::for_test();
        session.state().branch.inspected.push(Placeholder::RunId);
        assert!(session.replace_inspected().is_ok());

        session.state().branch.inspected.push(Placeholder::RunId);
        assert!(session.replace_inspected().is_err());
    }
}
