//! Plays each scenario through the real client of each of its engines.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fs, thread};

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::scenario::{Client, Scenario, Step};
use crate::workspace::{Outcome, Workspace, files_below, repository};

pub fn trials() -> Vec<Trial> {
    let folder = repository().join("tests/scenarios");
    let mut trials = vec![];

    for path in files_below(&folder) {
        let name = path.strip_prefix(&folder).unwrap().with_extension("");
        let name = name.to_str().unwrap();
        let scenario = match Scenario::parse(name, &fs::read_to_string(&path).unwrap()) {
            Ok(scenario) => scenario,
            Err(fault) => panic!("{}: {fault}", path.display()),
        };

        for &engine in &scenario.engines {
            let scenario = scenario.clone();
            let needs = scenario.needs_postgres;
            trials.push(needs.trial(engine, format!("{engine}::{name}"), move || {
                play(&scenario, engine);
            }));
        }
    }
    trials
}

fn play(scenario: &Scenario, engine: Engine) {
    // The files come after the database, so that a scenario's own profile replaces the database's.
    let database = Database::on_server(engine, scenario.server, Workspace::new(&[]));
    for (path, text) in &scenario.files {
        database.project.write(path, text);
    }
    let mut player = Player {
        database,
        stream: String::new(),
    };

    for (number, step) in (1..).zip(&scenario.steps) {
        if !step.runs_on(engine) {
            continue;
        }

        // The step's own assertion says what went wrong, and this one says where.
        let result = catch_unwind(AssertUnwindSafe(|| player.play(step)));
        let dbt = scenario.dbt.as_deref().unwrap_or("the same");
        assert!(
            result.is_ok(),
            "step {number} of: {} (dbt: {dbt})",
            scenario.about
        );
    }
}

struct Player {
    database: Database,
    /// What the last compile printed, for a step that reuses it.
    stream: String,
}

impl Player {
    fn play(&mut self, step: &Step) {
        self.database.project.env = step.env.clone().into_iter().collect();
        let project = &self.database.project;

        if let Some(sql) = &step.sql {
            self.database.set_up(sql);
        }
        if step.snapshot {
            project.delsert("snapshot").succeeds();
        }
        for (path, text) in &step.write {
            match text {
                Some(text) => project.write(path, text),
                None => project.remove(path),
            }
        }
        if let Some(path) = &step.probe {
            let probe = project.delsert("probe").succeeds();
            project.write(path, self.database.pipe(&probe).succeeds());
        }

        let commands = [&step.run, &step.migrate, &step.operation];
        if let Some(flags) = commands.into_iter().flatten().next() {
            let outcome = self.run(step, flags);
            self.judge(step, outcome);
        }

        if let (Some(query), Some(rows)) = (&step.query, &step.rows) {
            let mut expected = rows.clone();
            expected.sort();
            assert_eq!(self.database.rows(query), expected, "{query}");
        }
    }

    /// Runs `delsert compile --stdout | client`. The messages are those of both programs, but the
    /// status is the client's alone, as in a shell without `pipefail`.
    fn run(&mut self, step: &Step, flags: &str) -> Outcome {
        let mut pipeline = Outcome {
            status: 0,
            stdout: String::new(),
            stderr: String::new(),
        };

        if !step.reuse {
            let compiled = if step.migrate.is_some() {
                self.database.project.delsert(&format!("migrate {flags}"))
            } else if step.operation.is_some() {
                self.database
                    .project
                    .delsert(&format!("run-operation {flags}"))
            } else {
                self.database.compile_to_stream(flags)
            };
            assert!(
                compiled.status == 0 || step.fails.is_some(),
                "{}",
                compiled.stderr
            );
            self.stream = compiled.stdout;
            pipeline.stderr = compiled.stderr;
        }

        for client in self.pipe_to_each_client(step) {
            pipeline.stderr += &client.stderr;
            if pipeline.status == 0 {
                pipeline.status = client.status;
            }
        }
        pipeline
    }

    fn pipe_to_each_client(&self, step: &Step) -> Vec<Outcome> {
        let pipe = || match step.client {
            Client::Ordinary => self.database.pipe(&self.stream),
            Client::Careless => self.database.pipe_carelessly(&self.stream),
        };

        thread::scope(|scope| {
            // All of them start before any is waited for.
            let mut clients = vec![];
            for _ in 0..step.copies.unwrap_or(1) {
                clients.push(scope.spawn(pipe));
            }
            clients
                .into_iter()
                .map(|client| client.join().unwrap())
                .collect()
        })
    }

    fn judge(&self, step: &Step, outcome: Outcome) {
        let messages = &outcome.stderr;
        for word in &step.says {
            assert!(messages.contains(word), "no {word:?} in: {messages}");
        }
        for word in step.never_says.iter().chain(&step.never_prints) {
            assert!(!messages.contains(word), "{word:?} is in: {messages}");
        }
        for word in &step.never_prints {
            assert!(!self.stream.contains(word), "{word:?} is in the stream");
        }

        if let Some(words) = &step.fails {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            outcome.fails_with(&words);
        } else if step.client == Client::Ordinary {
            outcome.succeeds();
        }
    }
}
