//! Seeded property tests of the scripts.

use crate::servers::Database;
use crate::workspace::Workspace;

type Key = [Option<u8>; 2];
type Row = (Key, u32);

/// What delete+insert on the first `width` columns should leave, or `None` if the run has to fail.
fn expected(stored: &[Row], batch: &[Row], width: usize, null_keys: &str) -> Option<Vec<Row>> {
    let count = |rows: &[Row], key: &Key| rows.iter().filter(|(other, _)| other[..width] == key[..width]).count();
    let has_null = |key: &Key| key[..width].contains(&None);
    if null_keys == "guarded" && batch.iter().any(|(key, _)| has_null(key) && count(stored, key) > count(batch, key)) {
        return None;
    }
    let stays = |(key, _): &&Row| count(batch, key) == 0 || null_keys == "distinct" && has_null(key);
    Some(stored.iter().filter(stays).chain(batch).copied().collect())
}

fn printed(rows: &[Row], separator: &str) -> Vec<String> {
    let cell = |value: Option<u8>| value.map_or("NULL".to_owned(), |value| value.to_string());
    let mut lines: Vec<String> =
        rows.iter().map(|([a, b], serial)| [cell(*a), cell(*b), serial.to_string()].join(separator)).collect();
    lines.sort();
    lines
}

pub fn random_batches(dialect: &str) {
    let (mut random, rounds) = (fastrand::Rng::with_seed(7), if dialect == "trino" { 3 } else { 12 });
    for (width, null_keys) in [(1, "guarded"), (2, "guarded"), (1, "match"), (2, "match"), (2, "distinct")] {
        let setting = if null_keys == "guarded" {
            String::new()
        } else {
            format!(", meta={{'delsert': {{'null_keys': '{null_keys}'}}}}")
        };
        let model = format!(
            "{{{{ config(materialized='incremental', unique_key={:?}{setting}) }}}} select a, b, serial from incoming",
            &["a", "b"][..width]
        );
        let database = Database::new(dialect, Workspace::new(&[("models/stored_rows.sql", &model)]));
        database.rows("create table incoming (a int, b int, serial int)");
        let (stream, mut stored, mut serial) = (database.stream(""), vec![], 0);
        for _ in 0..rounds {
            let mut row = |random: &mut fastrand::Rng| {
                ([(); 2].map(|()| Some(random.u8(0..4)).filter(|value| *value > 0)), (serial += 1, serial).1)
            };
            let batch: Vec<Row> = (0..random.usize(0..7)).map(|_| row(&mut random)).collect();
            let insert = if batch.is_empty() {
                String::new()
            } else {
                format!("insert into incoming values ({});", printed(&batch, ", ").join("), ("))
            };
            database.rows(&format!("delete from incoming; {insert}"));
            match expected(&stored, &batch, width, null_keys) {
                Some(rows) => stored = (database.pipe(&stream).succeeds(), rows).1,
                None => database.pipe(&stream).fails_with(&["null_keys"]),
            }
            assert_eq!(
                database.rows("select a, b, serial from stored_rows"),
                printed(&stored, "|"),
                "{width} columns, {null_keys}, {batch:?}"
            );
        }
    }
}

pub fn cut_stream(dialect: &str) {
    let project = Workspace::new(&[
        (
            "models/loaded.sql",
            "{{ config(materialized='incremental', unique_key='id') }} select id, v from incoming where id > 0",
        ),
        ("models/rebuilt.sql", "{{ config(materialized='table') }} select id, v from {{ ref('loaded') }} where id > 0"),
    ]);
    let database = Database::new(dialect, project);
    database.rows("create table incoming (id int, v int)");
    database.build("");
    database.rows("insert into incoming values (2, 21), (3, 31)");
    let (stream, mut random) = (database.stream(""), fastrand::Rng::with_seed(11));
    // Just before a WHERE is where a cut does the most harm.
    let harmful = ["where", "insert into", "commit", "rename", "delsert_main("]
        .into_iter()
        .flat_map(|word| stream.match_indices(word).map(|(at, _)| at));
    let mut cuts: Vec<usize> = harmful.collect();
    random.shuffle(&mut cuts);
    cuts.truncate(40);
    cuts.extend((0..15).map(|_| random.usize(..stream.len())).chain([stream.find("[2/2]").unwrap(), stream.len()]));

    let (old, new, mut seen) = (["1|10", "2|20"], ["1|10", "2|21", "3|31"], std::collections::BTreeSet::new());
    for (round, cut) in cuts.into_iter().enumerate() {
        database.rows(
            &["loaded", "rebuilt"]
                .map(|table| format!("delete from {table}; insert into {table} values (1, 10), (2, 20);"))
                .concat(),
        );
        let flags: &[&str] = if dialect == "postgres" && round % 2 == 0 { &["-1", "-f", "-"] } else { &[] };
        database.pipe_with(flags, &stream[..stream.floor_char_boundary(cut)]);
        let tables = ["loaded", "rebuilt"].map(|table| database.rows(&format!("select id, v from {table}")));
        assert!(tables.iter().all(|rows| *rows == old || *rows == new), "cut at {cut}: {tables:?}");
        seen.insert(tables.map(|rows| rows == new));
    }
    assert!(
        seen.contains(&[false, false]) && seen.contains(&[true, true]) && !seen.contains(&[false, true]),
        "{seen:?}"
    );
}
