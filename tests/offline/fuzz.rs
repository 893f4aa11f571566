//! Our own parsers on damaged input. FUZZ_SECONDS makes each run that long; otherwise it is a quick seeded round.

use std::time::{Duration, Instant};

use delsert::diagnostic::SourceFile;
use delsert::jinja::{Mode, blocks};
use delsert::sql::{CheckedQuery, dump, edit, scan, statements};
use delsert::{dialect, diff::Snapshot, ir, select::Selector};

const QUICK_ROUNDS: u64 = 1500;

/// Runs `check` on samples with pieces cut, repeated, spliced and put in.
fn fuzz(samples: &[String], pieces: &str, check: impl Fn(&str)) {
    let pieces: Vec<&str> = pieces
        .split(' ')
        .chain([" ", "\n", "é", "\u{a0}", "\u{FDD0}", "\u{FDD0}f0_0\u{FDD1}"])
        .collect();
    let deadline = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| Instant::now() + Duration::from_secs(seconds.parse().unwrap()));
    for seed in (0..).take_while(|&seed| {
        deadline.map_or(seed < QUICK_ROUNDS, |deadline| Instant::now() < deadline)
    }) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = random.choice(samples).unwrap().clone();
        for _ in 0..random.u8(1..5) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            let other = random.choice(samples).unwrap();
            match random.u8(..5) {
                0 => text.replace_range(start..end, ""),
                1 => text.insert_str(end, &text[start..end].repeat(2)),
                2 => text.replace_range(
                    start..,
                    &other[other.floor_char_boundary(random.usize(..=other.len()))..],
                ),
                _ => text.insert_str(start, random.choice(&pieces).unwrap()),
            }
        }
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&text))).is_ok(),
            "seed {seed}: {text:?}"
        );
    }
}

fn templates() -> Vec<String> {
    let cases = include_str!("../cases/jinja.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    cases
        .map(|case| {
            format!(
                "{}§{}",
                case["macros"].as_str().unwrap_or(""),
                case["template"].as_str().unwrap()
            )
        })
        .collect()
}

fn queries() -> Vec<String> {
    include_str!("../cases/valid-postgres.txt")
        .lines()
        .map(|line| line.replace('⏎', "\n"))
        .collect()
}

const JINJA: &str = "{% %} {{ }} {# #} - + % ( ) [ ] , = : | ' \" \\ not in is if else set endset call endcall raw endraw macro endmacro self do with";
const SQL: &str = "' \" ` $$ $a$ E' \\ -- /* */ # ; ( ) [ ] , . :: ::date ::int case end over from with create table view function begin set temp";

#[test]
fn the_jinja_rewrite() {
    fuzz(&templates(), JINJA, |text| {
        let (macros, template) = text.split_once('§').unwrap_or(("", text));
        let [plain, watched] = [Mode::Execute, Mode::Watch].map(|mode| {
            crate::jinja::render(macros, template, mode).map_err(|error| error.to_text())
        });
        // Watching changes no result.
        assert_eq!(
            plain.as_ref().ok(),
            watched.as_ref().ok(),
            "{plain:?} {watched:?}"
        );
    });
}

#[test]
fn the_block_finder() {
    fuzz(&templates(), JINJA, |text| {
        for block in blocks::find(&SourceFile::new("", text)).unwrap_or_default() {
            assert!(
                text[block.whole.clone()].contains(block.name)
                    && text[block.whole].contains(&text[block.body])
            );
        }
    });
}

#[test]
fn the_one_query_check() {
    fuzz(&queries(), SQL, |sql| {
        for syntax in dialect::names().map(|name| dialect::named(name).unwrap().syntax()) {
            drop((
                dump::read(sql, syntax),
                edit::key_parts(sql, syntax),
                ir::pieces(sql, syntax),
            ));
            for statement in statements(sql, syntax).unwrap_or_default() {
                drop((
                    statement.setting(),
                    statement.temporary_object(),
                    edit::conditional(&statement, "true"),
                ));
            }
            let Ok(query) = CheckedQuery::new(sql, syntax) else {
                continue;
            };
            drop(
                query
                    .parse()
                    .map(|parsed| parsed.columns(syntax, &|_| None)),
            );
            // What passed cannot reach out of the brackets that a script puts around it.
            let wrapped = format!("(\n{}\n); after", query.text());
            let found = statements(&wrapped, syntax).unwrap();
            assert!(
                found.len() == 2 && scan::closing(&found[0].tokens, 0) == found[0].tokens.len() - 1
            );
        }
    });
}

#[test]
fn the_cast_rewrite() {
    let casts = [
        "select a::int, t.b::text::date, f(x, y::int)::numeric(5, 2), -1::int from t",
        "select case when a then b::int end::text, sum(a) over (order by b)::int, (a + b)::bigint c",
    ];
    fuzz(&casts.map(String::from), SQL, |sql| {
        for dialect in dialect::names()
            .map(|name| dialect::named(name).unwrap())
            .filter(|dialect| dialect.facts().casts.is_some())
        {
            let (Ok(_), Ok(rewritten)) = (
                CheckedQuery::new(sql, dialect.syntax()),
                dialect.with_native_casts(sql),
            ) else {
                continue;
            };
            // A query that is one bracket with a cast on it becomes an expression.
            assert!(
                CheckedQuery::new(&format!("select {rewritten}"), dialect.syntax()).is_ok(),
                "{rewritten}"
            );
            assert!(
                scan::scan(&rewritten, dialect.syntax())
                    .unwrap()
                    .iter()
                    .all(|token| token.kind != scan::Kind::Cast),
                "{rewritten}"
            );
        }
    });
}

#[test]
fn the_selector_grammar() {
    let selectors = [
        "2+tag:a,b+3 @source:x.y",
        "+models/a/*.sql+ config.meta.k:v",
    ];
    fuzz(
        &selectors.map(String::from),
        "+ @ , : . * [ 9 99999999999999999999999",
        |text| {
            assert!(
                Selector::parse(text)
                    .is_ok_and(|selector| selector.uses_state() == text.contains("state:"))
                    || Selector::parse(text)
                        .unwrap_err()
                        .message
                        .contains("not a selector")
            );
        },
    );
}

#[test]
fn the_snapshot_header() {
    let sample = include_str!(
        "../../snapshots/purchase_history/postgres/models/full_sample_purchase_history.sql"
    );
    fuzz(
        &[sample[..sample.find("declare").unwrap()].to_owned()],
        "-- : \" [ ] { } , null 1 \\",
        |text| {
            if let Ok(Some(snapshot)) = Snapshot::parse("p", "p", text) {
                assert_eq!(
                    Snapshot::parse("p", "p", &(snapshot.head() + &snapshot.body)).unwrap(),
                    Some(snapshot)
                );
            }
        },
    );
}
