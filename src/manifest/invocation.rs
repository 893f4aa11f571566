//! How the compile was called, as templates see it: `flags`, `invocation_args_dict` and their kin.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions/flags>.

use std::env;
use std::sync::Arc;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use minijinja::value::{Object, ObjectRepr};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::jinja::{
    Fields, Invocation, Map, Value, is_among, lacking, none, partial_dict, python, record,
};
use crate::options::{Criteria, Operation, Options};
use crate::project::{Flags, Project};
use crate::settings::variables;

/// The switches that are on by default.
const ON: &str = "\
    introspect partial_parse partial_parse_file_diff populate_cache print send_anonymous_usage_stats static_parser \
    use_colors use_colors_file version_check write_json \
    require_explicit_package_overrides_for_builtin_materializations \
    require_generic_test_arguments_property require_resource_names_without_spaces source_freshness_run_project_hooks";
/// The switches that are off by default.
const OFF: &str = "\
    cache_selected_only debug export_saved_queries fail_fast include_saved_query \
    log_cache_events macro_debugging quiet require_all_warnings_handled_by_warn_error \
    require_batched_execution_for_custom_microbatch_strategy require_nested_cumulative_type_params \
    require_ref_searches_node_package_before_root require_unique_project_resource_names \
    require_yaml_configuration_for_mf_time_spines show show_all_deprecations show_resource_report \
    skip_nodes_if_on_run_start_fails state_modified_compare_more_unrendered_values state_modified_compare_vars \
    strict_mode upload_to_artifacts_ingest_api use_experimental_parser use_fast_test_edges validate_macro_args";
const TEXTS: [(&str, &str); 4] = [
    ("log_format", "default"),
    ("log_format_file", "debug"),
    ("log_level", "info"),
    ("log_level_file", "debug"),
];
const NUMBERS: [(&str, i64); 2] = [("printer_width", 80), ("log_file_max_bytes", 10 << 20)];

/// These describe one machine and one call, which a script outlives.
const LACKING: &str = "invocation_command log_path profiles_dir project_dir sqlparse target_path";

/// The members of `flags`, in lower case.
const IN_FLAGS: &str = "\
    cache_selected_only debug empty fail_fast full_refresh indirect_selection introspect invocation_command \
    log_cache_events log_format log_path no_print partial_parse printer_width profiles_dir quiet \
    send_anonymous_usage_stats static_parser store_failures target_path use_colors use_experimental_parser \
    version_check warn_error warn_error_options which write_json";
/// `invocation_args_dict` has these only while they are on.
const LEFT_OUT_WHEN_OFF: &str = "\
    debug fail_fast full_refresh log_cache_events store_failures use_experimental_parser warn_error";

const METADATA_PREFIX: &str = "DBT_ENV_CUSTOM_ENV_";

pub(super) fn describe(project: &Project, options: &Options) -> Invocation {
    let written = &project.flags.written.values;
    let vars = &project.command_line_vars;

    // Scripts that are to be compared must not follow the selection.
    let everything = Criteria::default();
    let criteria = if options.for_review {
        &everything
    } else {
        &options.criteria
    };

    let mut settings = resolved_settings(written);
    match &options.operation {
        Some(operation) => settings.extend(of_operation(operation, project)),
        None => settings.extend(selection(criteria)),
    }
    settings.extend(given_options(options));
    settings.extend(of_flags(&project.flags));
    settings.push(("vars", or_empty_dict(vars)));

    Invocation {
        flags: flags(&settings),
        arguments: arguments(settings),
        behavior: behavior(&project.flags),
        metadata: metadata(),
    }
}

type Settings = Vec<(&'static str, Value)>;

/// Those of dbt's settings that no option of ours stands for. A variable outranks the project.
fn resolved_settings(written: &Value) -> Settings {
    let mut settings = vec![];
    let mut add = |name, given: Option<Value>, default: Value| {
        settings.push((
            name,
            given.or_else(|| written.field(name)).unwrap_or(default),
        ));
    };

    for (names, default) in [(ON, true), (OFF, false)] {
        for name in names.split(' ') {
            let given = variable(name).and_then(|text| variables::switch(name, &text).ok());
            add(name, given.map(Value::from), default.into());
        }
    }
    for (name, default) in TEXTS {
        add(name, variable(name).map(Value::from), default.into());
    }
    for (name, default) in NUMBERS {
        let given = variable(name).and_then(|text| text.parse::<i64>().ok());
        add(name, given.map(Value::from), default.into());
    }
    settings
}

fn variable(name: &str) -> Option<String> {
    let setting = name.to_uppercase();
    let (_, text) = variables::find(&setting)?;
    variables::VARIABLES.has(&setting).then_some(text)
}

/// The settings that the compile follows too.
fn of_flags(flags: &Flags) -> Settings {
    let policy = &flags.warnings;
    let error = if policy.raises_others {
        "all".into()
    } else {
        policy.error.clone().into()
    };
    let lists = [
        ("error", error),
        ("warn", policy.warn.clone().into()),
        ("silence", policy.silence.clone().into()),
    ];
    let indirect = flags.indirect_selection.to_possible_value();
    let indirect = indirect.as_ref().map(PossibleValue::get_name);
    let warn_error = if policy.raises_all {
        true.into()
    } else {
        none()
    };
    vec![
        ("indirect_selection", indirect.into()),
        ("warn_error", warn_error),
        ("warn_error_options", record(lists)),
    ]
}

fn of_operation(operation: &Operation, project: &Project) -> Settings {
    vec![
        ("which", "run-operation".into()),
        ("macro", operation.name.as_str().into()),
        ("args", or_empty_dict(&project.operation_arguments)),
    ]
}

fn or_empty_dict(given: &Value) -> Value {
    if given.is_true() {
        given.clone()
    } else {
        record([])
    }
}

fn selection(criteria: &Criteria) -> Settings {
    let tuple = |texts: &[String]| python::tuple(texts.iter().map(Value::from));
    vec![
        ("which", command(criteria).into()),
        ("select", tuple(&criteria.select)),
        ("exclude", tuple(&criteria.exclude)),
        ("selector", criteria.selector.clone().into()),
        ("resource_types", tuple(&criteria.resource_types)),
        (
            "exclude_resource_types",
            tuple(&criteria.excluded_resource_types),
        ),
    ]
}

/// The command of dbt's that runs the types of node which `--resource-type` names.
fn command(criteria: &Criteria) -> &'static str {
    let types = &criteria.resource_types;
    let commands = [
        ("run", "model"),
        ("seed", "seed"),
        ("snapshot", "snapshot"),
        ("test", "test unit_test"),
    ];
    for (command, runs) in commands {
        if !types.is_empty() && types.iter().all(|name| is_among(runs, name)) {
            return command;
        }
    }
    "build"
}

/// `dbt build --resource-type` is still `build`, so a project may count on that to run a hook.
pub(super) fn warn_of_other_command(
    project: &Project,
    options: &Options,
    diagnostics: &Diagnostics,
) {
    let command = command(&options.criteria);
    if command == "build" || options.for_review {
        return;
    }

    let root = project.root();
    let sources = root.files.iter().map(|file| &file.source);
    for source in sources.chain([&root.project_file]) {
        for (at, line) in source.text.lines().enumerate() {
            let Some((_, rest)) = line.split_once("flags.WHICH") else {
                continue;
            };
            let names = |wanted| rest.split(['\'', '"', '\\']).any(|text| text == wanted);
            if names("build") && !names(command) {
                let message = format!(
                    "with this --resource-type, `flags.WHICH` is `{command}` and not `build`"
                );
                let help = format!(
                    "name `{command}` here too, or keep `build` with `--select resource_type:TYPE`"
                );
                diagnostics.push(
                    Diagnostic::warning(message)
                        .at(source.line(at + 1))
                        .help(help),
                );
            }
        }
    }
}

fn given_options(options: &Options) -> Settings {
    let inputs = &options.inputs;
    let defers_to_target = inputs.defer_target.is_some();
    let mut settings = vec![
        ("full_refresh", options.full_refresh.into()),
        ("store_failures", options.store_failures.into()),
        ("defer", (inputs.defer || defers_to_target).into()),
        (
            "favor_state",
            (inputs.favor_state || defers_to_target).into(),
        ),
        ("empty", inputs.empty.into()),
        ("profile", options.profile.clone().into()),
        ("target", options.target.clone().into()),
    ];
    if let Some((start, end)) = options.sampled() {
        let bounds = [("start", start), ("end", end)];
        let bounds = bounds.map(|(name, time)| (name, python::datetime::instant(time)));
        settings.push(("sample", record(bounds)));
    }
    if let Some((start, end)) = options.event_times {
        settings.push(("event_time_start", python::datetime::instant(start)));
        settings.push(("event_time_end", python::datetime::instant(end)));
    }
    settings
}

fn flags(settings: &Settings) -> Value {
    partial_dict(IN_FLAGS.split(' ').map(|name| {
        let member = name.to_uppercase();
        let value = match settings.iter().find(|(setting, _)| *setting == name) {
            Some((_, value)) => value.clone(),
            None if is_among(LACKING, name) => lacking(&format!("flags.{member}")),
            None => none(),
        };
        (member, value)
    }))
}

fn arguments(mut settings: Settings) -> Value {
    settings.retain(|(name, value)| {
        value.is_true() || !(value.is_none() || is_among(LEFT_OUT_WHEN_OFF, name))
    });
    for name in LACKING.split(' ') {
        settings.push((name, lacking(&format!("invocation_args_dict.{name}"))));
    }
    partial_dict(settings)
}

fn metadata() -> Value {
    let mut found = Map::new();
    for (name, value) in env::vars_os() {
        if let Some(key) = name
            .to_str()
            .and_then(|name| name.strip_prefix(METADATA_PREFIX))
        {
            found.insert(key.into(), value.to_string_lossy().into());
        }
    }
    found.sort_keys();
    Value::from_object(found)
}

fn behavior(flags: &Flags) -> Value {
    const BATCHED: &str = "require_batched_execution_for_custom_microbatch_strategy";
    const TRUTHY_NULLS: &str = "enable_truthy_nulls_equals_macro";

    let is_batched = flags.written.values.is_on(BATCHED);
    record([
        (
            TRUTHY_NULLS,
            Value::from_object(Behavior(flags.nulls_are_equal)),
        ),
        (BATCHED, Value::from_object(Behavior(is_batched))),
    ])
}

/// A member of `adapter.behavior`. It counts as its setting.
#[derive(Debug)]
struct Behavior(bool);

impl Object for Behavior {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        matches!(key.as_str()?, "no_warn" | "setting").then(|| self.0.into())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.0
    }
}
