//! Making a table or view anew.

use super::DuckDb;
use super::transaction::Transaction;
use super::values::filter;
use crate::diagnostic::Result;
use crate::dialect::standard;
use crate::ir::{Build, Condition, Content, Definition, FIRST_BUILD, WorkTable};
use crate::sql::RelationKind;

/// Stands in for the model's query in a statement that is bound but makes nothing.
const ANY_QUERY: Option<&str> = Some("select 0");

pub(super) fn elements(definition: &Definition) -> String {
    standard::table_elements(&DuckDb, &definition.columns, &definition.constraints)
}

impl<'a> Transaction<'a> {
    pub fn build(&mut self, when: &[Condition], build: &'a Build) -> Result<()> {
        if let Some(export) = &build.export {
            return self.export(build, export);
        }

        self.indexes = &build.indexes;
        if when.is_empty() {
            self.rebuild(build.kind, |transaction| {
                transaction.create_or_replace(build);
            });
        } else {
            self.build_if_missing(when, build)?;
        }
        if build.kind == RelationKind::Table {
            let rows = format!("{}{}", self.out.target(), filter(when));
            self.out.count_inserted(&rows);
        }
        self.make_indexes();
        Ok(())
    }

    /// Makes the table without rows, if it is missing.
    pub fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.make_room_for(RelationKind::Table);
        self.out
            .note("A first run makes the table, without rows as yet.");

        match (&build.definition, &build.content) {
            (Some(definition), _) => {
                let elements = elements(definition);
                self.out
                    .section("declare_if_missing", &[("elements", &elements)]);
            }
            (None, Content::Query(query)) => {
                let query = self.chosen(&[FIRST_BUILD], query, ANY_QUERY);
                self.out.section("make_empty", &[("query", &query)]);
            }
            (None, Content::Rows(_)) => return Err(self.out.lacks("a seed without columns")),
        }
        self.made_early = true;
        Ok(())
    }

    /// If this fails there is no table, so the load that follows fails too.
    fn build_if_missing(&mut self, when: &[Condition], build: &Build) -> Result<()> {
        if build.definition.is_some() && !self.made_early {
            self.make_empty(build)?;
        }
        let Content::Query(query) = &build.content else {
            return Err(self.out.lacks("a seed that is built only if it is missing"));
        };

        if self.made_early {
            self.name_model();
            self.out.note("A first run fills the table.");
            let query = self.chosen(when, query, Some(&self.no_rows()));
            self.make_work_table(WorkTable::New, &query);
            self.insert_new();
            return Ok(());
        }

        // A query that is valid on every run needs no condition besides IF NOT EXISTS.
        let when = if self.shares_query { &[] } else { when };
        self.make_room_for(RelationKind::Table);
        self.name_model();
        self.out.note("A first run builds the table.");
        let query = self.chosen(when, query, ANY_QUERY);
        self.create_from("create_if_missing", &query, &[]);
        Ok(())
    }

    /// A failed CREATE leaves the old relation in place, so the step counts only if the object id
    /// has changed.
    pub fn rebuild(&mut self, kind: RelationKind, create: impl FnOnce(&mut Self)) {
        self.make_room_for(kind);
        self.name_model();

        let kind = kind.name();
        let is_relation = self.is_target(&format!("{kind}_name"));
        let oid = self
            .out
            .text("oid", &[("kind", kind), ("is_relation", &is_relation)]);
        self.out.note(&format!(
            "Build the {kind}. A new object id shows that it worked."
        ));
        self.out
            .sql(&format!("set variable delsert_oid =\n  {oid}"));
        create(self);
        self.count_if(&format!(
            "{oid}\n  <> coalesce(getvariable('delsert_oid'), 0)"
        ));
    }

    fn create_or_replace(&mut self, build: &Build) {
        match (&build.content, &build.definition) {
            (Content::Rows(rows), definition) => {
                if let Some(definition) = definition {
                    self.declare_anew(definition);
                }
                self.insert_rows(&self.out.target(), rows);
            }
            (Content::Query(query), Some(definition)) => {
                // The query may read the table that it replaces.
                let query = self.chosen(&[], query, None);
                self.make_work_table(WorkTable::New, &query);
                self.declare_anew(definition);
                self.insert_new();
            }
            (Content::Query(query), None) => {
                let kind = build.kind.name();
                let query = self.chosen(&[], query, ANY_QUERY);
                self.create_from("create_anew", &query, &[("kind", kind)]);
            }
        }
    }

    fn declare_anew(&mut self, definition: &Definition) {
        self.out
            .section("declare_anew", &[("elements", &elements(definition))]);
    }

    /// CREATE OR REPLACE does not replace a view by a table, nor a table by a view.
    fn make_room_for(&mut self, kind: RelationKind) {
        let other = match kind {
            RelationKind::View => "table",
            RelationKind::Table | RelationKind::MaterializedView => "view",
        };
        self.out.note(&format!(
            "Drop a {other} of this name. DDL cannot be conditional, so if there is none, a decoy goes."
        ));
        self.out.section("drop_other_kind", &[("other", other)]);

        // A change of columns needs the name for a decoy of its own.
        if self.effects.evolves {
            self.out.section("clear_decoy", &[("other", other)]);
        }
    }

    fn insert_new(&mut self) {
        let target = self.out.target();
        self.execute(&format!("insert into {target} from temp.delsert_new"));
        self.out.sql("drop table temp.delsert_new");
    }

    pub fn make_indexes(&mut self) {
        if !self.indexes.is_empty() {
            self.out.note("Make the project's indexes.");
        }
        for index in self.indexes {
            let name = &index.name;
            let unique = if index.unique { "unique " } else { "" };
            let columns = standard::index_columns(&DuckDb, &index.columns);
            let target = self.out.target();
            self.out.sql(&format!(
                "create {unique}index if not exists {name}\n  on {target} ({columns})"
            ));

            let is_target = self.is_target("table_name");
            self.count_if(&format!(
                "exists (from duckdb_indexes() where index_name = '{name}'\n    and {is_target})"
            ));
        }
    }
}
