//! Holds our selections against those that `dbt ls` of dbt 1.11 gave for one project.

use std::collections::BTreeMap;

use clap::ValueEnum;

use super::Selection;
use crate::diagnostic::Diagnostics;
use crate::manifest::Manifest;
use crate::options::{Criteria, Indirect};

const PROJECT: &str = include_str!("../../tests/cases/selection-project.yml");
/// Each line has the flags, and after `=>` the sorted nodes or `error`.
const ANSWERS: &str = include_str!("../../tests/cases/selections.txt");

fn criteria(flags: &str) -> Criteria {
    let mut criteria = Criteria::default();
    for flag in flags.split("--").skip(1) {
        let (name, value) = flag.trim().split_once(' ').unwrap();
        match name {
            "select" => criteria.select.push(value.into()),
            "exclude" => criteria.exclude.push(value.into()),
            "selector" => criteria.selector = Some(value.into()),
            "resource-type" => criteria.resource_types.push(value.into()),
            "exclude-resource-type" => criteria.excluded_resource_types.push(value.into()),
            "indirect-selection" => {
                criteria.indirect = Some(Indirect::from_str(value, false).unwrap());
            }
            other => panic!("--{other} is not a flag of selection"),
        }
    }
    criteria
}

fn answer(manifest: &Manifest, flags: &str) -> String {
    let Ok(selection) = Selection::new(manifest, &criteria(flags), None, &Diagnostics::default())
    else {
        return "error".to_owned();
    };
    let mut labels: Vec<String> = selection
        .nodes
        .iter()
        .map(|&id| manifest[id].label())
        .collect();
    labels.sort();
    labels.join(" ")
}

#[test]
fn every_selection_is_dbts() {
    let files: BTreeMap<String, String> = serde_yaml::from_str(PROJECT).unwrap();
    let files: Vec<(&str, &str)> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    let (manifest, _folder) = Manifest::sample_on_disk(&files, crate::options::Options::default());

    let mut differences = vec![];
    for line in ANSWERS.lines() {
        let (flags, expected) = line.split_once(" =>").unwrap();
        let ours = answer(&manifest, flags);
        if ours != expected.trim() {
            differences.push(format!("{flags}\n   dbt:{expected}\n  ours: {ours}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
