//! A seeded property test of the diff and the migration, with the engine as the judge.
//!
//! A project is built for two nights, and then changed. The third night is played three ways: by a
//! plain run, by the migration and the diff's commands, and by the new project in an empty database.

mod changes;
mod faults;
mod generate;
mod project;
mod warehouse;

use std::collections::BTreeMap;

use fastrand::Rng;
use libtest_mimic::Trial;
use serde_json::Value as Json;

use self::faults::Faults;
use self::project::{Kind, Model, Project};
use self::warehouse::{State, Warehouse};
use crate::engine::Engine;
use crate::needs::Needs;
use crate::setting;
use crate::workspace::run;

/// This many seeds in a row change the same project, which is built once.
const CASES_PER_PROJECT: u64 = 5;

/// The hazards that say that a run will fail, or that stored data will be wrong or lost. One of them on
/// a node where nothing went wrong is a false alarm. The others state a fact about the change itself.
const ALARMS: [&str; 8] = [
    "history-not-recomputed",
    "needs-full-refresh",
    "data-loss",
    "not-applied",
    "key-changed",
    "key-removed",
    "column-removed",
    "columns-unknown",
];

pub fn trials() -> Vec<Trial> {
    Needs::MERGE.on_each(
        &[Engine::Postgres, Engine::DuckDb],
        "the_plan_foretells_the_run",
        plan_foretells_the_run,
    )
}

#[derive(Default)]
struct Tally {
    faults: usize,
    misses: usize,
    disagreements: usize,
    alarms: usize,
    false_alarms: usize,
}

/// The old project, as two nights have left it.
struct Base {
    project: Project,
    warehouse: Warehouse,
    stored: State,
    /// Its nightly run.
    stream: String,
}

struct Case<'a> {
    base: &'a Base,
    project: Project,
    /// The seed and the changes, for messages.
    title: String,
}

fn plan_foretells_the_run(engine: Engine) {
    let first = setting("PLAN_SEED", 0);
    let count = setting("PLAN_CASES", CASES_PER_PROJECT);
    let seeds: Vec<u64> = (first..first + count).collect();

    let mut tally = Tally::default();
    for seeds in seeds.chunk_by(|a, b| a / CASES_PER_PROJECT == b / CASES_PER_PROJECT) {
        let base = Base::build(engine, seeds[0] / CASES_PER_PROJECT);
        for &seed in seeds {
            Case::new(&base, seed).judge(&mut tally);
        }
    }

    let Tally {
        faults,
        misses,
        disagreements,
        alarms,
        false_alarms,
    } = tally;
    println!(
        "{engine}: {count} cases; {misses} of {faults} faults missed; {disagreements} disagreements; \
         {false_alarms} of {alarms} alarms false"
    );
    assert_eq!((misses, disagreements), (0, 0));
    assert!(faults as u64 * 5 >= count, "too few to judge by");
    assert!(false_alarms * 10 < alarms.max(1));
}

impl Base {
    fn build(engine: Engine, seed: u64) -> Self {
        let project = generate::project(&mut Rng::with_seed(!seed));
        let warehouse = Warehouse::new(engine);
        let database = &warehouse.database;
        let workspace = &database.project;

        project.write(workspace);
        workspace.write(".gitignore", "*.duckdb\ntarget\n");
        workspace.delsert("snapshot").succeeds();
        let commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm base";
        run(workspace.command("sh").args(["-c", commit]), "").succeeds();

        database.rows(&generate::raw_data(0));
        warehouse.save("_raw");
        let stream = database.stream("");
        let nights = [
            stream.clone(),
            generate::raw_data(1),
            stream.clone(),
            generate::raw_data(2),
        ];
        database.pipe(&nights.join("\n")).succeeds();
        warehouse.save("_stored");

        let stored = warehouse.state(&relations(&project));
        Self {
            project,
            warehouse,
            stored,
            stream,
        }
    }
}

fn relations(project: &Project) -> Vec<&str> {
    project.models.iter().map(Model::relation).collect()
}

impl<'a> Case<'a> {
    fn new(base: &'a Base, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut project = base.project.clone();
        let mut made = vec![];
        for _ in 0..random.u8(1..=3) {
            made.push(changes::make_one(&mut project, &mut random));
        }
        project.write(&base.warehouse.database.project);

        let title = format!("seed {seed} ({})", made.join(", "));
        Self {
            base,
            project,
            title,
        }
    }

    fn judge(&self, tally: &mut Tally) {
        let title = &self.title;
        let report = self.diff("--base HEAD");
        let hazards = self.hazards(&report);
        let by_snapshots = self.hazards(&self.diff(""));
        if hazards != by_snapshots {
            println!(
                "{title}: DISAGREES: --base has {hazards:?}, and the snapshots {by_snapshots:?}"
            );
            tally.disagreements += 1;
        }

        let expected = self.build_from_nothing();
        let (faults, unjudged) = self.run_plainly(&expected);
        for (model, fault) in &faults {
            tally.faults += 1;
            if !hazards.contains_key(model) {
                println!("{title}: MISSED: {model} {fault}; the diff has {hazards:?}");
                tally.misses += 1;
            }
        }

        for (model, names) in hazards
            .iter()
            .filter(|(model, _)| !unjudged.contains(model))
        {
            for name in names.iter().filter(|it| ALARMS.contains(&it.as_str())) {
                tally.alarms += 1;
                if !faults.contains_key(model) {
                    println!("{title}: false alarm: {name} in {model}");
                    tally.false_alarms += 1;
                }
            }
        }

        if let Err(problem) = self.follow_the_plan(&report, &expected) {
            println!(
                "{title}: DISAGREES: {problem}; the commands are {}",
                report["commands"]
            );
            tally.disagreements += 1;
        }
    }

    fn diff(&self, flags: &str) -> Json {
        let workspace = &self.base.warehouse.database.project;
        let outcome = workspace.delsert(&format!("diff --format json --fail-on never {flags}"));
        assert_eq!(outcome.status, 0, "{}: {outcome:?}", self.title);
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    fn first_name(&self, name: &str) -> String {
        let model = self.project.models.iter().find(|it| it.name == name);
        model.map_or(name, |it| &it.first_name).to_owned()
    }

    /// The names of each node's hazards. A renamed model is one node.
    fn hazards(&self, report: &Json) -> BTreeMap<String, Vec<String>> {
        let mut hazards = BTreeMap::<String, Vec<String>>::new();
        for node in report["nodes"].as_array().unwrap() {
            for hazard in node["hazards"].as_array().unwrap() {
                let model = self.first_name(node["name"].as_str().unwrap());
                hazards
                    .entry(model)
                    .or_default()
                    .push(hazard["name"].as_str().unwrap().into());
            }
        }
        hazards
    }

    /// The new project's full refresh. A snapshot has none, so it is given all three nights.
    fn build_from_nothing(&self) -> State {
        let warehouse = &self.base.warehouse;
        let database = &warehouse.database;
        warehouse.restore("_raw");

        let snapshots =
            database.stream("--select +resource_type:snapshot --exclude-resource-type test");
        let nights = [
            snapshots.clone(),
            generate::raw_data(1),
            snapshots,
            generate::raw_data(2),
            database.stream("--full-refresh"),
        ];
        let outcome = database.pipe(&nights.join("\n"));
        assert_eq!(outcome.status, 0, "{}: {}", self.title, outcome.stderr);
        warehouse.state(&relations(&self.project))
    }

    /// Returns the faults of a run that ignores the diff, and the models that a failure kept from running.
    fn run_plainly(&self, expected: &State) -> (Faults, Vec<String>) {
        let warehouse = &self.base.warehouse;
        warehouse.restore("_stored");
        let failures = warehouse.build_around_failures();

        let mut built = vec![];
        let mut skipped = vec![];
        let mut stopped = vec![];
        for model in &self.project.models {
            if model
                .parent
                .as_ref()
                .is_some_and(|it| stopped.contains(&it))
            {
                skipped.push(model.first_name.clone());
                stopped.push(&model.name);
            } else if failures.contains_key(&model.name) {
                stopped.push(&model.name);
            } else if model.kind != Kind::Ephemeral {
                built.push(model);
            }
        }

        let after = warehouse.state(&built.iter().map(|it| it.relation()).collect::<Vec<_>>());
        let mut faults =
            faults::losses(&self.base.project, &self.project, &self.base.stored, &after);
        for (name, message) in failures {
            faults.insert(self.first_name(&name), format!("fails with {message}"));
        }

        // What is built anew from a wrong table is wrong through no fault of its own.
        let mut wrong = vec![];
        for model in built {
            let name = model.relation();
            let Some(difference) = faults::difference(after.get(name), &expected[name]) else {
                continue;
            };
            let is_built_anew = !model.is_stored() || !self.base.stored.contains_key(name);
            if !is_built_anew || !self.descends_from(model, &wrong) {
                faults.insert(model.first_name.clone(), difference);
            }
            wrong.push(model.name.as_str());
        }
        (faults, skipped)
    }

    fn descends_from(&self, model: &Model, names: &[&str]) -> bool {
        let parent = self.project.parent_of(model);
        parent.is_some_and(|it| names.contains(&it.name.as_str()) || self.descends_from(it, names))
    }

    /// Does as docs/migrate.md says: the migration, the diff's commands, the nightly run, and last the drops.
    fn follow_the_plan(&self, report: &Json, expected: &State) -> Result<(), String> {
        let warehouse = &self.base.warehouse;
        warehouse.restore("_stored");

        // No plan can keep such a project right for a night, so the old one loads the last night's rows.
        if self.project.models.iter().any(Model::mishandles_orders) {
            warehouse.database.pipe(&self.base.stream).succeeds();
        }

        self.migrate_twice("")?;
        for command in report["commands"].as_array().unwrap() {
            let outcome = warehouse.shell(command.as_str().unwrap());
            if outcome.status != 0 {
                return Err(format!("{command} fails with {}", outcome.stderr));
            }
        }
        if let Some((node, message)) = warehouse.build_around_failures().pop_first() {
            return Err(format!("{node} fails with {message}"));
        }
        self.migrate_twice("--allow-drops")?;

        let after = warehouse.state(&relations(&self.project));
        if let Some(orphan) = after.keys().find(|it| !expected.contains_key(*it)) {
            return Err(format!("{orphan} is left behind"));
        }
        for model in self
            .project
            .models
            .iter()
            .filter(|it| it.kind != Kind::Ephemeral)
        {
            let name = model.relation();
            if model.kind == Kind::Snapshot {
                // Nothing can compute its past again, so it has only to keep it.
                if !faults::keeps_versions(&self.base.stored[&model.first_name], &after[name]) {
                    return Err(format!("{name} lost versions"));
                }
            } else if let Some(difference) = faults::difference(after.get(name), &expected[name]) {
                return Err(format!("{name} {difference}"));
            }
        }
        Ok(())
    }

    fn migrate_twice(&self, flags: &str) -> Result<(), String> {
        let database = &self.base.warehouse.database;
        let mut outcome = database
            .project
            .delsert(&format!("migrate --base HEAD {flags}"));
        if outcome.status == 0 {
            outcome = database.pipe(&outcome.stdout.repeat(2));
        }
        if outcome.status != 0 {
            return Err(format!("migrate {flags} fails with {}", outcome.stderr));
        }
        Ok(())
    }
}
