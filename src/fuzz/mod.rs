//! Our own parsers on damaged input. `FUZZ_SECONDS` makes each test run that long, from a random
//! seed; otherwise each is a quick round from seed 0. `FUZZ_SEED` sets the first seed.

mod files;

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::catalog::dump;
use crate::diagnostic::SourceFile;
use crate::dialect::{self, Dialect};
use crate::ir;
use crate::jinja::tests::render;
use crate::jinja::{Mode, blocks};
use crate::resolve::{Stored, resolve};
use crate::select::Selector;
use crate::sql::{CheckedQuery, Column, Syntax, edit, scan, statements};

const QUICK_ROUNDS: u64 = 1500;

// The pieces that are put into samples, with spaces between.
const JINJA_PIECES: &str = "{% %} {{ }} {# #} - + % ( ) [ ] , = : | ' \" \\ not in is if else \
                            set endset call endcall raw endraw macro endmacro self do with";
const SQL_PIECES: &str = "' \" ` $$ $a$ E' \\ -- /* */ # ; ( ) [ ] , . :: ::date ::int case end \
                          over from with create table view function begin set temp";
const SELECTOR_PIECES: &str = "+ @ , : . * [ 9 99999999999999999999999";

/// White space, characters of several bytes, and the marks of a placeholder.
const AWKWARD_PIECES: [&str; 6] = [" ", "\n", "é", "\u{a0}", "\u{FDD0}", "\u{FDD0}f0_0\u{FDD1}"];

/// Runs `check` on damaged samples, and names the seed and the text if it panics.
fn fuzz(samples: &[String], pieces: &str, check: impl Fn(&str)) {
    let pieces: Vec<&str> = pieces.split(' ').chain(AWKWARD_PIECES).collect();
    let deadline = number_in("FUZZ_SECONDS").map(|it| Instant::now() + Duration::from_secs(it));
    let first_seed = match (number_in("FUZZ_SEED"), deadline) {
        (Some(given), _) => given,
        (None, Some(_)) => fastrand::u64(..1 << 48),
        (None, None) => 0,
    };
    let goes_on = |rounds| match deadline {
        Some(deadline) => Instant::now() < deadline,
        None => rounds < QUICK_ROUNDS,
    };

    let mut rounds = 0;
    while goes_on(rounds) {
        let seed = first_seed + rounds;
        let mut random = Rng::with_seed(seed);
        let mut text = random.choice(samples).unwrap().clone();
        for _ in 0..random.u8(1..5) {
            damage(&mut text, samples, &pieces, &mut random);
        }

        let outcome = panic::catch_unwind(AssertUnwindSafe(|| check(&text)));
        assert!(outcome.is_ok(), "seed {seed}: {text:?}");
        rounds += 1;
    }
    println!("{rounds} rounds from seed {first_seed}");
}

fn number_in(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().unwrap())
}

/// Cuts a stretch, repeats one, splices in the end of another sample, or puts in a piece.
fn damage(text: &mut String, samples: &[String], pieces: &[&str], random: &mut Rng) {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    let end = text.floor_char_boundary(start + random.usize(..12));
    let other = random.choice(samples).unwrap();

    match random.u8(..5) {
        0 => text.replace_range(start..end, ""),
        1 => text.insert_str(end, &text[start..end].repeat(2)),
        2 => {
            let from = other.floor_char_boundary(random.usize(..=other.len()));
            text.replace_range(start.., &other[from..]);
        }
        _ => text.insert_str(start, random.choice(pieces).unwrap()),
    }
}

/// The macros and the template of each Jinja case, with `§` between them.
fn templates() -> Vec<String> {
    let mut templates = vec![];
    for line in include_str!("../../tests/cases/jinja.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let macros = case["macros"].as_str().unwrap_or_default();
        templates.push(format!("{macros}§{}", case["template"].as_str().unwrap()));
    }
    templates
}

fn queries() -> Vec<String> {
    include_str!("../../tests/cases/valid-postgres.txt")
        .lines()
        .map(|line| line.replace('⏎', "\n"))
        .collect()
}

fn dialects() -> impl Iterator<Item = &'static dyn Dialect> {
    dialect::names().map(|name| dialect::named(name).unwrap())
}

#[test]
fn watching_a_template_changes_no_result() {
    fuzz(&templates(), JINJA_PIECES, |text| {
        let (macros, template) = text.split_once('§').unwrap_or(("", text));
        let plain = render(macros, template, Mode::Execute).map_err(|error| error.to_text());
        let watched = render(macros, template, Mode::Watch).map_err(|error| error.to_text());

        assert_eq!(
            plain.as_ref().ok(),
            watched.as_ref().ok(),
            "{plain:?} {watched:?}"
        );
    });
}

#[test]
fn no_mode_of_rendering_panics() {
    fuzz(&templates(), JINJA_PIECES, |text| {
        let (macros, template) = text.split_once('§').unwrap_or(("", text));
        for mode in [Mode::Setting, Mode::Discover, Mode::Symbolic] {
            let _ = render(macros, template, mode).map_err(|error| error.to_text());
        }
    });
}

#[test]
fn a_block_holds_its_name_and_its_body() {
    fuzz(&templates(), JINJA_PIECES, |text| {
        for block in blocks::find(&SourceFile::new("", text)).unwrap_or_default() {
            let whole = &text[block.whole];
            assert!(whole.contains(block.name));
            assert!(whole.contains(&text[block.body]));
        }
    });
}

#[test]
fn no_reader_of_sql_panics() {
    fuzz(&queries(), SQL_PIECES, |sql| {
        for dialect in dialects() {
            read_in_every_way(sql, dialect.syntax());
        }
    });
}

fn read_in_every_way(sql: &str, syntax: &'static Syntax) {
    let _ = dump::read(sql, syntax);
    let _ = edit::key_parts(sql, syntax);
    let _ = ir::Sql::from(&ir::UserSql::new(sql.to_owned(), syntax)).segments();

    for statement in statements(sql, syntax).unwrap_or_default() {
        let _ = statement.setting();
        let _ = statement.temporary_object();
        let _ = edit::conditional(&statement, "true");
    }

    if let Ok(query) = CheckedQuery::new(sql, syntax)
        && let Ok(parsed) = query.parse()
        && let Some(resolved) = resolve(&parsed, syntax, &|_| None.into())
    {
        let _ = resolved.lineage();
    }
}

/// Every relation has the columns that the sample queries use.
fn sample_table(_: &[String]) -> Stored {
    let names = "a b s j d ts arr".split(' ');
    Some(
        names
            .map(|name| Column::new(name, Some("integer")))
            .collect(),
    )
    .into()
}

#[test]
fn a_wrong_name_is_placed_within_its_query() {
    let pieces = "( ) , . * t.* a t. z -> as with recursive union select from join natural lateral \
                  using(a) on where having exists over window group order by 1 x(a,b) (t) (select";
    fuzz(&queries(), pieces, |sql| {
        for syntax in dialects().map(Dialect::syntax) {
            if let Ok(query) = CheckedQuery::new(sql, syntax)
                && let Ok(parsed) = query.parse()
                && let Some(resolved) = resolve(&parsed, syntax, &sample_table)
            {
                let _ = resolved.lineage();
                for fault in resolved.faults() {
                    assert!(sql.get(fault.span.clone()).is_some());
                }
            }
        }
    });
}

#[test]
fn a_valid_query_has_no_wrong_name() {
    let syntax = dialect::named("postgres").unwrap().syntax();
    let only_t = |name: &[String]| match name {
        [.., last] if last == "t" => sample_table(name),
        _ => Stored::default(),
    };

    let mut refused = vec![];
    for sql in queries() {
        let parsed = CheckedQuery::new(&sql, syntax).unwrap().parse().unwrap();
        if let Some(resolved) = resolve(&parsed, syntax, &only_t) {
            refused.extend(resolved.faults().map(|it| format!("{} in {sql}", it.name)));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn a_checked_query_cannot_leave_the_brackets_around_it() {
    fuzz(&queries(), SQL_PIECES, |sql| {
        for dialect in dialects() {
            let Ok(query) = CheckedQuery::new(sql, dialect.syntax()) else {
                continue;
            };
            let wrapped = format!("(\n{}\n); after", query.text());
            let found = statements(&wrapped, dialect.syntax()).unwrap();
            let tokens = &found[0].tokens;

            assert_eq!(found.len(), 2);
            assert_eq!(scan::closing(tokens, 0), tokens.len() - 1);
        }
    });
}

#[test]
fn rewriting_casts_leaves_a_query_with_no_cast_operator() {
    let casts = [
        "select a::int, t.b::text::date, f(x, y::int)::numeric(5, 2), -1::int from t",
        "select case when a then b::int end::text, sum(a) over (order by b)::int, (a + b)::bigint c",
    ];

    fuzz(&casts.map(String::from), SQL_PIECES, |sql| {
        for dialect in dialects().filter(|dialect| dialect.facts().casts.is_some()) {
            let syntax = dialect.syntax();
            if CheckedQuery::new(sql, syntax).is_err() {
                continue;
            }
            let Ok(rewritten) = dialect.with_native_casts(sql) else {
                continue;
            };

            // A query that is one bracket with a cast on it becomes an expression.
            let as_query = format!("select {rewritten}");
            assert!(CheckedQuery::new(&as_query, syntax).is_ok(), "{rewritten}");

            let tokens = scan::scan(&rewritten, syntax).unwrap();
            assert!(
                tokens.iter().all(|it| it.kind != scan::Kind::Cast),
                "{rewritten}"
            );
        }
    });
}

#[test]
fn a_selector_is_understood_or_refused() {
    let selectors = [
        "2+tag:a,b+3 @source:x.y",
        "+models/a/*.sql+ config.meta.k:v",
    ];

    fuzz(
        &selectors.map(String::from),
        SELECTOR_PIECES,
        |text| match Selector::parse(text) {
            Ok(selector) => assert_eq!(selector.uses_state(), text.contains("state:")),
            Err(error) => assert!(error.message.contains("not a selector")),
        },
    );
}
