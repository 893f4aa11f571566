//! What other nodes say about a filter that looks finer than the key.

use crate::workspace::Workspace;

const PROFILE: &str =
    "shop: {target: dev, outputs: {dev: {type: postgres, dbname: db, schema: public}}}";
const DAILY: &str = "{{ config(materialized='incremental', unique_key=['id', 'day']) }} \
    select id, ts::date as day, count(*) as n from {{ ref('passed') }} \
    {% if is_incremental() %} where ts >= now() - interval '3 days' {% endif %} group by 1, 2";

/// `daily` reads `time` through two models, the second of which has `tests` on its `id`.
fn warns(time: &str, tests: &str) -> bool {
    let staged = format!("select id, {time} as ts from {{{{ ref('rides') }}}}");
    let yaml = format!("models: [{{name: passed, columns: [{{name: id, tests: [{tests}]}}]}}]");
    let project = Workspace::new(&[
        ("profiles.yml", PROFILE),
        (
            "seeds/rides.csv",
            "id,ts,d\n1,2024-01-01 10:00:00,2024-01-01\n",
        ),
        ("models/staged.sql", &staged),
        ("models/passed.sql", "select * from {{ ref('staged') }}"),
        ("models/passed.yml", &yaml),
        ("models/daily.sql", DAILY),
    ]);

    let outcome = project.delsert("compile");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stderr.contains("only a part of one day")
}

#[test]
fn a_time_that_was_truncated_upstream_has_no_part_of_a_day() {
    for (time, expected) in [
        ("ts", true),
        ("date_trunc('hour', ts)", true),
        ("date_trunc('day', ts)", false),
        ("date_trunc('week', ts)", false),
        ("d::timestamp", false),
    ] {
        assert_eq!(warns(time, ""), expected, "{time}");
    }
}

#[test]
fn a_key_with_a_unique_column_has_one_time_in_each_group() {
    assert!(warns("ts", "not_null"));
    assert!(!warns("ts", "unique"));
}
