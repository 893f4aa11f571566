//! Making a table or view anew.

use super::DuckDb;
use super::steps::Transaction;
use crate::diagnostic::Result;
use crate::dialect::standard;
use crate::ir::{self, Build, Condition, Content, Definition};
use crate::sql::RelationKind;

fn elements(definition: &Definition) -> String {
    standard::table_elements(&DuckDb, &definition.columns, &definition.constraints)
}

impl<'a> Transaction<'a> {
    /// Makes the table without rows, if it is missing.
    pub fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.section("drop_other_kind", &[("other", "view")]);
        match (&build.definition, &build.content) {
            (Some(definition), _) => {
                self.out.sql(&format!(
                    "create table if not exists {} ({})",
                    self.out.target(),
                    elements(definition)
                ));
            }
            (None, Content::Query(query)) => {
                let query = self.chosen(&[ir::FIRST_BUILD], query, Some("select 0"));
                self.out.statement(
                    "create table if not exists {{target}} as select * from (\n{{query}}\n) limit 0",
                    &[("query", &query)],
                );
            }
            (None, Content::Rows(_)) => return Err(self.out.lacks("a seed without columns")),
        }
        self.made_early = true;
        Ok(())
    }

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

    /// If this fails there is no table, so the load that follows fails too.
    fn build_if_missing(&mut self, when: &[Condition], build: &Build) -> Result<()> {
        let target = self.out.target();
        if build.definition.is_some() && !self.made_early {
            self.make_empty(build)?;
        }

        match &build.content {
            Content::Rows(_) => {
                return Err(self.out.lacks("a seed that is built only if it is missing"));
            }
            Content::Query(query) if self.made_early => {
                let query = self.chosen(when, query, Some(&format!("from {target} limit 0")));
                self.insert_query(&query);
            }
            Content::Query(query) => {
                self.section("drop_other_kind", &[("other", "view")]);
                let query = self.chosen(
                    if self.shares_query { &[] } else { when },
                    query,
                    Some("select 0"),
                );
                self.out.statement(
                    "create table if not exists {{target}} as\n{{query}}",
                    &[("query", &query)],
                );
            }
        }
        Ok(())
    }

    fn insert_query(&mut self, query: &str) {
        self.out.statement(
            "create temp table delsert_new as\n{{query}}",
            &[("query", query)],
        );
        self.insert_new();
    }

    fn insert_new(&mut self) {
        self.execute(&format!(
            "insert into {} from temp.delsert_new",
            self.out.target()
        ));
        self.out.sql("drop table temp.delsert_new");
    }

    fn rebuild(&mut self, build: &Build) {
        let target = self.out.target();
        let kind = build.kind.name();
        let is_relation = DuckDb.is_relation(&self.out.plan.relation, &format!("{kind}_name"));
        let oid = self
            .out
            .text("oid", &[("kind", kind), ("is_relation", &is_relation)]);

        self.section(
            "drop_other_kind",
            &[(
                "other",
                if build.kind == RelationKind::View {
                    "table"
                } else {
                    "view"
                },
            )],
        );
        self.out.sql(&format!("set variable delsert_oid = {oid}"));

        let create = build
            .definition
            .as_ref()
            .map(|it| format!("create or replace table {target} ({})", elements(it)));
        match (&build.content, create) {
            (Content::Rows(rows), create) => {
                if let Some(create) = create {
                    self.out.sql(&create);
                }
                self.out
                    .rows(rows, &format!("insert into {target} values"), "");
            }
            (Content::Query(query), Some(create)) => {
                // The query may read the table that it replaces.
                let query = self.chosen(&[], query, None);
                self.out.statement(
                    "create temp table delsert_new as\n{{query}}",
                    &[("query", &query)],
                );
                self.out.sql(&create);
                self.insert_new();
            }
            (Content::Query(query), None) => {
                let query = self.chosen(&[], query, Some("select 0"));
                self.out.statement(
                    "create or replace {{kind}} {{target}} as\n{{query}}",
                    &[("kind", kind), ("query", &query)],
                );
            }
        }
        self.count_if(&format!("{oid} <> coalesce(getvariable('delsert_oid'), 0)"));
    }

    pub fn make_indexes(&mut self) {
        let is_target = DuckDb.is_relation(&self.out.plan.relation, "table_name");
        for index in self.indexes {
            let unique = if index.unique { "unique " } else { "" };
            let columns = standard::index_columns(&DuckDb, &index.columns);
            let name = &index.name;
            self.out.sql(&format!(
                "create {unique}index if not exists {name} on {} ({columns})",
                self.out.target()
            ));
            self.count_if(&format!(
                "exists (from duckdb_indexes() where index_name = '{name}' and {is_target})"
            ));
        }
    }
}
