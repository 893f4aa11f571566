//! DuckDB's scripts under runners that go on after an error.

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::trials_on;
use crate::workspace::Workspace;

/// Each has a step that cannot be parsed or bound. On DuckDB 1.5 that does not end a transaction.
const BROKEN: [&str; 9] = [
    "config(materialized='incremental', unique_key='id', \
     incremental_predicates=['missing = 1'], pre_hook=wipe)",
    "config(materialized='incremental', unique_key='missing + 1', pre_hook=wipe)",
    "config(materialized='incremental', unique_key='id', incremental_strategy='merge', \
     merge_update_columns=['id'], incremental_predicates=['DBT_INTERNAL_SOURCE.gone = 2'], pre_hook=wipe)",
    "config(materialized='incremental', unique_key='id', post_hook='insert into missing values (1)')",
    "config(materialized='incremental', unique_key='id', post_hook='delete form log')",
    "config(materialized='incremental', pre_hook=[wipe, 'drop table raw'], post_hook=after_commit(wipe))",
    "config(materialized='table', pre_hook=[wipe, 'drop table raw'])",
    "config(materialized='view', pre_hook=[wipe, 'drop table raw'])",
    "config(materialized='table', indexes=[{'columns': ['missing']}])",
];

const SETUP: &str = "
    create table m as select 1 as id, 1 as n;
    create table raw as select 1 as id, 2 as n;
    create table log as select 1 as id";

pub fn trials() -> Vec<Trial> {
    trials_on!(
        Engine::DuckDb,
        [a_failed_step_commits_nothing_under_any_runner]
    )
}

fn a_failed_step_commits_nothing_under_any_runner() {
    // A script that follows the broken one must not commit what that one left open.
    let project = Workspace::new(&[("models/z.sql", "select 1 as id")]);
    let database = Database::new(Engine::DuckDb, project);
    database.rows(SETUP);

    for config in BROKEN {
        let model =
            format!("{{% set wipe = 'delete from log' %}}{{{{ {config} }}}} select * from raw");
        database.project.write("models/m.sql", model);

        let as_one_input = database.stream("--plain");
        let one_at_a_time = as_one_input.replace("\n; ", "\n;\n");
        for stream in [as_one_input, one_at_a_time] {
            assert_ne!(database.pipe(&stream).status, 0, "{config}");
            assert_eq!(
                database.rows("select m.n, raw.n from m, raw, log"),
                ["1|2"],
                "{config}"
            );
        }
    }
}
