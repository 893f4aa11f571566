//! Finding the environment that a run defers to: another target, or dbt's manifest.json.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Run, load};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect;
use crate::jinja::Fields;
use crate::manifest::{Counterpart, Environment, Manifest};
use crate::options::{Inputs, Options};
use crate::project::Project;
use crate::sql::Relation;

/// The members of `target` that tell one server from another.
const SERVER_FIELDS: [&str; 3] = ["host", "server", "port"];

impl Run {
    /// Has `ref` read what is not selected from the other environment, if the options name one.
    pub(super) fn deferring(mut self) -> Result<Self> {
        let inputs = &self.options.inputs;
        let environment = match (&inputs.defer_target, inputs.defer) {
            (None, false) => return Ok(self),
            (Some(target), false) => of_target(target, &self.manifest, &self.options)?,
            (None, true) => of_state(&self.manifest, &self.options)?,
            (Some(_), true) => {
                let error = Diagnostic::fatal("--defer-target does not work with --defer");
                return Err(error.help("leave one out; --no-defer outranks DBT_DEFER"));
            }
        };

        // A catalog that cannot be read fails the compile, and must not fail the probe that replaces it.
        let prefers_own = inputs.defer && !inputs.favor_state;
        let catalog = prefers_own.then(|| self.read_catalog().unwrap_or_default());
        let syntax = self.manifest.dialect.syntax();
        let stored = |relation: &Relation| catalog.as_ref()?.relation(relation, syntax)?.kind;

        let selected = self.own_nodes()?;
        // A `state:` selector may still share the manifest, which cannot be copied. It is then built again.
        let mut manifest = if let Ok(manifest) = Arc::try_unwrap(self.manifest) {
            manifest
        } else {
            let ignored = Diagnostics::default();
            let project = Project::load(&self.options, &ignored)?;
            Manifest::build(project, &self.options, &ignored)?
        };
        manifest.defer(environment, &selected, prefers_own.then_some(&stored));
        self.manifest = Arc::new(manifest);
        Ok(self)
    }

    /// For each node, whether it is selected or named by `show --own`.
    fn own_nodes(&self) -> Result<Vec<bool>> {
        let manifest = &self.manifest;
        let mut is_own = self.selection.by_node(manifest);
        for name in self.options.show.iter().flat_map(|show| &show.own) {
            let mut named: Vec<_> = manifest.ids().collect();
            named.retain(|&id| manifest[id].name == *name || manifest[id].unique_id() == *name);
            if named.is_empty() {
                let error = Diagnostic::error(format!("--own names `{name}`, which is no node"));
                return Err(error.suggest(name, manifest.nodes.iter().map(|it| &it.name)));
            }
            for id in named {
                is_own[id.0] = true;
            }
        }
        Ok(is_own)
    }
}

fn of_target(target: &str, own: &Manifest, options: &Options) -> Result<Environment> {
    let label = format!("the target `{target}`");
    let options = Options {
        target: Some(target.to_owned()),
        target_is_deferred_to: true,
        schema: None,
        database: None,
        full_refresh: false,
        inputs: Inputs::default(),
        ..options.clone()
    };

    let diagnostics = Diagnostics::default();
    let in_context =
        |error: Diagnostic| error.note(format!("in {label}, which this run defers to"), None);
    let other = load(&options, &diagnostics).map_err(in_context)?;
    if let Some(error) = diagnostics.take().into_iter().find(Diagnostic::is_error) {
        return Err(in_context(error));
    }

    refuse_other_engine(other.dialect.facts().name, &label, own)?;
    for field in SERVER_FIELDS {
        // A field that reads an unset variable is an error, which is neither text nor a number.
        let known = |manifest: &Manifest| {
            let value = manifest.profile.target.field(field)?;
            (value.as_str().is_some() || value.is_number()).then(|| value.to_string())
        };
        if let (Some(here), Some(there)) = (known(own), known(&other))
            && here != there
        {
            let error = Diagnostic::error(format!(
                "{label} has another `{field}`, and a script cannot read from another server"
            ));
            return Err(error.help(format!(
                "if this server has its tables too, defer to a copy of that target with this `{field}`"
            )));
        }
    }
    Ok(Environment::of_target(label, other))
}

fn refuse_other_engine(engine: &str, label: &str, own: &Manifest) -> Result<()> {
    let own = own.dialect.facts().name;
    if dialect::named(engine).is_some_and(|it| it.facts().name == own) {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "{label} is for {engine}, which a script for {own} cannot read from"
    )))
}

/// What deferral needs of <https://docs.getdbt.com/reference/artifacts/manifest-json>.
#[derive(Deserialize)]
struct State {
    metadata: Metadata,
    nodes: FxHashMap<String, StateNode>,
    #[serde(default)]
    functions: FxHashMap<String, StateNode>,
}

#[derive(Deserialize)]
struct Metadata {
    adapter_type: Option<String>,
}

#[derive(Deserialize)]
struct StateNode {
    database: Option<String>,
    schema: Option<String>,
    alias: Option<String>,
    #[serde(default)]
    config: StateConfig,
}

#[derive(Deserialize, Default)]
struct StateConfig {
    enabled: Option<bool>,
    materialized: Option<String>,
    location: Option<String>,
}

fn of_state(own: &Manifest, options: &Options) -> Result<Environment> {
    let inputs = &options.inputs;
    let Some(dir) = inputs.defer_state.as_ref().or(inputs.state.as_ref()) else {
        let error = Diagnostic::fatal(
            "--defer and DBT_DEFER need --state, the folder of dbt's manifest.json",
        );
        return Err(error.help("--defer-target TARGET needs no state"));
    };
    let path = dir.join("manifest.json");
    let label = format!("the state {}", path.display());
    let state = read_state(&options.project_dir.join(path))?;
    if let Some(engine) = &state.metadata.adapter_type {
        refuse_other_engine(engine, &label, own)?;
    }

    // As in dbt, the quoting is that of the project as it is now.
    let quoting: FxHashMap<_, _> = own
        .nodes
        .iter()
        .map(|it| (it.unique_id(), it.relation.quoting))
        .collect();
    let mut nodes = FxHashMap::default();
    for (id, node) in state.nodes.into_iter().chain(state.functions) {
        let config = node.config;
        let Some(identifier) = node.alias.filter(|_| config.enabled != Some(false)) else {
            continue;
        };
        let relation = Relation {
            database: node.database.unwrap_or_default(),
            schema: node.schema.unwrap_or_default(),
            identifier,
            quoting: quoting.get(&id).copied().unwrap_or_default(),
        };
        let counterpart = Counterpart {
            id: None,
            relation: (config.materialized.as_deref() != Some("ephemeral")).then_some(relation),
            file: config.location.and_then(|it| std::path::absolute(it).ok()),
            error: None,
        };
        nodes.insert(id, counterpart);
    }
    Ok(Environment {
        label,
        nodes,
        manifest: None,
    })
}

fn read_state(path: &Path) -> Result<State> {
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| {
        Diagnostic::fatal(format!(
            "{} is not a manifest that dbt wrote: {error}",
            path.display()
        ))
        .help("--defer-target TARGET needs no state")
    })
}
