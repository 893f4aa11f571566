//! dbt snapshots: a table with a row for each version of each key.

use super::Planner;
use crate::diagnostic::Result;
use crate::dialect::Placeholders;
use crate::dialect::standard::{Change, History};
use crate::ir::HardDeletes;
use crate::ir::HistoryColumns;
use crate::ir::SnapshotExpressions;
use crate::ir::{self, BATCH, Content, FIRST_BUILD, Guarded, LATER_RUN, Query, SchemaChange, Step};
use crate::manifest::config::{self};
use crate::sql::edit::KeyPart;
use crate::sql::{Columns, RelationKind};

impl Planner<'_> {
    pub(super) fn history(
        &mut self,
        query: &Query,
        columns: Option<&Columns>,
        expressions: &SnapshotExpressions,
    ) -> Result<()> {
        let (node, dialect) = (self.node, self.dialect);
        if !dialect.facts().has_transactions {
            return Err(self.lacks("a dbt snapshot"));
        }
        let key = self.key(&[columns.cloned()])?;
        if key.is_empty() {
            return Err(config::invalid(
                node,
                "unique_key",
                "is missing, and a snapshot needs it",
            ));
        }
        let added = config::history_columns(node, dialect.syntax())?;
        let open_end = node
            .settings
            .text("dbt_valid_to_current")
            .map(|sql| self.fragment("dbt_valid_to_current", &sql))
            .transpose()?;
        let history = History {
            dialect,
            table: self.relation.clone(),
            key,
            change: self.change(columns, &added)?,
            added,
            expressions,
            open_end,
        };
        let versions = ir::mapped(query, |sql| history.versions(sql));
        self.build(
            &[FIRST_BUILD],
            RelationKind::Table,
            Content::Query(ir::given(&versions, FIRST_BUILD)),
            None,
        )?;
        self.check(
            &[FIRST_BUILD],
            history.keys_are_unique(&node.label(), &self.relation),
        );

        let stage = |table: &str, sql: String| Step::Stage {
            table: table.into(),
            query: vec![Guarded::always(sql)],
        };
        let deletes = history.added.hard_deletes != HardDeletes::Ignore;
        // Rows are matched before columns are added, since a new column makes every row a new version.
        let mut steps = vec![
            Step::Stage {
                table: BATCH.into(),
                query: ir::given(&versions, LATER_RUN),
            },
            Step::Check {
                query: history.keys_are_unique(&node.label(), &self.work_table(BATCH)),
                may_warn: false,
            },
            stage(History::MATCHED, history.matched()),
            Step::Reconcile(SchemaChange::AppendNewColumns),
        ];
        steps.extend(deletes.then(|| stage(History::GONE, history.gone())));
        steps.extend(history.changes().into_iter().map(Step::Run));
        steps.extend([
            Step::Append(self.compiled.columns.clone()),
            Step::Drop(BATCH.into()),
            Step::Drop(History::MATCHED.into()),
        ]);
        steps.extend(deletes.then(|| Step::Drop(History::GONE.into())));
        steps
            .into_iter()
            .for_each(|step| self.push(&[LATER_RUN], step));
        Ok(())
    }

    fn change(&self, selected: Option<&Columns>, added: &HistoryColumns) -> Result<Change> {
        let node = self.node;
        let by_time = config::choice(node, "strategy", &[("timestamp", true), ("check", false)])?;
        if by_time.ok_or_else(|| {
            config::invalid(node, "strategy", "is missing, and a snapshot needs it")
        })? {
            return config::required(node, "updated_at", "the timestamp strategy")
                .map(|_| Change::Newer);
        }
        let all = config::required(node, "check_cols", "the check strategy")? == "all";
        let mut columns = vec![];
        for part in if all {
            vec![]
        } else {
            config::key(node, "check_cols", self.dialect.syntax())?
        } {
            let KeyPart::Column(name) = part else {
                return Err(config::invalid(
                    node,
                    "check_cols",
                    "must be `all` or a list of columns",
                ));
            };
            columns.push(name);
        }
        match (
            self.dialect.facts().placeholders != Placeholders::Nowhere,
            selected,
        ) {
            (true, _) => Ok(Change::Found {
                columns,
                except: added.all().cloned().collect(),
            }),
            (false, _) if !all => Ok(Change::Listed(columns)),
            (false, Some(selected)) => {
                Ok(Change::Listed(selected.names().map(String::from).collect()))
            }
            (false, None) => Err(self
                .lacks("`check_cols: all` over unknown columns")
                .help("list the columns, or describe the source with --catalog")),
        }
    }
}
