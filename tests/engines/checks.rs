//! Runs the shell checks under tests/checks, for what a scenario cannot say. docs/testing.md has what they are given.

use std::path::Path;

use libtest_mimic::Trial;

use crate::servers::{self, Database};
use crate::workspace::{Workspace, repository, run};

/// A check that hangs is stopped after this many seconds.
const PATIENCE: &str = "300";

pub fn trials() -> Vec<Trial> {
    let folder = repository().join("tests/checks");
    let mut trials = vec![];

    // The files at the top are the ones that checks share.
    for entry in walkdir::WalkDir::new(&folder)
        .min_depth(2)
        .sort_by_file_name()
    {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "sh") {
            let name = path.strip_prefix(&folder).unwrap().with_extension("");
            trials.push(crate::trial(
                "checks",
                &name.display().to_string(),
                move |_| check(&path),
            ));
        }
    }
    trials
}

fn check(path: &Path) {
    let database = Database::new("postgres", Workspace::new(&[]));
    let home = &database.project;
    home.remove("dbt_project.yml");
    home.remove("profiles.yml");
    std::fs::create_dir(home.path("project")).unwrap();

    let programs = Path::new(env!("CARGO_BIN_EXE_delsert")).parent().unwrap();
    let mut bash = home.command("timeout");
    bash.args([PATIENCE, "bash"])
        .arg(path)
        .current_dir(home.path("project"))
        .env(
            "PATH",
            format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
        )
        .env("BASH_ENV", repository().join("tests/checks/prelude.sh"))
        .env("CHECK_DIR", path.parent().unwrap())
        .env("NO_COLOR", "1")
        .env("PGHOST", "127.0.0.1")
        .env("PGPORT", servers::postgres_port().to_string())
        .env("PGUSER", "postgres")
        .env("PGDATABASE", &database.name);

    if std::fs::read_to_string(path).unwrap().contains("$MARIADB") {
        let mut client = Database::new("mysql", Workspace::new(&[])).client;
        // The last word names a database, and a check makes its own.
        client.pop();
        bash.env("MARIADB", client.join(" "));
    }

    let outcome = run(&mut bash, "");
    assert_eq!(outcome.status, 0, "{}{}", outcome.stderr, outcome.stdout);
}
