//! Which columns a query has, and their names. The engines gave these answers.

use super::{inferred, sample_table};
use crate::resolve::{Part, resolve};
use crate::sql::tests::{parsed, syntax_of};

/// Each case is a query with no fault, and its columns' names, or `?` if they are not known.
fn check(engine: &str, cases: &[(&str, &str)]) {
    let syntax = syntax_of(engine);
    for (sql, expected) in cases {
        let query = parsed(sql, syntax);
        let resolved = resolve(&query, syntax, &sample_table);
        assert!(resolved.iter().all(|it| it.faults().count() == 0), "{sql}");

        let columns = resolved.and_then(|it| it.columns());
        let names = columns.map(|it| it.names().collect::<Vec<_>>().join(" "));
        assert_eq!(
            names.as_deref().unwrap_or("?"),
            *expected,
            "{engine}: {sql}"
        );
    }
}

#[test]
fn a_keyword_of_another_engine_is_a_name() {
    for engine in ["postgres", "sqlite", "mysql", "trino"] {
        check(
            engine,
            &[
                (
                    "select * from t semi join (select c from u) x on true",
                    "a b c",
                ),
                ("select anti.b, global.c from t anti, u global", "b c"),
                (
                    "select top, a sort from (select 1 as top, 2 as a) x",
                    "top sort",
                ),
            ],
        );
    }
    for engine in ["postgres", "duckdb", "trino"] {
        let sql = r#"select date "x", interval '1' year "y" from (select 1 as date) t"#;
        check(engine, &[(sql, "x y")]);
    }
    for engine in ["postgres", "duckdb", "sqlite", "trino"] {
        check(
            engine,
            &[(
                "select interval as p, interval - 1 as q from (select 1 as interval) x",
                "p q",
            )],
        );
    }
}

#[test]
fn an_engines_own_syntax_is_read_as_it_reads_it() {
    check(
        "postgres",
        &[("select a isnull, a and from t", "?column? and")],
    );
    check(
        "sqlite",
        &[("select date 'x', date \"y\" from (select 1 as date)", "x y")],
    );
    check(
        "mysql",
        &[(
            "select text 'x', 1 as \"y\", text div 2 z from (select 1 as text) t",
            "x y z",
        )],
    );
    check(
        "duckdb",
        &[
            ("select t.b, c from t positional join u", "b c"),
            ("select t.b, c from t asof left join u on t.a >= u.a", "b c"),
        ],
    );
}

#[test]
fn a_query_that_may_be_misread_has_no_columns_and_no_faults() {
    check(
        "postgres",
        &[
            ("select U&\"a\" as x from t", "?"),
            ("select (t.*) from t", "?"),
            ("select interval(3) '1' as x", "?"),
        ],
    );
    check("duckdb", &[("select total: a from t", "?")]);
    check("trino", &[("select ipaddress '::1'", "?")]);
    check("sqlite", &[("select 1 as true", "?")]);
    check(
        "mysql",
        &[
            ("select a /*! , b */ from t", "?"),
            ("select a 'x''y' from t", "?"),
        ],
    );
}

#[test]
fn a_column_with_no_alias_is_named_as_the_engine_names_it() {
    check(
        "postgres",
        &[
            (
                "select 1::int, 1::float(3), 'a'::char(2), a::text, '{}'::int[] from t",
                "int4 float4 bpchar a int4",
            ),
            (
                "select case when true then 1 else 1::int end, (case when true then 1 end)::text",
                "case text",
            ),
            (
                "select extract(year from c), array[1], exists (select 1), (1, 2) from u",
                "extract array exists row",
            ),
            (
                "select trim(b), trim(leading 'a' from b), (array[b])[1], (t).b from t",
                "btrim ltrim array b",
            ),
            (
                "select (select 1)::text, date '2020-01-01', now() at time zone 'utc'",
                "?column? date timezone",
            ),
        ],
    );
    check(
        "duckdb",
        &[
            ("select A, (t.B) from t", "a b"),
            ("values (1, 2)", "col0 col1"),
            ("select 1", "?"),
        ],
    );
    check(
        "sqlite",
        &[
            ("select A from t", "a"),
            ("select * from (select A from t)", "A"),
            ("values (1)", "column1"),
        ],
    );
    check("mysql", &[("select A from t", "A")]);
    check("trino", &[("select 1 as \"Id\"", "id")]);
}

#[test]
fn a_known_table_function_has_columns() {
    let sql =
        "select * from generate_series(1, 2) with ordinality g, jsonb_each('{}'), f() as x (n int)";
    let columns = "g integer, ordinality bigint, key text, value jsonb, n integer";
    assert_eq!(inferred("postgres", sql).unwrap(), columns);

    check(
        "postgres",
        &[
            (
                "select * from unnest('{}'::text[]) tag, jsonb_array_elements('[]') e",
                "tag value",
            ),
            ("select * from unnest('{}'::t[]) e", "?"),
            ("select * from mine(1) m (n)", "?"),
        ],
    );
    check(
        "duckdb",
        &[
            ("select * from range(3), range(3) r (i)", "range i"),
            ("select * from range(3) r", "?"),
            ("select unnest([]::integer[]) as n", "n"),
            ("select unnest({a: 1, b: 2}) as n", "?"),
        ],
    );
    check(
        "sqlite",
        &[("select j.key, j.json from json_each('[]') j", "key json")],
    );
    check(
        "trino",
        &[(
            "select * from unnest(array[1]) with ordinality as x (v, n)",
            "v n",
        )],
    );
    let sql = "select * from json_table('[]', '$[*]' columns (n for ordinality, v int path '$')) j";
    check("mysql", &[(sql, "n v")]);
}

#[test]
fn a_shared_column_may_belong_to_neither_side() {
    check(
        "trino",
        &[
            ("select t.*, u.* from t join u using (a)", "b c"),
            ("select a, t.* from t left join u using (a)", "a b"),
            (
                "select a from (select t.*, a from t join u using (a)) x",
                "a",
            ),
            (
                "select t.* from t join (select 1 as n) s on n = a join u using (a)",
                "b",
            ),
            ("select x.* from t x, t y join u using (a)", "a b"),
            (
                "select (select t.a from t join u using (a)) as v from t",
                "v",
            ),
        ],
    );
    let sql = "select t.a from t join u using (a)";
    assert_eq!(super::faults("trino", sql), "MissingColumn a");
    check("postgres", &[(sql, "a")]);
}

#[test]
fn a_window_function_may_pass_over_nulls_in_its_brackets() {
    let sql = "select lag(a ignore nulls) over () as x, lead(b respect nulls) over () as y from t";
    check("duckdb", &[(sql, "x y")]);
}

#[test]
fn a_star_follows_its_modifiers() {
    check(
        "duckdb",
        &[
            ("select * exclude (u.a, B) from t, u", "a c"),
            (
                "select * exclude (t.a) replace (1 as C) rename (b as z) from t, u",
                "z a C",
            ),
            ("select * replace (1 as a) from t, u", "?"),
            ("select * from t union all by name select * from u", "a b c"),
        ],
    );

    let syntax = syntax_of("duckdb");
    let query = parsed("select * exclude (z) from t", syntax);
    let resolved = resolve(&query, syntax, &sample_table).unwrap();
    assert_eq!(resolved.faults().next().unwrap().name, "z");

    let query = parsed("select * exclude (a) replace (a + 1 as b) from t", syntax);
    let lineage = resolve(&query, syntax, &sample_table).unwrap().lineage();
    let parts: Vec<_> = lineage.columns[0]
        .values
        .iter()
        .map(|it| &it.part)
        .collect();
    assert_eq!(parts, [&Part::Column("a".into())]);
}

#[test]
fn a_second_column_of_one_name_is_numbered() {
    check(
        "duckdb",
        &[
            (
                "select 1 a, 2 a, 3 a_1, 4 A, 5 a, 6 a_2",
                "a a_1 a_1_1 A_2 a_3 a_2_1",
            ),
            (
                "with x (p) as (select 1 a, 2 a, 3 a) select * from x",
                "p a a_1",
            ),
            ("select a_1 from (select * from t, u)", "a_1"),
        ],
    );
    check(
        "sqlite",
        &[
            ("select 1 a, 2 a, 3 A, 4 \"a:1\"", "a a:1 A:2 a:3"),
            ("select 1 a, 2 a, 3 a, 4 a, 5 a, 6 a", "?"),
        ],
    );
}
