//! The errors for a node that asks for what its script cannot do.

use super::{Kind, Node};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Feature};
use crate::jinja::{Fields, Macro, Value};
use crate::settings::{Adapter, CONFIG, Scope};
use crate::sql::RelationKind;

/// What `require_resource_names_without_spaces` asks for.
pub(super) fn refuse_spaces_in_names(nodes: &mut [Node]) {
    for node in nodes {
        let is_exempt = matches!(node.kind(), Kind::Source | Kind::Exposure | Kind::UnitTest);
        if node.enabled && !is_exempt && node.name.contains(' ') {
            let error = Diagnostic::error(format!("the name `{}` has a space", node.name));
            let help = "rename it, or turn off the flag `require_resource_names_without_spaces`";
            node.errors.push(error.at(node.place.clone()).help(help));
        }
    }
}

impl Node {
    /// Fails if the node's config asks for anything that the engine lacks.
    pub fn check_features(&self, dialect: &dyn Dialect) -> Result<()> {
        for &feature in dialect.facts().lacks {
            if feature.is_needed_by(&self.spec) {
                return Err(self.lacking(feature, dialect));
            }
        }
        self.check_settings(Adapter::named(dialect.facts().name))
    }

    /// Fails on config that the table of settings refuses, where dbt would act on it.
    fn check_settings(&self, adapter: &Adapter) -> Result<()> {
        for (key, refusal) in CONFIG.refusals().chain(adapter.config.refusals()) {
            if self.is_in(refusal.scope) && self.given(key).is_some_and(|value| value.is_true()) {
                let error =
                    Diagnostic::error(refusal.message(&format!("`{key}` of `{}`", self.label())));
                return Err(error
                    .at(self.locate_key(key))
                    .help("take it off, or leave this to dbt"));
            }
        }
        Ok(())
    }

    fn is_in(&self, scope: Scope) -> bool {
        let spec = &self.spec;
        match scope {
            Scope::Everywhere => true,
            Scope::Materialized(name) => spec.materialization_name == name,
            Scope::Tables => spec.builds().is_some_and(|kind| kind != RelationKind::View),
            Scope::Files => self.kind() == Kind::Source || spec.external().is_some(),
        }
    }

    /// A source may have the key in its `meta` too.
    pub(super) fn given(&self, key: &str) -> Option<Value> {
        let configured = self.settings.get(key).cloned();
        if configured.is_some() || self.kind() != Kind::Source {
            return configured;
        }
        self.settings.get("meta")?.field(key)
    }

    /// Fails if the engine lacks a feature that the node has turned out to need.
    pub fn require(&self, feature: Feature, dialect: &dyn Dialect) -> Result<()> {
        if dialect.has(feature) {
            return Ok(());
        }
        Err(self.lacking(feature, dialect))
    }

    fn lacking(&self, feature: Feature, dialect: &dyn Dialect) -> Diagnostic {
        let error = dialect.lacks(&self.label(), feature.name());
        match (feature, feature.origin()) {
            (Feature::UnitTests, _) => {
                error.help("leave them out with `--exclude-resource-type unit_test`")
            }
            (Feature::Functions, _) => error.help(self.how_to_exclude()),
            (_, Some(origin)) => error.at(self.locate(origin)),
            (_, None) => error,
        }
    }

    /// Fails for a macro of the project's that dbt would build this node with, unless the node
    /// says to do without it.
    pub fn refuse_override(&self, own: &Macro) -> Result<()> {
        if self.spec.ignores_overrides {
            return Ok(());
        }

        let error = Diagnostic::error(format!(
            "dbt builds this kind of node with the project's `{}`, which delsert's scripts cannot use",
            own.name
        ));
        let help = "to build with delsert's own steps, \
                    set `+meta: {delsert: {ignore_overrides: true}}` in dbt_project.yml";
        Err(error.at(own.template.place()).help(help))
    }

    /// The help for a node that we cannot build at all.
    pub fn how_to_exclude(&self) -> String {
        format!("leave it out with `--exclude {}+`", self.name)
    }
}
