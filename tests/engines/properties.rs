//! A seeded property test of streams that are cut short.

use crate::servers::Database;
use crate::workspace::Workspace;

pub fn cut_stream(dialect: &str) {
    let project = Workspace::new(&[
        (
            "models/loaded.sql",
            "{{ config(materialized='incremental', unique_key='id') }} select id, v from incoming where id > 0",
        ),
        (
            "models/rebuilt.sql",
            "{{ config(materialized='table') }} select id, v from {{ ref('loaded') }} where id > 0",
        ),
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
    cuts.extend(
        (0..15)
            .map(|_| random.usize(..stream.len()))
            .chain([stream.find("[2/2]").unwrap(), stream.len()]),
    );

    let (old, new, mut seen) = (
        ["1|10", "2|20"],
        ["1|10", "2|21", "3|31"],
        std::collections::BTreeSet::new(),
    );
    for (round, cut) in cuts.into_iter().enumerate() {
        database.rows(
            &["loaded", "rebuilt"]
                .map(|table| {
                    format!("delete from {table}; insert into {table} values (1, 10), (2, 20);")
                })
                .concat(),
        );
        let flags: &[&str] = if dialect == "postgres" && round % 2 == 0 {
            &["-1", "-f", "-"]
        } else {
            &[]
        };
        database.pipe_with(flags, &stream[..stream.floor_char_boundary(cut)]);
        let tables =
            ["loaded", "rebuilt"].map(|table| database.rows(&format!("select id, v from {table}")));
        assert!(
            tables.iter().all(|rows| *rows == old || *rows == new),
            "cut at {cut}: {tables:?}"
        );
        seen.insert(tables.map(|rows| rows == new));
    }
    assert!(
        seen.contains(&[false, false])
            && seen.contains(&[true, true])
            && !seen.contains(&[false, true]),
        "{seen:?}"
    );
}
