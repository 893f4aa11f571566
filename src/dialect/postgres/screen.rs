//! A screen, as one DO statement that needs no runtime. It leaves the positions of the tests that
//! it has proved in the setting `delsert.passed`.

use super::session::{self, ISO_DATES, Scope};
use super::values::array;
use super::{Postgres, client, dollar_quoted, frame};
use crate::diagnostic::Result;
use crate::dialect::script::dollar_tag;
use crate::dialect::templates::Templates;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Screen, Setting};
use crate::sql::{Expression, Guarantee, Suspects};

static SECTIONS: Templates = Templates::new(include_str!("screen.sql"));

const REPORT: &str = "  perform set_config('delsert.passed', passed::text, true);\n";

pub(super) fn write(screen: &Screen) -> Result<Script> {
    let block = block(screen)?;
    let tag = dollar_tag("delsert", |tag| block.contains(tag));
    let name = format!("screen of {}", screen.name);

    let mut script = Script::default();
    script.parts.push(Part::Begins);
    frame::start_statement(&name, screen.query_comment, &tag, &mut script);
    script.push("\n");
    script.append(block);
    frame::end_statement(screen.query_comment, &tag, &mut script);
    script.parts.push(Part::Commits);
    script.compact();
    Ok(script)
}

/// Adds a section of screen.sql, without the comment that opens it.
fn add_section(name: &str, block: &mut Script) -> Result<()> {
    let mut text = SECTIONS.section(name)?;
    while text.starts_with("--")
        && let Some((_comment, rest)) = text.split_once('\n')
    {
        text = rest;
    }
    block.push_fixed(text);
    block.push("\n");
    Ok(())
}

fn block(screen: &Screen) -> Result<Script> {
    let relation = Postgres.literal(&screen.tests[0].suspects.relation);
    let tests = tests_as_rows(screen);

    // For one scan with simple conditions, just-in-time compilation takes longer than it saves.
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
    add_section("variables", &mut block)?;
    block.push("begin\n");
    if let Some(letter) = tests.chars().find(|c| !c.is_ascii()) {
        let misreads = client::misreads(letter);
        block.push(&format!(
            "  if {misreads} then raise 'wrong encoding'; end if;\n"
        ));
    }
    block.push(ISO_DATES);
    block.push(&session::apply(&settings, Scope::Transaction));
    add_section("sort_keys_only", &mut block)?;

    block.push("  for test in select * from (values\n");
    block.push(&tests);
    block.push("\n  ) as tests (at, query, suspect, key, names, guarantee) loop\n");
    add_section("validate", &mut block)?;
    add_shortcuts(screen, &mut block)?;
    add_section("add_to_scan", &mut block)?;
    block.push("  end loop;\n");
    add_section("scan", &mut block)?;

    block.push(&session::restore(&settings, Scope::Transaction));
    block.push(REPORT);
    add_section("handler", &mut block)?;
    block.push(REPORT);
    Ok(block)
}

/// Adds the questions to the catalog that some test has a use for.
fn add_shortcuts(screen: &Screen, block: &mut Script) -> Result<()> {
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
        add_section("not_null", block)?;
    }
    if has_unique_guarantee {
        add_section("unique_index", block)?;
    }
    if has_column_as_key {
        add_section("hash_text", block)?;
    }
    Ok(())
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
