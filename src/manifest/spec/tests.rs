//! Tests of what a config means.

use crate::ir::spec::{FailureStorage, LoadMethod, Materialization, Strategy, Updated};
use crate::manifest::Manifest;
use crate::options::Options;
use crate::sql::RelationKind;

fn model_with(config: &str, options: Options) -> Manifest {
    let sql = format!("{{{{ config({config}) }}}} select 1 as id");
    Manifest::sample_with(&[("models/a.sql", &sql)], options)
}

fn incremental(config: &str) -> Manifest {
    let config = format!("materialized='incremental', {config}");
    model_with(&config, Options::default())
}

#[test]
fn the_strategy_and_the_key_decide_how_a_batch_is_loaded() {
    let cases = [
        ("", Strategy::Append, LoadMethod::Append),
        (
            "unique_key='id'",
            Strategy::DeleteInsert,
            LoadMethod::DeleteInsert,
        ),
        (
            "incremental_strategy='default', unique_key='id'",
            Strategy::DeleteInsert,
            LoadMethod::DeleteInsert,
        ),
        (
            "incremental_strategy='Append', unique_key='id'",
            Strategy::Append,
            LoadMethod::Append,
        ),
        (
            "incremental_strategy='merge'",
            Strategy::Merge,
            LoadMethod::Append,
        ),
    ];

    for (config, strategy, load) in cases {
        let manifest = incremental(config);
        let model = manifest.labelled("a").spec.incremental().unwrap();
        assert_eq!(model.strategy, strategy, "{config}");
        assert_eq!(model.load, load, "{config}");
    }
}

#[test]
fn a_merge_spares_the_excluded_columns() {
    let manifest =
        incremental("incremental_strategy='merge', unique_key='id', merge_exclude_columns='day'");

    let model = manifest.labelled("a").spec.incremental().unwrap();
    let LoadMethod::Merge(columns) = &model.load else {
        panic!("{:?} is no merge", model.load);
    };
    assert_eq!(columns.value, Updated::AllBut(vec!["day".into()]));
}

#[test]
fn the_models_full_refresh_outranks_the_flag() {
    let keeps_rows = |config: &str, full_refresh: bool| {
        let options = Options {
            full_refresh,
            ..Options::default()
        };
        let manifest = model_with(&format!("materialized='incremental', {config}"), options);
        manifest.labelled("a").spec.keeps_rows()
    };

    assert!(keeps_rows("", false));
    assert!(!keeps_rows("", true));
    assert!(keeps_rows("full_refresh=false", true));
    assert!(!keeps_rows("full_refresh=true", false));
}

#[test]
fn a_bad_setting_of_the_script_does_not_stop_the_models_readers() {
    let manifest = incremental("\non_schema_change='sync'");
    let node = manifest.labelled("a");
    assert!(node.errors.is_empty());
    assert!(node.config_faults.check_query().is_ok());

    let error = node.config_faults.check_script().unwrap_err();
    assert_eq!(error.message, "`on_schema_change` of `a` cannot be `sync`");
    assert_eq!(error.location.as_ref().unwrap().line_and_column(), (2, 1));
}

#[test]
fn a_view_passes_over_the_indexes_that_its_folder_sets() {
    let manifest = model_with("indexes=[{'columns': []}]", Options::default());

    let node = manifest.labelled("a");
    assert!(node.spec.indexes.is_empty());
    assert!(node.config_faults.check_script().is_ok());
}

#[test]
fn store_failures_as_outranks_store_failures() {
    let cases = [
        ("", FailureStorage::OnRequest),
        (
            "store_failures=true",
            FailureStorage::In(RelationKind::Table),
        ),
        (
            "store_failures=false, store_failures_as='view'",
            FailureStorage::In(RelationKind::View),
        ),
        (
            "store_failures=true, store_failures_as='ephemeral'",
            FailureStorage::Nowhere,
        ),
    ];

    for (config, storage) in cases {
        let sql = format!("{{{{ config(severity='warn', {config}) }}}} select 1");
        let manifest = Manifest::sample(&[("tests/a.sql", &sql)]);
        let Materialization::DataTest(test) = &manifest.labelled("a").spec.materialization else {
            panic!("it is no data test");
        };
        assert_eq!(test.storage, storage, "{config}");
        assert!(test.error_if.is_none());
    }
}
