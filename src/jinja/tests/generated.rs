//! Templates made from a grammar, compared with dbt's answers. docs/testing.md says how to make more.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{env, fs};

use serde_json::Value as Json;

use crate::diagnostic::{Result, SourceFile};
use crate::jinja::{Engine, Mode, NoProject, Template, python};

const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/cases/generated/sample.jsonl"
);
const MACROS: &str = include_str!("../../../tests/cases/generated/macros.sql");
/// An error where dbt has an answer is allowed, but only for so many cases in a hundred.
const MOST_REFUSED_PERCENT: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    SameAnswer,
    BothFail,
    OnlyWeFail,
    OnlyDbtFails,
    OtherAnswer,
}

fn answer(engine: &Engine, case: &Json) -> Result<String> {
    let render = |mode| engine.with(Arc::new(NoProject), "pkg", mode);
    if let Some(source) = case["setting"].as_str() {
        let place = SourceFile::new("dbt_project.yml", source).at(0..1);
        let value = render(Mode::Setting).settings(&source.into(), &place, &[])?;
        return Ok(python::repr(&value).unwrap());
    }
    let file = SourceFile::new("model.sql", case["template"].as_str().unwrap());
    render(Mode::Execute).text(&Template::of_file(&file))
}

#[test]
fn a_generated_template_gives_dbts_answer_or_an_error() {
    let path = env::var("JINJA_CASES").unwrap_or(SAMPLE.into());
    let cases = fs::read_to_string(path).unwrap();
    let engine = super::engine(MACROS).unwrap();

    let mut counts = BTreeMap::new();
    for line in cases.lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let ours = answer(&engine, &case).map_err(|error| error.message.clone());
        let verdict = match (case["output"].as_str(), &ours) {
            (Some(theirs), Ok(ours)) if theirs == ours => Verdict::SameAnswer,
            (Some(_), Ok(_)) => Verdict::OtherAnswer,
            (Some(_), Err(_)) => Verdict::OnlyWeFail,
            (None, Ok(_)) => Verdict::OnlyDbtFails,
            (None, Err(_)) => Verdict::BothFail,
        };
        if verdict >= Verdict::OnlyWeFail {
            println!("{verdict:?}\t{line}\t{ours:?}");
        }
        *counts.entry(verdict).or_insert(0) += 1;
    }

    println!("{counts:?}");
    let count = |verdict| counts.get(&verdict).copied().unwrap_or(0);
    assert!(count(Verdict::SameAnswer) > 0);
    assert_eq!(
        count(Verdict::OtherAnswer) + count(Verdict::OnlyDbtFails),
        0
    );
    assert!(count(Verdict::OnlyWeFail) * 100 <= cases.lines().count() * MOST_REFUSED_PERCENT);
}
