//! Queries over `rides`, loaded into `own` by the key `k`.

use super::{Period, Tables};
use crate::resolve::{Stored, resolve};
use crate::sql::Column;
use crate::sql::tests::{parsed, syntax_of};

struct Sample;

impl Tables for Sample {
    fn is_target(&self, name: &[String]) -> bool {
        name == ["own"]
    }

    fn holds_times(&self, _: &[String], _: &str) -> bool {
        false
    }

    fn truncation(&self, _: &[String], _: &str) -> Period {
        Period::Instant
    }

    fn is_unique(&self, _: &[String], _: &str) -> bool {
        false
    }
}

fn stored(name: &[String]) -> Stored {
    if name != ["rides"] {
        return Stored::default();
    }
    let definitions = [
        ("id", "integer"),
        ("ts", "timestamp"),
        ("d", "date"),
        ("changed", "timestamp"),
    ];
    let columns = definitions.map(|(name, data_type)| Column::new(name, Some(data_type)));
    Some(columns.into_iter().collect()).into()
}

fn split_by(engine: &str, key: &[&str], sql: &str) -> Option<Period> {
    let syntax = syntax_of(engine);
    let query = parsed(sql, syntax);
    let key: Vec<String> = key.iter().map(ToString::to_string).collect();
    let resolved = resolve(&query, syntax, &stored).unwrap_or_else(|| panic!("not parsed: {sql}"));
    resolved
        .finer_filters(&key, &Sample)
        .first()
        .map(|filter| filter.period)
}

fn split(engine: &str, key: &str, filter: &str) -> Option<Period> {
    let sql = format!(
        "select {key} as k, count(*) as n, max(ts) as latest from rides where {filter} group by 1"
    );
    split_by(engine, &["k"], &sql)
}

#[test]
fn each_spelling_of_a_key_has_its_period() {
    for (engine, key, period) in [
        ("postgres", "cast(ts as date)", Period::Day),
        (
            "postgres",
            "(ts at time zone 'Asia/Tokyo')::date",
            Period::Day,
        ),
        ("postgres", "date_trunc('HOUR', ts)", Period::Hour),
        ("postgres", "date_trunc('week', ts)::date", Period::Week),
        ("postgres", "to_char(ts, 'YYYY-MM')", Period::Month),
        ("postgres", "to_char(ts, 'YYYYMMDD')::int", Period::Day),
        ("duckdb", "strftime(ts, '%Y-%m-%d %H:00')", Period::Hour),
        ("sqlite", "strftime('%Y-01-01', ts)", Period::Year),
        ("sqlite", "date(ts, 'start of month')", Period::Month),
        ("sqlite", "substr(ts, 1, 10)", Period::Day),
        ("mysql", "date_format(ts, '%Y-%m-01')", Period::Month),
        ("trino", "format_datetime(ts, 'yyyy-MM-dd')", Period::Day),
    ] {
        assert_eq!(
            split(engine, key, "ts >= current_timestamp"),
            Some(period),
            "{key}"
        );
    }
}

#[test]
fn a_bound_inside_a_day_splits_it() {
    for (engine, filter) in [
        ("postgres", "now() - '3 days'::interval <= ts"),
        ("postgres", "ts > current_date - 3"),
        ("postgres", "ts >= current_date - interval '36 hours'"),
        ("postgres", "ts >= date_trunc('hour', now())"),
        ("postgres", "ts > (select max(k) from own)"),
        (
            "postgres",
            "ts >= (select coalesce(max(latest), '1900-01-01') from own)",
        ),
        ("postgres", "ts >= timestamp '2024-01-02 12:00:00'"),
        ("postgres", "ts between '2024-01-02' and '2024-01-04'"),
        ("postgres", "ts between now() - interval '1 day' and now()"),
        (
            "postgres",
            "id > 0 and ts >= '2020-01-01' and (ts >= now() or ts is null)",
        ),
        ("duckdb", "ts >= now() - interval 3 day"),
        ("sqlite", "ts >= datetime('now', '-3 days')"),
        ("mysql", "ts >= date_sub(now(), interval 3 day)"),
        ("trino", "ts >= date_add('day', -3, localtimestamp)"),
        ("trino", "ts >= current_timestamp - interval '3' day"),
    ] {
        assert_eq!(
            split(engine, "date(ts)", filter),
            Some(Period::Day),
            "{filter}"
        );
    }
}

#[test]
fn whole_days_and_doubtful_filters_are_let_be() {
    for (engine, filter) in [
        ("postgres", "ts >= current_date - interval '48 hours'"),
        (
            "postgres",
            "ts >= date_trunc('day', now() - interval '3 days')",
        ),
        ("postgres", "ts >= date_trunc('week', now())"),
        ("postgres", "ts > current_date - interval '1 second'"),
        ("postgres", "ts >= (select max(k) from own)"),
        ("postgres", "ts >= (select max(latest)::date from own)"),
        ("postgres", "ts >= (select max(mark) from marks)"),
        ("postgres", "ts::date > now() - interval '3 days'"),
        ("postgres", "ts >= '2024-01-02' and ts < '2024-01-04'"),
        (
            "postgres",
            "ts between '2024-01-02' and '2024-01-04 23:59:59'",
        ),
        ("postgres", "ts >= '2024-01-02 09:00:00+09'"),
        ("postgres", "ts >= current_date and ts <= now()"),
        (
            "postgres",
            "ts >= now() - interval '30 days' and ts >= current_date",
        ),
        (
            "postgres",
            "ts >= now() or ts::date in (select k from late)",
        ),
        (
            "postgres",
            "ts::date in (select ts::date from rides where ts >= now())",
        ),
        ("postgres", "changed > now() - interval '3 days'"),
        ("postgres", "ts >= start_of_window(now())"),
        ("sqlite", "ts > date('now', '-3 days')"),
        ("sqlite", "ts >= datetime('now', '-3 days', 'start of day')"),
        ("mysql", "ts >= curdate() - interval 3 day"),
    ] {
        assert_eq!(split(engine, "date(ts)", filter), None, "{filter}");
    }
}

#[test]
fn whole_days_may_still_split_a_longer_period() {
    for (key, filter, splits) in [
        ("date_trunc('month', d)", "d >= current_date - 3", true),
        ("date_trunc('month', ts)", "ts::date >= '2024-02-10'", true),
        (
            "date_trunc('month', ts)",
            "ts >= date_trunc('week', now())",
            true,
        ),
        (
            "date_trunc('week', ts)",
            "ts >= date_trunc('month', now())",
            true,
        ),
        (
            "date_trunc('month', d)",
            "d > (select max(k) from own)",
            true,
        ),
        ("date_trunc('month', d)", "d > '2024-01-31'", false),
        (
            "date_trunc('month', d)",
            "d > date_trunc('month', now()) - interval '1 day'",
            false,
        ),
        (
            "date_trunc('month', d)",
            "d >= date_trunc('year', now()) - interval '1 month'",
            false,
        ),
        (
            "date_trunc('week', d)",
            "d >= (select max(k) from own) - interval '14 days'",
            false,
        ),
        ("d::date", "d > now() - interval '3 days'", false),
        (
            "(ts - interval '4 hours')::date",
            "ts >= current_date + interval '4 hours'",
            false,
        ),
        ("id", "changed > (select max(latest) from own)", false),
    ] {
        assert_eq!(
            split("postgres", key, filter).is_some(),
            splits,
            "{key}: {filter}"
        );
    }
}

#[test]
fn the_key_is_followed_through_the_query() {
    for sql in [
        "select ts::date as k, sum(id) from rides where ts > now() group by all",
        "select ts::date as k, sum(id) from rides as r where r.ts > now() group by k",
        "with a as (select * from rides where ts > now()), b as (select id, ts::date as day from a), \
         c as (select day, sum(id) as n from b group by day) select day as k, n from c",
        "select day as k, count(*) from (select ts as at, ts::date as day from rides) as a where at > now() group by 1",
        "with a as (select id, ts::date as day, count(*) as n from rides where ts > now() group by 1, 2) \
         select md5(coalesce(cast(day as text), '') || '-' || id) as k, * from a",
        "with a as (select date_trunc('hour', ts) as h, count(*) as n from rides group by 1) \
         select h::date as k, sum(n) from a where h > now() group by 1",
        "with mark as (select max(latest) as m from own) \
         select ts::date as k, count(*), max(ts) as latest from rides, mark where ts > m group by 1",
        "select date_trunc('month', at) as k, count(*) from unknown where at >= current_date group by 1",
    ] {
        assert!(split_by("duckdb", &["k"], sql).is_some(), "{sql}");
    }
}

#[test]
fn a_query_that_may_have_whole_groups_is_let_be() {
    for sql in [
        "select at::date as k, count(*) from unknown where at > now() group by 1",
        "select ts::date as k, max(ts) from rides where ts > now() group by 1",
        "select ts::date as k, id from rides where ts > now()",
        "select ts::date as k, count(*) from rides group by 1 having max(ts) > now()",
        "select * from (select ts::date as k, count(*), max(ts) as m from rides group by 1) as a where m > now()",
        "with days as (select distinct ts::date as k from rides where ts > now()) \
         select k, count(*) from days join rides on ts::date = k group by 1",
        "with days as (select ts::date as k, count(*) as n from rides where ts > now() group by 1) \
         select k, count(*) from days join rides on ts::date = k group by 1",
        "with r as (select * from rides) \
         select a.ts::date as k, count(*) from r as a join r as b on a.id = b.id where b.ts > now() group by 1",
        "with a as (select ts::date as k, count(*) as n from rides where ts > now() group by 1) \
         select a.k, a.n + coalesce(own.n, 0) as n from a left join own on own.k = a.k",
        "with a as (select ts::date as k, count(*) as n from rides where ts > now() group by 1 \
         union all select k, n from own) select k, sum(n) as n from a group by 1",
        "select ts::date as k, count(*) from rides where ts > now() and ts::date not in (select k from own) group by 1",
        "with recursive a as (select * from a) select ts::date as k, count(*) from a where ts > now() group by 1",
    ] {
        assert_eq!(split_by("duckdb", &["k"], sql), None, "{sql}");
    }
}

#[test]
fn the_finest_part_of_a_key_decides() {
    let by_day_and = |second: &str| {
        let sql = format!(
            "select ts::date as a, {second} as b, count(*) from rides \
             where ts >= date_trunc('hour', now()) group by 1, 2"
        );
        split_by("postgres", &["a", "b"], &sql)
    };
    assert_eq!(by_day_and("id"), Some(Period::Day));
    assert_eq!(by_day_and("date_trunc('hour', ts)"), None);
    assert_eq!(by_day_and("extract(hour from ts)"), None);
}
