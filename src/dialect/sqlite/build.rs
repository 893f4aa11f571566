//! Making a table or a view, and seeing that a rebuild harms nothing that others made.
//!
//! A script has no dynamic SQL, so it cannot make such things again. It fails instead, and names them. What the project
//! made bears a comment in its stored definition, and simply goes.

use super::steps::{Steps, limited, stage};
use super::{Sqlite, hooks};
use crate::diagnostic::Result;
use crate::dialect::{Dialect, Part, standard};
use crate::ir::{Build, ColumnDefinition, Content, Definition, Query, WorkTable};
use crate::sql::RelationKind;
use crate::sql::edit::KeyPart;
use crate::sql::scan;

/// The most SELECTs that one compound may have. <https://www.sqlite.org/limits.html#max_compound_select>
const COMPOUND_TERMS: usize = 500;

impl Steps<'_> {
    /// There is no conditional DROP, and the wrong kind of DROP is an error.
    fn refuse_other_kind(&mut self, other: &str) {
        let relation = &self.transaction.out.plan.relation;
        let message = format!(
            "{relation} is a {other}, which a SQLite script cannot replace by the other kind; drop it first"
        );
        self.refuse_kind(other, &message);
    }

    pub fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.refuse_other_kind("view");
        self.made_early = true;
        self.create(
            "if not exists ",
            &self.transaction.out.target(),
            build,
            Some("false"),
        )
    }

    /// Makes a table: empty if it has a definition, and otherwise with its query's rows.
    fn create(
        &mut self,
        unless: &str,
        name: &str,
        build: &Build,
        condition: Option<&str>,
    ) -> Result<()> {
        let transaction = &mut self.transaction;
        match (&build.definition, &build.content) {
            (Some(definition), _) => {
                transaction.run_without_evidence(
                    &format!("create table {unless}{name} {}", signed(definition)),
                    "",
                );
            }
            (None, Content::Query(query)) => {
                let query = limited(&transaction.out.only(query)?, condition);
                transaction
                    .run_without_evidence(&format!("create table {unless}{name} as\n"), &query);
            }
            (None, Content::Rows(_)) => {
                return Err(transaction.out.lacks("a seed without columns"));
            }
        }
        Ok(())
    }

    pub fn build(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        match (build.kind, &build.content) {
            (RelationKind::View, Content::Query(query)) => {
                return self.build_view(query);
            }
            _ if condition.is_some() => self.build_if_missing(condition, build)?,
            _ => self.rebuild(build)?,
        }
        for index in &build.indexes {
            self.index(&index.name, index.unique, &index.columns);
        }
        Ok(())
    }

    /// The load that follows reads the table, and so is the evidence that it exists.
    fn build_if_missing(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        let Content::Query(query) = &build.content else {
            return Err(self
                .transaction
                .out
                .lacks("a seed that is loaded only once"));
        };
        if !self.made_early {
            self.refuse_other_kind("view");
            self.create(
                "if not exists ",
                &self.transaction.out.target(),
                build,
                None,
            )?;
        }
        // This is bound on later runs too, when the query may have other columns than the table.
        if self.made_early || build.definition.is_some() {
            let query = limited(&self.transaction.out.only(query)?, condition);
            self.stage_first_rows(&query, build);
            self.insert("temp.delsert_first", None);
            self.transaction.out.sql("drop table temp.delsert_first");
        }
        Ok(())
    }

    /// Stages the rows of a new table, and fails if a contract's type would turn text such as `'007'` into another
    /// number. Text that spells its number exactly, as a seed's `'1.50'` does, may become that number.
    fn stage_first_rows(&mut self, query: &str, build: &Build) {
        let transaction = &mut self.transaction;
        transaction.stay_open();
        stage(&mut transaction.out, WorkTable::First, query);

        for columns in numeric_columns(build).chunks(COMPOUND_TERMS) {
            let mut selects = vec![];
            for name in columns {
                let labels = if selects.is_empty() {
                    [" as name", " as value"]
                } else {
                    ["", ""]
                };
                let name_part = Sqlite.literal(name) + labels[0];
                let value_part = Sqlite.column(name) + labels[1];
                selects.push(format!(
                    "select {name_part}, +{value_part} from delsert_first"
                ));
            }
            let values = selects.join("\n  union all ");
            transaction.check(
                None,
                &transaction.out.text("changed_text", &[("values", &values)]),
            );
        }
    }

    fn rebuild(&mut self, build: &Build) -> Result<()> {
        let relation = &self.transaction.out.plan.relation;
        let fresh_name = relation.work_name("new");
        let fresh = Sqlite.name_of(&relation.sibling(fresh_name.clone()));
        self.refuse_other_kind("view");
        self.create("", &fresh, build, None)?;

        self.transaction.require_table(&fresh);
        match &build.content {
            Content::Rows(rows) => self.transaction.fill(&fresh, rows),
            Content::Query(query) if build.definition.is_some() => {
                self.stage_first_rows(&self.transaction.out.only(query)?, build);

                let transaction = &mut self.transaction;
                transaction.watch("insert", &fresh);
                transaction.change(
                    &format!("insert or abort into {fresh} select * from delsert_first"),
                    "",
                );
                transaction.unwatch();
                transaction.out.sql("drop table temp.delsert_first");
            }
            Content::Query(_) => {}
        }

        let transaction = &mut self.transaction;
        let children = transaction
            .out
            .text("cascading_tables", &[("actions", "<> 'NO ACTION'")]);
        let message = [
            &*format!("dropping {relation} would change the rows of "),
            "; turn foreign_keys off for this run",
        ];
        transaction.check(None, &standard::names_found(&Sqlite, message, &children));
        self.note_what_others_made(RelationKind::Table);

        // The rename fails unless the drop succeeded, so it is the evidence for both.
        let transaction = &mut self.transaction;
        transaction.stay_open();
        transaction.out.sql(&format!(
            "drop table if exists {}",
            transaction.out.target()
        ));
        transaction.out.section("rename", &[("fresh", &fresh)]);
        let schema = Sqlite.syntax().quoted(&relation.schema);
        transaction.require(&format!(
            "'{fresh_name}' not in (select name from {schema}.sqlite_master)"
        ));
        Ok(())
    }

    fn build_view(&mut self, query: &Query) -> Result<()> {
        let text = self.transaction.out.only(query)?;
        let relation = &self.transaction.out.plan.relation;
        if !relation.schema.eq_ignore_ascii_case("main") && self.names_main_schema(query) {
            let error = self
                .transaction
                .out
                .lacks("a view that reads another schema");
            return Err(error.help("make it a table, or leave its `schema` unset"));
        }
        self.refuse_other_kind("table");
        self.note_what_others_made(RelationKind::View);

        let transaction = &mut self.transaction;
        transaction.stay_open();
        transaction
            .out
            .sql(&format!("drop view if exists {}", transaction.out.target()));
        transaction.require(&format!("{} is null", Sqlite.kind_of(relation)));
        transaction.stay_open();
        transaction.out.section("create_view", &[("query", &text)]);
        // A view's query is not checked until it is read.
        transaction.require_table(&transaction.out.target());
        Ok(())
    }

    fn names_main_schema(&self, query: &Query) -> bool {
        query.iter().any(|branch| {
            let sql = self.transaction.out.standard.select(&branch.item);
            sql.theirs().any(|it| it.findings().names_schema("main"))
        })
    }

    pub fn index(&mut self, name: &str, unique: bool, columns: &[KeyPart]) {
        let values = [
            ("unique", if unique { "unique " } else { "" }),
            ("name", name),
            ("columns", &standard::index_columns(&Sqlite, columns)),
        ];
        let template = "create {{unique}}index if not exists {{schema}}.{{name}} on {{identifier}} ({{columns}})";
        self.transaction.stay_open();
        self.transaction.out.statement(template, &values);

        let schema = Sqlite
            .syntax()
            .quoted(&self.transaction.out.plan.relation.schema);
        self.transaction.require(&format!(
            "'{name}' in (select name from {schema}.sqlite_master)"
        ));
    }

    /// Lists, before the relation is dropped, what [`Self::carry_over`] looks for afterwards.
    fn note_what_others_made(&mut self, kind: RelationKind) {
        self.replaced = Some(kind);
        self.transaction.stay_open();
        let out = &mut self.transaction.out;
        let plan = out.plan;

        let mut traits = String::new();
        if kind == RelationKind::Table {
            out.section("traits", &[("mark", hooks::MARK)]);
            traits = out.text("keep_traits", &[]);
        }
        let attachments = out.text("attachments", &[]);
        out.section(
            "keep",
            &[
                ("attachments", &attachments),
                ("mark", hooks::MARK),
                ("traits", &traits),
            ],
        );

        // A view that this compile builds is the project's, even if it has no mark yet.
        let mut rebuilt = String::new();
        for next in plan
            .rebuilt_next
            .iter()
            .filter(|next| next.schema == plan.relation.schema)
        {
            rebuilt.push_str(&format!(
                ", {}",
                Sqlite.literal(&next.identifier.to_ascii_lowercase())
            ));
        }
        out.script.push(&out.text("views", &[]));
        out.script.parts.push(Part::OfSelection(rebuilt));
        out.script.push(&(out.text("end_of_views", &[]) + "\n"));

        if kind == RelationKind::Table {
            out.section("columns", &[("needed", "")]);
            return;
        }
        // A view's columns cannot be listed once its parent has lost one, so they are asked for only where they matter.
        out.section(
            "columns",
            &[("needed", &(out.text("columns_needed", &[]) + " "))],
        );
        out.sql(&format!(
            "create temp table delsert_text as select {} as sql",
            out.text("view_text", &[])
        ));
    }

    /// Fails if the new relation, with what its post-hooks added, lacks something that others made or rely on.
    pub fn carry_over(&mut self) {
        let Some(kind) = self.replaced.take() else {
            return;
        };
        let is_table = kind == RelationKind::Table;
        let transaction = &mut self.transaction;
        let relation = &transaction.out.plan.relation;

        let traits = if is_table {
            "\n  union select name from temp.delsert_traits"
        } else {
            ""
        };
        let attachments = transaction.out.text("attachments", &[]);
        let lost = transaction
            .out
            .text("lost", &[("attachments", &attachments), ("traits", traits)]);
        let message = [
            &*format!("rebuilding {relation} would lose what the project does not make: "),
            "; make it in a contract or a post-hook, or drop it",
        ];
        transaction.check(None, &standard::names_found(&Sqlite, message, &lost));

        let mut or_changed = String::new();
        if !is_table {
            or_changed = format!(
                "\n      or (select sql from delsert_text) <> {}",
                transaction.out.text("view_text", &[])
            );
        }
        transaction
            .out
            .section("readers", &[("or_changed", &or_changed)]);
        let message = [
            &*format!("rebuilding {relation} would break or change the view "),
            "; change or drop that first",
        ];
        let harmed = "  select name from temp.delsert_readers where is_harmed";
        transaction.check(None, &standard::names_found(&Sqlite, message, harmed));
        // The error of a view that cannot be read does not name the view.
        transaction
            .out
            .sql("select 'checking the view ' || name from temp.delsert_readers");
        transaction.require(&transaction.out.text("bound_readers", &[]));

        for table in ["kept", "columns", "readers"] {
            transaction
                .out
                .sql(&format!("drop table temp.delsert_{table}"));
        }
        transaction.out.sql("drop view temp.delsert_views");
        transaction.out.sql(if is_table {
            "drop view temp.delsert_traits"
        } else {
            "drop table temp.delsert_text"
        });
    }
}

/// The brackets of a CREATE TABLE. They open with their own length, which shows whether anyone has changed them since.
fn signed(definition: &Definition) -> String {
    let elements =
        standard::table_elements(&Sqlite, &definition.columns, &definition.constraints) + ")";
    format!("(/* delsert: {} */{elements}", elements.chars().count())
}

/// The declared columns that store text as a number if it looks like one.
/// <https://www.sqlite.org/datatype3.html#determination_of_column_affinity>
fn numeric_columns(build: &Build) -> Vec<&str> {
    let mut numeric = vec![];
    for ColumnDefinition {
        name,
        data_type: declared,
        ..
    } in build
        .definition
        .iter()
        .flat_map(|definition| &definition.columns)
    {
        let mut data_type = String::new();
        for token in scan::scan(declared, Sqlite.syntax()).unwrap_or_default() {
            if token.is_any(
                "constraint primary not null unique check default collate references generated as",
            ) {
                break;
            }
            data_type.push_str(&token.text.to_lowercase());
        }

        let keeps_text = ["char", "clob", "text", "blob"]
            .iter()
            .any(|word| data_type.contains(word));
        if data_type.contains("int") || !keeps_text {
            numeric.push(name.as_str());
        }
    }
    numeric
}
