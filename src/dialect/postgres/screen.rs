//! A screen, as one DO statement that needs no runtime. It leaves the positions of the tests that
//! it has proved in the setting `delsert.passed`.

use std::sync::LazyLock;

use super::session::{self, ISO_DATES, Scope};
use super::values::array;
use super::{Postgres, client, dollar_quoted, frame};
use crate::dialect::script::dollar_tag;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{QueryComment, Screen, Setting};
use crate::sql::{Expression, Guarantee, Suspects};

/// The fixed parts of the block. The file has a comment on each, which scripts go without.
struct Fixed {
    variables: String,
    sort_keys_only: String,
    validate: String,
    not_null: String,
    unique_index: String,
    hash_text: String,
    add_to_scan: String,
    scan: String,
    handler: String,
}

static FIXED: LazyLock<Fixed> = LazyLock::new(|| {
    let mut parts = include_str!("screen.sql").split("\n\n").map(|part| {
        let lines = part.lines().filter(|line| !line.starts_with("--"));
        lines.flat_map(|line| [line, "\n"]).collect()
    });
    let mut next = || parts.next().unwrap_or_default();
    Fixed {
        variables: next(),
        sort_keys_only: next(),
        validate: next(),
        not_null: next(),
        unique_index: next(),
        hash_text: next(),
        add_to_scan: next(),
        scan: next(),
        handler: next(),
    }
});

const REPORT: &str = "  perform set_config('delsert.passed', passed::text, true);\n";

pub(super) fn write(screen: &Screen) -> Script {
    let block = block(screen);
    let tag = dollar_tag("delsert", |tag| block.contains(tag));
    let name = frame::comment_of(&format!("screen of {}", screen.name));
    let [before, after] = match screen.query_comment {
        Some(QueryComment { sql, append, .. }) if *append => [String::new(), format!(" {sql}")],
        Some(QueryComment { sql, .. }) => [format!("{sql} "), String::new()],
        None => Default::default(),
    };

    let mut script = Script::default();
    script.parts.push(Part::Begins);
    script.push(&format!("do {name} {before}{tag}\n"));
    script.append(block);
    script.push(&format!("end {tag}{after}"));
    script.end_statement();
    script.parts.push(Part::Commits);
    script.compact();
    script
}

fn block(screen: &Screen) -> Script {
    let relation = Postgres.literal(&screen.tests[0].suspects.relation);
    let tests = tests_as_rows(screen);

    // Compiling one pass of simple conditions takes longer than it saves.
    let mut settings = screen.session.to_vec();
    settings.push(Setting {
        name: "jit".into(),
        value: "off".into(),
    });

    let mut block = Script::default();
    block.push(&format!(
        "declare\n  relation constant text := {relation};\n"
    ));
    block.push(&session::remember(&settings));
    block.push_fixed(&FIXED.variables);
    block.push("begin\n");
    if let Some(letter) = tests.chars().find(|c| !c.is_ascii()) {
        let misreads = client::misreads(letter);
        block.push(&format!(
            "  if {misreads} then raise 'wrong encoding'; end if;\n"
        ));
    }
    block.push(ISO_DATES);
    block.push(&session::apply(&settings, Scope::Transaction));
    block.push_fixed(&FIXED.sort_keys_only);

    block.push("  for test in select * from (values\n");
    block.push(&tests);
    block.push("\n  ) as tests (at, query, suspect, key, names, guarantee) loop\n");
    block.push_fixed(&FIXED.validate);
    add_shortcuts(screen, &mut block);
    block.push_fixed(&FIXED.add_to_scan);
    block.push("  end loop;\n");
    block.push_fixed(&FIXED.scan);

    block.push(&session::restore(&settings, Scope::Transaction));
    block.push(REPORT);
    block.push_fixed(&FIXED.handler);
    block.push(REPORT);
    block
}

/// Adds the questions to the catalog that some test has a use for.
fn add_shortcuts(screen: &Screen, block: &mut Script) {
    let mut has_guarantee = false;
    let mut has_unique_guarantee = false;
    let mut has_column_as_key = false;
    for test in &screen.tests {
        let suspects = &test.suspects;
        if screen.may_have_constraints && suspects.guarantee().is_some() {
            has_guarantee = true;
            has_unique_guarantee |= !suspects.key.is_empty();
        }
        has_column_as_key |= matches!(&suspects.key[..], [only] if only.column().is_some());
    }

    if has_guarantee {
        block.push_fixed(&FIXED.not_null);
    }
    if has_unique_guarantee {
        block.push_fixed(&FIXED.unique_index);
    }
    if has_column_as_key {
        block.push_fixed(&FIXED.hash_text);
    }
}

fn tests_as_rows(screen: &Screen) -> String {
    let mut rows = vec![];
    for (at, test) in screen.tests.iter().enumerate() {
        let suspects = &test.suspects;
        let (guarantee, names) = match suspects.guarantee() {
            Some((Guarantee::NotNull, names)) => ("'not null'", names),
            Some((Guarantee::Unique, names)) => ("'unique'", names),
            Some((Guarantee::Key, names)) => ("'key'", names),
            None => ("null", suspects.key_columns().unwrap_or_default()),
        };
        rows.push(format!(
            "    ({}, {},\n     {},\n     {},\n     {}::name[], {guarantee})",
            at + 1,
            dollar_quoted("sql", test.query.as_str()),
            dollar_quoted("sql", &condition(suspects)),
            key(&suspects.key),
            array(names),
        ));
    }
    rows.join(",\n")
}

fn condition(suspects: &Suspects) -> String {
    match &suspects.conditions[..] {
        [] => "true".to_owned(),
        [only] => only.sql.clone(),
        several => {
            let texts: Vec<&str> = several.iter().map(|it| it.sql.as_str()).collect();
            format!("({})", texts.join(") and ("))
        }
    }
}

/// The one value whose distinct count is taken.
///
/// Rows sort slowly. Equal rows have equal hashes, so where the hashes all differ the rows do too.
/// An array is how any version hashes a value of any type.
fn key(parts: &[Expression]) -> String {
    match parts {
        [] => "null".to_owned(),
        [only] => dollar_quoted("sql", &only.sql),
        several => {
            let mut hashes = vec![];
            for (seed, Expression { sql, .. }) in several.iter().enumerate() {
                hashes.push(format!("hash_array_extended(array[{sql}], {seed})"));
            }
            dollar_quoted("sql", &hashes.join(" # "))
        }
    }
}
