//! The Makefile, with the engines and clients that the shell checks do not try.

use crate::servers::Database;
use crate::workspace::{Workspace, run};

pub fn builds_and_resumes(dialect: &str) {
    builds_and_resumes_through(dialect, "");
}

/// The script goes to the first command, whose failure counts though the last succeeds.
pub fn takes_a_pipeline_as_its_client(dialect: &str) {
    builds_and_resumes_through(dialect, " | cat");
}

fn builds_and_resumes_through(dialect: &str, pipeline: &str) {
    let project = Workspace::new(&[
        (
            "models/ticks.sql",
            "{{ config(materialized='incremental') }} select 1 as id",
        ),
        (
            "models/copied.sql",
            "{{ config(materialized='table') }} select t.id from {{ ref('ticks') }} as t, not_yet",
        ),
    ]);
    let database = Database::new(dialect, project);
    database.project.delsert("compile").succeeds();

    let folder = format!("target/{dialect}");
    let client = format!("CLIENT={}{pipeline}", database.client.join(" "));
    let make = |goal: &str| {
        run(
            database
                .project
                .command("make")
                .args(["-C", &folder, &client, goal]),
            "",
        )
    };

    make("all").fails_with(&["not_yet", "FAILED: copied"]);
    database.rows("create table not_yet as select 1 as n");
    make("resume").succeeds();
    assert_eq!(database.rows("select id from copied"), ["1"]);
}
