//! The errors for a node that asks for what its script cannot do.

use super::Node;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Feature};
use crate::jinja::Macro;

impl Node {
    /// Fails if the node's config asks for anything that the engine lacks.
    pub fn check_features(&self, dialect: &dyn Dialect) -> Result<()> {
        for &feature in dialect.facts().lacks {
            if feature.is_needed_by(&self.spec) {
                return Err(self.lacking(feature, dialect));
            }
        }
        Ok(())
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
        match (feature, feature.origin(&self.spec)) {
            (Feature::Adapter(_), Some(origin)) => {
                let engine = dialect.facts().name;
                let why =
                    format!("changes what dbt does on {engine}, but delsert does not have it");
                self.invalid(origin, why)
                    .help("take it off, or leave this to dbt")
            }
            (Feature::UnitTests, _) => {
                error.help("leave them out with `--exclude-resource-type unit_test`")
            }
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
