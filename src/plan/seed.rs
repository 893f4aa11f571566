//! Seeds: a table that holds the rows of a file.

use super::Planner;
use crate::diagnostic::Result;
use crate::dialect::standard;
use crate::ir::{
    BATCH, Content, Definition, FIRST_BUILD, Guarded, LATER_RUN, Rows, SchemaChange, Step,
};
use crate::seed::CellType;
use crate::sql::RelationKind;

/// The work table that holds the file's rows.
const FILE: &str = "file";

impl Planner<'_> {
    pub(super) fn seed(&mut self, rows: &Rows) -> Result<()> {
        let mut columns = vec![];
        for column in self
            .compiled
            .columns
            .iter()
            .flat_map(|columns| columns.iter())
        {
            columns.push((
                column.name.to_string(),
                column.data_type.as_deref().unwrap_or_default().to_owned(),
            ));
        }
        let definition = Definition {
            columns,
            constraints: vec![],
        };

        if self.node.spec.is_protected {
            return self.seed_in_place(rows, definition);
        }
        self.build(
            &[],
            RelationKind::Table,
            Content::Rows(rows.clone()),
            Some(definition),
        )
    }

    /// Replaces the rows of the table, and keeps its columns and their types.
    fn seed_in_place(&mut self, rows: &Rows, definition: Definition) -> Result<()> {
        // A fraction is read as a number, so a stored column of text would get `1.1` for `1.10`.
        let mut fractions = vec![];
        for ((name, _), cell_type) in definition.columns.iter().zip(&rows.types) {
            if *cell_type == Some(CellType::Float) {
                fractions.push(name.clone());
            }
        }

        self.push(
            &[],
            Step::Declare {
                table: FILE.into(),
                columns: definition.columns.clone(),
            },
        );
        self.push(
            &[],
            Step::Fill {
                table: FILE.into(),
                rows: rows.clone(),
            },
        );
        let query = vec![Guarded::always(standard::all_rows(
            self.dialect,
            &self.work_table(FILE),
        ))];
        self.build(
            &[FIRST_BUILD],
            RelationKind::Table,
            Content::Query(query.clone()),
            Some(definition),
        )?;

        let fits = standard::seed_fits(
            self.dialect,
            [&self.relation, &self.work_table(BATCH)],
            &fractions,
        );
        self.push(
            &[LATER_RUN],
            Step::Stage {
                table: BATCH.into(),
                query,
            },
        );
        self.check(&[LATER_RUN], fits);
        // No column is new, so this only lets the stored columns that the file lacks take their defaults.
        self.push(
            &[LATER_RUN],
            Step::Reconcile(SchemaChange::AppendNewColumns),
        );
        self.push(&[LATER_RUN], Step::ReplaceAll);
        self.push(&[LATER_RUN], Step::Drop(BATCH.into()));
        self.push(&[], Step::Drop(FILE.into()));
        Ok(())
    }
}
