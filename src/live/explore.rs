//! Rendering a template once for each way through it, and again whenever a stand-in has to be given up.

use super::{Access, Asked, Effect, Explored, Fetch, Probe, Session, State, watch};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::{Condition, Guarded, Placeholder, Question, has_placeholders};
use crate::jinja::Mode;
use crate::limits;

impl Session {
    /// Renders a template once for each way that a run may take through it.
    pub fn explore<T>(
        &self,
        place: &Location,
        mut render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let (mut mode, first_asked) = (Mode::Execute, self.state().asked.len());
        self.state().first_asked = first_asked;
        'again: loop {
            self.state().asked.truncate(first_asked);
            let (mut ways, mut results, mut failures) = (vec![vec![]], vec![], vec![]);
            while let Some(way) = ways.pop() {
                self.begin(way.clone());
                let result = render(mode);
                let mut state = self.state();
                if std::mem::take(&mut state.made_stand_in) && mode == Mode::Execute {
                    mode = Mode::Watch;
                    continue 'again;
                }
                let when = state.taken.clone();
                let answers = |count: usize| {
                    when[..count]
                        .iter()
                        .map(|condition| condition.holds)
                        .chain([true])
                        .collect()
                };
                ways.extend((way.len()..when.len()).map(answers));
                let too_many =
                    results.len() + failures.len() + ways.len() >= limits::RUN_TIME_BRANCHES;
                state.inspected.extend(
                    when.iter()
                        .filter(|_| too_many)
                        .filter_map(|condition| watch::placeholder_of(condition.question)),
                );
                if !state.inspected.is_empty() {
                    let Err((query, error)) = self.give_up_stand_ins(&mut state) else {
                        continue 'again;
                    };
                    // Once more, failing at the query, which gives the message its line and its chain of calls.
                    state.refused = query.map(|sql| (sql, error.clone()));
                    drop(state);
                    let traced = self
                        .replay(|| render(mode))
                        .err()
                        .filter(|traced| traced.message == error.message);
                    return Err(traced.unwrap_or(error).at(place.clone()));
                }
                match result {
                    Ok(item) => results.push(Guarded { when, item }),
                    Err(error)
                        if when
                            .iter()
                            .any(|condition| condition.question != Question::Stored) =>
                    {
                        failures.push(Guarded { when, item: error })
                    }
                    Err(error) => return Err(error),
                }
            }
            // A mistake on every way is the template's, not the data's.
            let shares_run = |a: &[Condition], b: &[Condition]| {
                !a.iter().any(|c| {
                    c.question == Question::Stored
                        && b.contains(&Condition {
                            holds: !c.holds,
                            ..*c
                        })
                })
            };
            if let Some(failure) = failures.iter().find(|failure| {
                !results
                    .iter()
                    .any(|result| shares_run(&result.when, &failure.when))
            }) {
                return Err(failure.item.clone());
            }
            let state = self.state();
            let effect = |asked: &Asked| match &asked.effect {
                Effect::Fetch(fetch) if !asked.used => Effect::Run(fetch.sql.clone()),
                effect => effect.clone(),
            };
            let effects = state.asked[first_asked..].iter().map(|asked| Guarded {
                when: asked.when.clone(),
                item: effect(asked),
            });
            let failures = failures.into_iter().map(|failure| Guarded {
                when: failure.when,
                item: Effect::Fail(failure.item.message.clone()),
            });
            return Ok(Explored {
                effects: effects.chain(failures).collect(),
                results,
            });
        }
    }

    fn begin(&self, way: Vec<bool>) {
        let mut state = self.state();
        (state.way, state.taken, state.asked_on_way, state.inspected) = (way, vec![], 0, vec![]);
    }

    /// Renders the current way once more, leaving no trace.
    pub fn replay<T>(&self, render: impl FnOnce() -> T) -> T {
        let (taken, asked_on_way, inspected) = {
            let state = self.state();
            (
                state.taken.clone(),
                state.asked_on_way,
                state.inspected.clone(),
            )
        };
        self.begin(taken.iter().map(|condition| condition.holds).collect());
        let result = render();
        let mut state = self.state();
        (state.taken, state.asked_on_way, state.inspected) = (taken, asked_on_way, inspected);
        result
    }

    /// Moves each inspected stand-in down a level. An error comes with the query that it is about.
    fn give_up_stand_ins(
        &self,
        state: &mut State,
    ) -> std::result::Result<(), (Option<String>, Diagnostic)> {
        let (mut placeholders, mut unanswered, mut moved) =
            (std::mem::take(&mut state.inspected), None, false);
        while let Some(placeholder) = placeholders.pop() {
            let asked = match placeholder {
                Placeholder::Fetched { fetch, .. } => state.asked.get(fetch),
                Placeholder::RunId | Placeholder::RunStart(_) => {
                    moved |= !std::mem::replace(&mut state.clock_frozen, true);
                    continue;
                }
                _ => None,
            };
            let Some(Asked {
                effect:
                    Effect::Fetch(Fetch {
                        sql, width, order, ..
                    }),
                labels,
                access,
                when,
                position,
                ..
            }) = asked
            else {
                continue;
            };
            if has_placeholders(sql) {
                placeholders.extend(Placeholder::all_in(sql).map(|(_, placeholder)| placeholder));
                continue;
            }
            let refused = |why: &str, help: &str| {
                let error = Diagnostic::error(format!(
                    "the result of `run_query` shapes this SQL, but {why}"
                ));
                (
                    Some(sql.clone()),
                    error
                        .note(format!("the query is: {}", sql.trim()), None)
                        .help(help),
                )
            };
            let written_before = state.asked[state.first_asked..].iter().any(|other| {
                other.access != Access::Reads
                    && other.position < *position
                    && when.starts_with(&other.when)
            });
            if *access == Access::Unknown {
                return Err(refused(
                    "delsert cannot parse the query, and so cannot tell that it only reads",
                    "move it to a model, and query that",
                ));
            } else if *access == Access::Writes || written_before {
                let why = if *access == Access::Writes {
                    "the query changes the database, which a probe never does"
                } else {
                    "it may depend on a statement before it, which a probe never runs"
                };
                return Err(refused(
                    why,
                    "move the statement to a hook or a model, and query what it leaves",
                ));
            } else if labels.is_none() {
                return Err(refused(
                    "its columns are not known",
                    "list the columns in the query, or describe what it reads with --catalog",
                ));
            }
            let (probe, answer) = (
                Probe {
                    sql: sql.clone(),
                    width: *width,
                    order: *order,
                },
                self.catalog.answer(sql),
            );
            match answer {
                Some(Ok(_)) => moved |= state.answered.insert(probe.sql.clone()),
                Some(Err(cause)) => {
                    unanswered = Some(refused(
                        &format!("the probe could not run the query: {cause}"),
                        "build what it reads, then probe again",
                    ))
                }
                None if self.catalog.is_probed => {
                    let round = "run one more round, into a new file: `delsert probe --catalog CATALOG | CLIENT > NEW`, then compile with `--catalog NEW`";
                    unanswered = Some(refused("the catalog has no answer to it", round));
                }
                None => {
                    unanswered = Some(refused(
                        "delsert has no connection to ask",
                        "run `delsert probe | CLIENT > delsert-catalog.json` and compile again, or --exclude this node",
                    ))
                }
            }
            state.probes.push(probe);
        }
        let stuck = || {
            Diagnostic::error("a value that only the run knows is compared, measured or cut here")
                .help("paste it into the SQL, and let the database do that")
        };
        if moved {
            Ok(())
        } else {
            Err(unanswered.unwrap_or_else(|| (None, stuck())))
        }
    }
}
