//! A throwaway database, reached only through its engine's own client.

use std::env;
use std::sync::atomic::{AtomicUsize, Ordering};

use fancy_regex::Regex;
use serde::Deserialize;

use crate::engine::Engine;
use crate::servers;
use crate::workspace::{Outcome, Workspace, run};

/// If this variable is set, streams are compiled with `--standalone`.
const STANDALONE: &str = "DELSERT_TEST_STANDALONE";

/// The profiles of the scenarios and the fixtures.
const PROFILES: [&str; 3] = ["shop", "purchase_history", "user_full"];

/// Patterns in set-up SQL that Trino does not take, each with its replacement.
const TRINO_SPELLINGS: [(&str, &str); 5] = [
    (r" text\b", " varchar"),
    (" primary key", ""),
    ("truncate ", "delete from "),
    (r" add (?!column)", " add column "),
    (r"(?<!date )'\d{4}-\d\d-\d\d'", "date $0"),
];

/// How a MySQL server is set up, where that cannot change while it runs.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Server {
    #[default]
    Ordinary,
    LowerCaseNames,
}

/// One empty database, and a project whose profile names it.
pub struct Database {
    engine: Engine,
    pub project: Workspace,
    pub name: String,
    /// The client as a user pipes a stream into it, with no safety flags.
    pub client: Vec<String>,
}

impl Database {
    pub fn new(engine: Engine, project: Workspace) -> Self {
        Self::on_server(engine, Server::Ordinary, project)
    }

    pub fn on_server(engine: Engine, server: Server, project: Workspace) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let name = format!("db{}", SERIAL.fetch_add(1, Ordering::Relaxed));
        Self::create(engine, server, project, name)
    }

    /// No other test of the engine may use this name.
    pub fn named(engine: Engine, project: Workspace, name: String) -> Self {
        Self::create(engine, Server::Ordinary, project, name)
    }

    fn create(engine: Engine, server: Server, project: Workspace, name: String) -> Self {
        let client = create(engine, server, &name);

        let output = format!("{{type: {engine}, {}}}", profile_settings(engine, &name));
        let mut profiles = String::new();
        for profile in PROFILES {
            profiles += &format!(
                "{profile}: {{target: dev, outputs: {{dev: {output}, prod: {output}}}}}\n"
            );
        }
        project.write("profiles.yml", profiles);

        Self {
            engine,
            project,
            name,
            client,
        }
    }

    pub fn pipe_with(&self, flags: &[&str], sql: &str) -> Outcome {
        let mut client = self.project.command(&self.client[0]);
        run(client.args(&self.client[1..]).args(flags), sql)
    }

    pub fn pipe(&self, sql: &str) -> Outcome {
        self.pipe_with(&[], sql)
    }

    /// Pipes `sql` into a client that goes on after errors.
    pub fn pipe_carelessly(&self, sql: &str) -> Outcome {
        let stops =
            |line: &str| line.starts_with("\\set ON_ERROR_STOP") || line.starts_with(".bail");
        let careless: String = sql
            .split_inclusive('\n')
            .filter(|line| !stops(line))
            .collect();

        if self.engine == Engine::MySql {
            self.pipe_with(&["--force"], &careless)
        } else {
            self.pipe(&careless)
        }
    }

    /// Runs set-up SQL that is written once for all engines.
    #[track_caller]
    pub fn set_up(&self, sql: &str) {
        let mut sql = sql.to_owned();
        if self.engine == Engine::Trino {
            for (pattern, replacement) in TRINO_SPELLINGS {
                let pattern = Regex::new(pattern).unwrap();
                sql = pattern.replace_all(&sql, replacement).into_owned();
            }
        }
        self.rows(&sql);
    }

    /// Runs `sql`, which must succeed. The rows are sorted, with `|` between cells.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        let printed = self.pipe_with(query_flags(self.engine), sql).succeeds();
        let mut rows: Vec<String> = printed.lines().map(|row| row.replace('\t', "|")).collect();
        rows.sort();
        rows
    }

    #[track_caller]
    pub fn stream(&self, flags: &str) -> String {
        self.compile_to_stream(flags).succeeds()
    }

    pub fn compile_to_stream(&self, flags: &str) -> Outcome {
        let linking = if env::var_os(STANDALONE).is_some() && !flags.contains("--standalone") {
            "--standalone"
        } else {
            ""
        };
        let command = format!("compile --stdout {linking} {flags}");
        self.project.delsert(&command)
    }

    /// Compiles the project and runs it, which must succeed.
    #[track_caller]
    pub fn build(&self, flags: &str) {
        self.pipe(&self.stream(flags)).succeeds();
    }

    /// Runs the Makefile of a compiled project. `client` is the shell command that takes a script.
    pub fn make(&self, client: &str, arguments: &[&str]) -> Outcome {
        let mut make = self.project.command("make");
        make.args(["-C", &format!("target/{}", self.engine)]);
        make.arg(format!("CLIENT={client}"));
        run(make.args(arguments), "")
    }
}

/// Creates the database, and returns the command line of its client.
fn create(engine: Engine, server: Server, name: &str) -> Vec<String> {
    match engine {
        Engine::Postgres => {
            let port = servers::postgres_port();
            let sql = format!("\\set ON_ERROR_STOP on\ncreate database {name} template template0");
            servers::send(&servers::psql(port, "postgres"), &sql).succeeds();
            servers::psql(port, name)
        }
        Engine::DuckDb => vec!["duckdb".into(), "db.duckdb".into()],
        Engine::Sqlite => vec!["sqlite3".into(), "db.sqlite".into()],
        Engine::MySql => {
            let mut client = match server {
                Server::Ordinary => servers::mysql_client(),
                Server::LowerCaseNames => servers::lower_case_mysql_client(),
            };
            servers::send(&client, &format!("create database {name}")).succeeds();
            client.push(name.into());
            client
        }
        Engine::Trino => {
            let client = servers::trino_client(servers::trino_port(), name);
            servers::send(&client, &format!("create schema {name}")).succeeds();
            client
        }
    }
}

fn profile_settings(engine: Engine, name: &str) -> String {
    match engine {
        Engine::Postgres => format!("dbname: {name}, schema: public, password: not-for-scripts"),
        Engine::DuckDb => "path: db.duckdb, schema: main".into(),
        Engine::Sqlite => "schema: main, schema_directory: .".into(),
        Engine::MySql => format!("schema: {name}, password: not-for-scripts"),
        Engine::Trino => format!("database: lake, schema: {name}"),
    }
}

/// The flags that make the client stop at an error and print bare rows.
fn query_flags(engine: Engine) -> &'static [&'static str] {
    match engine {
        Engine::Postgres => &["-qAt", "-P", "null=NULL", "-v", "ON_ERROR_STOP=1"],
        Engine::DuckDb => &["-bail", "-list", "-noheader", "-nullvalue", "NULL"],
        Engine::Sqlite => &["-bail", "-nullvalue", "NULL"],
        Engine::MySql => &["-N", "-B", "-r"],
        Engine::Trino => &[],
    }
}
