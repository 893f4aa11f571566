//! Seeds: a table that holds the rows of a file.

use super::Planner;
use crate::diagnostic::Result;
use crate::ir::{
    Check, ColumnDefinition, Content, Definition, FIRST_BUILD, Guarded, LATER_RUN, Rows,
    SchemaChange, Select, Step, Table, WorkTable,
};
use crate::seed::CellType;
use crate::sql::{ColumnType, RelationKind};

impl Planner<'_> {
    pub(super) fn seed(&mut self, rows: &Rows) -> Result<()> {
        let mut columns = vec![];
        for column in self.compiled.columns.as_deref().unwrap_or_default() {
            columns.push(ColumnDefinition {
                name: column.name.to_string(),
                data_type: column
                    .data_type
                    .clone()
                    .unwrap_or_else(|| ColumnType::new("")),
                constraints: vec![],
            });
        }
        let definition = Definition {
            columns,
            constraints: vec![],
        };

        if self.node.spec.is_protected {
            return self.seed_in_place(rows, definition);
        }
        let content = Content::Rows(rows.clone());
        self.build(&[], RelationKind::Table, content, Some(definition))
    }

    /// Replaces the rows of the table, and keeps its columns and their types.
    fn seed_in_place(&mut self, rows: &Rows, definition: Definition) -> Result<()> {
        // A fraction is read as a number, so a stored column of text would get `1.1` for `1.10`.
        let mut fractions = vec![];
        for (column, cell_type) in definition.columns.iter().zip(&rows.types) {
            if *cell_type == Some(CellType::Float) {
                fractions.push(column.name.clone());
            }
        }

        let file = WorkTable::File;
        self.steps.push(Step::Declare {
            table: file,
            columns: definition.columns.clone(),
        });
        self.steps.push(Step::Fill {
            table: file,
            rows: rows.clone(),
        });

        let query = vec![Guarded::always(Select::AllRows(Table::Work(file)))];
        let content = Content::Query(query.clone());
        self.build(
            &[FIRST_BUILD],
            RelationKind::Table,
            content,
            Some(definition),
        )?;

        let later_run = [
            Step::Stage {
                table: WorkTable::Batch,
                query,
            },
            Step::Check(Check::SeedFits { fractions }),
            // No column is new, so this only gives defaults to those that the file lacks.
            Step::Reconcile(SchemaChange::AppendNewColumns),
            Step::ReplaceAll,
            Step::Drop(WorkTable::Batch),
        ];
        for step in later_run {
            self.steps.push_when(&[LATER_RUN], step);
        }
        self.steps.push(Step::Drop(file));
        Ok(())
    }
}
