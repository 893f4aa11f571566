//! Incremental models: a first build, or a batch that is staged and then loaded by the model's strategy.

use super::Planner;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::spec::{Batches, Incremental, LoadMethod, MergeColumns, Origin};
use crate::ir::{
    self, BATCH, EventRange, FIRST_BUILD, Guarded, LATER_RUN, Load, NullKeys, Query, Step, Updated,
    Window,
};
use crate::sql::edit::KeyPart;
use crate::sql::{CheckedQuery, Columns, RelationKind};

impl Planner<'_> {
    pub(super) fn incremental(
        &mut self,
        model: &Incremental,
        query: &Query,
        columns: &[Option<Columns>],
    ) -> Result<()> {
        let shapes: Vec<_> = query
            .iter()
            .zip(columns)
            .map(|(sql, columns)| Guarded {
                when: sql.when.clone(),
                item: columns.clone(),
            })
            .collect();
        let columns_given = |known| {
            ir::given(&shapes, known)
                .into_iter()
                .map(|it| it.item)
                .collect::<Vec<_>>()
        };
        let (first_columns, later_columns) = (columns_given(FIRST_BUILD), columns_given(LATER_RUN));
        let key = self.key(columns)?;
        let batch_columns = later_columns
            .first()
            .cloned()
            .flatten()
            .filter(|_| later_columns.len() == 1);
        let null_keys = model
            .null_keys
            .unwrap_or_else(|| self.null_keys(&key, &ir::given(query, LATER_RUN)));
        let load = self.load(model, key, null_keys, batch_columns)?;

        if !self.node.spec.may_run_incrementally() {
            return self.build_from(&[], RelationKind::Table, query, columns);
        }
        let outer = std::mem::take(&mut self.steps);
        self.build_from(
            &[FIRST_BUILD],
            RelationKind::Table,
            &ir::given(query, FIRST_BUILD),
            &first_columns,
        )?;
        let (batch, _) =
            self.under_contract(&[LATER_RUN], &ir::given(query, LATER_RUN), &later_columns)?;
        for step in [
            Step::Stage {
                table: BATCH.into(),
                query: batch,
            },
            Step::Reconcile(model.on_schema_change),
            load,
            Step::Drop(BATCH.into()),
        ] {
            self.push(&[LATER_RUN], step);
        }
        let inner = std::mem::replace(&mut self.steps, outer);
        match &model.batches {
            Some(batches) => self.push(&[], Step::Batches(self.window(model, batches)?, inner)),
            None => self.steps.extend(inner),
        }
        Ok(())
    }

    /// The `unique_key`, which every form of the query has to select.
    pub(super) fn key(&self, alternatives: &[Option<Columns>]) -> Result<Vec<KeyPart>> {
        let syntax = self.dialect.syntax();
        let key = self.node.spec.key();
        for part in key {
            let KeyPart::Column(name) = part else {
                continue;
            };
            for columns in alternatives.iter().flatten() {
                if columns.find(name, syntax).is_none() {
                    let help = format!("its columns are {}", listed(columns.names().take(50)));
                    let error = self.unselected(Origin::UNIQUE_KEY, name);
                    return Err(error.help(help).suggest(name, columns.names()));
                }
            }
        }
        self.native_parts(key, Origin::UNIQUE_KEY)
    }

    fn unselected(&self, origin: Origin, column: &str) -> Diagnostic {
        let why = format!("names `{column}`, which the model does not select");
        self.node.invalid(origin, why)
    }

    /// The parts of a key or an index, fit for this engine.
    pub(super) fn native_parts(&self, parts: &[KeyPart], origin: Origin) -> Result<Vec<KeyPart>> {
        let mut native = vec![];
        for part in parts {
            native.push(match part {
                KeyPart::Column(_) => part.clone(),
                KeyPart::Expression(sql) => {
                    KeyPart::Expression(self.with_native_casts(sql, origin)?)
                }
            });
        }
        Ok(native)
    }

    /// What NULL in a key means, where the config does not say.
    fn null_keys(&self, key: &[KeyPart], batch: &Query) -> NullKeys {
        let mut columns = vec![];
        for part in key {
            let KeyPart::Column(name) = part else {
                return NullKeys::Guarded;
            };
            columns.push(name.clone());
        }
        let syntax = self.dialect.syntax();
        let is_grouped = |sql: &str| match CheckedQuery::new(sql, syntax) {
            Ok(query) if query.has_word("group") => query
                .parse()
                .is_ok_and(|tree| tree.is_grouped_by(&columns, syntax)),
            _ => false,
        };
        if !columns.is_empty()
            && batch
                .iter()
                .all(|alternative| is_grouped(&alternative.item))
        {
            return NullKeys::Grouped;
        }
        NullKeys::Guarded
    }

    fn load(
        &self,
        model: &Incremental,
        key: Vec<KeyPart>,
        null_keys: NullKeys,
        columns: Option<Columns>,
    ) -> Result<Step> {
        let mut predicates = vec![];
        for predicate in &model.predicates {
            predicates.push(format!("({})", self.fragment(predicate)?));
        }
        let load = Load {
            key,
            predicate: (!predicates.is_empty()).then(|| predicates.join(" and ")),
            null_keys,
            indexes_key: model.indexes_key,
            columns,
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
                predicate: load.predicate,
            }),
        })
    }

    /// The columns that a merge updates, spelt as the query spells them if that is known.
    fn updated(&self, configured: &MergeColumns, selected: Option<&Columns>) -> Result<Updated> {
        let mut names = configured.value.listed().to_vec();
        if let Some(selected) = selected {
            for name in &mut names {
                // dbt ignores letter case here.
                let column = selected
                    .find(name, self.dialect.syntax())
                    .or_else(|| {
                        selected
                            .iter()
                            .find(|it| it.name.eq_ignore_ascii_case(name))
                    })
                    .ok_or_else(|| self.unselected(configured.origin, name))?;
                *name = column.name.to_string();
            }
        }
        Ok(match configured.value {
            Updated::Only(_) => Updated::Only(names),
            Updated::AllBut(_) => Updated::AllBut(names),
        })
    }

    fn window(&self, model: &Incremental, batches: &Batches) -> Result<Window> {
        let node = self.node;
        let has_dated_input = node
            .parents
            .iter()
            .any(|&parent| self.manifest[parent].spec.event_time.is_some());
        if !has_dated_input && matches!(model.load, LoadMethod::ReplaceWindow(_)) {
            let error = Diagnostic::error(format!(
                "no input of `{}` has an `event_time`, so every batch would load every row",
                node.label()
            ));
            return Err(error.help("set `event_time` on the model or source that it reads"));
        }

        let utc = |at: jiff::Timestamp| jiff::tz::Offset::UTC.to_datetime(at);
        Ok(Window {
            period: batches.period,
            begin: batches.begin,
            lookback: batches.lookback,
            fixed: self
                .options
                .event_times
                .map(|(start, end)| (utc(start), utc(end))),
            afresh: model.is_refreshed,
        })
    }
}
