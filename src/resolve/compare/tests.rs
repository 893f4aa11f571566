//! Pairs of queries, with what differs between them.

use super::{Difference, Renames, RowChange, compare};
use crate::resolve::{Stored, resolve};
use crate::sql::Column;
use crate::sql::tests::{parsed, syntax_of};

fn stored(name: &[String]) -> Stored {
    let names: &[&str] = match name[0].as_str() {
        "t" | "this" => &["id", "a", "b", "d"],
        "u" => &["id", "c"],
        "t2" => &["id", "a2", "b", "d"],
        _ => return Stored::default(),
    };
    Some(names.iter().map(|it| Column::new(it, None)).collect()).into()
}

pub(super) fn difference(engine: &str, old: &str, new: &str, renames: Renames) -> Difference {
    let syntax = syntax_of(engine);
    let trees = [old, new].map(|sql| parsed(sql, syntax));
    let resolved = |at: usize| resolve(&trees[at], syntax, &stored).expect(new);
    compare(&resolved(0), &resolved(1), renames)
}

fn shown(difference: &Difference) -> String {
    let mut words = vec![];
    match difference.rows {
        RowChange::Same => {}
        RowChange::Wider => words.push("wider".to_owned()),
        RowChange::Other => return "rows".to_owned(),
    }
    words.extend(difference.changed.iter().map(|it| format!("~{it}")));
    words.extend(difference.added.iter().map(|it| format!("+{it}")));
    words.extend(difference.removed.iter().map(|it| format!("-{it}")));
    words.extend(
        difference
            .renamed
            .iter()
            .map(|(old, new)| format!("{old}>{new}")),
    );
    if difference.unlisted {
        words.push("unlisted".to_owned());
    }
    if words.is_empty() {
        return "same".to_owned();
    }
    words.join(" ")
}

/// The query with the first or the second of each `«old¦new»`.
fn version(pair: &str, which: usize) -> String {
    let mut sql = String::new();
    for (at, piece) in pair.split(['«', '»']).enumerate() {
        let choice = if at % 2 == 0 { 0 } else { which };
        sql.push_str(piece.split('¦').nth(choice).unwrap());
    }
    sql
}

/// The head of the file explains its lines.
#[test]
fn each_pair_gets_its_verdict() {
    let mut engine = "";
    let mut surprises = vec![];
    for line in include_str!("../../../tests/cases/query-pairs.txt").lines() {
        if let Some(name) = line.strip_prefix("@ ") {
            engine = name;
        } else if !line.is_empty() && !line.starts_with('#') {
            let (expected, pair) = line.split_once(": ").unwrap();
            let [old, new] = [0, 1].map(|which| version(pair, which));
            let found = shown(&difference(engine, &old, &new, Renames::NONE));
            let backwards = shown(&difference(engine, &new, &old, Renames::NONE));
            let itself = shown(&difference(engine, &new, &new, Renames::NONE));
            if found != expected || itself != "same" || expected == "wider" && backwards != "rows" {
                surprises.push(format!(
                    "{found}, backwards {backwards}, itself {itself}, for {line}"
                ));
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_query_that_follows_its_parents_new_names_is_the_same() {
    let renames = Renames {
        relation: &|name| (name == ["t"]).then(|| vec!["t2".to_owned()]),
        column: &|_, name| (name == "a").then(|| "a2".to_owned()),
    };
    for (new, expected) in [
        ("select a2 as a from t2 where a2 > 0", "same"),
        ("select a2 from t2 where a2 > 0", "a>a2"),
        ("select b as a from t2 where a2 > 0", "~a"),
        ("select a from t where a > 0", "rows"),
    ] {
        let found = difference("postgres", "select a from t where a > 0", new, renames);
        assert_eq!(shown(&found), expected, "{new}");
    }
}

#[test]
fn long_chains_do_not_overflow_the_stack() {
    let mut ctes = "with c0 as (select a + «1¦2» as a, b from t)".to_owned();
    for at in 1..3_000 {
        ctes.push_str(&format!(
            ", c{at} as (select a + a as a, b from c{})",
            at - 1
        ));
    }
    let sum = format!("select «1¦2»{} as a from t", " + a".repeat(3_000));
    for pair in [ctes + " select * from c2999", sum] {
        let found = difference(
            "postgres",
            &version(&pair, 0),
            &version(&pair, 1),
            Renames::NONE,
        );
        assert_eq!(shown(&found), "~a");
    }
}
