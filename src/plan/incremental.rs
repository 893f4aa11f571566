//! Incremental models: a first build, or a batch that is staged and then loaded by the strategy.

use jiff::tz::Offset;

use super::Planner;
use crate::compile::{Action, Branch};
use crate::diagnostic::Result;
use crate::ir::spec::{Batches, Incremental, LoadMethod, MergeColumns};
use crate::ir::{
    EventRange, FIRST_BUILD, Guarded, LATER_RUN, Load, NullKeys, Predicates, Step, Updated, Window,
    WorkTable, given,
};
use crate::sql::edit::KeyPart;
use crate::sql::{Columns, Findings};

impl Planner<'_> {
    pub(super) fn incremental(
        &mut self,
        model: &Incremental,
        branches: &[Guarded<Branch>],
    ) -> Result<()> {
        // The load is planned even for a full refresh, so that a fault in its config shows at once.
        let load = self.load(model, self.key()?, &given(branches, LATER_RUN))?;
        if !self.node.spec.may_run_incrementally() {
            return self.build_model(&[], branches);
        }
        let Some(batches) = &model.batches else {
            return self.build_or_load(model, branches, load);
        };

        let before = std::mem::take(&mut self.steps);
        self.build_or_load(model, branches, load)?;
        let each_batch = self.steps.take();

        self.steps = before;
        let window = self.window(model, batches);
        self.steps.push(Step::Batches(window, each_batch));
        Ok(())
    }

    fn build_or_load(
        &mut self,
        model: &Incremental,
        branches: &[Guarded<Branch>],
        load: Step,
    ) -> Result<()> {
        self.build_model(&[FIRST_BUILD], &given(branches, FIRST_BUILD))?;

        let query = self.under_contract(&[LATER_RUN], &given(branches, LATER_RUN))?;
        let mut steps = vec![
            Step::Stage {
                table: WorkTable::Batch,
                query,
            },
            Step::Reconcile(model.on_schema_change),
        ];
        // Even of no input a query can make rows, such as a count, and a load can delete.
        if !self.options.inputs.empty {
            steps.push(load);
        }
        steps.push(Step::Drop(WorkTable::Batch));
        for step in steps {
            self.steps.push_when(&[LATER_RUN], step);
        }
        Ok(())
    }

    /// The step that puts the batch into the table. `batch` has the branches of a later run.
    fn load(
        &self,
        model: &Incremental,
        key: Vec<KeyPart>,
        batch: &[Guarded<Branch>],
    ) -> Result<Step> {
        let load = Load {
            collated: self.collated(&key),
            key,
            predicate: self.predicates(model)?,
            null_keys: model.null_keys.unwrap_or_else(|| default_null_keys(batch)),
            indexes_key: model.indexes_key,
            clauses: model.clauses.clone(),
            columns: match batch {
                [only] => only.item.columns.clone(),
                _ => None,
            },
        };

        Ok(match &model.load {
            LoadMethod::Append => Step::Append(load.columns),
            LoadMethod::DeleteInsert => Step::Replace(load),
            LoadMethod::Merge(configured) => {
                let updated = self.updated(configured, load.columns.as_ref())?;
                Step::Merge(load, updated)
            }
            LoadMethod::ReplaceWindow(column) => Step::ReplaceWindow(EventRange {
                column: self.fragment(column)?,
                uses_alias: self.uses_alias(model),
                predicate: load.predicate,
            }),
        })
    }

    fn collated(&self, key: &[KeyPart]) -> Vec<KeyPart> {
        let names_collation = |part: &&KeyPart| match part {
            KeyPart::Column(_) => false,
            KeyPart::Expression(sql) => Findings::of(sql, self.dialect.syntax()).has_collation,
        };
        key.iter().filter(names_collation).cloned().collect()
    }

    fn uses_alias(&self, model: &Incremental) -> bool {
        let mut predicates = model.predicates.iter();
        predicates.any(|sql| Findings::of(&sql.value, self.dialect.syntax()).has_table_alias)
    }

    fn predicates(&self, model: &Incremental) -> Result<Option<Predicates>> {
        if model.predicates.is_empty() {
            return Ok(None);
        }
        let conditions = model.predicates.iter().map(|sql| self.fragment(sql));
        Ok(Some(Predicates(conditions.collect::<Result<_>>()?)))
    }

    /// The columns that a merge updates, spelt as the query spells them if that is known.
    fn updated(&self, configured: &MergeColumns, selected: Option<&Columns>) -> Result<Updated> {
        let mut names = configured.value.listed().to_vec();
        if let Some(selected) = selected {
            for name in &mut names {
                // dbt ignores letter case here.
                let exact = selected.find(name, self.dialect.syntax());
                let in_any_case = || {
                    selected
                        .iter()
                        .find(|it| it.name.eq_ignore_ascii_case(name))
                };
                let Some(column) = exact.or_else(in_any_case) else {
                    return Err(self.unselected(configured.origin, name));
                };
                *name = column.name.to_string();
            }
        }

        Ok(match configured.value {
            Updated::Only(_) => Updated::Only(names),
            Updated::AllBut(_) => Updated::AllBut(names),
        })
    }

    fn window(&self, model: &Incremental, batches: &Batches) -> Window {
        let utc = |time| Offset::UTC.to_datetime(time);
        let given_times = self.options.batch_window();
        Window {
            period: batches.period,
            begin: batches.begin,
            lookback: batches.lookback,
            fixed: given_times.map(|(start, end)| (utc(start), utc(end))),
            afresh: model.is_refreshed,
            commits_each: !model.is_refreshed && !self.needs_one_transaction(),
        }
    }

    /// Whether tests have to see all the batches first, or every batch may rely on what happens
    /// only once: a pre-hook's query, or a temporary object.
    fn needs_one_transaction(&self) -> bool {
        let mut of_hooks = self.compiled.pre_hooks.iter().flat_map(|it| &it.actions);
        let leaves = self.steps.leaves();
        let mut statements = leaves.into_iter().filter_map(Step::statement);

        self.gate.is_some()
            || self.options.test_before_commit
            || of_hooks.any(|action| matches!(action.item, Action::Fetch(_)))
            || statements.any(|it| it.scanned().temporary_object().is_some())
    }
}

/// What NULL in a key means, where the config does not say.
fn default_null_keys(batch: &[Guarded<Branch>]) -> NullKeys {
    if batch.iter().all(|branch| branch.item.is_grouped_by_key) {
        NullKeys::Grouped
    } else {
        NullKeys::Guarded
    }
}
