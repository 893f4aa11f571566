//! Incremental models: a first build, or a batch that is staged and then loaded by the model's strategy.

use jiff::civil::DateTime;

use super::Planner;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::dialect::Microbatch;
use crate::ir::{
    self, BATCH, EventRange, FIRST_BUILD, Guarded, LATER_RUN, Load, NullKeys, Query, SchemaChange,
    Step, Updated, Window,
};
use crate::manifest::config;
use crate::sql::edit::KeyPart;
use crate::sql::{CheckedQuery, Columns, RelationKind};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Strategy {
    Append,
    DeleteInsert,
    Merge,
    Microbatch,
}

const STRATEGIES: [(&str, Strategy); 5] = [
    ("append", Strategy::Append),
    ("delete+insert", Strategy::DeleteInsert),
    ("merge", Strategy::Merge),
    ("microbatch", Strategy::Microbatch),
    ("default", Strategy::DeleteInsert),
];

impl Planner<'_> {
    pub(super) fn incremental(&mut self, query: &Query, columns: &[Option<Columns>]) -> Result<()> {
        let strategy = config::choice(self.node, "incremental_strategy", &STRATEGIES)?
            .unwrap_or(Strategy::DeleteInsert);
        let policy = config::choice(self.node, "on_schema_change", &SchemaChange::NAMES)?
            .unwrap_or(SchemaChange::Ignore);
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
        let key = if strategy == Strategy::Append {
            vec![]
        } else {
            self.key(columns)?
        };
        let batch_columns = later_columns
            .first()
            .cloned()
            .flatten()
            .filter(|_| later_columns.len() == 1);
        let null_keys = self.null_keys(&key, &ir::given(query, LATER_RUN))?;
        let load = self.load(strategy, key, null_keys, batch_columns)?;

        let afresh = self.node.is_refreshed(self.options.full_refresh);
        if afresh && strategy != Strategy::Microbatch {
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
            Step::Reconcile(policy),
            load,
            Step::Drop(BATCH.into()),
        ] {
            self.push(&[LATER_RUN], step);
        }
        let inner = std::mem::replace(&mut self.steps, outer);
        match strategy {
            Strategy::Microbatch => self.push(&[], Step::Batches(self.window(afresh)?, inner)),
            _ => self.steps.extend(inner),
        }
        Ok(())
    }

    /// The `unique_key`, which every form of the query has to select.
    pub(super) fn key(&self, alternatives: &[Option<Columns>]) -> Result<Vec<KeyPart>> {
        let syntax = self.dialect.syntax();
        let checked = |part: KeyPart| match &part {
            KeyPart::Expression(sql) => Ok(KeyPart::Expression(self.fragment("unique_key", sql)?)),
            KeyPart::Column(name) => {
                match alternatives
                    .iter()
                    .flatten()
                    .find(|columns| columns.find(name, syntax).is_none())
                {
                    Some(columns) => {
                        let error = config::invalid(
                            self.node,
                            "unique_key",
                            format!("names `{name}`, which the model does not select"),
                        );
                        Err(error
                            .help(format!(
                                "its columns are {}",
                                listed(columns.names().take(50))
                            ))
                            .suggest(name, columns.names()))
                    }
                    None => Ok(part),
                }
            }
        };
        config::key(self.node, "unique_key", syntax)?
            .into_iter()
            .map(checked)
            .collect()
    }

    /// A piece of the user's SQL from the config, fit for this engine.
    pub(super) fn fragment(&self, key: &str, sql: &str) -> Result<String> {
        let whole = config::fragment(self.node, key, sql, self.dialect.syntax())?;
        self.dialect.with_native_casts(&whole).map_err(|fault| {
            config::invalid(self.node, key, format!("cannot be used: {}", fault.message))
        })
    }

    fn null_keys(&self, key: &[KeyPart], batch: &Query) -> Result<NullKeys> {
        let choices = [("match", NullKeys::Match), ("distinct", NullKeys::Distinct)];
        if let Some(chosen) = config::choice(self.node, "null_keys", &choices)? {
            return Ok(chosen);
        }

        let mut columns = vec![];
        for part in key {
            let KeyPart::Column(name) = part else {
                return Ok(NullKeys::Guarded);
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
            return Ok(NullKeys::Grouped);
        }
        Ok(NullKeys::Guarded)
    }

    fn load(
        &self,
        strategy: Strategy,
        key: Vec<KeyPart>,
        null_keys: NullKeys,
        columns: Option<Columns>,
    ) -> Result<Step> {
        let node = self.node;
        let name = if node.settings.get("predicates").is_some() {
            "predicates"
        } else {
            "incremental_predicates"
        };
        let predicates = config::texts(node, name)?
            .iter()
            .map(|sql| Ok(format!("({})", self.fragment(name, sql)?)))
            .collect::<Result<Vec<_>>>()?;
        let predicate = (!predicates.is_empty()).then(|| predicates.join(" and "));
        let load = Load {
            key,
            predicate,
            null_keys,
            indexes_key: config::flag(node, "key_index")?.unwrap_or(true),
            columns,
        };
        match (strategy, self.dialect.facts().microbatch) {
            (Strategy::Microbatch, None) => Err(self
                .lacks("the microbatch strategy")
                .at(node.locate("incremental_strategy"))),
            (Strategy::Microbatch, Some(Microbatch::ReplacesWindow)) => {
                let column = self.fragment(
                    "event_time",
                    &config::required(node, "event_time", "microbatch")?,
                )?;
                Ok(Step::ReplaceWindow(EventRange {
                    column,
                    predicate: load.predicate,
                }))
            }
            (Strategy::Microbatch, _) if load.key.is_empty() => Err(config::invalid(
                node,
                "unique_key",
                "is missing, and microbatch needs it",
            )),
            _ if load.key.is_empty() => Ok(Step::Append(load.columns)),
            (Strategy::Merge | Strategy::Microbatch, _) => {
                if load
                    .key
                    .iter()
                    .any(|part| matches!(part, KeyPart::Expression(_)))
                {
                    return Err(config::invalid(
                        node,
                        "unique_key",
                        "must be columns, for a merge",
                    )
                    .help("select the expression as a column, or use delete+insert"));
                }
                let updated = self.updated(load.columns.as_ref())?;
                Ok(Step::Merge(load, updated))
            }
            _ => Ok(Step::Replace(load)),
        }
    }

    fn updated(&self, selected: Option<&Columns>) -> Result<Updated> {
        let syntax = self.dialect.syntax();
        let names = |key: &str| {
            // dbt ignores letter case here.
            let spelt = |name: &str| {
                selected
                    .and_then(|all| {
                        all.find(name, syntax)
                            .or(all.iter().find(|it| it.name.eq_ignore_ascii_case(name)))
                    })
                    .map(|it| it.name.to_string())
            };
            let name = |part: &KeyPart| {
                spelt(part.as_written())
                    .or(selected.is_none().then(|| part.as_written().to_owned()))
            };
            let unselected = |part: &KeyPart| {
                config::invalid(
                    self.node,
                    key,
                    format!(
                        "names `{}`, which the model does not select",
                        part.as_written()
                    ),
                )
            };
            config::key(self.node, key, syntax)?
                .iter()
                .map(|part| name(part).ok_or_else(|| unselected(part)))
                .collect::<Result<Vec<_>>>()
        };
        match (
            names("merge_update_columns")?,
            names("merge_exclude_columns")?,
        ) {
            (only, excluded) if only.is_empty() => Ok(Updated::AllBut(excluded)),
            (only, excluded) if excluded.is_empty() => Ok(Updated::Only(only)),
            _ => Err(config::invalid(
                self.node,
                "merge_update_columns",
                "cannot go with `merge_exclude_columns`",
            )),
        }
    }

    fn window(&self, afresh: bool) -> Result<Window> {
        let node = self.node;
        config::required(node, "event_time", "microbatch")?;
        let periods = ["hour", "day", "month", "year"].map(|period| (period, period));
        let period = config::choice(node, "batch_size", &periods)?.ok_or_else(|| {
            config::invalid(node, "batch_size", "is missing, and microbatch needs it")
        })?;
        let begin = config::required(node, "begin", "microbatch")?;
        let utc = |at: jiff::Timestamp| jiff::tz::Offset::UTC.to_datetime(at);
        let begin = begin
            .parse()
            .map(utc)
            .or_else(|_| begin.parse::<DateTime>())
            .map_err(|_| {
                config::invalid(
                    node,
                    "begin",
                    format!("must be a date or a time, not `{begin}`"),
                )
            })?;
        if !node
            .parents
            .iter()
            .any(|&parent| self.manifest[parent].settings.get("event_time").is_some())
            && self.dialect.facts().microbatch == Some(Microbatch::ReplacesWindow)
        {
            let error = Diagnostic::error(format!(
                "no input of `{}` has an `event_time`, so every batch would load every row",
                node.label()
            ));
            return Err(error.help("set `event_time` on the model or source that it reads"));
        }
        let fixed = self
            .options
            .event_times
            .map(|(start, end)| (utc(start), utc(end)));
        Ok(Window {
            period,
            begin,
            lookback: config::whole_number(node, "lookback")?.unwrap_or(1),
            fixed,
            afresh,
        })
    }
}
