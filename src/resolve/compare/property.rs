//! Random pairs of queries, run on SQLite. What is said to be the same has to be.

use std::fs;
use std::process::Command;

use fastrand::Rng;

use super::tests::difference;
use super::{Renames, RowChange};

const PAIRS: u64 = 4_000;

/// A query is one option of each line, in order. `@` is the letter that a CTE's name starts with.
const CHOICES: &str = include_str!("../../../tests/cases/query-choices.txt");

fn random_pair(rng: &mut Rng) -> [String; 2] {
    let lines: Vec<Vec<&str>> = CHOICES
        .lines()
        .map(|line| line.split('¦').collect())
        .collect();
    let old: Vec<&str> = lines.iter().map(|it| it[rng.usize(..it.len())]).collect();

    let mut new = old.clone();
    while new == old || rng.u8(..4) == 0 {
        let at = rng.usize(..lines.len());
        new[at] = lines[at][rng.usize(..lines[at].len())];
    }
    [
        old.join(" ").replace('@', "o"),
        new.join(" ").replace('@', "n"),
    ]
}

fn random_tables(rng: &mut Rng) -> String {
    let mut script = "create table t (id, a, b, d); create table u (id, c);\n".to_owned();
    for id in 0..20 {
        let [a, b, c, d, key] = [(); 5].map(|()| match rng.u8(..7) {
            6 => "null".to_owned(),
            number => number.to_string(),
        });
        script += &format!(
            "insert into t values ({id}, {a}, {b}, {d}); insert into u values ({key}, {c});\n"
        );
    }
    script
}

/// A statement that prints the seed if the claims about a pair are false. `None` if there are none.
fn check(seed: u64, [old, new]: &[String; 2]) -> Option<String> {
    let found = difference("sqlite", old, new, Renames::NONE);
    let operator = match found.rows {
        RowChange::Same => "<>",
        RowChange::Wider => ">",
        RowChange::Other => return None,
    };

    // Against a query that has nothing, every column is listed as removed.
    let mut kept = difference("sqlite", old, "select 0 as nothing_kept", Renames::NONE).removed;
    kept.retain(|name| !found.changed.contains(name) && !found.removed.contains(name));
    let new_name = |name: &String| {
        let renamed = found.renamed.iter().find(|(old, _)| old == name);
        renamed.map_or(name, |(_, new)| new).clone()
    };
    let mut new_names: Vec<String> = kept.iter().map(new_name).collect();
    kept.push("null".to_owned());
    new_names.push("null".to_owned());

    let positions: Vec<String> = (0..kept.len()).map(|at| format!("k{at}")).collect();
    let [keys, old_names, new_names] = [positions, kept, new_names].map(|names| names.join(", "));
    Some(format!(
        "with both_versions (sign, {keys}) as \
         (select 1, {old_names} from ({old}) union all select -1, {new_names} from ({new})) \
         select distinct {seed} from both_versions group by {keys} having sum(sign) {operator} 0;\n"
    ))
}

#[test]
#[ignore = "needs sqlite3"]
fn what_is_proven_holds_on_an_engine() {
    let mut script = String::new();
    let mut claims = 0;
    for seed in 0..PAIRS {
        let mut rng = Rng::with_seed(seed);
        if let Some(check) = check(seed, &random_pair(&mut rng)) {
            script += &format!("begin;\n{}{check}rollback;\n", random_tables(&mut rng));
            claims += 1;
        }
    }
    assert!(
        claims > PAIRS / 5,
        "only {claims} pairs have a claim to check"
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, script).unwrap();
    let output = Command::new("sqlite3")
        .stdin(file.reopen().unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");

    let seeds = String::from_utf8(output.stdout).unwrap();
    let pair = |seed: &str| random_pair(&mut Rng::with_seed(seed.parse().unwrap()));
    let wrong: Vec<_> = seeds.lines().map(pair).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{claims} claims hold");
}
