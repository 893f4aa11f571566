//! dbt's Jinja. The cases in tests/cases/jinja.jsonl hold what real dbt prints.

use std::sync::Arc;

use delsert::diagnostic::{Result, SourceFile};
use delsert::jinja::{Engine, Globals, Library, Mode, NoProject, Template, blocks};

pub fn render(macros: &str, template: &str, mode: Mode) -> Result<String> {
    let dialect = delsert::dialect::DEFAULT;
    let mut library = Library::new("pkg", dialect.facts().name, dialect.facts().macros, Default::default())?;
    let file = SourceFile::new("macros.sql", macros);
    library.add("pkg", &file, &blocks::find(&file)?)?;
    let engine =
        Engine::new(Globals { library: Arc::new(library), syntax: Some(dialect.syntax()), ..Globals::default() });
    let template = Template::of_file(&SourceFile::new("model.sql", template.replace("\r\n", "\n")));
    engine.with(Arc::new(NoProject), "pkg", mode).given("this", "THIS".into()).text(&template)
}

#[test]
fn every_case_prints_what_dbt_prints() {
    let mut wrong = vec![];
    for line in include_str!("../cases/jinja.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let Some(expected) = case["output"].as_str() else { continue };
        // Watching rewrites every expression, and must change none.
        for mode in [Mode::Execute, Mode::Watch] {
            let got = render(case["macros"].as_str().unwrap_or(""), case["template"].as_str().unwrap(), mode);
            if got.as_deref().ok() != Some(expected) {
                wrong.push(format!(
                    "{mode:?} {}\n  expected {expected:?}\n  got {:?}",
                    case["template"],
                    got.map_err(|error| error.to_string())
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_error_shows_the_chain_of_calls() {
    let macros =
        "{% macro inner(a) %}\n  {{ a.x.y }}\n{% endmacro %}\n{% macro outer() %}\n  {{ inner({}) }}\n{% endmacro %}";
    let error = render(macros, "select\n{{ outer() }}", Mode::Execute).unwrap_err();
    let places = [&error.location].into_iter().chain(error.notes.iter().map(|(_, place)| place)).flatten();
    let lines: Vec<_> = places.map(|place| (place.file.path.as_str(), place.line_and_column().0)).collect();
    assert_eq!(lines, [("macros.sql", 2), ("macros.sql", 5), ("model.sql", 2)]);
    assert!(error.message.contains("a.x"), "{error}");
}

#[test]
fn a_misspelt_macro_gets_a_suggestion() {
    let error =
        render("{% macro cents_to_euros() %}{% endmacro %}", "{{ cents_to_euro() }}", Mode::Execute).unwrap_err();
    assert_eq!(error.help.as_deref(), Some("did you mean `cents_to_euros`?"));
}

#[test]
fn text_between_macros_is_ignored() {
    let macros =
        "{% ##### %} it's {{ {# {% macro hidden() %} #}\n{% macro a() %}{{ '{% endmacro %}' }}{% endmacro %} }}";
    assert_eq!(render(macros, "{{ a() }}{{ hidden is defined }}", Mode::Execute).unwrap(), "{% endmacro %}False");
}

#[test]
fn formats_and_dates_follow_python() {
    let day = "modules.datetime.date(2024, 3, 1)";
    let template = format!(
        "{{{{ '%d' % 2.7 }}}} {{{{ '{{:.1%}}'.format(0.256) }}}} {{{{ '%s-%s' | format(none, 2) }}}} \
         {{{{ {day} + modules.datetime.timedelta(hours=-1) }}}} {{{{ {day} - modules.datetime.timedelta(hours=1) }}}}"
    );
    assert_eq!(render("", &template, Mode::Execute).unwrap(), "2 25.6% None-2 2024-02-29 2024-03-01");
}
