//! A seeded property test of names: generated queries, with the engine as the judge of each.

use std::collections::{BTreeMap, BTreeSet};

use libtest_mimic::Trial;
use serde_json::Value as Json;

use crate::database::Database;
use crate::engine::Engine;
use crate::queries::{self, TABLES};
use crate::workspace::Workspace;
use crate::{on_each, setting};

pub fn trials() -> Vec<Trial> {
    on_each(
        &Engine::FAST,
        "generated_names_agree_with_the_engine",
        names_agree,
    )
}

/// The columns of each model, by its name.
type Listings = BTreeMap<String, Vec<String>>;

fn names_agree(engine: Engine) {
    let first = setting("NAMES_SEED", 0);
    let seeds = first..first + setting("NAMES_CASES", 100);
    let mut models = BTreeMap::new();
    for seed in seeds.clone() {
        let [sound, planted] = queries::pair(engine, seed);
        models.insert(format!("q{seed}"), sound);
        models.insert(format!("q{seed}_planted"), planted);
    }

    let database = Database::new(engine, Workspace::new(&[]));
    let accepted = accepted_by(engine, &database, &models);
    let refused = refused_by_compiler(&database.project, &models);
    for (name, message) in &refused {
        assert!(!accepted.contains_key(name), "{message}\n{}", models[name]);
        database.project.remove(&format!("models/{name}.sql"));
    }

    let mut known = 0;
    database
        .project
        .delsert("snapshot --quiet --snapshot-dir shots")
        .succeeds();
    for (name, columns) in &accepted {
        if let Some(inferred) = inferred_columns(engine, &database.project, name) {
            assert_eq!(&inferred, columns, "{name}: {}", models[name]);
            known += 1;
        }
    }

    // A query that the engine refuses only for its planted name has no other fault.
    let mut bad = BTreeSet::new();
    for seed in seeds {
        let planted = format!("q{seed}_planted");
        if accepted.contains_key(&format!("q{seed}")) && !accepted.contains_key(&planted) {
            bad.insert(planted);
        }
    }
    let caught = bad.iter().filter(|it| refused.contains_key(*it)).count();
    for missed in bad.iter().filter(|it| !refused.contains_key(*it)).take(5) {
        println!("{engine} missed: {}", models[missed]);
    }

    let valid = accepted.len();
    println!(
        "{engine}: {} queries; columns of {known}/{valid} known; {caught}/{} caught",
        models.len(),
        bad.len()
    );
    assert!(
        valid * 5 > models.len() && bad.len() * 8 > models.len(),
        "too few to judge by"
    );
    assert!(known * 100 >= valid * 98);
    assert!(caught * 100 >= bad.len() * 85);
}

fn accepted_by(engine: Engine, database: &Database, models: &BTreeMap<String, String>) -> Listings {
    let mut script = String::new();
    for (table, columns) in TABLES {
        script += &format!(
            "create table {table} ({} integer);\n",
            columns.join(" integer, ")
        );
    }

    // SQLite does not look into a view until it is read.
    let kind = if engine == Engine::Sqlite {
        "table"
    } else {
        "view"
    };
    if engine == Engine::Sqlite {
        script += "pragma synchronous = off;\n";
    }
    for (name, query) in models {
        let query = query.replace("{{ ref('", "").replace("') }}", "");
        script += &format!("create {kind} {name} as {query};\n");
    }
    database.pipe_carelessly(&script);

    let standard =
        "select table_name, 1000 + ordinal_position, column_name from information_schema.columns";
    let listing = match engine {
        Engine::Sqlite => {
            "select t.name, 1000 + c.cid, c.name from sqlite_master t, pragma_table_info(t.name) c"
                .into()
        }
        Engine::MySql => format!("{standard} where table_schema = database()"),
        _ => format!("{standard} where table_schema = current_schema()"),
    };

    let mut accepted = Listings::new();
    for row in database.rows(&listing) {
        let cells: Vec<&str> = row.split('|').collect();
        if models.contains_key(cells[0]) {
            accepted
                .entry(cells[0].into())
                .or_default()
                .push(cells[2].into());
        }
    }
    accepted
}

/// The message for each model that has an error.
fn refused_by_compiler(
    project: &Workspace,
    models: &BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    for (table, columns) in TABLES {
        let query = format!("select 1 as {}", columns.join(", 1 as "));
        project.write(&format!("models/{table}.sql"), query);
    }
    for (name, query) in models {
        project.write(&format!("models/{name}.sql"), query);
    }

    let mut refused = BTreeMap::new();
    for line in project
        .delsert("compile --message-format json")
        .stderr
        .lines()
    {
        let message: Json = serde_json::from_str(line).unwrap();
        if message["level"] == "error" {
            let file = message["location"]["file"].as_str().expect(line);
            let name = file.trim_start_matches("models/").trim_end_matches(".sql");
            refused.insert(name.to_owned(), message["message"].to_string());
        }
    }
    refused
}

fn inferred_columns(engine: Engine, project: &Workspace, model: &str) -> Option<Vec<String>> {
    let snapshot = project.read(&format!("shots/{engine}/models/{model}.sql"));
    let listed = snapshot
        .lines()
        .find_map(|line| line.strip_prefix("-- columns: "))?;
    let columns: Json = serde_json::from_str(listed).unwrap();
    Some(columns.as_object()?.keys().cloned().collect())
}
