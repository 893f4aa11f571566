//! The Makefile on an engine that the shell checks do not start.

use crate::servers::Database;
use crate::workspace::{Workspace, run};

pub fn builds_and_resumes(dialect: &str) {
    let project = Workspace::new(&[
        ("models/ticks.sql", "{{ config(materialized='incremental') }} select 1 as id"),
        ("models/copied.sql", "{{ config(materialized='table') }} select t.id from {{ ref('ticks') }} as t, not_yet"),
    ]);
    let database = Database::new(dialect, project);
    database.project.delsert("compile").succeeds();

    let folder = format!("target/{dialect}");
    let client = format!("CLIENT={}", database.client.join(" "));
    let make = |goal: &str| run(database.project.command("make").args(["-C", &folder, &client, goal]), "");

    make("all").fails_with(&["not_yet", "FAILED: copied"]);
    database.rows("create table not_yet as select 1 as n");
    make("resume").succeeds();
    assert_eq!(database.rows("select id from copied"), ["1"]);
}
