//! What one engine's catalog cannot show: other versions, users' functions, and declared types.

use crate::resolve::tests::inferred;
use crate::sql::ColumnType;
use crate::sql::tests::postgres;

fn type_of(expression: &str) -> String {
    let column = inferred("postgres", &format!("select {expression} as x from t")).unwrap();
    column[1..].trim().to_owned()
}

#[test]
fn a_declared_type_is_what_the_catalog_prints() {
    for (written, printed) in [
        ("INT4", "integer"),
        ("serial8", "bigint"),
        ("char", "character(1)"),
        ("decimal(10)", "numeric(10,0)"),
        ("numeric(10, 2)", "numeric(10,2)"),
        ("float(24)", "real"),
        ("float(25)", "double precision"),
        ("timestamptz(3)", "timestamp(3) with time zone"),
        ("varchar(3)[][]", "character varying(3)[]"),
        ("int4 ARRAY[2]", "integer[]"),
        ("\"Mood\"", "\"Mood\""),
        ("public.geometry(Point,4326)", "public.geometry(Point,4326)"),
    ] {
        assert_eq!(ColumnType::canonical(written, postgres()).as_str(), printed);
    }
}

#[test]
fn a_type_on_which_versions_differ_is_unknown() {
    assert_eq!(type_of("extract(year from now())"), "");
    assert_eq!(type_of("a::numeric(10,2)::numeric"), "");
    assert_eq!(type_of("a::numeric(10,2)::numeric / 2"), "numeric");
}

#[test]
fn a_call_that_no_built_in_function_takes_is_a_users() {
    assert_eq!(type_of("round(a::numeric, 2)"), "numeric");
    assert_eq!(type_of("round(a::float, 2)"), "");
    assert_eq!(type_of("left(a, 2)"), "");
    assert_eq!(type_of("max(b::uuid)"), "");
}

#[test]
fn a_string_with_a_prefix_is_not_taken_for_text() {
    assert_eq!(type_of("n'a'"), "");
    assert_eq!(type_of("unknown 'a'"), "");
    assert_eq!(type_of("varbit '1'"), "bit varying");
    assert_eq!(type_of("'1'::pg_catalog.jsonb"), "jsonb");
}

#[test]
fn a_custom_type_may_be_a_domain() {
    assert_eq!(type_of("coalesce(a::price, a::price)"), "price");
    assert_eq!(type_of("coalesce(a::price, null)"), "");
    assert_eq!(type_of("a::price + 1"), "");
}

#[test]
fn long_and_deep_expressions_have_types() {
    assert_eq!(type_of(&vec!["a"; 5000].join(" + ")), "integer");

    let nested = format!("{}b{}", "coalesce(".repeat(100), ", 'x')".repeat(100));
    assert_eq!(type_of(&nested), "text");
}
