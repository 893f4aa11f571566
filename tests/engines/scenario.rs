//! Plays the scenarios under tests/scenarios. docs/testing.md describes their format.

use std::collections::BTreeMap;

use libtest_mimic::Trial;
use serde::Deserialize;

use crate::servers::Database;
use crate::workspace::{Outcome, Workspace, repository};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    about: String,
    /// What dbt does instead.
    dbt: Option<String>,
    dialects: Option<Vec<String>>,
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    only: Vec<String>,
    except: Vec<String>,
    sql: Option<String>,
    write: BTreeMap<String, Option<String>>,
    probe: Option<String>,
    #[serde(deserialize_with = "present")]
    run: Option<String>,
    fails: Option<Vec<String>>,
    env: BTreeMap<String, String>,
    never_prints: Vec<String>,
    copies: Option<usize>,
    client: Option<String>,
    reuse: bool,
    query: Option<String>,
    rows: Vec<String>,
}

/// A key with no value is there all the same.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(deserializer).map(|flags: Option<String>| Some(flags.unwrap_or_default()))
}

pub fn trials() -> Vec<Trial> {
    let (folder, mut trials) = (repository().join("tests/scenarios"), vec![]);
    for path in walkdir::WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
    {
        let scenario: Scenario = serde_yaml::from_str(&std::fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let name = path
            .strip_prefix(&folder)
            .unwrap()
            .with_extension("")
            .display()
            .to_string();
        for listed in scenario.dialects.clone().unwrap_or(vec!["postgres".into()]) {
            let (dialect, scenario) = (
                delsert::dialect::named(&listed).unwrap().facts().name,
                scenario.clone(),
            );
            trials.push(crate::trial(dialect, &name, move |dialect| {
                play(&scenario, dialect)
            }));
        }
    }
    trials
}

fn play(scenario: &Scenario, dialect: &str) {
    let files: Vec<_> = scenario
        .files
        .iter()
        .map(|(path, text)| (path.as_str(), text.as_str()))
        .collect();
    let (mut database, mut stream) = (
        Database::new(dialect, Workspace::new(&files)),
        String::new(),
    );
    // A scenario's own profile takes the place of the database's.
    if let Some(profiles) = scenario.files.get("profiles.yml") {
        database.project.write("profiles.yml", profiles);
    }
    let listed = |dialects: &[String]| dialects.iter().any(|name| name == dialect);
    for (number, step) in (1..)
        .zip(&scenario.steps)
        .filter(|(_, step)| (step.only.is_empty() || listed(&step.only)) && !listed(&step.except))
    {
        let played = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            step.play(&mut database, &mut stream)
        }));
        assert!(
            played.is_ok(),
            "step {number} of: {} (dbt: {})",
            scenario.about,
            scenario.dbt.as_deref().unwrap_or("the same")
        );
    }
}

impl Step {
    fn play(&self, database: &mut Database, stream: &mut String) {
        database.project.env = self.env.clone().into_iter().collect();
        self.sql
            .iter()
            .for_each(|sql| drop(database.rows(&database.setup(sql))));
        for (path, text) in &self.write {
            text.as_ref().map_or_else(
                || database.project.remove(path),
                |text| database.project.write(path, text),
            );
        }
        if let Some(path) = &self.probe {
            database.project.write(
                path,
                database
                    .pipe(&database.project.delsert("probe").succeeds())
                    .succeeds(),
            );
        }
        if let Some(flags) = &self.run {
            self.run(flags, database, stream);
        }
        if let Some(query) = &self.query {
            let mut expected = self.rows.clone();
            expected.sort();
            assert_eq!(database.rows(query), expected, "{query}");
        }
    }

    /// `delsert compile --stdout | client`, judged by the client's status alone, as a shell without pipefail would.
    fn run(&self, flags: &str, database: &Database, stream: &mut String) {
        let mut said = String::new();
        if !self.reuse {
            let compiled = database
                .project
                .delsert(&format!("compile --stdout {flags}"));
            assert!(
                compiled.status == 0 || self.fails.is_some(),
                "{}",
                compiled.stderr
            );
            (*stream, said) = (compiled.stdout, compiled.stderr);
        }
        let pipe = || {
            if self.client.is_some() {
                database.pipe_carelessly(stream)
            } else {
                database.pipe(stream)
            }
        };
        let runs: Vec<Outcome> = std::thread::scope(|scope| {
            (0..self.copies.unwrap_or(1))
                .map(|_| scope.spawn(pipe))
                .collect::<Vec<_>>()
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect()
        });
        said.extend(runs.iter().map(|run| run.stderr.as_str()));
        assert!(
            self.never_prints
                .iter()
                .all(|secret| !said.contains(secret) && !stream.contains(secret))
        );
        let outcome = Outcome {
            status: runs
                .iter()
                .map(|run| run.status)
                .find(|status| *status != 0)
                .unwrap_or(0),
            stdout: String::new(),
            stderr: said,
        };
        match &self.fails {
            _ if self.client.is_some() => {}
            Some(words) => {
                outcome.fails_with(&words.iter().map(String::as_str).collect::<Vec<_>>())
            }
            None => drop(outcome.succeeds()),
        }
    }
}
