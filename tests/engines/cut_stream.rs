//! A seeded property test of streams that are cut short.

use std::collections::BTreeSet;

use fastrand::Rng;
use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::on_each;
use crate::workspace::Workspace;

const LOADED: &str = "{{ config(materialized='incremental', unique_key='id') }} \
    select id, v from incoming where id > 0";
const REBUILT: &str = "{{ config(materialized='table') }} \
    select id, v from {{ ref('loaded') }} where id > 0";

const RESTORE_OLD_ROWS: &str = "
    delete from loaded; insert into loaded values (1, 10), (2, 20);
    delete from rebuilt; insert into rebuilt values (1, 10), (2, 20);";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rows {
    Old,
    New,
}

pub fn trials() -> Vec<Trial> {
    let name = "a_cut_stream_leaves_each_table_old_or_new";
    on_each(&Engine::FAST, name, leaves_each_table_old_or_new)
}

fn leaves_each_table_old_or_new(engine: Engine) {
    let project = Workspace::new(&[
        ("models/loaded.sql", LOADED),
        ("models/rebuilt.sql", REBUILT),
    ]);
    let database = Database::new(engine, project);
    database.rows("create table incoming (id int, v int)");
    database.build("");
    database.rows("insert into incoming values (2, 21), (3, 31)");
    let stream = database.stream("");

    let mut seen = BTreeSet::new();
    for (round, cut) in cuts(&stream).into_iter().enumerate() {
        database.rows(RESTORE_OLD_ROWS);

        let start = &stream[..stream.floor_char_boundary(cut)];
        if engine == Engine::Postgres && round % 2 == 0 {
            database.pipe_with(&["--single-transaction", "-f", "-"], start);
        } else {
            database.pipe(start);
        }

        let loaded = rows_of(&database, "loaded", cut);
        let rebuilt = rows_of(&database, "rebuilt", cut);
        seen.insert((loaded, rebuilt));
    }

    assert!(seen.contains(&(Rows::Old, Rows::Old)), "{seen:?}");
    assert!(seen.contains(&(Rows::New, Rows::New)), "{seen:?}");
    assert!(!seen.contains(&(Rows::Old, Rows::New)), "{seen:?}");
}

/// The offsets at which the stream is cut.
fn cuts(stream: &str) -> Vec<usize> {
    let mut random = Rng::with_seed(11);

    // A cut does the most harm just before these words: a DELETE could lose its WHERE, for one.
    // The runtime is left to the random cuts, since it has far more of them than the scripts.
    let first_script = stream.find("[1/2]").unwrap();
    let mut cuts = vec![];
    for word in ["where", "insert into", "commit", "rename", "delsert_main("] {
        let offsets = stream[first_script..].match_indices(word);
        cuts.extend(offsets.map(|(offset, _)| first_script + offset));
    }
    random.shuffle(&mut cuts);
    cuts.truncate(40);

    for _ in 0..15 {
        cuts.push(random.usize(..stream.len()));
    }
    let between_the_scripts = stream.find("[2/2]").unwrap();
    cuts.extend([between_the_scripts, stream.len()]);
    cuts
}

fn rows_of(database: &Database, table: &str, cut: usize) -> Rows {
    let rows = database.rows(&format!("select id, v from {table}"));
    if rows == ["1|10", "2|20"] {
        return Rows::Old;
    }
    assert_eq!(rows, ["1|10", "2|21", "3|31"], "{table}, cut at {cut}");
    Rows::New
}
