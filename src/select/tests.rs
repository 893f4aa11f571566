//! Tests of which nodes a selector takes from a small project, and in what order.

use std::collections::BTreeSet;

use super::Selection;
use crate::diagnostic::{Diagnostics, Result};
use crate::manifest::Manifest;
use crate::options::{Criteria, Indirect};

const SELECTORS: &str = "
selectors:
  - name: upstream
    definition:
      union:
        - {method: fqn, value: report, parents: true, parents_depth: 1}
        - exclude: [{tag: nightly}]";

/// `orders` reads `raw`, and `report` reads `orders` and `people`, as does the test `agree`.
fn shop(project_file: &str) -> Manifest {
    let both = "select * from {{ ref('orders') }}, {{ ref('people') }}";
    Manifest::sample(&[
        ("dbt_project.yml", project_file),
        ("selectors.yml", SELECTORS),
        ("models/staging/raw.sql", "select 1"),
        ("models/orders.sql", "select * from {{ ref('raw') }}"),
        ("models/people.sql", "{{ config(tags='nightly') }} select 1"),
        ("models/report.sql", both),
        ("tests/agree.sql", both),
    ])
}

fn selection(manifest: &Manifest, criteria: &Criteria) -> Result<Selection> {
    Selection::new(manifest, criteria, None, &Diagnostics::default())
}

fn names(manifest: &Manifest, criteria: &Criteria) -> Vec<String> {
    let nodes = selection(manifest, criteria).unwrap().nodes;
    nodes.iter().map(|&id| manifest[id].name.clone()).collect()
}

fn selecting(text: &str, indirect: Indirect) -> Criteria {
    Criteria {
        select: vec![text.into()],
        indirect: Some(indirect),
        ..Criteria::default()
    }
}

#[test]
fn methods_and_operators_choose_the_nodes() {
    let manifest = shop("name: shop");
    let cases: [(&str, &[&str]); 7] = [
        ("staging", &["raw"]),
        ("shop.staging.*", &["raw"]),
        ("raw+1", &["raw", "orders"]),
        ("tag:nightly raw.sql", &["people", "raw"]),
        ("+report,raw+", &["raw", "orders", "report"]),
        ("config.materialized:test", &["agree"]),
        ("@people", &["people", "raw", "orders", "agree", "report"]),
    ];

    for (text, expected) in cases {
        let criteria = selecting(text, Indirect::Empty);
        assert_eq!(names(&manifest, &criteria), expected, "{text}");
    }
}

#[test]
fn the_mode_decides_whether_a_test_of_two_models_comes_along() {
    let manifest = shop("name: shop");
    let has_test = |text, mode| names(&manifest, &selecting(text, mode)).contains(&"agree".into());

    assert!(has_test("orders", Indirect::Eager));
    assert!(!has_test("orders", Indirect::Cautious));
    assert!(has_test("orders people", Indirect::Cautious));
    assert!(!has_test("orders report", Indirect::Cautious));
    assert!(has_test("orders report", Indirect::Buildable));
}

#[test]
fn an_exclusion_in_a_named_union_applies_to_the_whole_and_takes_its_tests() {
    let criteria = Criteria {
        selector: Some("upstream".into()),
        ..Criteria::default()
    };
    assert_eq!(names(&shop("name: shop"), &criteria), ["orders", "report"]);
}

#[test]
fn a_script_waits_through_nodes_that_are_not_selected_and_between_the_hooks() {
    let manifest = shop("name: shop\non-run-start: select 1\non-run-end: [select 1, select 2]");
    let criteria = selecting("raw report", Indirect::Empty);

    let steps = selection(&manifest, &criteria).unwrap().steps;
    let waits_for: Vec<_> = steps.into_iter().map(|step| step.waits_for).collect();
    assert_eq!(
        waits_for,
        [vec![], vec![0], vec![1], vec![0, 1, 2], vec![3]]
    );
}

/// `files` gives the paths and the inputs of the nodes for each number below `count`.
fn repeated(count: usize, files: impl Fn(usize) -> Vec<(String, Vec<String>)>) -> Manifest {
    let mut texts = vec![("dbt_project.yml".to_owned(), "name: shop".to_owned())];
    for (path, inputs) in (0..count).flat_map(files) {
        let refs: Vec<_> = inputs
            .iter()
            .map(|it| format!("{{{{ ref('{it}') }}}}"))
            .collect();
        texts.push((
            format!("{path}.sql"),
            format!("select 1 -- {}", refs.join(" ")),
        ));
    }
    let texts: Vec<_> = texts
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    Manifest::sample(&texts)
}

fn count_of_waits(selection: &Selection) -> usize {
    selection.steps.iter().map(|it| it.waits_for.len()).sum()
}

/// The names of the scripts that a node waits for, itself or through barriers.
fn awaited_by(manifest: &Manifest, selection: &Selection, name: &str) -> BTreeSet<String> {
    let steps = &selection.steps;
    let own = (steps.iter()).find(|it| it.node.is_some_and(|id| manifest[id].name == name));
    let mut pending = own.unwrap().waits_for.clone();
    let mut names = BTreeSet::new();
    while let Some(at) = pending.pop() {
        match steps[at].node {
            Some(id) => names.extend([manifest[id].name.clone()]),
            None => pending.extend(&steps[at].waits_for),
        }
    }
    names
}

#[test]
fn tests_of_two_nodes_share_a_barrier_before_what_is_below_both() {
    const COUNT: usize = 300;
    let manifest = repeated(COUNT, |n| {
        let mut files = vec![
            (format!("models/fact{n}"), vec![]),
            (
                format!("tests/check{n}"),
                vec![format!("fact{n}"), "hub".into()],
            ),
            (
                format!("models/mart{n}"),
                vec!["facts".into(), "hub".into()],
            ),
        ];
        if n == 0 {
            let facts = (0..COUNT).map(|n| format!("fact{n}"));
            files.push(("models/facts".into(), facts.collect()));
            files.push(("models/hub".into(), vec![]));
            files.push(("models/one".into(), vec!["fact7".into(), "hub".into()]));
            files.push(("models/below".into(), vec!["mart0".into()]));
        }
        files
    });
    let all = Selection::of(&manifest, |_| true);

    assert!(count_of_waits(&all) < 12 * COUNT);
    assert_eq!(awaited_by(&manifest, &all, "mart5").len(), COUNT + 2);
    assert_eq!(awaited_by(&manifest, &all, "facts").len(), COUNT);
    assert_eq!(
        Vec::from_iter(awaited_by(&manifest, &all, "below")),
        ["mart0"]
    );
    assert_eq!(
        Vec::from_iter(awaited_by(&manifest, &all, "one")),
        ["check7", "fact7", "hub"]
    );
}

#[test]
fn waits_do_not_pile_up_along_a_chain_that_is_not_selected() {
    const COUNT: usize = 1000;
    let manifest = repeated(COUNT, |n| {
        let mut inputs = vec![format!("in{n}")];
        inputs.extend(n.checked_sub(1).map(|last| format!("link{last}")));
        vec![
            (format!("models/in{n}"), vec![]),
            (format!("models/link{n}"), inputs),
            (format!("models/out{n}"), vec![format!("link{n}")]),
        ]
    });
    let ends = Selection::of(&manifest, |id| !manifest[id].name.starts_with("link"));

    assert!(count_of_waits(&ends) < 70 * COUNT);
    assert_eq!(awaited_by(&manifest, &ends, "out700").len(), 701);
}

#[test]
fn a_removed_node_is_covered_by_its_path_or_name() {
    let manifest = shop("name: shop");
    let covers = |text| {
        let selection = selection(&manifest, &selecting(text, Indirect::Eager)).unwrap();
        selection.covers_removed("model.shop.gone", "models/staging/gone.sql")
    };

    assert!(covers("staging"));
    assert!(covers("path:models/staging"));
    assert!(!covers("tag:nightly"));
}

#[test]
fn an_unknown_method_is_an_error() {
    let criteria = selecting("colour:red", Indirect::Eager);
    let error = selection(&shop("name: shop"), &criteria).unwrap_err();
    assert_eq!(error.message, "`colour:red` has no such method");
}
