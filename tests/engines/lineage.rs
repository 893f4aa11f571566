//! A seeded property test of lineage: a change to a source's column leaves alone all the columns
//! that lineage does not connect to it.

use std::collections::BTreeSet;

use fastrand::Rng;
use libtest_mimic::Trial;
use serde_json::Value as Json;

use crate::database::Database;
use crate::engine::Engine;
use crate::on_each;
use crate::workspace::Workspace;

const SOURCES: [&str; 2] = ["s", "t"];
const COLUMNS: [&str; 5] = ["a", "b", "c", "d", "e"];
const PROJECTS: u64 = 6;
const LAYERS: usize = 3;
const MODELS_IN_LAYER: usize = 8;

/// Each gives the five columns. `$X` and `$Y` are inputs, and `$1` to `$5` the columns in any order.
/// No result depends on the order of tied rows.
const QUERIES: [&str; 20] = [
    "select * from $X",
    "with q as (select * from $X where $1 > 0) select * from q",
    "select $1 + $2 as a, case when $3 > 1 then $4 end as b, $5 as c, 1 as d, $1 as e from $X",
    "select $1 as a, sum($2) as b, count(*) as c, max($3) as d, count(distinct $4) as e from $X group by 1",
    "select $1 as a, min($2) as b, sum($3) filter (where $4 > 1) as c, 0 as d, 0 as e from $X \
     group by $1 having max($5) > 1",
    "select distinct $1 as a, $2 as b, 0 as c, 0 as d, 0 as e from $X",
    "select rank() over (partition by $1 order by $2) as a, sum($3) over w as b, count(*) over () as c, \
     $4 as d, $5 as e from $X window w as (partition by $4)",
    "select x.$1 as a, y.$2 as b, x.$3 as c, y.$4 as d, x.$5 as e from $X x left join $Y y on x.$2 = y.$1",
    "select $1 as a, x.$2 as b, y.$3 as c, x.$4 as d, y.$5 as e from $X x left join $Y y using ($1)",
    "select $1 as a, x.$2 as b, y.$3 as c, x.$4 as d, y.$5 as e from $X x right join $Y y using ($1)",
    "select $1 as a, x.$2 as b, y.$3 as c, x.$4 as d, y.$5 as e from $X x full join $Y y using ($1)",
    "select (select max(y.$1) from $Y y where y.$2 = x.$3) as a, x.$4 as b, x.$5 as c, \
     (select count(*) from $Y) as d, 0 as e from $X x",
    "select * from $X x where exists (select * from $Y y where y.$1 = x.$2 + 1)",
    "select * from $X where $1 not in (select $2 + 2 from $Y where $2 is not null)",
    "select * from $X union all select $1, $2, $3, $4, $5 from $Y",
    "select $1 as a, $2 as b, 0 as c, 0 as d, 0 as e from $X except select $3, $4, 0, 0, 0 from $Y",
    "select $1 as a, $2 as b, 0 as c, 0 as d, 0 as e from $X order by $3, 1, 2 limit 4",
    "select x.$1 as a, z.n as b, x.$4 as c, x.$5 as d, 0 as e from $X x, \
     lateral (select sum(y.$2) as n from $Y y where y.$1 < x.$3) z",
    "select r.p as a, r.q as b, r.c, r.d, r.e from (select $1, $2, $3 as c, $4 as d, $5 as e from $X) r (p, q, c, d, e)",
    "select $1 as a, $2 as b, (array(select y.$3 from $Y y order by y.$4, 1))[1] as c, 0 as d, 0 as e from $X",
];

const POSTGRES_QUERIES: [&str; 2] = [
    "select generate_series(1, $1::int % 3) as a, $2 as b, $3 as c, $4 as d, 0 as e from $X",
    "select distinct on ($1) $1 as a, $2 as b, 0 as c, 0 as d, 0 as e from $X order by $1, $3, $2",
];

const DUCKDB_QUERIES: [&str; 3] = [
    "select unnest(range($1::int % 3)) as a, $2 as b, $3 as c, $4 as d, 0 as e from $X",
    "select $1 as a, $2 % 2 as b, sum($3) + 1 as c, count(*) as d, max($4) as e from $X group by all",
    "select * from $X qualify rank() over (partition by $1 order by $2) = 1",
];

pub fn trials() -> Vec<Trial> {
    let engines = [Engine::Postgres, Engine::DuckDb];
    on_each(&engines, "lineage_is_sound", |engine| {
        let spared: usize = (0..PROJECTS).map(|seed| check_project(engine, seed)).sum();

        // A lineage that connected everything would pass, having shown nothing.
        let pairs =
            PROJECTS as usize * LAYERS * MODELS_IN_LAYER * SOURCES.len() * COLUMNS.len().pow(2);
        assert!(
            spared > pairs / 2,
            "only {spared} of {pairs} pairs are unrelated"
        );
    })
}

/// Returns how many pairs of a source's column and a model's were unrelated.
fn check_project(engine: Engine, seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let database = Database::new(engine, Workspace::new(&[]));
    let models = write_models(&database.project, engine, &mut random);

    for source in SOURCES {
        let rows: Vec<String> = (0..6).map(|_| random_row(&mut random)).collect();
        let columns = COLUMNS.join(" int, ");
        let rows = rows.join("), (");
        database.rows(&format!(
            "create table {source} ({columns} int); insert into {source} values ({rows})"
        ));
    }
    database.build("");

    let mut spared = 0;
    for source in SOURCES {
        for (position, column) in COLUMNS.iter().enumerate() {
            let reached = reached_from(&database.project, &format!("{source}.{column}+"));
            let mut query = String::new();
            for model in models
                .iter()
                .filter(|it| !reached.contains(&format!("{it} (rows)")))
            {
                let mut unrelated = COLUMNS.to_vec();
                unrelated.retain(|it| !reached.contains(&format!("{model}.{it}")));
                spared += unrelated.len();
                unrelated.push("0");
                query += &format!("select '{model}', {} from {model};\n", unrelated.join(", "));
            }

            let other = COLUMNS[(position + 1) % COLUMNS.len()];
            let change = format!(
                "update {source} set {column} = (coalesce({column}, 1) + coalesce({other}, 0) + 1) % 4"
            );
            let before = database.rows(&query);
            database.rows(&change);
            let after = database.rows(&query);

            if let Some(changed) = first_difference(&before, &after) {
                let model = changed.split('|').next().unwrap();
                let lineage = database
                    .project
                    .delsert(&format!("lineage +{model}"))
                    .stdout;
                let sql = database.project.read(&format!("models/{model}.sql"));
                panic!("seed {seed}: {source}.{column} changed {model}\n{sql}\n{lineage}");
            }
        }
    }
    spared
}

fn first_difference<'a>(before: &'a [String], after: &'a [String]) -> Option<&'a String> {
    let same = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    before.get(same).into_iter().chain(after.get(same)).min()
}

fn random_row(random: &mut Rng) -> String {
    let cell = |_| {
        random
            .choice(["null", "0", "1", "2", "3", "1", "2"])
            .unwrap()
    };
    COLUMNS.map(cell).join(", ")
}

/// Returns the names of the models. The columns of `s` are known, and those of `t` are not.
fn write_models(project: &Workspace, engine: Engine, random: &mut Rng) -> Vec<String> {
    let mut queries = QUERIES.to_vec();
    queries.extend(match engine {
        Engine::Postgres => &POSTGRES_QUERIES[..],
        _ => &DUCKDB_QUERIES[..],
    });
    let listed = format!(
        "{{{{ config(materialized='ephemeral') }}}} select {} from s",
        COLUMNS.join(", ")
    );
    project.write("models/listed.sql", listed);
    project.write("models/starred.sql", "select * from t");

    let mut inputs = vec!["listed".to_owned(), "starred".to_owned()];
    for _ in 0..LAYERS {
        let earlier = inputs.len();
        for _ in 0..MODELS_IN_LAYER {
            let mut sql = queries[random.usize(..queries.len())].to_owned();
            for input in ["$X", "$Y"] {
                let name = &inputs[random.usize(..earlier)];
                sql = sql.replace(input, &format!("{{{{ ref('{name}') }}}}"));
            }
            let mut columns = COLUMNS;
            random.shuffle(&mut columns);
            for (position, column) in columns.iter().enumerate() {
                sql = sql.replace(&format!("${}", position + 1), column);
            }

            let name = format!("m{:02}", inputs.len());
            project.write(&format!("models/{name}.sql"), sql);
            inputs.push(name);
        }
    }
    inputs.split_off(2)
}

/// The names of the vertices. A model whose unnamed columns are reached counts as reached in all.
fn reached_from(project: &Workspace, request: &str) -> BTreeSet<String> {
    let printed = project
        .delsert(&format!("lineage {request} --format json"))
        .succeeds();
    let graph: Json = serde_json::from_str(&printed).unwrap();

    let mut names = BTreeSet::new();
    for vertex in graph["vertices"].as_array().unwrap() {
        assert_ne!(vertex["kind"], "unknown", "{vertex}");
        let name = vertex["name"].as_str().unwrap();
        names.insert(name.replace("(other columns)", "(rows)"));
    }
    names
}
