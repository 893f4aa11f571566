//! An external model: its rows go into a file, and its relation is a view on that.
//!
//! No transaction undoes the writing of a file. So the rows are staged first, and the file is
//! written only if all has gone well until then.

use super::build::elements;
use super::files::File;
use super::transaction::Transaction;
use super::{DuckDb, TEMPLATES};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::ir::{Build, Content, Export, ExternalFile, WorkTable};
use crate::sql::Relation;

impl Transaction<'_> {
    pub fn export(&mut self, build: &Build, export: &Export) -> Result<()> {
        let Content::Query(query) = &build.content else {
            return Err(self.out.lacks("an external seed"));
        };
        let in_model = |error: Diagnostic| error.at(self.out.plan.file.start());
        let file = File::new(&export.file).map_err(in_model)?;
        let options = file.write_options().map_err(in_model)?;
        let reader = file.reader(self.names_for(&file, export)?.as_deref());

        self.out.note("The model.");
        let query = self.chosen(&[], query, None);
        self.make_work_table(WorkTable::New, &query);
        self.drop_later("table delsert_new");
        self.out.count_inserted("temp.delsert_new");
        if let Some(definition) = &build.definition {
            self.out.section(
                "declare_constrained",
                &[("elements", &elements(definition))],
            );
            self.execute("insert into temp.delsert_constrained from temp.delsert_new");
            self.out.sql("drop table temp.delsert_constrained");
        }
        if file.needs_a_row() {
            self.out.section("fill_if_empty", &[]);
        }

        self.out
            .section("before_file", &[("count", &self.counted.to_string())]);
        self.execute(&format!(
            "copy delsert_new to {} ({options})",
            file.location()
        ));

        self.rebuild(build.kind, |transaction| {
            let query = format!("select * from {reader}");
            transaction.create_from("create_anew", &query, &[("kind", "view")]);
        });
        if file.needs_a_row() {
            let has_value = TEMPLATES.section("has_value")?;
            self.out.section(
                "hide_filler",
                &[("reader", &reader), ("condition", has_value)],
            );
        }
        Ok(())
    }

    /// The names under which to read a file that has no header.
    fn names_for(&self, file: &File, export: &Export) -> Result<Option<Vec<String>>> {
        if !file.lacks_header() || file.names_its_columns() {
            return Ok(None);
        }
        let Some(columns) = &export.columns else {
            let error = self
                .out
                .lacks("a file without a header for unknown columns");
            return Err(
                error.help("list the model's columns, or give `names` in `csv_read_options`")
            );
        };

        // The values of these are in the names of the folders.
        let partitions = file.partition_columns();
        let is_in_file = |name: &&str| !partitions.iter().any(|it| it.eq_ignore_ascii_case(name));
        Ok(Some(
            columns
                .names()
                .filter(is_in_file)
                .map(String::from)
                .collect(),
        ))
    }
}

/// The statements that make the view for a file which an earlier run wrote.
pub(super) fn view_on_file(relation: &Relation, given: &ExternalFile) -> Result<Vec<String>> {
    let file = File::new(given)?;
    let reader = file.reader(None);

    // As in dbt, a lone row of NULLs is taken for the filler of a model that had no rows.
    let mut filter = String::new();
    if file.needs_a_row() {
        let has_value = TEMPLATES.section("has_value")?;
        filter = format!("\n  where {has_value}\n  or exists (from {reader} offset 1)");
    }

    let schema = DuckDb.name_of(&relation.sibling(String::new()));
    let view = DuckDb.name_of(relation);
    Ok(vec![
        format!("create schema if not exists {schema}"),
        format!("create or replace view {view} as select * from {reader}{filter}"),
    ])
}
