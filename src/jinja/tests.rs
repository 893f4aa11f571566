//! Whole renders, compared with what real dbt prints for the cases in tests/cases/*.jsonl.
//!
//! An `output` of null means that dbt raises an error, and so must we. A case that is `refused` is
//! one that dbt prints and we cannot, so it must be an error too.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::python::Decimal;
use super::{Engine, Globals, Library, Mode, NoProject, Template, Value, blocks, function};
use crate::diagnostic::{Result, SourceFile};
use crate::dialect;

mod generated;

/// The engine of a project whose only file holds `macros`.
fn engine(macros: &str) -> Result<Engine> {
    let dialect = dialect::DEFAULT;
    let mut library = Library::new(
        "pkg",
        dialect.facts().name,
        dialect.facts().macros,
        FxHashMap::default(),
    )?;
    let file = SourceFile::new("macros.sql", macros);
    library.add("pkg", &file, &blocks::find(&file)?)?;
    Ok(Engine::new(Globals {
        library: Arc::new(library),
        facts: Some(dialect.facts()),
        ..Globals::default()
    }))
}

/// Renders a model of a project whose only other file holds `macros`.
pub fn render(macros: &str, template: &str, mode: Mode) -> Result<String> {
    let template = Template::of_file(&SourceFile::new(
        "model.sql",
        template.replace("\r\n", "\n"),
    ));
    // In dbt, only a query gives a decimal.
    let decimal = function(|_, args| {
        Ok(Decimal::parse(&args.text(0, "value")?)
            .map(Value::from)
            .unwrap_or_default())
    });

    engine(macros)?
        .with(Arc::new(NoProject), "pkg", mode)
        .given("this", "THIS".into())
        .given("decimal", decimal)
        .text(&template)
}

#[test]
fn every_case_prints_what_dbt_prints() {
    // Watching rewrites every expression, and must change none.
    check_cases(
        include_str!("../../tests/cases/jinja.jsonl"),
        &[Mode::Execute, Mode::Watch],
    );
}

#[test]
fn decimals_compute_as_in_python() {
    // A render that has the result of a query is always watched.
    check_cases(
        include_str!("../../tests/cases/decimals.jsonl"),
        &[Mode::Watch],
    );
}

fn check_cases(cases: &str, modes: &[Mode]) {
    let mut wrong = vec![];
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(case.get("output").is_some(), "no output in {line}");
        let expected = if case["refused"] == true {
            None
        } else {
            case["output"].as_str()
        };

        for &mode in modes {
            let got = render(
                case["macros"].as_str().unwrap_or(""),
                case["template"].as_str().unwrap(),
                mode,
            );
            if got.as_deref().ok() != expected {
                wrong.push(format!(
                    "{mode:?} {}\n  expected {expected:?}\n  got {:?}",
                    case["template"],
                    got.map_err(|error| error.to_string())
                ));
            }
        }
    }

    assert!(!cases.is_empty());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_error_shows_the_chain_of_calls() {
    let macros = "{% macro inner(a) %}\n  {{ a.x.y }}\n{% endmacro %}\n\
                  {% macro outer() %}\n  {{ inner({}) }}\n{% endmacro %}";
    let error = render(macros, "select\n{{ outer() }}", Mode::Execute).unwrap_err();

    let places = [&error.location]
        .into_iter()
        .chain(error.notes.iter().map(|(_, place)| place))
        .flatten();
    let lines: Vec<_> = places
        .map(|place| (place.file.path.as_str(), place.line_and_column().0))
        .collect();
    assert_eq!(
        lines,
        [("macros.sql", 2), ("macros.sql", 5), ("model.sql", 2)]
    );
    assert!(error.message.contains("a.x"), "{error}");
}

#[test]
fn a_misspelt_macro_gets_a_suggestion() {
    let error = render(
        "{% macro cents_to_euros() %}{% endmacro %}",
        "{{ cents_to_euro() }}",
        Mode::Execute,
    )
    .unwrap_err();
    assert_eq!(
        error.help.as_deref(),
        Some("did you mean `cents_to_euros`?")
    );
}

#[test]
fn text_between_macros_is_ignored() {
    let macros = "{% ##### %} it's {{ {# {% macro hidden() %} #}\n\
                  {% macro a() %}{{ '{% endmacro %}' }}{% endmacro %} }}";
    assert_eq!(
        render(macros, "{{ a() }}{{ hidden is defined }}", Mode::Execute).unwrap(),
        "{% endmacro %}False"
    );
}

#[test]
fn formats_and_dates_follow_python() {
    let day = "modules.datetime.date(2024, 3, 1)";
    let template = format!(
        "{{{{ '%d' % 2.7 }}}} {{{{ '{{:.1%}}'.format(0.256) }}}} {{{{ '%s-%s' | format(none, 2) }}}} \
         {{{{ {day} + modules.datetime.timedelta(hours=-1) }}}} \
         {{{{ {day} - modules.datetime.timedelta(hours=1) }}}}"
    );
    assert_eq!(
        render("", &template, Mode::Execute).unwrap(),
        "2 25.6% None-2 2024-02-29 2024-03-01"
    );
}
