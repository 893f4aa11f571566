//! dbt snapshots: a table with a row for each version of each key.

use super::Planner;
use crate::diagnostic::Result;
use crate::dialect::Placeholders;
use crate::dialect::standard::{Change, History};
use crate::ir::HardDeletes;
use crate::ir::SnapshotExpressions;
use crate::ir::spec::{Snapshot, SnapshotStrategy};
use crate::ir::{self, BATCH, Content, FIRST_BUILD, Guarded, LATER_RUN, Query, SchemaChange, Step};
use crate::sql::{Columns, RelationKind};

impl Planner<'_> {
    pub(super) fn history(
        &mut self,
        snapshot: &Snapshot,
        query: &Query,
        columns: Option<&Columns>,
        expressions: &SnapshotExpressions,
    ) -> Result<()> {
        let (node, dialect) = (self.node, self.dialect);
        let key = self.key(&[columns.cloned()])?;
        let open_end = snapshot
            .valid_to_current
            .as_ref()
            .map(|sql| self.fragment(sql))
            .transpose()?;
        let history = History {
            dialect,
            table: self.relation.clone(),
            key,
            change: self.change(snapshot, columns)?,
            added: snapshot.added_columns.clone(),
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

    fn change(&self, snapshot: &Snapshot, selected: Option<&Columns>) -> Result<Change> {
        let columns = match &snapshot.strategy {
            SnapshotStrategy::Timestamp => return Ok(Change::Newer),
            SnapshotStrategy::Check(columns) => columns.clone(),
            SnapshotStrategy::CheckAll => vec![],
        };
        let all = snapshot.strategy == SnapshotStrategy::CheckAll;
        match (
            self.dialect.facts().placeholders != Placeholders::Nowhere,
            selected,
        ) {
            (true, _) => Ok(Change::Found {
                columns,
                except: snapshot.added_columns.all().cloned().collect(),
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
