use super::*;
use crate::sql::tests::postgres;

fn suspects(sql: &str) -> Option<Suspects> {
    CheckedQuery::new(sql, postgres()).unwrap().suspects()
}

/// The conditions, and then the key.
fn read(sql: &str) -> [Vec<String>; 2] {
    let found = suspects(sql).unwrap();
    assert_eq!(found.relation, "s.t");
    [found.conditions, found.key].map(|all| all.into_iter().map(|it| it.sql).collect())
}

#[test]
fn conditions_are_gathered_through_subqueries_and_ctes() {
    let sql = "with a as (select * from (select * from s.t where x > 0) q), \
               b as (select trim(n) as n from a where x is distinct from 2) \
               select * from b where n = ''";
    assert_eq!(
        read(sql)[0],
        ["x > 0", "x is distinct from 2", "(trim(n)) = ''"]
    );
}

#[test]
fn groups_are_kept_for_their_size_or_their_value() {
    let repeated = read("select a, b as c, count(*) from s.t group by a, 2 having count(*) > 1");
    assert_eq!(repeated, [vec![], vec!["a", "b"]]);

    let unlisted = read("select a, count(*) as n from s.t group by a having a not in (1, 2)");
    assert_eq!(unlisted, [vec!["a not in (1, 2)"], vec![]]);
}

#[test]
fn a_query_that_may_give_rows_in_another_way_has_no_suspects() {
    for sql in [
        "select * from s.t",
        "select max(a) from s.t where a < 0",
        "select mine(a) from s.t where a < 0",
        "select 1 from s.t where a < 0 having true",
        "select a from s.t where a < 0 union all select 1",
        "select a from s.t where a < 0 group by rollup (a) having true",
        "select a from s.t group by a having count(*) > 0",
        "select a as t from s.t group by t having count(*) > 1",
        "select a from s.t, s.u where a < 0",
        "select a from s.t right join s.u using (a) where a < 0",
        "select a from s.t as t (b, a) where a < 0",
        "select a from t where a < 0",
        "select a from s.t where a in (select 1)",
        "select * from (select -a b from s.t) q where b < 0",
        "select * from (select a as \"true\" from s.t) q where true",
        "select * from (select a from s.t) t where t is null",
        "select * from (select a from s.t group by a having count(*) > 1) q where a > 0",
        "with recursive q as (select a from s.t where a < 0) select * from q",
        "select a from s.",
    ] {
        assert!(suspects(sql).is_none(), "{sql}");
    }
}

#[test]
fn only_a_bare_column_has_a_guarantee() {
    let guarantee = |sql: &str| Some(suspects(sql).unwrap().guarantee()?.0);
    let unique = |key: &str, filter: &str| {
        guarantee(&format!(
            "select {key} from s.t {filter} group by {key} having count(*) > 1"
        ))
    };

    assert_eq!(
        guarantee("select a from s.t where a is null"),
        Some(Guarantee::NotNull)
    );
    assert_eq!(guarantee("select a from s.t where null is null"), None);
    assert_eq!(unique("a", "where a is not null"), Some(Guarantee::Unique));
    assert_eq!(unique("a, b", ""), Some(Guarantee::Key));
    assert_eq!(unique("a", "where b is not null"), None);
    assert_eq!(unique("user", "where user is not null"), None);
}
