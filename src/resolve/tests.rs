//! Queries over two small tables, with the columns, faults and lineage that they have.

mod scopes;
mod shapes;

use super::{Part, Source, Stored, resolve};
use crate::sql::Column;
use crate::sql::tests::{parsed, shown, syntax_of};

/// The columns of a query over the tables `t (a integer, b text)` and `u (a bigint, c date)`.
pub fn inferred(engine: &str, sql: &str) -> Option<String> {
    let syntax = syntax_of(engine);
    let columns = resolve(&parsed(sql, syntax), syntax, &sample_table)?.columns()?;
    Some(shown(&columns))
}

fn sample_table(name: &[String]) -> Stored {
    let definitions = match name.join(".").as_str() {
        "t" => [("a", "integer"), ("b", "text")],
        "u" => [("a", "bigint"), ("c", "date")],
        _ => return Stored::default(),
    };
    let columns = definitions.map(|(name, data_type)| Column::new(name, Some(data_type)));
    Some(columns.into_iter().collect()).into()
}

#[test]
fn columns_follow_ctes_unions_and_stars() {
    for (sql, expected) in [
        (
            "with x as (select a as \"A\", B from t) select * from x",
            "A integer, b text",
        ),
        ("select u.*, t.b from t, u", "a bigint, c date, b text"),
        ("select a from t union all select a from u", "a bigint"),
        ("select * from t as x (first)", "first integer, b text"),
        (
            "values (1, null), (2.5, 'b')",
            "column1 numeric, column2 text",
        ),
    ] {
        assert_eq!(inferred("postgres", sql).unwrap(), expected, "{sql}");
    }
}

#[test]
fn a_cte_hides_a_table_only_within_its_query() {
    for (sql, expected) in [
        ("with t as (select 1.5 as n) select * from t", "n numeric"),
        ("with t as (select b from t) select * from t", "b text"),
        (
            "with recursive t (n) as (select 1 union all select n + 1 from t) select n from t",
            "n integer",
        ),
        (
            "select (select x from (with t as (select 1 as x) table t) y) as s, t.* from t",
            "s integer, a integer, b text",
        ),
    ] {
        assert_eq!(inferred("postgres", sql).unwrap(), expected, "{sql}");
    }
}

#[test]
fn labels_count_the_columns_that_have_no_known_name() {
    let syntax = syntax_of("sqlite");
    let labels = |sql| resolve(&parsed(sql, syntax), syntax, &|_| Stored::default())?.labels();
    assert_eq!(
        labels("select a, 1 + 1 from t union select 1, 2 as b"),
        Some(vec![Some("a".to_owned()), None])
    );
    assert_eq!(labels("select a, * from t"), None);
}

#[test]
fn a_shared_column_stands_once_where_the_engine_puts_it() {
    let sql = "select * from (select b, a from t) as x join u using (a)";
    assert_eq!(
        inferred("postgres", sql).unwrap(),
        "a bigint, b text, c date"
    );
    assert_eq!(inferred("sqlite", sql).unwrap(), "b text, a, c date");

    let natural = inferred("postgres", "select * from u natural join t");
    assert_eq!(natural.unwrap(), "a bigint, c date, b text");
}

#[test]
fn a_semi_join_adds_no_columns() {
    let columns = inferred("duckdb", "select * from t semi join u on true");
    assert_eq!(columns.unwrap(), "a integer, b text");
}

#[test]
fn an_unknown_table_hides_the_star_but_not_the_other_tables() {
    let columns = |sql| inferred("postgres", sql);
    assert_eq!(columns("select * from t join elsewhere on true"), None);
    assert_eq!(
        columns("select b, z from t, elsewhere").unwrap(),
        "b text, z"
    );
}

fn column(engine: &str, item: &str) -> Option<String> {
    inferred(engine, &format!("select {item} from t"))
}

#[test]
fn an_item_without_an_alias_is_named_as_the_engine_names_it() {
    for (item, expected) in [
        ("count(*)", "count bigint"),
        ("a::varchar(3)", "a character varying(3)"),
        ("1 + 1", "?column? integer"),
        ("case when true then 1 else a end", "a integer"),
        ("case when true then a else 1 end", "case integer"),
        ("mystery(a)", "mystery"),
    ] {
        assert_eq!(column("postgres", item).unwrap(), expected);
    }
    assert_eq!(column("postgres", "1::text").unwrap(), "text text");
    assert_eq!(column("sqlite", "count(*)"), None);
}

#[test]
fn a_type_is_certain_or_unknown() {
    for (item, expected) in [
        ("t.a > 1 as x", "x boolean"),
        ("b || 'c' as x", "x text"),
        ("coalesce(a, 1.5) as x", "x numeric"),
        (
            "coalesce(b::varchar(3), 'none') as x",
            "x character varying",
        ),
        ("coalesce(a, mystery(a)) as x", "x"),
        ("mine.count(a) as x", "x"),
    ] {
        assert_eq!(column("postgres", item).unwrap(), expected);
    }
    assert_eq!(column("duckdb", "a + 1 as x").unwrap(), "x");
}

#[test]
fn text_joined_to_what_may_fold_to_null_has_no_type() {
    for (item, expected) in [
        ("'a' || (1 // 0) as x", "x"),
        ("'a' || (1 % 0) as x", "x"),
        ("'a' || try_cast('b' as int) as x", "x"),
        ("'a' || (4 // 2) as x", "x VARCHAR"),
        ("try_cast('b' as int) as x", "x INTEGER"),
    ] {
        assert_eq!(column("duckdb", item).unwrap(), expected, "{item}");
    }
}

#[test]
fn an_item_that_may_expand_makes_the_columns_unknown() {
    assert_eq!(column("duckdb", "max(COLUMNS('a.*')) as x"), None);
}

/// Each fault as its kind and the text that it points at.
pub fn faults(engine: &str, sql: &str) -> String {
    let syntax = syntax_of(engine);
    let query = parsed(sql, syntax);
    let resolved = resolve(&query, syntax, &sample_table).unwrap();
    let shown = resolved
        .faults()
        .map(|it| format!("{:?} {}", it.problem, &sql[it.span.clone()]));
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_name_is_missing_or_ambiguous_only_where_that_is_certain() {
    for (sql, expected) in [
        ("select z from t", "MissingColumn z"),
        ("select t.c from t, u", "MissingColumn c"),
        ("select x.a from t", "MissingTable x"),
        ("select a from t, u", "AmbiguousColumn a"),
        ("select a from t join u using (a)", ""),
        ("select 1 from t join u using (b)", "MissingColumn b"),
        ("select 1 from t join u using (z)", "MissingColumn z"),
        ("select z from t, elsewhere", ""),
        ("select t, t.ctid, current_user from t", ""),
        ("select (select c from u where b = 'x') from t", ""),
        ("select 1 from t, (select b) as x", "MissingColumn b"),
        ("select 1 from t, lateral (select b) as x", ""),
        ("select a + 1 as n from t group by n order by n", ""),
        ("select a + 1 as n from t where n > 1", "MissingColumn n"),
        (
            "select sum(a) over w from t window w as (order by z)",
            "MissingColumn z",
        ),
    ] {
        assert_eq!(faults("postgres", sql), expected, "{sql}");
    }
}

#[test]
fn engines_differ_in_what_they_look_at() {
    let unused = "with x as (select z from t) select 1";
    assert_eq!(faults("postgres", unused), "MissingColumn z");
    assert_eq!(faults("duckdb", unused), "");
    assert_eq!(
        faults("duckdb", "select a + 1 as n, n * 2 from t where n > 1"),
        ""
    );
}

/// The sources of each column, and then of the rows.
fn lineage(sql: &str) -> String {
    let syntax = syntax_of("postgres");
    let query = parsed(sql, syntax);
    let lineage = resolve(&query, syntax, &sample_table).unwrap().lineage();

    let show = |source: &Source| {
        let table = lineage.inputs[source.input].join(".");
        match &source.part {
            Part::Column(name) => format!("{table}.{name}"),
            Part::Unlisted(name) => format!("{table}.{name}?"),
            Part::Namesake | Part::Any => format!("{table}.*"),
            Part::Rows => table,
        }
    };
    let values = lineage
        .columns
        .iter()
        .chain(&lineage.unlisted)
        .map(|it| &it.values);
    let lists = values.chain([&lineage.rows]);
    let shown = lists.map(|list| list.iter().map(show).collect::<Vec<_>>().join(" "));
    shown.collect::<Vec<_>>().join("; ")
}

#[test]
fn lineage_tells_values_from_what_chooses_rows() {
    for (sql, expected) in [
        (
            "with x as (select * from t) select a + 1, 2 from x where b = ''",
            "t.a; ; t.b t",
        ),
        ("select a from t union all select a from u", "t.a u.a; t u"),
        (
            "select b, count(*) from t group by 1 order by 2",
            "t.b; ; t.b t",
        ),
        ("select n + 1 from (select * from s) as x", "s.n?; s"),
        ("select *, 1 from s", "; s.*; s"),
        (
            "with recursive r (x, y) as (select a, 1 from t union all select y, x from r) select y from r",
            "t.a; t",
        ),
    ] {
        assert_eq!(lineage(sql), expected, "{sql}");
    }
}
