//! Tests of what a config means.

use crate::ir::spec::{Access, FailureStorage, LoadMethod, Materialization, Strategy, Updated};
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

/// The first fault in the config of the node `a`, wherever it is kept.
fn fault_of(manifest: &Manifest) -> String {
    let node = manifest.labelled("a");
    let faults = &node.config_faults;
    let mut all = node
        .errors
        .iter()
        .chain(&faults.of_query)
        .chain(&faults.of_script);
    all.next().map(ToString::to_string).unwrap_or_default()
}

#[test]
fn a_value_that_would_be_misread_is_refused() {
    let cases = [
        ("unique_key='()'", "it names no column"),
        ("unique_key=['id', '(,)']", "it names no column"),
        ("alias=false", "takes text, not `False`"),
        ("schema=['a']", "takes text, not `['a']`"),
        ("pre_hook=[none]", "holds `None`"),
        ("post_hook=[['select 1']]", "which is not SQL"),
        (
            "pre_hook={'sql': 'select 1', 'transaction': 'false'}",
            "`transaction: 'false'`",
        ),
        (
            "indexes=[{'columns': ['id'], 'unique': 'false'}]",
            "`unique: 'false'`",
        ),
        ("contract={'enforced': 'false'}", "`enforced: 'false'`"),
        ("grants={'select': [none]}", "cannot have the role"),
        ("grants={'select': ''}", "cannot have the role"),
        ("meta={'delsert': {'': 1}}", "is not a setting"),
        ("meta={'delsert': []}", "must be a mapping"),
    ];

    for (config, expected) in cases {
        let fault = fault_of(&incremental(config));
        assert!(fault.contains(expected), "{config}: {fault}");
    }
}

#[test]
fn a_snapshot_that_would_miss_changes_is_refused() {
    let cases = [
        ("check_cols=[]", "names no column"),
        ("check_cols='all', updated_at=['day']", "takes text"),
        (
            "check_cols='all', hard_deletes='ignore', invalidate_hard_deletes=true",
            "contradicts",
        ),
    ];

    for (config, expected) in cases {
        let config = format!("{{{{ config(strategy='check', unique_key='id', {config}) }}}}");
        let block = format!("{{% snapshot a %}}{config} select 1 as id{{% endsnapshot %}}");
        let fault = fault_of(&Manifest::sample(&[("snapshots/a.sql", &block)]));
        assert!(fault.contains(expected), "{config}: {fault}");
    }
}

#[test]
fn empty_predicates_do_not_hide_the_incremental_predicates() {
    let manifest = incremental("unique_key='id', predicates=[], incremental_predicates=['id > 1']");

    let model = manifest.labelled("a").spec.incremental().unwrap();
    assert_eq!(model.predicates[0].value, "id > 1");
}

#[test]
fn a_privilege_in_two_letter_cases_is_one_grant() {
    let manifest = incremental("grants={'SELECT': 'ann', 'select': 'bob'}");

    let grants = &manifest.labelled("a").spec.grants;
    assert_eq!(grants.len(), 1);
    assert_eq!(grants[0].roles, ["ann", "bob"]);
}

#[test]
fn access_is_read_in_any_letter_case() {
    let access = |config| incremental(config).labelled("a").spec.access;

    assert_eq!(access(""), Access::Protected);
    assert_eq!(access("access='Public'"), Access::Public);
}
