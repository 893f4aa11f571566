//! A run that defers: what the other environment's relations hold, and that nothing writes to them.

use std::sync::Arc;

use super::host::NodeHost;
use super::{Action, Compiled, Compiler, Finished, compile_in_waves, doubt};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::ForeignTable;
use crate::ir::spec::{Contract, Rule};
use crate::manifest::{Deferred, Graph, Kind, NodeId};
use crate::options::{Inputs, Options};
use crate::sql::{Relation, RelationKind, session};

/// Renders the counterparts of the deferred nodes among `needed`, since a model's columns may
/// depend on the target.
pub(super) fn render_counterparts(compiler: &Compiler, needed: &[NodeId]) -> Option<Arc<Compiler>> {
    let deferral = compiler.manifest.deferral.as_ref()?;
    let other = deferral.environment.manifest.as_ref()?;
    let options = Options {
        inputs: Inputs::default(),
        ..compiler.options.clone()
    };
    let unselected = vec![false; other.nodes.len()];
    let there = Compiler::new(other, unselected, vec![], &compiler.catalog, &options);

    let counterparts: Vec<NodeId> = needed
        .iter()
        .filter_map(|&id| counterpart(compiler, id))
        .collect();
    compile_in_waves(&there, &counterparts, &|_, _| {});
    Some(there)
}

fn counterpart(compiler: &Compiler, id: NodeId) -> Option<NodeId> {
    match compiler.manifest[id].deferred.as_deref()? {
        Deferred::There { id, .. } => *id,
        _ => None,
    }
}

/// Makes `finished` describe the relation that is read in place of the node's own.
pub(super) fn describe_counterpart(host: &NodeHost, finished: &mut Finished) {
    let node = host.node();
    let compiler = &host.compiler;
    let there = compiler
        .counterparts
        .get()
        .zip(counterpart(compiler, host.id));
    if let Some(other) = there.and_then(|(there, id)| there.finished(id)) {
        finished.columns.clone_from(&other.columns);
        finished.doubt.clone_from(&other.doubt);
        finished.error.clone_from(&other.error);
        finished.version = other.version;
    } else {
        let label = node.label();
        finished.doubt =
            Some(format!("`{label}` is deferred, and may have been built from other files").into());
    }

    // This run does not build it again, so what is stored counts even where the files differ.
    let relation = node.read_relation();
    let Some(listed) = host.listed_columns(relation) else {
        return;
    };
    let catalog_wins = match &finished.columns {
        None => true,
        Some(inferred) => {
            !host.is_listed_elsewhere(relation) && !doubt::have_same_names(inferred, &listed)
        }
    };
    if catalog_wins {
        finished.columns = Some(listed);
        finished.doubt = Some(doubt::of_catalog(relation));
    }
}

impl NodeHost {
    /// Fails if the script would change the other environment, and takes its foreign keys there out.
    pub fn keep_out_of_deferred(&self, compiled: &mut Compiled) -> Result<()> {
        let Some(deferral) = &self.compiler.manifest.deferral else {
            return Ok(());
        };
        let there = &deferral.environment.label;
        self.refuse_shared_name(there)?;
        self.refuse_writes(compiled)?;
        self.leave_out_foreign_keys(compiled, there);
        self.warn_of_inputs(there);
        Ok(())
    }

    /// The kind of relation that the script leaves behind.
    fn written_kind(&self) -> Option<RelationKind> {
        match self.node().spec.data_test() {
            Some(test) => test.storage.kind(self.compiler.options.store_failures),
            None => self.node().builds(),
        }
    }

    fn refuse_shared_name(&self, there: &str) -> Result<()> {
        let node = self.node();
        let manifest = &self.compiler.manifest;
        let writes = self.written_kind().is_some() || node.kind() == Kind::Function;
        let (written, setting) = if writes && manifest.belongs_elsewhere(&node.relation) {
            (node.relation.to_string(), "schema")
        } else if let Some(file) = manifest.file_elsewhere(node) {
            (file.display().to_string(), "location")
        } else {
            return Ok(());
        };

        let label = node.label();
        let error = Diagnostic::error(format!(
            "`{label}` would write {written}, which has the same name in {there}"
        ));
        Err(error.help(format!(
            "a run never writes where it defers to: give it a {setting} that depends on the target, or --exclude it"
        )))
    }

    fn refuse_writes(&self, compiled: &Compiled) -> Result<()> {
        let mut texts = vec![];
        for statement in compiled.statements() {
            if !statement.only_reads || session::sets_search_path(&statement.sql.tokens()) {
                texts.push(statement.text());
            }
        }

        let of_hooks = compiled.hooks().flat_map(|hook| &hook.actions);
        for action in compiled.actions.iter().chain(of_hooks) {
            if let Action::Fetch(fetch) = &action.item {
                texts.push(fetch.sql.as_str());
            }
        }

        let contract = self.node().spec.contract.iter();
        for constraint in contract.flat_map(Contract::all_constraints) {
            if let Rule::References(sql) | Rule::Custom(sql) = &constraint.rule {
                texts.push(&sql.value);
            }
        }
        self.refuse_writes_in(&texts)
    }

    /// Fails if these statements, which share a session, may change the other environment.
    pub(super) fn refuse_writes_in(&self, texts: &[&str]) -> Result<()> {
        let manifest = &self.compiler.manifest;
        let Some(deferral) = &manifest.deferral else {
            return Ok(());
        };

        let changes = session::changes(texts, self.syntax());
        let mut written = changes.relations;
        for mut relation in changes.with_changed_rows {
            if relation.schema.is_empty() {
                relation.schema.clone_from(&manifest.profile.schema);
            }
            written.extend(self.behind_view(&relation));
        }

        let Some(relation) = written.iter().find(|it| manifest.belongs_elsewhere(it)) else {
            return Ok(());
        };
        let there = &deferral.environment.label;
        let error = Diagnostic::error(format!(
            "a statement of `{}` may change {}, which belongs to {there}",
            self.node().label(),
            relation.to_string().trim_end_matches('.')
        ));
        Err(error.help(
            "a run never writes where it defers to: select that model too, or run the statement only for that target",
        ))
    }

    /// The deferred relations to which a view of the project may pass on a change of its rows.
    fn behind_view(&self, relation: &Relation) -> Vec<Relation> {
        let manifest = &self.compiler.manifest;
        let through_views = |id: NodeId| {
            let node = &manifest[id];
            let is_view = node.builds() == Some(RelationKind::View) || node.is_ephemeral();
            if is_view && !node.is_deferred() {
                &node.parents[..]
            } else {
                &[]
            }
        };

        let mut behind = vec![];
        for id in Graph::reach(manifest.builder(relation), usize::MAX, through_views) {
            if manifest[id].is_deferred() {
                behind.push(manifest[id].read_relation().clone());
            }
        }
        behind
    }

    /// A foreign key into the other environment would stop it from deleting rows and from rebuilding its table.
    fn leave_out_foreign_keys(&self, compiled: &mut Compiled, there: &str) {
        for (to, table) in &compiled.foreign_tables {
            if let ForeignTable::Relation(relation) = table
                && self.compiler.manifest.belongs_elsewhere(relation)
            {
                compiled.deferred_keys.push(to.clone());
                let warning = Diagnostic::warning(format!(
                    "`{}` is built without its foreign key to {relation}, which would bind {there}",
                    self.node().label()
                ));
                self.print(warning.help("to have the key, select that model too"));
            }
        }
    }

    fn warn_of_inputs(&self, there: &str) {
        let manifest = &self.compiler.manifest;
        let node = self.node();
        let label = node.label();
        let is_view = matches!(
            self.written_kind(),
            Some(RelationKind::View | RelationKind::MaterializedView)
        );

        let mut pinned = None;
        for id in manifest.stored_inputs(self.id) {
            let input = &manifest[id];
            if matches!(input.deferred.as_deref(), Some(Deferred::Unmatched)) {
                self.print(Diagnostic::warning(format!(
                    "{there} has no `{}`, so `{label}` reads {}, which this run does not build",
                    input.label(),
                    input.relation
                )));
            }
            if is_view && input.is_deferred() && manifest.is_pinned_by_views(input.read_relation())
            {
                pinned.get_or_insert(input.read_relation());
            }
        }

        if let Some(relation) = pinned {
            let warning = Diagnostic::warning(format!(
                "the view `{label}` reads {relation}, so while it exists a change of that relation's columns \
                 can fail the runs of {there}"
            ));
            self.print(
                warning.help("drop the view when you are done, or make it a table in this target"),
            );
        }
        if node.kind() == Kind::Test
            && !node.parents.is_empty()
            && node.parents.iter().all(|&id| manifest[id].is_deferred())
        {
            self.print(Diagnostic::warning(format!(
                "`{label}` tests the rows of {there}, since this run builds nothing that it reads"
            )));
        }
    }
}
