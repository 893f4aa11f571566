//! A database whose state can be saved, restored and read whole.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::database::Database;
use crate::engine::Engine;
use crate::servers;
use crate::workspace::{DELSERT, Outcome, Workspace, run};

pub struct Warehouse {
    engine: Engine,
    pub database: Database,
}

/// The relations of the project's schema, by name.
pub type State = BTreeMap<String, Relation>;

#[derive(Debug, Default, PartialEq)]
pub struct Relation {
    /// Each column's type. Their order does not count.
    pub columns: BTreeMap<String, String>,
    /// Its indexes and constraints, without their names.
    pub guards: BTreeSet<String>,
    pub rows: Vec<BTreeMap<String, String>>,
}

impl Relation {
    /// The rows in these columns, sorted.
    pub fn rows_in(&self, columns: &[&str]) -> Vec<Vec<Option<&String>>> {
        let mut rows = vec![];
        for row in &self.rows {
            rows.push(
                columns
                    .iter()
                    .map(|&name| row.get(name))
                    .collect::<Vec<_>>(),
            );
        }
        rows.sort();
        rows
    }
}

const COLUMNS: &str = "
    select table_name, 'column', column_name, data_type from information_schema.columns
    where table_schema = current_schema();
    select table_name, 'guard', 'not null', column_name from information_schema.columns
    where table_schema = current_schema() and is_nullable = 'NO';";

const POSTGRES_GUARDS: &str = "
    select tablename, 'guard', 'index', split_part(indexdef, ' USING ', 2) from pg_indexes
    where schemaname = current_schema();
    select conrelid::regclass, 'guard', 'check', pg_get_constraintdef(oid) from pg_constraint
    where connamespace = current_schema()::regnamespace and contype = 'c';";

const DUCKDB_GUARDS: &str = "
    select table_name, 'guard', 'index', expressions from duckdb_indexes();
    select table_name, 'guard', 'check', expression from duckdb_constraints() where constraint_type = 'CHECK';";

impl Warehouse {
    pub fn new(engine: Engine) -> Self {
        let database = Database::new(engine, Workspace::new(&[]));
        Self { engine, database }
    }

    pub fn save(&self, label: &str) {
        self.copy("", label);
    }

    pub fn restore(&self, label: &str) {
        self.copy(label, "");
    }

    fn copy(&self, from: &str, to: &str) {
        if self.engine == Engine::DuckDb {
            let file = |label| self.database.project.path(&format!("db{label}.duckdb"));
            fs::copy(file(from), file(to)).unwrap();
            return;
        }

        let name = &self.database.name;
        let sql = format!(
            "\\set ON_ERROR_STOP on
             drop database if exists {name}{to};
             create database {name}{to} template {name}{from};"
        );
        servers::send(&servers::psql(servers::postgres_port(), "postgres"), &sql).succeeds();
    }

    /// Builds all that can be built, and returns the message of each node that failed.
    pub fn build_around_failures(&self) -> BTreeMap<String, String> {
        let mut failures = BTreeMap::new();
        let mut flags = String::from("--exclude-resource-type test");
        loop {
            let outcome = self.database.pipe(&self.database.stream(&flags));
            if outcome.status == 0 {
                return failures;
            }

            // The stream announces each node, as in `[3/15] model orders`.
            let printed = outcome.stdout + &outcome.stderr;
            let announced = printed
                .lines()
                .rfind(|line| line.starts_with('['))
                .expect(&printed);
            let node = announced.rsplit(' ').next().unwrap().to_owned();
            flags += &format!(" --exclude {node}+");

            let error = outcome
                .stderr
                .lines()
                .find(|line| line.to_lowercase().contains("error"));
            let earlier = failures.insert(node, error.expect(&printed).to_owned());
            assert!(earlier.is_none(), "{printed}");
        }
    }

    /// Runs a command line as a user would paste it, with the client connected to this database.
    pub fn shell(&self, line: &str) -> Outcome {
        let client = &self.database.client;
        let mut script = format!("set -e -o pipefail\ndelsert() {{ '{DELSERT}' \"$@\"; }}\n");
        if self.engine == Engine::Postgres {
            script += &format!("psql() {{ command {} \"$@\"; }}\n", client.join(" "));
        }
        run(
            self.database
                .project
                .command("bash")
                .args(["-c", &(script + line)]),
            "",
        )
    }

    /// Reads every relation's shape, and the rows of those in `readable`. Another may be a broken view.
    pub fn state(&self, readable: &[&str]) -> State {
        let guards = if self.engine == Engine::DuckDb {
            DUCKDB_GUARDS
        } else {
            POSTGRES_GUARDS
        };
        let mut state = State::new();
        for line in self.database.rows(&format!("{COLUMNS}{guards}")) {
            let cells: Vec<&str> = line.splitn(4, '|').collect();
            let relation = state.entry(cells[0].into()).or_default();
            if cells[1] == "column" {
                relation.columns.insert(cells[2].into(), cells[3].into());
            } else {
                relation.guards.insert(cells[2..].join(" "));
            }
        }

        let mut queries = String::new();
        for (name, relation) in &state {
            if readable.contains(&name.as_str()) {
                let columns: Vec<&str> = relation.columns.keys().map(String::as_str).collect();
                queries += &format!(
                    "select '{name}', \"{}\" from {name};\n",
                    columns.join("\", \"")
                );
            }
        }
        for line in self.database.rows(&queries) {
            let mut cells = line.split('|').map(String::from);
            let relation = state.get_mut(&cells.next().unwrap()).unwrap();
            relation
                .rows
                .push(relation.columns.keys().cloned().zip(cells).collect());
        }
        state
    }
}
