//! dbt snapshots: a table with a row for each version of each key.

use std::sync::Arc;

use super::{Planner, query_of};
use crate::compile::Branch;
use crate::diagnostic::Result;
use crate::dialect::Placeholders;
use crate::ir::spec::{Snapshot, SnapshotStrategy};
use crate::ir::{
    Change, Check, Content, FIRST_BUILD, Guarded, HardDeletes, History, LATER_RUN, Query,
    SchemaChange, Select, SnapshotExpressions, Step, Table, WorkTable, given, wrapped,
};
use crate::sql::{Columns, RelationKind};

impl Planner<'_> {
    pub(super) fn history(
        &mut self,
        snapshot: &Snapshot,
        branches: &[Guarded<Branch>],
        expressions: &SnapshotExpressions,
    ) -> Result<()> {
        // The table has the columns of the first build's branch, which comes first.
        let selected = branches.first().and_then(|it| it.item.columns.as_ref());
        let open_end = snapshot.valid_to_current.as_ref();
        let history = Arc::new(History {
            key: self.key()?,
            open_end: open_end.map(|sql| self.user_sql(sql)).transpose()?,
            change: self.change(snapshot, selected)?,
            added: snapshot.added_columns.clone(),
            expressions: expressions.clone(),
        });
        let versions = wrapped(&query_of(branches), |source| {
            Select::Versions(source, history.clone())
        });

        let content = Content::Query(given(&versions, FIRST_BUILD));
        self.build(&[FIRST_BUILD], RelationKind::Table, content, None)?;
        self.steps
            .push_when(&[FIRST_BUILD], unique_keys(&history, Table::Target));

        let columns = self.compiled.columns.clone();
        let inputs = &self.options.inputs;
        let mut batch = given(&versions, LATER_RUN);
        if inputs.empty {
            batch = wrapped(&batch, Select::Shape);
        }

        // A key that is missing from a part of the source has not been deleted.
        let mut gone = Select::GoneVersions(history.clone());
        if inputs.cutting_flag().is_some() {
            gone = Select::Shape(Box::new(gone));
        }
        for step in later_run(&history, batch, gone, columns) {
            self.steps.push_when(&[LATER_RUN], step);
        }
        Ok(())
    }

    fn change(&self, snapshot: &Snapshot, selected: Option<&Columns>) -> Result<Change> {
        let columns = match &snapshot.strategy {
            SnapshotStrategy::Timestamp => return Ok(Change::Newer),
            SnapshotStrategy::Check(columns) => columns.clone(),
            SnapshotStrategy::CheckAll => vec![],
        };

        if self.dialect.facts().placeholders != Placeholders::Nowhere {
            let except = snapshot.added_columns.all().cloned().collect();
            return Ok(Change::Found { columns, except });
        }
        if snapshot.strategy != SnapshotStrategy::CheckAll {
            return Ok(Change::Listed(columns));
        }

        let Some(selected) = selected else {
            return Err(self
                .dialect
                .lacks(&self.node.label(), "`check_cols: all` over unknown columns")
                .help("list the columns, or describe the source with --catalog")
                .needing_probe());
        };
        Ok(Change::Listed(selected.names().map(String::from).collect()))
    }
}

fn unique_keys(history: &Arc<History>, table: Table) -> Step {
    Step::Check(Check::UniqueKeys {
        history: history.clone(),
        table,
    })
}

fn later_run(
    history: &Arc<History>,
    versions: Query,
    gone: Select,
    columns: Option<Columns>,
) -> Vec<Step> {
    let stage = |table, select| Step::Stage {
        table,
        query: vec![Guarded::always(select)],
    };
    let tracks_deletes = history.added.hard_deletes != HardDeletes::Ignore;

    // Rows are matched before columns are added, since a new column makes every row a new version.
    let mut steps = vec![
        Step::Stage {
            table: WorkTable::Batch,
            query: versions,
        },
        unique_keys(history, Table::Work(WorkTable::Batch)),
        stage(WorkTable::Matched, Select::MatchedVersions(history.clone())),
        Step::Reconcile(SchemaChange::AppendNewColumns),
    ];
    if tracks_deletes {
        steps.push(stage(WorkTable::Gone, gone));
    }

    steps.extend([
        Step::CloseVersions(history.clone()),
        Step::Append(columns),
        Step::Drop(WorkTable::Batch),
        Step::Drop(WorkTable::Matched),
    ]);
    if tracks_deletes {
        steps.push(Step::Drop(WorkTable::Gone));
    }
    steps
}
