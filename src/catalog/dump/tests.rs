use super::*;
use crate::sql::tests::{postgres, shown, syntax_of};

fn columns(dump: &Schema, name: &str) -> Option<String> {
    let mut relations = dump.relations.iter().rev();
    let relation = relations.find(|it| it.name.join(".") == name).unwrap();
    relation.columns.as_ref().map(shown)
}

#[test]
fn an_awkward_schema_gives_its_columns() {
    let sql = include_str!("../../../tests/cases/awkward-schema.sql");
    let dump = read(sql, postgres()).unwrap();

    for (name, expected) in [
        ("app.o1", "id integer, u bigint, d date, r tstzrange"),
        ("app.kid", "a integer, r int4range, z integer"),
        ("app.ul", "a integer, r int4range"),
        ("app.vc", "a integer, r int4range"),
        ("app.v18", "a integer, v integer"),
        ("app.typed", "a integer, b text"),
    ] {
        assert_eq!(columns(&dump, name).unwrap(), expected);
    }

    let sized = "c character varying(5), g integer, ts timestamp(3) with time zone";
    assert!(columns(&dump, "app.u").unwrap().contains(sized));
}

#[test]
fn only_an_action_on_columns_makes_them_unknown() {
    for (action, is_kept) in [
        ("add constraint k primary key (type, add, drop)", true),
        ("add not null type", true),
        (
            "alter column type set default 1, alter type drop not null",
            true,
        ),
        ("alter column drop add generated always as identity", true),
        ("drop constraint k", true),
        ("rename constraint k to l", true),
        ("add column b int", false),
        ("add key text", false),
        ("owner to me, drop key", false),
        ("rename key to k", false),
        ("alter type type bigint", false),
        ("alter column type set data type bigint", false),
        ("modify type bigint", false),
    ] {
        let sql = format!(
            "\\connect shop
            create table t (type int); create table child () inherits (t);
            create table part (type int); alter table only t attach partition part default;
            alter table t {action}"
        );
        let dump = read(&sql, postgres()).unwrap();
        for name in ["t", "child", "part"] {
            assert_eq!(columns(&dump, name).is_some(), is_kept, "{name}: {action}");
        }
    }
}

#[test]
fn a_table_is_found_under_its_last_name() {
    let sql =
        "create table a.t (id int); alter table a.t rename to u; alter table a.u set schema b";
    let dump = read(sql, postgres()).unwrap();
    assert_eq!(columns(&dump, "b.u").unwrap(), "id integer");
}

#[test]
fn a_column_of_two_parents_is_inherited_once() {
    let sql = "create table a (id int, x text); create table b (id int, y text);
        create table c (not null id, x text, z app.storage) inherits (a, b)";
    let dump = read(sql, postgres()).unwrap();
    assert_eq!(
        columns(&dump, "c").unwrap(),
        "id integer, x text, y text, z app.storage"
    );
}

#[test]
fn another_object_named_view_is_no_relation() {
    let sql = "create index view on t (id); create statistics app.view on a, b from t; create policy view on t";
    assert!(read(sql, postgres()).unwrap().relations.is_empty());
}

#[test]
fn an_index_is_told_from_a_column_named_like_one() {
    let sql =
        "create table t (key varchar(3), untyped, index text default lower(a), key by_key (key),
        fulltext key words (a), key using btree (a), key ((a + 1)), period for valid (a, b));";
    let dump = read(sql, syntax_of("mysql")).unwrap();
    assert_eq!(
        columns(&dump, "t").unwrap(),
        "key varchar(3), untyped, index text"
    );
}

#[test]
fn a_dump_that_ends_inside_a_table_is_refused() {
    let fault = read("create table t (a int,", postgres()).unwrap_err();
    assert_eq!(fault.span, 15..16);
}
