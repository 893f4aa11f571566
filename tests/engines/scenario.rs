//! Reads the scenarios under tests/scenarios, and refuses those that could not fail.
//!
//! docs/testing.md describes their format.

use std::collections::BTreeMap;

use libtest_mimic::Trial;
use serde::{Deserialize, Deserializer};

use crate::database::Server;
use crate::engine::Engine;
use crate::needs::Needs;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub about: String,
    /// What dbt does instead.
    pub dbt: Option<String>,
    /// The engines that it opts out of, each with the reason.
    #[serde(default)]
    not_on: BTreeMap<Engine, String>,
    /// Whether it runs in the slow tier too.
    #[serde(default)]
    trino: bool,
    #[serde(default)]
    pub needs_postgres: Needs,
    #[serde(default)]
    pub server: Server,
    pub files: BTreeMap<String, String>,
    pub steps: Vec<Step>,
    /// The engines that it runs on.
    #[serde(skip)]
    pub engines: Vec<Engine>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    only: Vec<Engine>,
    except: Vec<Engine>,

    pub sql: Option<String>,
    /// A file with no text is removed.
    pub write: BTreeMap<String, Option<String>>,
    pub probe: Option<String>,

    /// The flags of the compile.
    #[serde(deserialize_with = "present")]
    pub run: Option<String>,
    /// Records the project's snapshots, before `write`.
    pub snapshot: bool,
    /// The flags of a migration from those snapshots, which is run in place of a compile.
    #[serde(deserialize_with = "present")]
    pub migrate: Option<String>,
    /// The arguments of a `run-operation`, which is run in place of a compile.
    pub operation: Option<String>,
    pub env: BTreeMap<String, String>,
    pub reuse: bool,
    pub copies: Option<usize>,
    pub client: Client,
    #[serde(deserialize_with = "present")]
    pub fails: Option<Vec<String>>,
    pub says: Vec<String>,
    pub never_says: Vec<String>,
    pub never_prints: Vec<String>,

    pub query: Option<String>,
    pub rows: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    #[default]
    Ordinary,
    /// It goes on after errors, so its exit status is not judged.
    Careless,
}

/// Reads a key with no value, such as `run:`, as present and empty.
fn present<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    let value: Option<T> = Option::deserialize(deserializer)?;
    Ok(Some(value.unwrap_or_default()))
}

impl Scenario {
    /// `name` is the scenario's path below tests/scenarios.
    pub fn parse(name: &str, yaml: &str) -> Result<Self, String> {
        let mut scenario: Self = serde_yaml::from_str(yaml).map_err(|error| error.to_string())?;
        scenario.engines = scenario.choose_engines(name)?;

        if scenario.server != Server::Ordinary && scenario.engines != [Engine::MySql] {
            return Err("`server` is only for scenarios under mysql/".into());
        }
        if !is_phrase(&scenario.about) {
            return Err("`about` must say what holds".into());
        }
        for (number, step) in (1..).zip(&scenario.steps) {
            if let Some(fault) = step.fault() {
                return Err(format!("step {number}: {fault}"));
            }
            if !scenario.engines.iter().any(|&engine| step.runs_on(engine)) {
                return Err(format!("step {number} runs on no engine"));
            }
        }

        for &engine in &scenario.engines {
            let mut steps = scenario.steps.iter().filter(|step| step.runs_on(engine));
            if !steps.any(Step::checks_something) {
                return Err(format!("it checks nothing on {engine}"));
            }
        }
        Ok(scenario)
    }

    fn choose_engines(&self, name: &str) -> Result<Vec<Engine>, String> {
        let folder = name.split('/').next();
        let owner = Engine::ALL
            .into_iter()
            .find(|engine| Some(engine.name()) == folder);
        if let Some(engine) = owner {
            if self.trino || !self.not_on.is_empty() {
                return Err(format!(
                    "its folder already says that it runs only on {engine}"
                ));
            }
            return Ok(vec![engine]);
        }

        for (&engine, reason) in &self.not_on {
            if engine == Engine::Trino {
                return Err("it runs on Trino only if it says `trino: true`".into());
            }
            if !is_phrase(reason) {
                return Err(format!("`not_on` must give the reason for {engine}"));
            }
        }

        let mut engines = Engine::FAST.to_vec();
        engines.retain(|engine| !self.not_on.contains_key(engine));
        if self.trino {
            engines.push(Engine::Trino);
        }
        Ok(engines)
    }
}

fn is_phrase(text: &str) -> bool {
    text.split_whitespace().count() >= 3
}

impl Step {
    pub fn runs_on(&self, engine: Engine) -> bool {
        let is_included = self.only.is_empty() || self.only.contains(&engine);
        is_included && !self.except.contains(&engine)
    }

    /// The words that the run's output must or must not hold.
    fn words(&self) -> Vec<&String> {
        let lists = [&self.says, &self.never_says, &self.never_prints];
        self.fails.iter().chain(lists).flatten().collect()
    }

    fn checks_something(&self) -> bool {
        self.query.is_some() || !self.words().is_empty()
    }

    /// Why a part of the step would be passed over, or could not fail.
    fn fault(&self) -> Option<&'static str> {
        let words = self.words();
        if self.fails.as_ref().is_some_and(Vec::is_empty) {
            return Some("`fails` must list words of the message");
        }
        if words.iter().any(|word| word.trim().chars().count() < 2) {
            return Some("nearly every message holds so short a word");
        }
        if self.query.is_some() != self.rows.is_some() {
            return Some("`query` and `rows` go together");
        }

        let is_careless = self.client == Client::Careless;
        if is_careless && self.fails.is_some() {
            return Some("the status of a careless client is not judged, so use `says`");
        }
        if self.copies == Some(0) {
            return Some("`copies` must be at least 1");
        }

        let describes_a_run =
            !words.is_empty() || is_careless || self.reuse || self.copies.is_some();
        let commands = [&self.run, &self.migrate, &self.operation]
            .into_iter()
            .flatten()
            .count();
        if commands > 1 {
            return Some("`run`, `migrate` and `operation` need a step each");
        }
        if commands == 0 && describes_a_run {
            return Some("it describes a run, but has no `run`");
        }

        let actions = [
            &self.sql,
            &self.probe,
            &self.run,
            &self.migrate,
            &self.operation,
            &self.query,
        ];
        if actions.iter().all(|action| action.is_none()) && self.write.is_empty() && !self.snapshot
        {
            return Some("it does nothing");
        }
        None
    }
}

/// The tests of this reader. They need no engine.
pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, test: fn()| {
        Trial::test(format!("format::{name}"), move || {
            test();
            Ok(())
        })
    };
    vec![
        trial(
            "a_scenario_that_cannot_fail_is_refused",
            a_scenario_that_cannot_fail_is_refused,
        ),
        trial(
            "engines_come_from_the_folder_or_the_opt_outs",
            engines_come_from_the_folder_or_the_opt_outs,
        ),
    ]
}

fn example(name: &str, keys: &str, steps: &str) -> Result<Scenario, String> {
    let yaml = format!("about: It must hold.\n{keys}\nfiles: {{}}\nsteps: [{steps}]");
    Scenario::parse(name, &yaml)
}

fn a_scenario_that_cannot_fail_is_refused() {
    for (steps, cause) in [
        ("{run: , fails: []}", "must list words"),
        ("{run: , fails: }", "must list words"),
        ("{run: , fails: [a]}", "so short a word"),
        ("{query: select 1}", "go together"),
        ("{run: , client: carless}", "unknown variant"),
        ("{run: , client: careless, fails: [oops]}", "not judged"),
        ("{sql: select 1, fails: [oops]}", "no `run`"),
        ("{run: , says: [done], only: [oracle]}", "unknown variant"),
        ("{run: , says: [done], only: [trino]}", "no engine"),
        (
            "{run: , says: [done], except: [sqlite]}",
            "nothing on sqlite",
        ),
        ("{run: }", "checks nothing"),
        ("{}", "does nothing"),
    ] {
        let fault = example("core/a", "", steps).err().unwrap_or_default();
        assert!(fault.contains(cause), "{steps}: {fault:?}");
    }
}

fn engines_come_from_the_folder_or_the_opt_outs() {
    use Engine::{DuckDb, MySql, Postgres, Trino};
    let engines = |name, keys| Some(example(name, keys, "{run: , says: [done]}").ok()?.engines);

    assert_eq!(engines("core/a", ""), Some(Engine::FAST.to_vec()));
    assert_eq!(engines("duckdb/a", ""), Some(vec![DuckDb]));
    assert_eq!(
        engines("core/a", "trino: true\nnot_on: {sqlite: It has no grants.}"),
        Some(vec![Postgres, DuckDb, MySql, Trino])
    );

    assert_eq!(engines("core/a", "not_on: {sqlite: todo}"), None);
    assert_eq!(engines("duckdb/a", "trino: true"), None);
}
