//! Checking queries, inferring their columns, and reading dumps.

use delsert::dialect;
use delsert::sql::{
    CheckedQuery, Column, Columns, Form, ParsedQuery, RowCount, Syntax, dump, edit, statements,
};

fn postgres() -> &'static Syntax {
    dialect::DEFAULT.syntax()
}

fn cases(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| line.replace('⏎', "\n"))
}

/// Each column as `name` or `name type`. The table `t` has `a integer, b text`, and `u` has `a bigint, c date`.
fn columns(sql: &str) -> Option<String> {
    let stored = |name: &[String]| {
        let columns = [
            ("t", [("a", "integer"), ("b", "text")]),
            ("u", [("a", "bigint"), ("c", "date")]),
        ]
        .into_iter()
        .find(|(table, _)| name == [*table])?
        .1;
        Some(
            columns
                .iter()
                .map(|(name, data_type)| Column::new(name, Some(data_type)))
                .collect::<Columns>(),
        )
    };
    Some(shown(
        &CheckedQuery::new(sql, postgres())
            .unwrap()
            .parse()
            .unwrap()
            .columns(postgres(), &stored)?,
    ))
}

fn shown(columns: &Columns) -> String {
    columns
        .iter()
        .map(|it| {
            format!("{} {}", it.name, it.data_type.as_deref().unwrap_or(""))
                .trim_end()
                .to_owned()
        })
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn no_valid_query_is_refused_or_changed() {
    for sql in cases(include_str!("../cases/valid-postgres.txt")) {
        let query =
            CheckedQuery::new(&sql, postgres()).unwrap_or_else(|fault| panic!("{sql}: {fault:?}"));
        assert_eq!(query.text(), sql);
        assert!(query.parse().is_ok(), "{sql}");
    }
}

#[test]
fn most_broken_queries_are_reported() {
    let passes = |sql: &String| {
        CheckedQuery::new(sql, postgres())
            .is_ok_and(|query| matches!(query.parse(), Ok(ParsedQuery::Tree(_))))
    };
    let (passed, reported): (Vec<_>, Vec<_>) =
        cases(include_str!("../cases/broken-postgres.txt")).partition(passes);
    assert!(
        reported.len() >= 48,
        "only {} reported; passed: {passed:#?}",
        reported.len()
    );
}

#[test]
fn certain_mistakes_are_errors_at_their_place() {
    for (sql, at) in [
        ("select a, from t", ","),
        ("select (1", "("),
        ("select 1; select 2", "select"),
        ("select 'a", "'"),
        ("select 1 \\g", "\\"),
        ("with x as (delete from t returning *) table x", "delete"),
    ] {
        let fault = CheckedQuery::new(sql, postgres())
            .and_then(|query| query.parse().map(drop))
            .unwrap_err();
        assert_eq!(&sql[fault.span], at, "{sql}");
    }
}

#[test]
fn columns_follow_ctes_joins_unions_and_stars() {
    for (sql, expected) in [
        (
            "with x as (select a as \"A\", B from t) select * from x",
            Some("A integer, b text"),
        ),
        (
            "select * from u join t using (a)",
            Some("a bigint, c date, b text"),
        ),
        (
            "select u.*, t.b from t, u",
            Some("a bigint, c date, b text"),
        ),
        (
            "select a from t union all select a from u",
            Some("a bigint"),
        ),
        (
            "select * from t as x (first)",
            Some("first integer, b text"),
        ),
        (
            "with t as (select 1.5 as n) select * from t",
            Some("n numeric"),
        ),
        (
            "select count(*), sum(a), a::varchar(3), mystery(a) as m, 1 + 1 from t",
            Some("count bigint, sum bigint, a character varying(3), m, ?column? integer"),
        ),
        (
            "with recursive t (n) as (select 1 union all select n + 1 from t) select n from t",
            Some("n"),
        ),
        ("select * from t join elsewhere on true", None),
        (
            "select (select x from (with t as (select 1 as x) table t) y) as s, t.* from t",
            Some("s, a integer, b text"),
        ),
    ] {
        assert_eq!(columns(sql).as_deref(), expected, "{sql}");
    }
}

#[test]
fn a_key_is_columns_or_expressions_but_never_a_constant() {
    let parts = |key: &str| {
        edit::key_parts(key, postgres()).map(|parts| {
            parts
                .iter()
                .map(|part| dialect::DEFAULT.key_part(part))
                .collect::<Vec<_>>()
                .join(" ")
        })
    };
    assert_eq!(parts("(Tag, \"Depot\")").unwrap(), "\"tag\" \"Depot\"");
    assert_eq!(parts("user").unwrap(), "\"user\"");
    assert_eq!(
        parts("(a) || (b), f(c, d) -- note").unwrap(),
        "((a) || (b)) (f(c, d))"
    );
    for constant in ["'id'", "1", "now()", "a); drop table t; --"] {
        assert!(parts(constant).is_err(), "{constant}");
    }
}

#[test]
fn a_routine_body_stays_one_statement() {
    let sql = "create function f() returns int begin atomic select case when true then 1 end; select 2; end; select ';'; ;";
    assert_eq!(
        statements(sql, postgres())
            .unwrap()
            .iter()
            .map(|it| it.tokens.len())
            .collect::<Vec<_>>(),
        [21, 2]
    );
}

#[test]
fn an_awkward_schema_gives_its_columns_or_none() {
    let found = dump::read(include_str!("../cases/awkward-schema.sql"), postgres()).unwrap();
    let of = |name: &str| {
        found
            .iter()
            .find(|it| it.name.join(".") == name)
            .unwrap()
            .columns
            .as_ref()
            .map(shown)
    };
    assert_eq!(
        of("app.o1").as_deref(),
        Some("id integer, u bigint, d date, r tstzrange")
    );
    assert_eq!(
        of("app.kid").as_deref(),
        Some("a integer, r int4range, z integer")
    );
    assert_eq!(of("app.vc").as_deref(), Some("a integer, r int4range"));
    assert_eq!(of("app.v18").as_deref(), Some("a integer, v integer"));
    assert!(
        of("app.u")
            .unwrap()
            .contains("c character varying(5), g integer, ts timestamp(3) with time zone")
    );
    assert_eq!(of("app.typed"), None);
}

#[test]
fn a_case_without_its_end_stays_inside_its_brackets() {
    let rewritten = delsert::dialect::named("mysql")
        .unwrap()
        .with_native_casts("select (a + case b)::text c");
    assert_eq!(rewritten.unwrap(), "select cast((a + case b) as char) c");
}

fn form(engine: &str, sql: &str) -> Option<Form> {
    CheckedQuery::new(sql, dialect::named(engine).unwrap().syntax())
        .unwrap()
        .form()
}

#[test]
fn only_the_tree_shows_that_a_query_has_a_single_row() {
    let one = Some(RowCount::One);
    let at_most_one = Some(RowCount::AtMostOne);
    for (engine, sql, expected) in [
        ("postgres", "select max(a) from t", one),
        (
            "postgres",
            "select coalesce(MAX(mine(a)), 0)::text, count(*) from t, unnest(b)",
            one,
        ),
        (
            "postgres",
            "with x as (select a from t group by a) select cast(min(a) as date) from x",
            one,
        ),
        (
            "postgres",
            "select a from t order by a limit 1 offset 3",
            at_most_one,
        ),
        (
            "postgres",
            "select a from t fetch first row only",
            at_most_one,
        ),
        ("mysql", "select a from t limit 3, 1", at_most_one),
        ("postgres", "select a from t limit 1 + 2", None),
        ("postgres", "select a from t -- limit 1", None),
        (
            "postgres",
            "select a from t order by a fetch first 1 row with ties",
            None,
        ),
        (
            "postgres",
            "(select a from t limit 1) union all select 2",
            None,
        ),
        ("postgres", "select (select max(a) from t) from u", None),
        ("postgres", "select max(a) over () from t", None),
        ("postgres", "select mine.max(a) from t", None),
        (
            "postgres",
            "select max(a), jsonb_array_elements('[1, 2]') from t",
            None,
        ),
        (
            "postgres",
            "select regexp_split_to_table(max(b), ',') from t",
            None,
        ),
        (
            "postgres",
            "select max(a) from t order by generate_series(1, 3)",
            None,
        ),
        ("postgres", "select max(a) from t having false", None),
        ("duckdb", "select b, max(a) from t group by all", None),
        ("duckdb", "select a from t limit 1%", None),
        ("sqlite", "select max(a, b) from t", None),
        ("mysql", "select a from t limit 1, 3", None),
        ("mysql", "select max(a) from t /*! group by b */", None),
    ] {
        assert_eq!(
            form(engine, sql).and_then(|form| form.single_row),
            expected,
            "{sql}"
        );
    }
}

#[test]
fn order_and_limit_are_the_outer_querys() {
    for (sql, expected) in [
        ("select t.order, t.offset from t", (false, false)),
        ("select t.limit from t order by 1", (true, false)),
        ("(select a from t order by a desc)", (true, false)),
        ("(select a from t order by a limit 2)", (true, true)),
        ("select a from t order by a limit all", (true, true)),
        (
            "select rank() over (order by a) from (select a from t limit 2) x",
            (false, false),
        ),
    ] {
        let form = form("postgres", sql).unwrap();
        assert_eq!((form.is_ordered, form.is_limited), expected, "{sql}");
    }
}

#[test]
fn only_the_tree_shows_that_a_statement_only_reads() {
    for (engine, sql, expected) in [
        (
            "postgres",
            "select t.update, 'insert into' from t /* delete */",
            true,
        ),
        ("postgres", "(select a into copy from t)", false),
        ("postgres", "with x as (select 1) delete from t", false),
        (
            "postgres",
            "select * from (select a from t for update) x",
            false,
        ),
        ("postgres", "select a from t some words", false),
        ("mysql", "select a /*!50000 into @a */ from t", false),
    ] {
        let syntax = dialect::named(engine).unwrap().syntax();
        assert_eq!(
            statements(sql, syntax).unwrap()[0].only_reads(),
            expected,
            "{sql}"
        );
    }
}

#[test]
fn no_part_of_a_statement_escapes_its_condition() {
    let guarded = |sql: &str| {
        let syntax = dialect::named("duckdb").unwrap().syntax();
        edit::conditional(&statements(sql, syntax).unwrap()[0], "c")
            .map(|sql| sql.replace('\n', ""))
    };
    assert_eq!(
        guarded("insert or ignore into t by name select 1 as a union select 2").unwrap(),
        "insert or ignore into t by name select * from (select 1 as a union select 2) as new_rows where c"
    );
    assert_eq!(
        guarded("delete from t where t.limit or b").unwrap(),
        "delete from t where c and (t.limit or b)"
    );
    assert_eq!(
        guarded("update t set a = u.where from u").unwrap(),
        "update t set a = u.where from u where c"
    );
    assert_eq!(guarded("insert into t (select 1) union all select 2"), None);
    assert_eq!(guarded("insert into t default values"), None);
}
