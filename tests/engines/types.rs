//! A seeded property test of types: random queries, whose inferred types must be the catalog's.
//!
//! Each engine's queries come from its grammar in tests/cases/types/.

use std::collections::BTreeMap;
use std::{env, fs};

use fancy_regex::Regex;
use fastrand::Rng;
use libtest_mimic::Trial;
use serde::Deserialize;

use crate::database::Database;
use crate::engine::Engine;
use crate::on_each;
use crate::workspace::{Workspace, repository};

const ENGINES: &[Engine] = &[
    Engine::Postgres,
    Engine::DuckDb,
    Engine::Sqlite,
    Engine::MySql,
];

/// From this depth on, a rule takes its first alternative.
const DEEPEST: usize = 7;

const SOURCES: &str =
    "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: typed}]}]";

pub fn trials() -> Vec<Trial> {
    on_each(ENGINES, "inferred_types_are_the_catalogs", compare)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grammar {
    /// Creates the table `typed`.
    set_up: String,
    /// Stores `<query>` under `<name>`. The engine may refuse it.
    store: String,
    /// The models' `materialized`, where a table and a view differ in their types.
    materialized: Option<String>,
    /// Gives the name of each stored query, and the type of its column `c`.
    catalog: String,
    /// A pattern for the part of a type that is not compared. Its first group is kept.
    ignored: Option<String>,
    /// How many queries to try.
    cases: usize,
    /// The share of the types that the compiler must know.
    least_known_percent: usize,
    /// Alternatives, which line breaks or semicolons separate. The first rule to apply is `query`.
    ///
    /// `{number}` stands for an alternative of that rule. `{choice number}` gives a rule an argument,
    /// for which `{it}` then stands.
    rules: BTreeMap<String, String>,
}

impl Grammar {
    fn of(engine: Engine) -> Self {
        let path = repository().join(format!("tests/cases/types/{engine}.yml"));
        serde_yaml::from_str(&fs::read_to_string(path).unwrap()).unwrap()
    }

    fn is_same_type(&self, found: &str, expected: &str) -> bool {
        let Some(pattern) = &self.ignored else {
            return found == expected;
        };
        let ignored = Regex::new(pattern).unwrap();
        ignored.replace(found, "$1") == ignored.replace(expected, "$1")
    }

    fn expand(&self, call: &str, depth: usize, random: &mut Rng) -> String {
        let (rule, argument) = call.split_once(' ').unwrap_or((call, ""));
        let listed = self.rules.get(rule);
        let listed = listed.unwrap_or_else(|| panic!("no rule is named {rule:?}"));
        let alternatives: Vec<&str> = listed.trim().split(['\n', ';']).collect();
        let is_leaf = !listed.contains('{');
        let at = if is_leaf || depth < DEEPEST {
            random.usize(..alternatives.len())
        } else {
            0
        };

        let mut text = String::new();
        let mut rest = alternatives[at].trim();
        while let Some((before, after)) = rest.split_once('{') {
            let (inner, after) = after.split_once('}').unwrap();
            let inner = if inner == "it" { argument } else { inner };
            text += before;
            text += &self.expand(inner, depth + random.usize(1..=3), random);
            rest = after;
        }
        text + rest
    }
}

fn setting(variable: &str) -> Option<usize> {
    env::var(variable).ok().map(|text| text.parse().unwrap())
}

/// The type of the column `c` of each query that the engine accepts, by the query's position.
fn stored_types(
    database: &Database,
    grammar: &Grammar,
    queries: &[String],
) -> BTreeMap<usize, String> {
    let mut script = String::new();
    for (at, query) in queries.iter().enumerate() {
        let statement = grammar.store.replace("<name>", &format!("q{at}"));
        script += &statement.replace("<query>", query);
        script += ";\n";
    }
    database.pipe_carelessly(&script);

    let mut types = BTreeMap::new();
    for row in database.rows(&grammar.catalog) {
        let (name, data_type) = row.split_once('|').unwrap();
        types.insert(name[1..].parse().unwrap(), data_type.to_owned());
    }
    types
}

/// What the header of a model's snapshot says of its column `c`.
fn inferred_type(project: &Workspace, engine: Engine, at: usize) -> Option<String> {
    let snapshot = project.read(&format!("sql-snapshots/{engine}/models/q{at}.sql"));
    let mut lines = snapshot.lines();
    let columns = lines.find_map(|line| line.strip_prefix("-- columns: "))?;
    let columns: serde_json::Value = serde_json::from_str(columns).unwrap();
    columns["c"].as_str().map(String::from)
}

fn compare(engine: Engine) {
    let grammar = Grammar::of(engine);
    let mut random = Rng::with_seed(setting("TYPES_SEED").unwrap_or(1) as u64);
    let mut queries = vec![];
    for _ in 0..setting("TYPES_CASES").unwrap_or(grammar.cases) {
        queries.push(grammar.expand("query", 0, &mut random));
    }

    let database = Database::new(engine, Workspace::new(&[("models/raw.yml", SOURCES)]));
    let project = &database.project;
    database.rows(&grammar.set_up);
    project.write(
        "models/all.sql",
        "select * from {{ source('raw', 'typed') }}",
    );
    let probe = project.delsert("probe").succeeds();
    project.write("delsert-catalog.json", database.pipe(&probe).succeeds());

    let stored = stored_types(&database, &grammar, &queries);
    let is_mostly_valid = stored.len() * 2 > queries.len();
    assert!(is_mostly_valid, "the engine took only {}", stored.len());
    for &at in stored.keys() {
        let mut model = queries[at].replace("from typed", "from {{ source('raw', 'typed') }}");
        if let Some(kind) = &grammar.materialized {
            model += &format!(" {{{{ config(materialized='{kind}') }}}}");
        }
        project.write(&format!("models/q{at}.sql"), model);
    }
    project.delsert("snapshot").succeeds();

    let mut known = 0;
    let mut wrong = vec![];
    for (&at, expected) in &stored {
        let query = &queries[at];
        match inferred_type(project, engine, at) {
            Some(found) if grammar.is_same_type(&found, expected) => known += 1,
            Some(found) => wrong.push(format!("{found}, not {expected}: {query}")),
            None if setting("TYPES_CASES").is_some() => println!("unknown {expected}: {query}"),
            None => {}
        }
    }

    let counts = format!("of {}, {known} known, {} wrong", stored.len(), wrong.len());
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{}\n{counts}", wrong.join("\n"));
    let knows_enough = known * 100 >= stored.len() * grammar.least_known_percent;
    assert!(knows_enough, "{counts}");
    if setting("TYPES_CASES").is_some() {
        println!("{counts}");
    }
}
