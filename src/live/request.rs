//! The record of the queries that templates run and the assumptions that they make.

use std::mem;
use std::sync::Arc;

use super::agate::Table;
use super::types::TypeQuery;
use super::{Effect, Fetch, Session, State, result};
use crate::ir::{Answer, Assumption, Condition, Guarded, Probe, Question, Reading, RowOrder};
use crate::jinja::{Outcome, Value, fail};
use crate::resolve::resolve;
use crate::sql::{self, CheckedQuery, Columns, RowCount, Syntax};

/// Gives the columns of a stored relation, from the parts of its name.
type StoredColumns<'a> = &'a dyn Fn(&[String]) -> Option<Columns>;

/// A query or an assumption, at one point of one branch.
#[derive(Debug)]
pub(super) struct Request {
    /// The answers that led to it.
    pub when: Vec<Condition>,
    /// How many requests came before it on its branch.
    pub position: usize,
    pub effect: Effect,
    pub facts: QueryFacts,
    /// The template read something from its result.
    is_used: bool,
}

/// What a query's syntax tree shows. An assumption has the default.
#[derive(Debug, Default)]
pub(super) struct QueryFacts {
    /// The name of each column that has one. `None` if not even the number of columns is known.
    pub labels: Option<Vec<Option<String>>>,
    /// `None` if it may give several rows.
    pub single_row: Option<RowCount>,
    pub access: Access,
    /// One of its statements makes a table or a view.
    pub creates: bool,
    /// What it asks, if it is our own query for column types.
    pub types: Option<TypeQuery>,
    /// See [`Probe::untied`].
    pub untied: Option<String>,
    /// The columns that a star took its names from.
    pub starred: Vec<Assumption>,
}

impl QueryFacts {
    pub fn has_all_names(&self) -> bool {
        let labels = self.labels.as_ref();
        labels.is_some_and(|labels| labels.iter().all(Option::is_some))
    }
}

/// What a statement does to the database. Only the result of one that reads can be had beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum Access {
    #[default]
    Reads,
    Writes,
    /// It looks like a query, but there is no syntax tree to show that it only reads.
    Unknown,
}

impl Request {
    /// What the script has to do. A query whose result is not used is simply run.
    pub fn guarded_effect(&self) -> Guarded<Effect> {
        let item = match &self.effect {
            Effect::Fetch(fetch) if !self.is_used => Effect::Run(fetch.sql.clone()),
            Effect::Fetch(fetch) => Effect::Fetch(match &self.facts.types {
                Some(types) => types.completed(fetch),
                None => fetch.clone(),
            }),
            effect => effect.clone(),
        };
        Guarded {
            when: self.when.clone(),
            item,
        }
    }
}

impl State {
    /// Records a request at the current point of the branch, and gives its number.
    ///
    /// Branches that begin alike make the same requests until they part. Each of those is recorded
    /// only once, so that the script runs it only once.
    pub(super) fn record(
        &mut self,
        facts: QueryFacts,
        effect: impl FnOnce(usize) -> Effect,
    ) -> usize {
        let position = self.branch.request_count;
        self.branch.request_count += 1;
        if let Some(number) = self.recorded_at(position) {
            return number;
        }

        let number = self.requests.len();
        self.requests.push(Request {
            when: self.branch.guards(),
            position,
            effect: effect(number),
            facts,
            is_used: false,
        });
        number
    }

    /// The number of the request that an earlier render made at this point of the branch.
    fn recorded_at(&self, position: usize) -> Option<usize> {
        let of_template = &self.requests[self.first_request..];
        // On the first branch everything is new, and searching would take quadratic time.
        if of_template.len() == position {
            return None;
        }

        let when = self.branch.guards();
        let index = of_template
            .iter()
            .position(|known| known.position == position && known.when == when)?;
        Some(self.first_request + index)
    }
}

impl Session {
    /// Has the script check something that the render takes for granted.
    pub fn assume(&self, assumption: Assumption) {
        self.state()
            .record(QueryFacts::default(), |_| Effect::Assume(assumption));
    }

    /// The result of `run_query`. `stored` gives the columns of the relations that it may read.
    pub fn query(self: &Arc<Self>, sql: &str, stored: StoredColumns) -> Outcome {
        let statements = sql::statements(sql, self.syntax)
            .map_err(|fault| fail(format!("the query is not valid SQL: {}", fault.message)))?;
        self.inspect_recased(sql);
        let (probe, mut facts) = analyze(sql, self.syntax, stored);
        facts.creates = statements.iter().any(|it| it.creation().is_some());

        // Wrappers of `run_query` look at the columns of every result, even that of an INSERT.
        let has_no_result = statements.iter().all(sql::Statement::has_no_result);
        if has_no_result {
            facts.labels = Some(vec![]);
        }

        let mut state = self.state();
        if let Some((_, error)) = state.refused.take_if(|(refused, _)| *refused == probe.sql) {
            return Err(error.into());
        }

        let answer = match self.catalog.answer(&probe.sql) {
            Some(Ok(answer)) if state.answered.contains(&probe.sql) => Some(answer),
            _ => None,
        };
        let origin = state.origins.get(&probe.sql).cloned().unwrap_or_default();
        // The check of the rows lists the columns, so the names are checked before it.
        if let Some(answer) = answer
            .as_ref()
            .filter(|it| it.names.is_some() && state.probes_any_columns)
        {
            let names = Assumption::Names(probe.clone(), answer.clone(), origin.clone());
            state.record(QueryFacts::default(), |_| Effect::Assume(names));
        }

        let table = match &answer {
            Some(answer) => Some(Table::of(answer, facts.labels.clone())),
            None => has_no_result.then(Table::default),
        };
        let number = state.record(facts, |number| effect_of(probe, number, answer, origin));

        // Even an answer has to be watched, for its decimals.
        state.needs_watching = true;
        Ok(result::table(self.clone(), number, table))
    }

    /// What the template has run on this branch, from the first statement that makes a relation.
    pub fn run_since_first_creation(&self) -> Vec<String> {
        let state = self.state();
        let when = state.branch.guards();
        let is_earlier = |request: &&Request| {
            request.position < state.branch.request_count && when.starts_with(&request.when)
        };

        let of_template = state.requests[state.first_request..].iter();
        let mut texts = vec![];
        for request in of_template
            .filter(is_earlier)
            .skip_while(|it| !it.facts.creates)
        {
            if let Effect::Fetch(fetch) = &request.effect {
                texts.push(fetch.sql.clone());
            }
        }
        texts
    }

    /// Notes the columns from which a star in a result's query took its names.
    pub fn note_starred(&self, result: &Value, columns: Vec<Assumption>) {
        if let Some(part) = result.downcast_object_ref::<result::Part>()
            && let Some(request) = self.state().requests.get_mut(part.fetch)
        {
            request.facts.starred = columns;
        }
    }

    /// Has the script check the names of a query's columns, which the template has read.
    pub(super) fn rely_on_names(&self, fetch: usize) {
        let starred = match self.state().requests.get_mut(fetch) {
            Some(request) => mem::take(&mut request.facts.starred),
            None => return,
        };
        for columns in starred {
            self.assume(columns);
        }
    }

    /// Whether the probe could tell the names of a query's columns that its text does not show.
    pub(super) fn can_probe_names(&self) -> bool {
        self.state().probes_any_columns
    }

    /// Records a query that no template wrote, and gives its number.
    pub(super) fn record_own_query(&self, sql: &str) -> usize {
        let (probe, facts) = analyze(sql, self.syntax, &|_| None);
        let effect = |number| effect_of(probe, number, None, String::new());
        self.state().record(facts, effect)
    }

    /// Notes that the script is to read a query's result, and says whether it can. If it cannot,
    /// the placeholder is given up.
    fn use_result(&self, fetch: usize) -> bool {
        let mut state = self.state();
        let mut can_fetch = false;
        if let Some(request) = state.requests.get_mut(fetch) {
            request.is_used = true;
            can_fetch = request.facts.access == Access::Reads && request.facts.labels.is_some();
        }

        if can_fetch && state.fills_placeholders {
            return true;
        }
        state.branch.inspect_fetch(fetch);
        false
    }

    /// Has the script read a column's first cell, and gives the number of that reading.
    pub(super) fn reading(&self, fetch: usize, column: usize, reading: Reading) -> usize {
        self.use_result(fetch);

        let mut state = self.state();
        let request = state.requests.get_mut(fetch);
        let Some(Effect::Fetch(query)) = request.map(|request| &mut request.effect) else {
            return 0;
        };

        let wanted = (column, reading);
        if let Some(number) = query.readings.iter().position(|known| *known == wanted) {
            return number;
        }
        query.readings.push(wanted);
        query.readings.len() - 1
    }

    pub(super) fn single_row(&self, fetch: usize) -> Option<RowCount> {
        self.state().requests.get(fetch)?.facts.single_row
    }

    pub(super) fn labels(&self, fetch: usize) -> Option<Vec<Option<String>>> {
        self.state().requests.get(fetch)?.facts.labels.clone()
    }

    /// Whether a query gives no rows, on the current branch.
    pub(super) fn has_no_rows(&self, fetch: usize) -> bool {
        if self.single_row(fetch) == Some(RowCount::One) {
            return false;
        }
        self.use_result(fetch) && self.decide(Question::NoRows { fetch })
    }

    /// Gives up the placeholder for a query's result.
    pub(super) fn inspect(&self, fetch: usize) {
        self.state().branch.inspect_fetch(fetch);
    }
}

/// A query as the probe would ask it, and what its syntax tree shows.
fn analyze(sql: &str, syntax: &'static Syntax, stored: StoredColumns) -> (Probe, QueryFacts) {
    let mut facts = QueryFacts {
        access: Access::Writes,
        ..QueryFacts::default()
    };
    let mut text = sql;
    let mut form = None;

    let query = CheckedQuery::new(sql, syntax);
    if let Ok(query) = &query {
        text = query.text();
        if let Ok(parsed) = query.parse() {
            form = query.form_of(&parsed);
            let stored = |name: &[String]| stored(name).into();
            facts.labels = resolve(&parsed, syntax, &stored).and_then(|it| it.labels());
            facts.untied = query.untied(&parsed, facts.labels.as_ref().map_or(0, Vec::len));
        }

        facts.single_row = form.and_then(|form| form.single_row);
        facts.access = match form {
            Some(form) if form.only_reads => Access::Reads,
            Some(_) => Access::Writes,
            None => Access::Unknown,
        };
    }

    let probe = Probe {
        sql: text.to_owned(),
        width: facts.labels.as_ref().map_or(0, Vec::len),
        order: RowOrder::of(form),
        asks_names: false,
        untied: facts.untied.clone(),
        only_with: None,
    };
    (probe, facts)
}

/// The script checks the probe's answer if the template got one, and otherwise fetches its own.
fn effect_of(
    mut probe: Probe,
    number: usize,
    answer: Option<Arc<Answer>>,
    origin: String,
) -> Effect {
    match answer {
        Some(answer) => {
            // The script asks in the way that the probe did.
            probe.width = answer.width();
            if !answer.is_untied {
                probe.untied = None;
            }
            Effect::Assume(Assumption::Answer(probe, answer, origin))
        }
        None => Effect::Fetch(Fetch {
            number,
            sql: probe.sql,
            width: probe.width,
            order: probe.order,
            readings: vec![],
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_fetched_only_if_its_result_is_read() {
        let session = Session::for_test();
        session.query("select a from t", &|_| None).unwrap();
        let effect = || session.state().requests[0].guarded_effect().item;
        assert!(matches!(effect(), Effect::Run(_)));

        assert_eq!(session.reading(0, 0, Reading::Text), 0);
        assert_eq!(session.reading(0, 0, Reading::IsNone), 1);
        assert_eq!(session.reading(0, 0, Reading::Text), 0);
        assert!(matches!(effect(), Effect::Fetch(_)));
    }

    #[test]
    fn a_query_that_two_renders_share_is_recorded_once() {
        let session = Session::for_test();
        let render = || session.query("select a from t", &|_| None).unwrap();
        render();
        session.replay(render);
        assert_eq!(session.state().requests.len(), 1);
    }

    #[test]
    fn an_aggregate_needs_no_branch_for_no_rows() {
        let session = Session::for_test();
        session.query("select max(a) from t", &|_| None).unwrap();
        assert!(!session.has_no_rows(0));
        assert!(session.state().branch.taken.is_empty());
    }
}
