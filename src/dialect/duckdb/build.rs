//! Making a table or view anew.

use super::DuckDb;
use super::transaction::Transaction;
use crate::diagnostic::Result;
use crate::dialect::standard;
use crate::ir::{Build, Condition, Content, Definition, FIRST_BUILD, WorkTable};
use crate::sql::RelationKind;

/// Stands in for the model's query in a statement that is bound but makes nothing.
const ANY_QUERY: Option<&str> = Some("select 0");

fn elements(definition: &Definition) -> String {
    standard::table_elements(&DuckDb, &definition.columns, &definition.constraints)
}

impl<'a> Transaction<'a> {
    pub fn build(&mut self, when: &[Condition], build: &'a Build) -> Result<()> {
        self.indexes = &build.indexes;
        if when.is_empty() {
            self.rebuild(build);
        } else {
            self.build_if_missing(when, build)?;
        }
        self.make_indexes();
        Ok(())
    }

    /// Makes the table without rows, if it is missing.
    pub fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.make_room_for(RelationKind::Table);

        match (&build.definition, &build.content) {
            (Some(definition), _) => {
                let elements = elements(definition);
                self.section("declare_if_missing", &[("elements", &elements)]);
            }
            (None, Content::Query(query)) => {
                let query = self.chosen(&[FIRST_BUILD], query, ANY_QUERY);
                self.section("make_empty", &[("query", &query)]);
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
            let query = self.chosen(when, query, Some(&self.no_rows()));
            self.make_work_table(WorkTable::New, &query);
            self.insert_new();
            return Ok(());
        }

        // A query that is valid on every run needs no condition besides IF NOT EXISTS.
        let when = if self.shares_query { &[] } else { when };
        self.make_room_for(RelationKind::Table);
        let query = self.chosen(when, query, ANY_QUERY);
        self.section("create_if_missing", &[("query", &query)]);
        Ok(())
    }

    /// A failed CREATE leaves the old relation in place, so the step counts only if the object id
    /// has changed.
    fn rebuild(&mut self, build: &Build) {
        let kind = build.kind.name();
        let is_relation = DuckDb.is_relation(&self.out.plan.relation, &format!("{kind}_name"));
        let oid = self
            .out
            .text("oid", &[("kind", kind), ("is_relation", &is_relation)]);

        self.make_room_for(build.kind);
        self.out.sql(&format!("set variable delsert_oid = {oid}"));
        self.create_or_replace(build);
        self.count_if(&format!("{oid} <> coalesce(getvariable('delsert_oid'), 0)"));
    }

    fn create_or_replace(&mut self, build: &Build) {
        match (&build.content, &build.definition) {
            (Content::Rows(rows), definition) => {
                if let Some(definition) = definition {
                    self.declare_anew(definition);
                }
                let head = format!("insert into {} values", self.out.target());
                self.out.rows(rows, &head, "");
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
                self.section("create_anew", &[("kind", kind), ("query", &query)]);
            }
        }
    }

    fn declare_anew(&mut self, definition: &Definition) {
        self.section("declare_anew", &[("elements", &elements(definition))]);
    }

    /// CREATE OR REPLACE does not replace a view by a table, nor a table by a view.
    fn make_room_for(&mut self, kind: RelationKind) {
        let other = match kind {
            RelationKind::View => "table",
            RelationKind::Table | RelationKind::MaterializedView => "view",
        };
        self.section("drop_other_kind", &[("other", other)]);
    }

    fn insert_new(&mut self) {
        let target = self.out.target();
        self.execute(&format!("insert into {target} from temp.delsert_new"));
        self.out.sql("drop table temp.delsert_new");
    }

    pub fn make_indexes(&mut self) {
        for index in self.indexes {
            let name = &index.name;
            let unique = if index.unique { "unique " } else { "" };
            let columns = standard::index_columns(&DuckDb, &index.columns);
            let target = self.out.target();
            self.out.sql(&format!(
                "create {unique}index if not exists {name} on {target} ({columns})"
            ));

            let is_target = self.is_target();
            self.count_if(&format!(
                "exists (from duckdb_indexes() where index_name = '{name}' and {is_target})"
            ));
        }
    }
}
