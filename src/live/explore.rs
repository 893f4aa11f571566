//! Rendering a template once for each branch that a run may take through it.
//!
//! A template can ask questions that only the run can answer. This one asks two:
//!
//! ```jinja
//! select * from events
//! {% if is_incremental() %}
//!   {% set latest = run_query('select max(day) from ' ~ this).columns[0][0] %}
//!   {% if latest is not none %} where day >= '{{ latest }}' {% endif %}
//! {% endif %}
//! ```
//!
//! The script has to be right whatever the answers are, so it holds the SQL for each combination
//! of them and chooses when it runs. We find the combinations by rendering the template, and not
//! by reading it, because a question may be asked deep inside a macro.
//!
//! Each render follows a plan, which lists the answers to its first questions. Any question beyond
//! the plan is answered with "no", and a new plan is put aside that gives the same answers up to
//! that question and then "yes". The first plan is empty, and the exploration ends when no plan is
//! left. Every branch is thus rendered exactly once. For the example:
//!
//! | Plan     | Is the table stored? | Is `latest` none? | Puts aside | The SQL has |
//! |----------|----------------------|-------------------|------------|-------------|
//! | (empty)  | no                   | not asked         | yes        | no filter   |
//! | yes      | yes                  | no                | yes, yes   | the filter  |
//! | yes, yes | yes                  | yes               |            | no filter   |
//!
//! Two things make the exploration start over:
//!
//! - The first placeholder is made. From then on every use of a value has to be watched. That is
//!   slower, and most templates make no placeholder, so they are first rendered without it.
//! - A placeholder is inspected, as `latest | length` would do. What was rendered from it is
//!   worthless, so it is replaced by a real value. Each placeholder is replaced only once, and it
//!   is an error if none can be, so this comes to an end.

use std::mem;

use super::branch::Branch;
use super::fallback::Refusal;
use super::results::EVERY_LOOP;
use super::{Effect, Explored, Session, results};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::{Condition, FIRST_BUILD, Guarded, LATER_RUN, Question};
use crate::jinja::Mode;
use crate::limits;

/// How one attempt to render all branches ended.
enum Attempt<T> {
    Complete(Explored<T>),
    /// It has to be made again, in this mode.
    Again(Mode),
    /// The current branch inspected a placeholder.
    Void,
}

impl Session {
    /// Renders a template once for each branch that a run may take through it.
    pub fn explore<T>(
        &self,
        place: &Location,
        render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let explored = self.attempt_until_complete(place, render);
        if explored.is_err() {
            let mut state = self.state();
            let failed = state.branch.taken.clone();
            state.leave_messages_to_compile(&failed);
        }
        explored
    }

    fn attempt_until_complete<T>(
        &self,
        place: &Location,
        mut render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let first_request = self.state().requests.len();
        self.state().first_request = first_request;

        let mut mode = Mode::Execute;
        loop {
            self.state().requests.truncate(first_request);
            self.state().messages = Some(vec![]);
            self.forget_terms();
            match self
                .render_branches(mode, &mut render)
                .map_err(|error| error.at(place.clone()))?
            {
                Attempt::Complete(explored) => return Ok(explored),
                Attempt::Again(needed) => mode = needed,
                Attempt::Void => {
                    if let Err(refusal) = self.replace_inspected() {
                        return Err(self.traced(refusal, || render(mode)).at(place.clone()));
                    }
                    self.find_origins(place, || render(mode));
                }
            }
        }
    }

    fn render_branches<T>(
        &self,
        mode: Mode,
        render: &mut impl FnMut(Mode) -> Result<T>,
    ) -> Result<Attempt<T>> {
        let mut pending = vec![Branch::default()];
        let mut results = vec![];
        let mut failures = vec![];

        while let Some(branch) = pending.pop() {
            self.state().branch = branch;
            let result = render(mode);
            if let Err(error) = &result
                && self.state().branch.results.refusal.is_none()
            {
                self.keep_loops_whole(EVERY_LOOP, &format!("may fail: {}", error.message));
            }

            let mut state = self.state();
            if mem::take(&mut state.sites.have_changed)
                || (state.needs_symbols && mode != Mode::Symbolic)
            {
                return Ok(Attempt::Again(Mode::Symbolic));
            }
            if let Some(operation) = &state.branch.results.refusal {
                // The render went on without a true value, so an error of its own tells only the place.
                let refusal = results::cannot_compute(operation);
                return Err(match result {
                    Ok(_) => refusal,
                    Err(error) => refusal.in_place_of(&error),
                });
            }
            let needs_watching = mem::take(&mut state.needs_watching);
            if needs_watching && mode == Mode::Execute {
                return Ok(Attempt::Again(Mode::Watch));
            }

            pending.extend(state.branch.alternatives());
            if results.len() + failures.len() + pending.len() >= limits::RUN_TIME_BRANCHES {
                // The script would be too long. With the probe's answers there are no branches.
                state.branch.inspect_tested_fetches();
                if state.branch.inspected.is_empty() && state.needs_symbols {
                    return Err(results::too_many_branches(state.sites.obstacle.as_deref()));
                }
            }
            if !state.branch.inspected.is_empty() {
                return Ok(Attempt::Void);
            }

            let when = state.branch.taken.clone();
            match result {
                Ok(item) => results.push(Guarded { when, item }),
                Err(item) if depends_on_data(&when) => failures.push(Guarded { when, item }),
                Err(error) => return Err(error),
            }
        }

        if let Some(failure) = certain_failure(&results, &failures) {
            self.state().leave_messages_to_compile(&failure.when);
            return Err(failure.item.clone());
        }
        let effects = self.effects(&results, &failures);
        Ok(Attempt::Complete(Explored { effects, results }))
    }

    /// What the script has to do for the current template, on all of its branches.
    fn effects<T>(
        &self,
        results: &[Guarded<T>],
        failures: &[Guarded<Diagnostic>],
    ) -> Vec<Guarded<Effect>> {
        let mut branches: Vec<&[Condition]> = results.iter().map(|it| &it.when[..]).collect();
        branches.extend(failures.iter().map(|it| &it.when[..]));

        let mut effects = self.state().requests_and_messages(&branches);
        for failure in failures {
            effects.push(failure.with(Effect::Fail(failure.item.message.clone())));
        }
        effects
    }

    /// Renders once more, failing at the refused query. That gives the error the query's line and
    /// the chain of macro calls that led to it.
    fn traced<T>(&self, refusal: Refusal, render: impl FnOnce() -> Result<T>) -> Diagnostic {
        let Refusal { query, error } = refusal;
        self.state().refused = query.map(|sql| (sql, error.clone()));

        match self.replay(render) {
            Err(traced) if traced.message == error.message => traced,
            _ => error,
        }
    }

    /// Renders the current branch once more, and then puts it back as it was.
    pub fn replay<T>(&self, render: impl FnOnce() -> T) -> T {
        let repeated = self.state().branch.repeated();
        let interrupted = mem::replace(&mut self.state().branch, repeated);
        let result = render();
        self.state().branch = interrupted;
        result
    }
}

/// Whether the result of a query decides if a run takes this branch. An error on such a branch
/// becomes a check in the script, since the data may never lead there.
pub fn depends_on_data(when: &[Condition]) -> bool {
    when.iter()
        .any(|condition| condition.question != Question::Stored)
}

/// If every first build fails, or every later run does, the mistake is the template's and not the
/// data's. It then stops the compile.
fn certain_failure<'f, T>(
    results: &[Guarded<T>],
    failures: &'f [Guarded<Diagnostic>],
) -> Option<&'f Guarded<Diagnostic>> {
    failures.iter().find(|failure| {
        !results
            .iter()
            .any(|result| share_a_kind_of_run(&result.when, &failure.when))
    })
}

/// False if one branch is only for first builds and the other only for later runs.
pub fn share_a_kind_of_run(one: &[Condition], other: &[Condition]) -> bool {
    let are_opposed = |kind: Condition| one.contains(&kind) && other.contains(&kind.negated());
    !are_opposed(FIRST_BUILD) && !are_opposed(LATER_RUN)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NO_ROWS: Question = Question::NoRows { fetch: 0 };

    fn explored<T>(render: impl Fn(&Session) -> Result<T>) -> Result<Explored<T>> {
        let session = Session::for_test();
        match session.render_branches(Mode::Watch, &mut |_| render(&session))? {
            Attempt::Complete(explored) => Ok(explored),
            _ => panic!("the exploration had to start over"),
        }
    }

    fn items<T>(explored: Explored<T>) -> Vec<T> {
        let results = explored.results.into_iter();
        results.map(|result| result.item).collect()
    }

    #[test]
    fn every_branch_is_rendered_once_and_the_first_build_first() {
        let found = explored(|session| {
            if !session.decide(Question::Stored) {
                Ok("first build")
            } else if session.decide(NO_ROWS) {
                Ok("empty")
            } else {
                Ok("filtered")
            }
        });
        assert_eq!(items(found.unwrap()), ["first build", "filtered", "empty"]);
    }

    #[test]
    fn an_error_that_depends_on_data_is_left_to_the_script() {
        let found = explored(|session| {
            if session.decide(NO_ROWS) {
                return Err(Diagnostic::error("no rows"));
            }
            Ok(())
        });

        let effects = found.unwrap().effects;
        assert_eq!(effects.len(), 1);
        assert!(matches!(&effects[0].item, Effect::Fail(message) if message == "no rows"));
    }

    #[test]
    fn an_error_on_every_later_run_stops_the_compile() {
        let found = explored(|session| {
            if session.decide(Question::Stored) {
                session.decide(NO_ROWS);
                return Err(Diagnostic::error("misspelt"));
            }
            Ok(())
        });
        assert_eq!(found.unwrap_err().message, "misspelt");
    }

    #[test]
    fn a_replay_does_not_lose_the_rest_of_the_plan() {
        let found = explored(|session| {
            session.replay(|| ());
            Ok(session.decide(Question::Stored))
        });
        assert_eq!(items(found.unwrap()), [false, true]);
    }
}
