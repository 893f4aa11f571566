//! When the syntax tree shows that a key is the query's GROUP BY.

use delsert::sql::CheckedQuery;

fn is_grouped(sql: &str, key: &[&str]) -> bool {
    let syntax = delsert::dialect::named("duckdb").unwrap().syntax();
    let key: Vec<String> = key.iter().map(|name| name.to_string()).collect();
    CheckedQuery::new(sql, syntax)
        .unwrap()
        .parse()
        .unwrap()
        .is_grouped_by(&key, syntax)
}

#[test]
fn a_key_that_is_the_grouping_is_found() {
    for sql in [
        "select day, sum(n) from t group by day",
        "select t.day, sum(n) from t group by day",
        "select sum(n), seen::date as day from t group by 2",
        "select seen::date as day, sum(n) from t group by seen::date",
        "select seen::date as day, sum(n) from t group by day having count(*) > 1 order by 1",
        "select day, sum(n) / count(*) as mean from t group by all",
        "with a as (select d, count(*) from t group by d), b as (select d as day from a) select * from b where true",
        "select * from (select day from t join u using (id) group by day) as inner_rows",
        "with a as (select day from t group by 1) select * from (with a as (select * from a) select * from a) as b",
    ] {
        assert!(is_grouped(sql, &["day"]), "{sql}");
    }
    assert!(is_grouped(
        "select a, b, count(*) from t group by b, a",
        &["a", "b"]
    ));
}

#[test]
fn anything_less_certain_is_not() {
    for sql in [
        "select day, n from t -- group by day",
        "select day, item, sum(n) from t group by day, item",
        "select day, sum(n) from t group by day, item",
        "select day, item, sum(n) from t group by all",
        "select day, sum(n) from t group by rollup (day)",
        "select day::date as day, sum(n) from t group by day",
        "select max(seen) as day from t group by day",
        "select *, day from t group by 2",
        "select day from t group by 0",
        "select day, n from t where n in (select max(n) from t group by day)",
        "select day from t group by day union all select day from u",
        "with a as (select day from t group by day) select day, n from a join u using (day)",
        "with a as (select day, max(seen) as last from t group by day) select last as day from a",
        "with a as (select day, sum(n) from t group by day) select * from a as b (n, day)",
        "with a as (select day from t group by day) select * from other.a",
        "with a as (select day from t group by day) select * replace (null as day) from a",
    ] {
        assert!(!is_grouped(sql, &["day"]), "{sql}");
    }
}
