//! Names that one engine takes and another refuses.

use super::{faults, sample_table};
use crate::resolve::resolve;
use crate::sql::tests::{parsed, syntax_of};

/// Each query, with the engines for which it has a fault. The others that can parse it take it.
const CASES: [(&str, &str); 20] = [
    (
        "select a + 1 as n, n * 2 as m from t",
        "postgres sqlite mysql trino",
    ),
    (
        "select z + 1 as z from t",
        "postgres duckdb sqlite mysql trino",
    ),
    (
        "select a + 1 as n, (select n) as m from t",
        "postgres sqlite trino",
    ),
    (
        "select b as n, sum(a) over (order by n) as m from t",
        "postgres sqlite trino",
    ),
    (
        "select b from t window w as (order by z)",
        "postgres mysql trino",
    ),
    (
        "select b as n from t group by b having n > ''",
        "postgres trino",
    ),
    ("select b as n from t group by n", "trino"),
    (
        "select count(*) from t where z > 1",
        "postgres duckdb sqlite mysql trino",
    ),
    ("select t.a from t, u order by a", "sqlite"),
    (
        "select t.a from t, u group by a",
        "postgres duckdb sqlite trino",
    ),
    (
        "select a from t join u using (a), t as v",
        "postgres sqlite mysql trino",
    ),
    (
        "select b from t join t as v using (a)",
        "postgres duckdb sqlite mysql trino",
    ),
    (
        "select 1 from t, u join u as v on t.a = v.a",
        "postgres mysql trino",
    ),
    (
        "select 1 from t, u join t as v using (b)",
        "postgres duckdb mysql trino",
    ),
    (
        "select a from t union select a as n from u order by n",
        "postgres mysql trino",
    ),
    (
        "select a from t union select a from u order by z",
        "postgres duckdb sqlite mysql trino",
    ),
    (
        "with x as (select b as q) select (select q from x) from t",
        "postgres duckdb mysql trino",
    ),
    (
        "select 1 from t where 0 and z = 1",
        "postgres duckdb mysql trino",
    ),
    (
        "select é from (select 1 as É) as x",
        "postgres duckdb sqlite",
    ),
    (
        "select f(b, x -> x > 1 and x < a) from t",
        "postgres sqlite mysql",
    ),
];

#[test]
fn each_engine_has_its_own_scopes() {
    for (sql, expected) in CASES {
        let engines = ["postgres", "duckdb", "sqlite", "mysql", "trino"].into_iter();
        let refusing: Vec<&str> = engines.filter(|it| !faults(it, sql).is_empty()).collect();
        assert_eq!(refusing.join(" "), expected, "{sql}");
    }
}

#[test]
fn a_name_that_no_table_lists_can_be_right() {
    let long = "n".repeat(63);
    for (engine, sql) in [
        (
            "postgres",
            &*format!("select 1 as {long}a order by {long}b"),
        ),
        ("postgres", "select t.pg_typeof, normalize(b, nfc) from t"),
        ("duckdb", "select unnest([1]) as n, n + 1, alias.n from t"),
        ("duckdb", "select * from read_csv('f', header = true)"),
        ("mysql", "select @x from t"),
        ("trino", "select \"$path\" from t"),
    ] {
        assert_eq!(faults(engine, sql), "", "{sql}");
    }
}

#[test]
fn a_quoted_name_that_may_be_a_string_is_only_doubted() {
    let syntax = syntax_of("sqlite");
    let query = parsed("select \"z\" from t", syntax);
    let resolved = resolve(&query, syntax, &sample_table).unwrap();
    assert!(resolved.faults().next().unwrap().doubt().is_some());
    assert!(resolved.columns().is_none());
}

#[test]
fn a_long_from_clause_is_searched_as_a_short_one_is() {
    let mut from = "t".to_owned();
    for n in 0..1000 {
        from += &format!(" join (select 1 as c{n}) as x{n} on x{n}.c{n} = a");
    }
    let sql =
        format!("select c999, c1000, x500.c501, x1000.a, c7 from {from}, (select 1 as c7) as y");
    assert_eq!(
        faults("postgres", &sql),
        "MissingColumn c1000, MissingColumn c501, MissingTable x1000, AmbiguousColumn c7"
    );
}
