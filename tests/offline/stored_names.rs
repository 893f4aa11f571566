//! Names that scripts leave in a database.
//!
//! The expected ones are those of release 0.1.0, and may never change.

use crate::workspace::Workspace;

const MODEL: &str = r#"{{ config(
    materialized='incremental',
    unique_key=['id', '"it\'s côté"'],
    indexes=[
        {'columns': ['id']},
        {'columns': ['day desc', '"it\'s côté"', 'lower("A b")'], 'unique': true, 'type': 'BTREE'},
    ],
) }} select * from raw"#;

fn stream(dialect: &str) -> String {
    let project = Workspace::new(&[("models/orders.sql", MODEL)]);
    let command = format!("compile --stdout --dialect {dialect} --schema main");
    project.delsert(&command).succeeds()
}

#[test]
fn configured_indexes_keep_their_names() {
    for dialect in ["postgres", "duckdb", "sqlite"] {
        let stream = stream(dialect);
        for name in [
            "delsert_index_6c811e31651aa49c",
            "delsert_index_679c546c30d04282",
        ] {
            assert!(stream.contains(name), "no {name} on {dialect}");
        }
    }
}

#[test]
fn the_key_index_of_sqlite_keeps_its_name() {
    assert!(stream("sqlite").contains("delsert_key_55c6_59c92abbe886"));
}
