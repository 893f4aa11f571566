//! Parsing a node's config into its [`Spec`]. A value that is not allowed is an error at the line
//! that set it.

mod contract;
mod data_test;
mod external;
mod function;
mod incremental;
mod merge;
mod properties;
mod reader;
mod relation;
mod seed;
mod snapshot;
#[cfg(test)]
mod tests;

use minijinja::value::ValueKind;

pub(super) use reader::stored_name;
pub use relation::read_hook;

use super::declare::check_quoting;
use super::node::ConfigFaults;
use super::{Kind, Node, Resource};
use crate::diagnostic::{Diagnostic, listed};
use crate::dialect::Dialect;
use crate::ir::SchemaChange;
use crate::ir::spec::{Access, IndexChange, Materialization, Origin, Spec};
use crate::jinja::{Fields, Value};
use reader::{OWN_SETTINGS, Reader, is_text_or_number};

/// The materializations that a model may have, for messages.
const MATERIALIZATIONS: [&str; 5] = [
    "view",
    "table",
    "incremental",
    "ephemeral",
    "materialized_view",
];

const INDEX_CHANGES: [(&str, IndexChange); 3] = [
    ("apply", IndexChange::Apply),
    ("continue", IndexChange::Continue),
    ("fail", IndexChange::Fail),
];

/// What the meaning of a config depends on, besides the config.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub dialect: &'static dyn Dialect,
    /// `--full-refresh`
    pub full_refresh: bool,
}

/// Sets the node's `spec`, `config_faults` and `enabled` from its settings, which must be final.
pub(super) fn parse(node: &mut Node, run: Run) {
    let mut declaration = Reader::new(node, run.dialect);
    // On any other node, `access` is a key of the project's own.
    let access = match node.kind() {
        Kind::Model => declaration.choice("access", &Access::NAMES),
        _ => None,
    };
    check_shapes(&mut declaration);
    let enabled = declaration.flag("enabled").unwrap_or(true);
    let malformed = declaration.fault;

    let mut parser = Parser {
        node,
        run,
        query: Reader::new(node, run.dialect),
        script: Reader::new(node, run.dialect),
    };
    let spec = Spec {
        access: access.unwrap_or_default(),
        ..parser.spec()
    };
    let faults = ConfigFaults {
        of_query: parser.query.fault,
        of_script: parser.script.fault,
    };

    *node.spec = spec;
    node.config_faults = faults;
    node.enabled = enabled;
    node.errors.extend(malformed);
}

/// Refuses values that would be passed over, or taken for a name or for SQL.
fn check_shapes(reader: &mut Reader) {
    let contract = reader.value("contract");
    if contract.is_some_and(|given| given.kind() != ValueKind::Map) {
        reader.refuse("contract", "must be a dict, such as `{enforced: true}`");
    }

    for key in ["meta", "docs"] {
        reader.mapping(key);
    }
    let quoting = reader.mapping("quoting");
    if let Err(error) = check_quoting(&quoting, &|| reader.node.locate_key("quoting")) {
        reader.report(error);
    }

    for key in ["database", "schema", "alias"] {
        if let Some(name) = reader.value(key)
            && !is_text_or_number(&name)
        {
            reader.refuse(key, format!("takes text, not `{name}`"));
        }
    }

    for Origin(key) in [Origin::PRE_HOOK, Origin::POST_HOOK] {
        for hook in reader.node.settings.list(key) {
            check_hook(reader, key, &hook);
        }
    }
}

fn check_hook(reader: &mut Reader, key: &str, hook: &Value) {
    let sql = if hook.kind() == ValueKind::Map {
        reader.inner_flag(key, hook, "transaction");
        hook.field("sql")
    } else {
        Some(hook.clone())
    };

    match sql {
        None => reader.refuse(key, "holds a dict without `sql`"),
        // An `if` without an `else` gives undefined, which is an empty hook.
        Some(sql) if sql.as_str().is_some() || sql.is_undefined() => {}
        Some(other) => reader.refuse(key, format!("holds `{other}`, which is not SQL")),
    }
}

struct Parser<'a> {
    node: &'a Node,
    run: Run,
    /// For the settings that decide the node's SQL or columns, which other nodes may use.
    query: Reader<'a>,
    /// For the settings that only the node's own script needs.
    script: Reader<'a>,
}

impl Parser<'_> {
    fn spec(&mut self) -> Spec {
        let node = self.node;
        let kind = node.kind();
        self.refuse_unknown_own_settings();

        let full_refresh = match kind {
            Kind::Model | Kind::Seed => self.script.flag("full_refresh"),
            _ => None,
        };
        let name = node.settings.or_default("materialized", kind);
        let name = name.unwrap_or_default().to_string();
        let tags = node.settings.list("tags");

        let mut spec = Spec {
            materialization: self.materialization(&name, full_refresh),
            materialization_name: name,
            is_protected: full_refresh == Some(false),
            event_time: incremental::event_time(&self.query),
            hooks: relation::hooks(node),
            tags: tags.iter().map(Value::to_string).collect(),
            group: node.settings.text("group"),
            skips_sql_check: self.query.flag("check_sql") == Some(false),
            ignores_overrides: self.script.flag("ignore_overrides") == Some(true),
            tests_before_commit: self.script.flag("test_before_commit"),
            standalone: self.script.flag("standalone"),
            record_runs: self.script.flag("record_runs"),
            keep_runs_days: self.script.whole_number("keep_runs_days"),
            runtime_schema: self
                .script
                .value("runtime_schema")
                .map(|name| name.to_string()),
            ..Spec::default()
        };
        if kind == Kind::Model {
            spec.contract = contract::read(&mut self.script);

            let policy = self
                .script
                .choice("on_configuration_change", &INDEX_CHANGES);
            let is_refreshed = full_refresh.unwrap_or(self.run.full_refresh);
            if matches!(spec.materialization, Materialization::MaterializedView) && !is_refreshed {
                spec.on_index_change = policy.unwrap_or_default();
            }
        }
        if kind == Kind::Source {
            spec.external_location = external::source_location(&mut self.script, self.run.dialect);
        }
        relation::read(&mut self.script, &mut spec);
        properties::read(&mut self.script, self.run.dialect, &mut spec);
        spec
    }

    fn refuse_unknown_own_settings(&mut self) {
        let Some(own) = self.query.own_settings() else {
            return;
        };
        if own.kind() != ValueKind::Map {
            self.query.refuse("delsert", "must be a mapping");
        }

        for (key, _) in own.entries() {
            let key = key.to_string();
            if !OWN_SETTINGS.contains(&key.as_str()) {
                let error = self
                    .node
                    .invalid_key(&key, "is not a setting of delsert")
                    .help(format!("the settings are {}", listed(OWN_SETTINGS)));
                self.query.report(error.suggest(&key, OWN_SETTINGS));
            }
        }
    }

    fn materialization(&mut self, name: &str, full_refresh: Option<bool>) -> Materialization {
        match self.node.kind() {
            Kind::Model if self.node.is_blank && name != "ephemeral" => Materialization::Nothing,
            Kind::Model => self.of_model(name, full_refresh),
            Kind::Seed => {
                let is_refreshed = full_refresh.unwrap_or(self.run.full_refresh);
                Materialization::Seed(seed::read(&mut self.query, is_refreshed))
            }
            Kind::Snapshot => {
                let added_columns = snapshot::added_columns(&mut self.query);
                let snapshot = snapshot::read(&mut self.script, added_columns);
                Materialization::Snapshot(Box::new(snapshot))
            }
            Kind::Test => Materialization::DataTest(Box::new(data_test::read(&mut self.script))),
            Kind::UnitTest => Materialization::UnitTest,
            Kind::Function => Materialization::Function(Box::new(function::read(&mut self.script))),
            Kind::Source
            | Kind::Operation
            | Kind::Analysis
            | Kind::Exposure
            | Kind::SemanticModel
            | Kind::Metric
            | Kind::SavedQuery
            | Kind::Group => Materialization::Nothing,
        }
    }

    fn of_model(&mut self, name: &str, full_refresh: Option<bool>) -> Materialization {
        // A misspelt policy is refused on any model, though only an incremental one uses it.
        let policy = self.script.choice("on_schema_change", &SchemaChange::NAMES);

        match name {
            "view" => Materialization::View,
            "table" => Materialization::Table,
            "ephemeral" => Materialization::Ephemeral,
            "materialized_view" => Materialization::MaterializedView,
            "external" if self.script.adapter.config.has("location") => {
                Materialization::External(Box::new(external::file(&mut self.script)))
            }
            "incremental" => {
                let mut model = incremental::read(&mut self.script, self.run.dialect, policy);
                model.is_refreshed = full_refresh.unwrap_or(self.run.full_refresh);
                Materialization::Incremental(Box::new(model))
            }
            _ => {
                self.refuse_custom(name);
                Materialization::Custom
            }
        }
    }

    fn refuse_custom(&mut self, materialization: &str) {
        let node = self.node;
        // A Python model is refused for its language, whatever its materialization.
        if matches!(node.resource, Resource::PythonModel) {
            return;
        }

        let error = Diagnostic::error(format!(
            "`{}` has the materialization `{materialization}`, but delsert has only {}",
            node.name,
            listed(MATERIALIZATIONS)
        ));
        let error = error
            .at(node.locate(Origin::MATERIALIZED))
            .help(node.how_to_exclude())
            .suggest(materialization, MATERIALIZATIONS);
        self.query.report(error);
    }
}
