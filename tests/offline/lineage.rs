//! `delsert lineage`.

use serde_json::{Value as Json, json};

use crate::workspace::Workspace;

const PROFILE: &str =
    "shop: {target: dev, outputs: {dev: {type: postgres, dbname: db, schema: public}}}";
const SOURCES: &str = "sources: [{name: raw, tables: [{name: orders, config: {event_time: at}}]}]";
const ORDERS: &str = "{{ source('raw', 'orders') }}";

/// In a model, `ORDERS` stands for the source, whose columns are not known.
fn project(models: &[(&str, &str)]) -> Workspace {
    let project = Workspace::new(&[
        ("profiles.yml", PROFILE),
        ("models/sources.yml", SOURCES),
        ("seeds/sales.csv", "id,net,tax\n1,10,2\n"),
    ]);
    for (name, sql) in models {
        project.write(&format!("models/{name}.sql"), sql.replace("ORDERS", ORDERS));
    }
    project
}

/// The lines, with a dot for each level in place of the drawing.
#[track_caller]
fn tree(project: &Workspace, request: &str) -> String {
    let printed = project.delsert(&format!("lineage {request}")).succeeds();
    let dotted = ["├─ ", "└─ ", "│  ", "   "]
        .iter()
        .fold(printed, |text, it| text.replace(it, "."));
    dotted.lines().collect::<Vec<_>>().join("; ")
}

#[test]
fn a_name_is_followed_through_stars_with_no_catalog() {
    let project = project(&[
        (
            "a",
            "{{ config(materialized='ephemeral') }} select *, net + tax as gross from ORDERS where paid",
        ),
        ("b", "select * from {{ ref('a') }}"),
        ("c", "select gross as total, note from {{ ref('b') }}"),
    ]);
    assert_eq!(
        tree(&project, "+c.total"),
        "c.total; .b.gross; ..a.gross; ...raw.orders.net; ...raw.orders.tax; \
         c (rows); .b (rows); ..a (rows); ...raw.orders.paid; ...raw.orders (rows)"
    );
    assert_eq!(
        tree(&project, "raw.orders.NOTE+"),
        "raw.orders.note; .a.note; ..b.note; ...c.note"
    );
    assert_eq!(
        tree(&project, "raw.orders.gross+"),
        "raw.orders.gross  [nothing reads it]"
    );
}

#[test]
fn what_chooses_rows_is_kept_apart_from_values() {
    for (sql, expected) in [
        (
            "select count(*) as x from S",
            "m.x; .sales (rows)  [chooses rows]; m (rows); .sales (rows)",
        ),
        (
            "select 1 as x",
            "m.x  [from no column]; m (rows)  [from no table]",
        ),
        (
            "select (select max(net) from S where tax > 0) as x",
            "m.x; .sales.net; .sales.tax  [chooses rows]; .sales (rows)  [chooses rows]; m (rows)  [from no table]",
        ),
        (
            "select id as x, generate_series(1, net) from S",
            "m.x; .sales.id; m (rows); .sales.net; .sales (rows)",
        ),
        (
            "select id as x from public.sales left join other.t using (id)",
            "m.x; .sales.id; m (rows); .sales.id; .other.t.id  [outside the project]; .sales (rows); \
             .other.t (rows)  [outside the project]",
        ),
    ] {
        let project = project(&[("m", &sql.replace('S', "{{ ref('sales') }}"))]);
        assert_eq!(tree(&project, "+m.x"), expected, "{sql}");
    }

    let project = project(&[(
        "m",
        "select id, sum(net) / 2 as x from {{ ref('sales') }} group by all",
    )]);
    assert_eq!(
        tree(&project, "sales.net+ --dialect duckdb"),
        "sales.net; .m.x"
    );
}

#[test]
fn what_is_unknown_says_so_and_reaches_every_parent() {
    for (start, reason) in [
        ("select id as x ~~~ ) (", "it does not compile"),
        ("select id as x x x", "its query cannot be parsed"),
        (
            "{{ config(meta={'delsert': {'check_sql': false}}) }} select id as x",
            "it has check_sql: false",
        ),
        (
            "{% set r = run_query('select max(n) from t') %} \
             select {% if execute %}{{ r.rows[0][0] }}{% endif %} as x",
            "its template reads the result of a query",
        ),
        (
            "{{ config(materialized='table', post_hook='update {{ this }} set x = 0') }} select id as x",
            "a hook or macro writes to it",
        ),
    ] {
        let project = project(&[
            ("m", &format!("{start} from {{{{ ref('sales') }}}}")),
            ("n", "select x as y from {{ ref('m') }}"),
        ]);
        let upstream = tree(&project, "+n.y");
        assert!(
            upstream.contains(&format!("m (unknown: {reason})")),
            "{upstream}"
        );
        assert!(upstream.contains("sales.tax"), "{upstream}");
        assert!(tree(&project, "sales.tax+").contains("n.y"), "{reason}");
    }
}

#[test]
fn a_table_that_a_hook_fills_leads_to_what_the_hook_reads() {
    for hooks in [
        "'create temp table staged as select * from public.sales'",
        "'insert into staged select * from public.sales'",
        "['create table one as select * from public.sales', 'create view staged as select * from one']",
    ] {
        let sql = format!("{{{{ config(pre_hook={hooks}) }}}} select tax as x from staged");
        let project = project(&[("m", &sql)]);
        assert!(tree(&project, "+m.x").contains("sales.tax"), "{hooks}");
        assert!(tree(&project, "sales.tax+").contains("m.x"), "{hooks}");
    }
}

#[test]
fn a_hook_that_only_reads_the_table_hides_nothing() {
    let sql = "{{ config(materialized='table', post_hook=['insert into audit select count(*) from {{ this }}', \
               'alter table {{ this }} add primary key (id)']) }} select id from {{ ref('sales') }}";
    let project = project(&[("m", sql)]);
    assert_eq!(
        tree(&project, "+m.id"),
        "m.id; .sales.id; m (rows); .sales (rows)"
    );
}

#[test]
fn later_runs_keys_windows_and_snapshots_count() {
    let project = project(&[
        (
            "later",
            "{{ config(materialized='incremental', unique_key='id') }} select id, net from {{ ref('sales') }} \
             {% if is_incremental() %} where tax > (select max(net) from {{ this }}) {% endif %}",
        ),
        (
            "batched",
            "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='day', \
             batch_size='day', begin='2024-01-01', unique_key='day') }} select day from ORDERS",
        ),
    ]);
    project.write(
        "snapshots/history.sql",
        "{% snapshot history %} {{ config(unique_key='id', strategy='timestamp', updated_at='seen') }} \
         select * from {{ source('raw', 'orders') }} {% endsnapshot %}",
    );

    assert_eq!(
        tree(&project, "sales.tax+"),
        "sales.tax; .later (rows); ..later (rows)  [see above]"
    );
    assert!(tree(&project, "later.net+").starts_with("later.net; .later (rows)"));
    assert!(tree(&project, "later.id+").starts_with("later.id; .later (rows)"));
    assert!(tree(&project, "raw.orders.at+").contains("batched (rows)"));
    assert!(
        tree(&project, "+history.dbt_valid_from").starts_with(
            "history.dbt_valid_from; .history.seen; ..raw.orders.seen; .history (rows)"
        )
    );
}

#[test]
fn names_may_have_versions_dots_and_capitals() {
    let project = project(&[
        ("m_v1", "select net as \"Net.Sum\" from {{ ref('sales') }}"),
        (
            "m_v2",
            "select tax as \"a\"\"]<b>\" from {{ ref('sales') }}",
        ),
    ]);
    project.write(
        "models/m.yml",
        "models: [{name: m, versions: [{v: 1}, {v: 2}]}]",
    );

    for request in [
        "+m.v1.Net.Sum",
        "+shop.m.v1.Net.Sum",
        "'+model.shop.m.v1.\"Net.Sum\"'",
    ] {
        assert!(tree(&project, request).starts_with("m.v1.Net.Sum; .sales.net"));
    }
    let chart = project.delsert("lineage +m --format mermaid").succeeds();
    assert!(chart.contains("n0[\"m.v2.a#34;#93;#60;b#62;\"]"), "{chart}");

    project
        .delsert("lineage +sale.net")
        .fails_with(&["did you mean `sales`?"]);
    project
        .delsert("lineage sales.nett+")
        .fails_with(&["did you mean `net`?"]);
    project.delsert("lineage +").fails_with(&["names no model"]);
}

#[test]
fn the_json_has_its_documented_shape() {
    let project = project(&[(
        "priced",
        "select net + tax as gross from {{ ref('sales') }}",
    )]);
    let printed = project
        .delsert("lineage sales.tax+ --format json")
        .succeeds();
    assert_eq!(
        serde_json::from_str::<Json>(&printed).unwrap(),
        json!({
            "version": 1,
            "start": [0],
            "vertices": [
                {"id": 0, "name": "sales.tax", "kind": "column", "node": "sales",
                 "unique_id": "seed.shop.sales", "column": "tax", "reason": null},
                {"id": 1, "name": "priced.gross", "kind": "column", "node": "priced",
                 "unique_id": "model.shop.priced", "column": "gross", "reason": null},
            ],
            "edges": [{"from": 0, "to": 1, "role": "value"}],
        })
    );
}

#[test]
fn a_chain_of_diamonds_prints_a_few_short_lines_for_each_model() {
    const MODELS: usize = 300;
    let project = project(&[("m0", "select 1 as a, 2 as b")]);
    for number in 1..MODELS {
        let sql = format!(
            "select a + b as a, a - b as b from {{{{ ref('m{}') }}}}",
            number - 1
        );
        project.write(&format!("models/m{number}.sql"), sql);
    }

    for request in [format!("+m{}.a", MODELS - 1), "m0.a+".to_owned()] {
        let printed = project.delsert(&format!("lineage {request}")).succeeds();
        assert!(printed.contains("m0.a") && printed.contains("m299.a"));
        assert!(printed.lines().count() < 8 * MODELS);
        assert!(printed.lines().all(|line| line.chars().count() < 100));
    }
}
