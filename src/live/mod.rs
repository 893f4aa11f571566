//! What templates ask of the database and the clock, answered without a connection.
//!
//! 1. A query gives a stand-in. Its cells become placeholders that the script fills, and a test on it becomes a branch: the
//!    template is rendered once for each way.
//! 2. A stand-in that is used for anything else is replaced by the probe's answer, which the script checks.
//! 3. Otherwise it is an error.

mod explore;
mod result;
mod time;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashSet;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, locked};
use crate::ir::{
    Assumption, Condition, Guarded, Placeholder, Probe, Question, Reading, RowOrder,
    has_placeholders,
};
use crate::jinja::{Outcome, Value, fail};
use crate::options::Clock;
use crate::sql::{CheckedQuery, Columns, RowCount, Syntax};

/// What a render leaves for the script to do.
#[derive(Debug, Clone)]
pub enum Effect {
    Run(String),
    Fetch(Fetch),
    /// The template raised an error on this way through it.
    Fail(String),
    /// The render took this for granted.
    Assume(Assumption),
}

/// A query whose first row the script may read. It becomes an [`ir::Fetch`](crate::ir::Fetch).
#[derive(Debug, Clone)]
pub struct Fetch {
    pub number: usize,
    pub sql: String,
    pub width: usize,
    pub order: RowOrder,
    pub readings: Vec<(usize, Reading)>,
}

/// A template's result on each way through it.
#[derive(Debug, Clone)]
pub struct Explored<T> {
    pub effects: Vec<Guarded<Effect>>,
    pub results: Vec<Guarded<T>>,
}

/// The renders of one script.
#[derive(Debug)]
pub struct Session {
    syntax: &'static Syntax,
    catalog: Arc<Catalog>,
    clock: Clock,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The script can put a value into the text that is being rendered.
    fills_placeholders: bool,
    /// Everything that the renders so far have asked for. A query's place here is its number.
    asked: Vec<Asked>,
    /// Where the current template's part of `asked` starts.
    first_asked: usize,
    /// The way to take, and the way taken so far.
    way: Vec<bool>,
    taken: Vec<Condition>,
    asked_on_way: usize,
    made_stand_in: bool,
    /// Stand-ins whose content this render needed, so that its result is worthless.
    inspected: Vec<Placeholder>,
    /// Queries that go to the probe.
    answered: FxHashSet<String>,
    /// The run's clock and id come from the compile.
    clock_frozen: bool,
    reads_clock: bool,
    /// The run's id, if it had to be settled by the compile.
    frozen_id: Option<String>,
    probes: Vec<Probe>,
    /// A query that is to fail, with its error.
    refused: Option<(String, Diagnostic)>,
}

#[derive(Debug)]
struct Asked {
    when: Vec<Condition>,
    /// How many came before it on its way.
    position: usize,
    effect: Effect,
    /// A name for each column, where that is known.
    labels: Option<Vec<Option<String>>>,
    single_row: Option<RowCount>,
    access: Access,
    used: bool,
}

/// What a statement does to the database. Only the result of one that reads can be had beforehand.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Access {
    Reads,
    Writes,
    /// It looks like a query, but there is no syntax tree to show that it only reads.
    Unknown,
}

impl Session {
    pub fn new(syntax: &'static Syntax, catalog: Arc<Catalog>, clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            syntax,
            catalog,
            clock,
            state: Mutex::default(),
        })
    }

    pub fn allow_placeholders(&self, allowed: bool) {
        let mut state = self.state();
        (state.fills_placeholders, state.clock_frozen) = (allowed, state.clock_frozen || !allowed);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    pub fn reads_clock(&self) -> bool {
        self.state().reads_clock
    }

    /// The render in hand has looked into a stand-in, so its result will be thrown away.
    pub fn is_void(&self) -> bool {
        !self.state().inspected.is_empty()
    }

    pub fn settled_id(&self) -> Option<String> {
        self.state().frozen_id.clone()
    }

    /// The queries that only the probe can answer, whether or not it has.
    pub fn probes(&self) -> Vec<Probe> {
        self.state().probes.clone()
    }

    /// The answer on the current way. The other answer gets a render of its own.
    pub fn decide(&self, question: Question) -> bool {
        let mut state = self.state();
        if let Some(known) = state
            .taken
            .iter()
            .find(|condition| condition.question == question)
        {
            return known.holds;
        }
        let holds = state.way.get(state.taken.len()).is_some_and(|holds| *holds);
        state.taken.push(Condition { question, holds });
        holds
    }

    /// Records something at the current point of the way, once however often the way's start is rendered.
    fn record(
        &self,
        make: impl FnOnce(
            usize,
        ) -> (
            Effect,
            Option<Vec<Option<String>>>,
            Option<RowCount>,
            Access,
        ),
    ) -> usize {
        let mut state = self.state();
        let (first, position, when) = (state.first_asked, state.asked_on_way, state.taken.clone());
        state.asked_on_way += 1;
        // On the first way everything is new.
        let earlier = if state.asked.len() - first == position {
            &[]
        } else {
            &state.asked[first..]
        };
        if let Some(known) = earlier
            .iter()
            .position(|asked| asked.position == position && asked.when == when)
        {
            return first + known;
        }
        let (effect, labels, single_row, access) = make(state.asked.len());
        state.asked.push(Asked {
            when,
            position,
            effect,
            labels,
            single_row,
            access,
            used: false,
        });
        state.asked.len() - 1
    }

    pub fn assume(&self, assumption: Assumption) {
        self.record(|_| (Effect::Assume(assumption), None, None, Access::Reads));
    }

    /// The result of `run_query`. `stored` gives the columns of the relations that it may read.
    pub fn query(
        self: &Arc<Self>,
        sql: &str,
        stored: &dyn Fn(&[String]) -> Option<Columns>,
    ) -> Outcome {
        crate::sql::statements(sql, self.syntax)
            .map_err(|fault| fail(format!("the query is not valid SQL: {}", fault.message)))?;
        let query = CheckedQuery::new(sql, self.syntax).ok();
        let parsed = query.as_ref().and_then(|query| query.parse().ok());
        let form = query
            .as_ref()
            .zip(parsed.as_ref())
            .and_then(|(query, parsed)| query.form_of(parsed));
        let access = match form {
            Some(form) if form.only_reads => Access::Reads,
            None if query.is_some() => Access::Unknown,
            _ => Access::Writes,
        };

        let inferred = parsed
            .as_ref()
            .and_then(|parsed| parsed.columns(self.syntax, stored));
        let labels = inferred
            .map(|columns| columns.names().map(|name| Some(name.to_owned())).collect())
            .or_else(|| parsed?.labels(self.syntax));
        let probe = Probe {
            sql: query.as_ref().map_or(sql, CheckedQuery::text).to_owned(),
            width: labels.as_ref().map_or(0, Vec::len),
            order: RowOrder::of(form),
        };
        if let Some((_, error)) = self
            .state()
            .refused
            .take_if(|(refused, _)| *refused == probe.sql)
        {
            return Err(error.into());
        }
        let answer = self
            .catalog
            .answer(&probe.sql)
            .and_then(|answer| answer.clone().ok())
            .filter(|_| self.state().answered.contains(&probe.sql));
        let number = self.record(|number| {
            let effect = match &answer {
                Some(answer) => Effect::Assume(Assumption::Answer(probe, answer.clone())),
                None => Effect::Fetch(Fetch {
                    number,
                    sql: probe.sql,
                    width: probe.width,
                    order: probe.order,
                    readings: vec![],
                }),
            };
            (
                effect,
                labels,
                form.and_then(|form| form.single_row),
                access,
            )
        });
        // Even an answer has to be watched, for its decimals.
        self.state().made_stand_in = true;
        Ok(result::table(self.clone(), number, answer))
    }

    /// Notes that the script is to read a query. `false` if it cannot, and then the stand-in is given up.
    fn fetches(&self, fetch: usize) -> bool {
        let mut state = self.state();
        let fills_placeholders = state.fills_placeholders;
        let able = state.asked.get_mut(fetch).is_some_and(|asked| {
            asked.used = true;
            fills_placeholders && asked.access == Access::Reads && asked.labels.is_some()
        });
        state
            .inspected
            .extend((!able).then_some(Placeholder::Fetched { fetch, reading: 0 }));
        able
    }

    /// The number of a reading of a column's first cell.
    fn reading(&self, fetch: usize, column: usize, reading: Reading) -> usize {
        self.fetches(fetch);
        let mut state = self.state();
        let Some(Effect::Fetch(Fetch { readings, .. })) =
            state.asked.get_mut(fetch).map(|asked| &mut asked.effect)
        else {
            return 0;
        };
        let wanted = (column, reading);
        readings
            .iter()
            .position(|known| *known == wanted)
            .unwrap_or_else(|| {
                readings.push(wanted);
                readings.len() - 1
            })
    }

    fn has_no_rows(&self, fetch: usize) -> bool {
        let always_one = self
            .state()
            .asked
            .get(fetch)
            .is_some_and(|asked| asked.single_row == Some(RowCount::One));
        !always_one && self.fetches(fetch) && self.decide(Question::NoRows { fetch })
    }

    /// Gives up on a query's stand-in.
    fn inspect(&self, fetch: usize) {
        self.state()
            .inspected
            .push(Placeholder::Fetched { fetch, reading: 0 });
    }

    /// The compile's clock.
    pub fn clock(&self) -> jiff::Timestamp {
        self.state().reads_clock = true;
        self.clock.now
    }

    /// `invocation_id`.
    pub fn run_id(&self) -> Value {
        if self.state().clock_frozen {
            return self.frozen_id().into();
        }
        self.state().made_stand_in = true;
        Placeholder::RunId.marker().into()
    }

    fn frozen_id(&self) -> String {
        let digest = crate::sql::digest(self.clock().to_string());
        let id = [
            &digest[..8],
            &digest[8..12],
            &digest[12..16],
            &digest[16..20],
            &digest[20..],
        ]
        .join("-");
        self.state().frozen_id.insert(id).clone()
    }

    /// Text from discovery, where the run's id is always a placeholder.
    pub fn settled(&self, text: String) -> String {
        let frozen = has_placeholders(&text) && self.state().clock_frozen;
        if frozen {
            text.replace(&Placeholder::RunId.marker(), &self.frozen_id())
        } else {
            text
        }
    }
}
