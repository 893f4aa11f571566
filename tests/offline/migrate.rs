//! What `migrate --allow-drops` must not drop. The scenarios run its scripts.

use crate::workspace::Workspace;

const SALES: &str = "models/sales.sql";
const INCREMENTAL: &str = "{{ config(materialized='incremental', unique_key='id') }}";

fn shop(flags: &str) -> Workspace {
    let project = Workspace::new(&[
        ("seeds/raw.csv", "id,net,note\n1,100,a\n"),
        ("models/staged.sql", "select * from {{ ref('raw') }}"),
    ]);
    write_sales(&project, "id, net, note from {{ ref('staged') }}");
    project.delsert(&format!("snapshot {flags}")).succeeds();
    project
}

fn write_sales(project: &Workspace, selected: &str) {
    project.write(SALES, format!("{INCREMENTAL} select {selected}"));
}

fn script(project: &Workspace, flags: &str) -> String {
    project
        .delsert(&format!("migrate --allow-drops {flags}"))
        .succeeds()
}

fn drops(project: &Workspace, flags: &str) -> bool {
    script(project, flags).contains("--   Drop ")
}

#[test]
fn an_exclusion_that_may_mean_a_removed_model_spares_it() {
    let project = shop("");
    project.remove(SALES);

    for excluded in [
        "sales",
        "tag:keep",
        "raw+",
        "config.materialized:incremental",
        "shop",
        "shop.sales",
    ] {
        assert!(
            !drops(&project, &format!("--exclude {excluded}")),
            "{excluded}"
        );
    }
    assert!(drops(&project, "--exclude staged path:seeds"));
}

#[test]
fn a_table_stays_while_any_sql_names_it() {
    let project = shop("--schema s");
    project.remove(SALES);

    for (sql, is_dropped) in [
        (
            "{{ config(post_hook='insert into s.sales select 1') }} select 1 as a",
            false,
        ),
        (
            "{{ config(post_hook=after_commit('delete from sales')) }} select 1 as a",
            false,
        ),
        ("select * from sales", false),
        ("select 1 as a from (s.sales cross join other)", false),
        (
            "with sales as (select 1 as a) select a as sales from sales",
            true,
        ),
        ("select * from elsewhere.sales", true),
    ] {
        project.write("models/reader.sql", sql);
        assert_eq!(drops(&project, "--schema s"), is_dropped, "{sql}");
    }
}

#[test]
fn a_source_keeps_its_table_with_a_database_that_no_query_would_name() {
    for dialect in ["mysql", "sqlite", "postgres"] {
        let flags = format!("--dialect {dialect} --schema main");
        let project = shop(&flags);
        project.remove(SALES);
        assert!(drops(&project, &flags));

        let source =
            "sources: [{name: kept, database: shop, schema: main, tables: [{name: sales}]}]";
        project.write("models/sources.yml", source);
        assert!(!drops(&project, &flags), "{dialect}");
    }
}

#[test]
fn history_stays_if_an_added_model_has_most_of_its_columns() {
    let project = shop("");
    project.remove(SALES);

    for (columns, is_dropped) in [("id, net, 1 as tax", false), ("id, 1 as tax", true)] {
        let sql = format!("{INCREMENTAL} select {columns} from {{{{ ref('raw') }}}}");
        project.write("models/orders.sql", sql);
        assert_eq!(drops(&project, ""), is_dropped, "{columns}");
    }
}

#[test]
fn a_column_stays_if_a_rename_cannot_be_ruled_out() {
    let project = shop("");
    let new_branch = "id, net, note as memo from {{ ref('staged') }}
        {% if is_incremental() and run_query('select max(id) from ' ~ this)[0][0] is not none %}
        where id > 1 {% endif %}";

    for (selected, is_dropped) in [
        (new_branch, false),
        (
            "id, net, note as memo from {{ ref('staged') }} join other using (id)",
            false,
        ),
        (
            "id, net, 1 as tax from {{ ref('staged') }} where id > 1",
            true,
        ),
        ("id, net from {{ ref('staged') }} where note > ''", true),
    ] {
        write_sales(&project, selected);
        assert_eq!(drops(&project, ""), is_dropped, "{selected}");
    }
}

#[test]
fn a_column_stays_if_a_rename_upstream_cannot_be_ruled_out() {
    for materialized in ["view", "ephemeral"] {
        let project = shop("");
        let middle = format!(
            "{{{{ config(materialized='{materialized}') }}}} select * from {{{{ ref('staged') }}}}"
        );
        project.write("models/middle.sql", middle);
        write_sales(&project, "id, net, note from {{ ref('middle') }}");
        project.delsert("snapshot").succeeds();
        write_sales(&project, "id, net, memo from {{ ref('middle') }}");

        for (staged, is_dropped) in [
            (
                "select id, net, note as memo from {{ ref('raw') }} join other using (id)",
                false,
            ),
            (
                "select id, net, 'b'::text as memo from {{ ref('raw') }}",
                true,
            ),
        ] {
            project.write("models/staged.sql", staged);
            assert_eq!(drops(&project, ""), is_dropped, "{materialized}: {staged}");
        }

        project.write("models/staged.sql", "select * from {{ ref('raw') }}");
        project.write("seeds/raw.csv", "id,net,memo\n1,100,a\n2,200,b\n");
        let script = script(&project, "-s sales");
        assert!(script.contains("note stays"), "{materialized}: {script}");
    }
}

#[test]
fn an_outer_hook_that_writes_reaches_stored_rows() {
    let project = shop("");
    let hook = "{{ config(post_hook=after_commit('update {{ this }} set net = 0')) }}";
    project.replace(SALES, "select", &format!("{hook} select"));

    let report = project.delsert("diff --fail-on never").succeeds();
    assert!(report.contains("history-not-recomputed"), "{report}");
}

#[test]
fn the_script_for_a_renamed_chain_grows_with_its_length() {
    let bytes = |length: usize| {
        let project = Workspace::new(&[("models/first.sql", "select 1 as id")]);
        let write_chain = |prefix: &str| {
            let mut parent = "first".to_owned();
            for number in 0..length {
                let config = if number % 2 == 0 { INCREMENTAL } else { "" };
                let sql = format!("{config} select id from {{{{ ref('{parent}') }}}}");
                parent = format!("{prefix}{number}");
                project.write(&format!("models/chain/{parent}.sql"), sql);
            }
        };

        write_chain("old");
        project.delsert("snapshot --dialect duckdb").succeeds();
        std::fs::remove_dir_all(project.path("models/chain")).unwrap();
        write_chain("new");

        let script = script(&project, "--dialect duckdb");
        assert_eq!(script.matches("--   Rename ").count(), length);
        script.len()
    };
    assert!(bytes(200) < bytes(100) * 21 / 10);
}
