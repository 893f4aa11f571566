//! The Makefile, with the engines and clients that the shell checks do not try.

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::trials_on;
use crate::workspace::Workspace;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_on!(
        Engine::Trino,
        [make_builds_and_resumes, make_builds_in_stages]
    );
    trials.extend(trials_on!(
        Engine::Sqlite,
        [make_takes_a_pipeline_as_its_client]
    ));
    trials
}

fn make_builds_and_resumes() {
    builds_and_resumes(Engine::Trino, "");
}

fn make_builds_in_stages() {
    let colours = "{{ config(materialized='table') }} select 'red' as colour";
    let wide = "{{ config(materialized='table') }} select 1 as id {% if execute %}
        {% for row in run_query('select colour from ' ~ ref('colours')) %}, 2 as {{ row[0] }}{% endfor %}
        {% endif %} from {{ ref('colours') }}";
    let project = Workspace::new(&[("models/colours.sql", colours), ("models/wide.sql", wide)]);
    let database = Database::new(Engine::Trino, project);
    database.project.delsert("compile --staged").succeeds();

    database
        .make(&database.client.join(" "), &["all"])
        .succeeds();
    assert_eq!(database.rows("select red from wide"), ["2"]);
}

/// The script goes to the first command, whose failure counts though the last succeeds.
fn make_takes_a_pipeline_as_its_client() {
    builds_and_resumes(Engine::Sqlite, " | cat");
}

fn builds_and_resumes(engine: Engine, rest_of_pipeline: &str) {
    let ticks = "{{ config(materialized='incremental') }} select 1 as id";
    let copied = "{{ config(materialized='table') }}
        select t.id from {{ ref('ticks') }} as t, not_yet";
    let project = Workspace::new(&[("models/ticks.sql", ticks), ("models/copied.sql", copied)]);
    let database = Database::new(engine, project);
    database.project.delsert("compile").succeeds();

    let client = database.client.join(" ") + rest_of_pipeline;
    let failed = database.make(&client, &["all"]);
    failed.fails_with(&["not_yet", "FAILED: copied"]);

    // A second run of `ticks` would add a second row.
    database.rows("create table not_yet as select 1 as n");
    database.make(&client, &["resume"]).succeeds();
    assert_eq!(database.rows("select id from copied"), ["1"]);
}
