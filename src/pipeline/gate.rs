//! A model that waits for its tests takes them along, whatever is selected.

use super::Run;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Feature;
use crate::manifest::NodeId;

impl Run {
    /// Without them, the run would publish the very rows that they are there to hold back.
    pub(super) fn select_tests_of_gates(&mut self, diagnostics: &Diagnostics) -> Result<()> {
        let manifest = &self.manifest;
        if self.options.test_before_commit && !manifest.dialect.has(Feature::TestingBeforeCommit) {
            let engine = manifest.dialect.facts().name;
            return Err(Diagnostic::fatal(format!(
                "--test-before-commit cannot work on {engine}, where no rollback undoes a build"
            )));
        }
        if self.options.for_review || self.options.show.is_some() {
            return Ok(());
        }

        let selected = self.selection.by_node(manifest);
        let is_needed = |&test: &NodeId| {
            let model = manifest.gated_by(test, &self.options);
            model.is_some_and(|model| selected[model.0])
        };
        let unselected = manifest.ids().filter(|id| !selected[id.0]);
        let left_out: Vec<NodeId> = unselected.filter(is_needed).collect();
        let Some(&first) = left_out.first() else {
            return Ok(());
        };

        let others = match left_out.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let warning = Diagnostic::warning(format!(
            "tests that come before a commit run even if they are not selected: `{}`{others}",
            manifest[first].label()
        ));
        let help = "to do without a test, set `meta: {delsert: {test_before_commit: false}}` on it or on its model";
        diagnostics.push(warning.help(help));

        self.selection.add(manifest, &left_out);
        Ok(())
    }
}
