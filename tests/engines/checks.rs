//! Runs the shell checks under tests/checks, for what a scenario cannot say.
//!
//! docs/testing.md has what they are given.

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::needs::Needs;
use crate::servers;
use crate::workspace::{DELSERT, Workspace, files_below, repository, run};

/// A check that hangs is stopped after this long.
const TIMEOUT_SECONDS: &str = "300";

pub fn trials() -> Vec<Trial> {
    let folder = repository().join("tests/checks");
    let mut trials = vec![];

    for path in files_below(&folder) {
        // The files at the top are the ones that checks share.
        let is_shared = path.parent() == Some(&folder);
        let is_script = path.extension().is_some_and(|extension| extension == "sh");
        if is_script && !is_shared {
            let name = path.strip_prefix(&folder).unwrap().with_extension("");
            let name = format!("checks::{}", name.display());
            trials.push(needs_of(&path).trial(Engine::Postgres, name, move || check(&path)));
        }
    }
    trials
}

/// A check says what it needs as a scenario does, in a comment.
fn needs_of(script: &Path) -> Needs {
    let text = fs::read_to_string(script).unwrap();
    let stated = text
        .lines()
        .find_map(|line| line.strip_prefix("# needs_postgres:"));
    stated.map_or_else(Needs::default, |yaml| serde_yaml::from_str(yaml).unwrap())
}

fn check(script: &Path) {
    let database = Database::new(Engine::Postgres, Workspace::new(&[]));
    let home = &database.project;
    home.remove("dbt_project.yml");
    home.remove("profiles.yml");
    fs::create_dir(home.path("project")).unwrap();

    let programs = Path::new(DELSERT).parent().unwrap();
    let search_path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());

    let mut bash = home.command("timeout");
    bash.args([TIMEOUT_SECONDS, "bash"])
        .arg(script)
        .current_dir(home.path("project"))
        .env("PATH", search_path)
        .env("BASH_ENV", repository().join("tests/checks/prelude.sh"))
        .env("CHECK_DIR", script.parent().unwrap())
        .env("NO_COLOR", "1")
        .env("PGHOST", "127.0.0.1")
        .env("PGPORT", servers::postgres_port().to_string())
        .env("PGUSER", "postgres")
        .env("PGDATABASE", &database.name);

    // MariaDB is started only for the checks that use it.
    if fs::read_to_string(script).unwrap().contains("$MARIADB") {
        bash.env("MARIADB", servers::mysql_client().join(" "));
    }

    let outcome = run(&mut bash, "");
    assert_eq!(outcome.status, 0, "{}{}", outcome.stderr, outcome.stdout);
}
